//! `out.bin`: an ELF object with a program's machine code, and all that is needed to compile the program again.

mod abi;
mod error;
mod header;
mod manifest;
mod map;
mod unwind;
mod write;

use std::sync::Arc;

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection};

use self::error::ObjectError;
use self::manifest::{Manifest, StoredCode};
pub use self::write::ObjectOptions;
use crate::compile::{LinkedProgram, Options, create_layout, link_units};
use crate::diagnostics::Report;
use crate::frontend;
use crate::passes::LinkOptions;
use crate::preprocess::{NoIncludes, Source, SourceOptions};
use crate::runtime::reflection::Reflection;
use crate::runtime::{Error, Program, Result};
use crate::stages::NameKind;
use crate::target::Target;

const SECTION: &str = ".glslc";

/// A compiled program as the bytes of a file, which `cc` links and which every later release can load.
///
/// ```
/// use glslc_rs::{NoIncludes, ObjectFile, Options, Source};
///
/// let source = Source { name: "red.frag", text: "void main() { gl_FragColor = vec4(1.0, 0.0, 0.0, 1.0); }" };
/// let bytes = ObjectFile::compile(&[source], &Options::default(), &NoIncludes, &Default::default())?.into_bytes();
///
/// let program = ObjectFile::parse(bytes)?.load()?;
/// assert_eq!(program.reflection().outputs[0].name, "gl_FragColor");
/// # Ok::<(), glslc_rs::Error>(())
/// ```
#[derive(Clone)]
pub struct ObjectFile {
    bytes: Vec<u8>,
    manifest: Manifest,
    warnings: Report,
}

fn is_prefix(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn read_section<'a>(bytes: &'a [u8], name: &'static str) -> std::result::Result<&'a [u8], ObjectError> {
    match bytes {
        [] => return Err(ObjectError::Foreign("empty")),
        [0x03, 0x02, 0x23, 0x07, ..] => return Err(ObjectError::Foreign("SPIR-V")),
        [0x7f, b'E', b'L', b'F', 2, 1, ..] => {}
        [0x7f, b'E', b'L', b'F', _, _, ..] => return Err(ObjectError::Foreign("ELF for another CPU")),
        _ if ObjectFile::is_object(bytes) => return Err(ObjectError::damaged("it ends inside its header")),
        _ => return Err(ObjectError::Foreign("of some other kind")),
    }
    let elf = ElfFile64::<LittleEndian>::parse(bytes).map_err(ObjectError::damaged)?;
    if elf.kind() != object::ObjectKind::Relocatable {
        return Err(ObjectError::Foreign("a linked program or library"));
    }
    let section = elf.section_by_name(name).ok_or(ObjectError::MissingSection(name))?;
    section.data().map_err(ObjectError::damaged)
}

impl ObjectFile {
    /// Whether bytes start as an object file does, and so are not the source of a shader.
    pub fn is_object(bytes: &[u8]) -> bool {
        bytes.starts_with(b"\x7fELF")
    }

    /// Reads a file, which need not be trusted. One that is truncated, foreign or of a newer format is an error.
    pub fn parse(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        Ok(Self { manifest: Manifest::parse(read_section(&bytes, SECTION)?)?, bytes, warnings: Report::default() })
    }

    /// The contents of the file.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// What [`compile`](Self::compile) had to say about the source. A file does not keep it.
    pub fn warnings(&self) -> &Report {
        &self.warnings
    }

    /// The targets that it has machine code for, fastest first.
    pub fn targets(&self) -> Vec<Target> {
        self.manifest.targets.iter().filter_map(|name| name.parse().ok()).collect()
    }

    /// Whether it can be [loaded](Self::load).
    pub fn has_source(&self) -> bool {
        !self.manifest.sources.is_empty()
    }

    /// The program's interface, without compiling anything.
    pub fn reflection(&self) -> Result<Reflection> {
        serde_json::from_str(self.manifest.reflection.get()).map_err(|cause| self.report_unreadable(cause))
    }

    /// The options that it was compiled with, but for [`Target::Auto`].
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        // A file without this setting was written when that was the only layout.
        options.source.std140_buffers = true;
        for (name, value) in &self.manifest.settings {
            options.set_in_place(name, value).map_err(|cause| self.report_unreadable(cause))?;
        }
        Ok(options)
    }

    /// Compiles the stored source again, for this CPU. None of the file's machine code runs.
    pub fn load(&self) -> Result<Program> {
        self.load_with(&self.options()?)
    }

    /// Loads a variant, such as one for other textures or another target. Start from [`options`](Self::options).
    pub fn load_with(&self, options: &Options) -> Result<Program> {
        if !self.has_source() {
            return Err(ObjectError::StrippedSource.into());
        }
        let source_options = SourceOptions {
            vulkan: options.source.vulkan,
            std140_buffers: options.source.std140_buffers,
            // What an earlier release accepted must still open.
            lenient: true,
            no_shadertoy: true,
            ..Default::default()
        };
        let stored = &self.manifest.sources;
        let texts: Vec<String> = stored.iter().map(|source| with_stage(&source.text, &source.stage)).collect();
        let sources: Vec<Source> = texts.iter().map(|text| Source { name: "<stored source>", text }).collect();
        let (units, context) = frontend::parse(&sources, &source_options, &NoIncludes);
        let mut linked = link_units(&units, context, &LinkOptions::default())?;
        linked.is_shadertoy = stored.iter().any(|source| source.shadertoy);
        // Its author saw the warnings when it was compiled.
        linked.context.diagnostics.clear();
        let layout = create_layout(vec![Arc::new(linked)])?;

        // An earlier release stored keys that name nothing, and the caller may have changed any other setting.
        let stored_pipeline = self.options().map(|stored| stored.pipeline).unwrap_or_default();
        let mut options = options.clone();
        for (kind, key) in layout.list_unknown_keys(&stored_pipeline) {
            match kind {
                NameKind::Texture => _ = options.pipeline.samplers.remove(key),
                NameKind::VertexInput => _ = options.pipeline.attributes.remove(key),
            }
        }
        LinkedProgram::from_layout(layout).specialize(&options)
    }

    fn read_code(&self) -> Result<StoredCode> {
        let expected = abi::name();
        if self.manifest.abi != expected {
            let release = self.manifest.compiler.clone();
            return Err(ObjectError::OtherAbi { found: self.manifest.abi.clone(), release, expected }.into());
        }
        serde_json::from_str(self.manifest.code.get()).map_err(|cause| self.report_unreadable(cause))
    }

    fn report_unreadable(&self, cause: impl std::fmt::Display) -> Error {
        ObjectError::Unreadable { release: self.manifest.compiler.clone(), cause: cause.to_string() }.into()
    }
}

/// The text's own pragma may name a stage that an option overrode.
fn with_stage(text: &str, stage: &str) -> String {
    let is_stage_pragma = |line: &&str| line.starts_with("#pragma shader_stage");
    let lines = text.split_inclusive('\n').filter(|line| !is_stage_pragma(line));
    lines.chain(["\n#pragma shader_stage(", stage, ")\n"]).collect()
}

impl std::fmt::Debug for ObjectFile {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "ObjectFile({} bytes, {:?})", self.bytes.len(), self.manifest.targets)
    }
}
