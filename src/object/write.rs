//! From source to the bytes of an object file.

use std::collections::BTreeMap;
use std::sync::Arc;

use object::write::{Object, SectionId, StandardSection, Symbol, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, SectionFlags, SectionKind, SymbolFlags, SymbolKind, SymbolScope, elf,
};
use serde_json::value::to_raw_value;

use super::error::ObjectError;
use super::header::format_header;
use super::manifest::{Manifest, StoredCode, StoredKernel, StoredSource};
use super::unwind::UnwindTable;
use super::{ObjectFile, SECTION, abi, is_prefix};
use crate::ast::Unit;
use crate::codegen::{CodeGenerator, MachineCode};
use crate::compile::{OptimizedEntry, Options, Variant, create_layout, link_units};
use crate::diagnostics::{Context, Report};
use crate::frontend;
use crate::language::Stage;
use crate::passes::LinkOptions;
use crate::preprocess::{Includes, Source};
use crate::runtime::Result;
use crate::runtime::kernel::ALIGNMENT;
use crate::runtime::reflection::Reflection;
use crate::stages::{Entry, ProgramLayout};
use crate::target::Target;
use crate::translate::ShaderFlags;

/// What an object file holds, besides what the [`Options`] decide.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectOptions {
    /// Starts the name of each symbol, and of all that the C header declares. The default is `shader`.
    pub prefix: String,
    /// Leaves the source out. The file can then be linked or mapped, but not loaded.
    pub strip_source: bool,
}

impl Default for ObjectOptions {
    fn default() -> Self {
        Self { prefix: "shader".to_owned(), strip_source: false }
    }
}

impl ObjectFile {
    /// Compiles as [`Program::compile`](crate::Program::compile) does, for AVX-512 and AVX2 unless the options name a
    /// target. The bytes depend neither on this machine nor on the names of the sources.
    pub fn compile(
        sources: &[Source<'_>],
        options: &Options,
        includes: &dyn Includes,
        object: &ObjectOptions,
    ) -> Result<Self> {
        let ObjectOptions { prefix, strip_source } = object;
        if !is_prefix(prefix) {
            return Err(ObjectError::InvalidPrefix(prefix.clone()).into());
        } else if *strip_source && options.target == Target::Interp {
            return Err(ObjectError::StrippedInterpreter.into());
        }
        let (units, context) = frontend::parse(sources, &options.source, includes);
        let linked = Arc::new(link_units(&units, context, &LinkOptions::default())?);
        let layout = create_layout(vec![linked.clone()])?;
        let variant = Variant::new(&layout, options)?;
        let entries = variant.optimize_entries(None)?;
        let reflection = variant.reflect(entries.iter().map(|optimized| (optimized.entry, &optimized.info)));
        let is_requested =
            |target: &Target| *target != Target::Interp && [Target::Auto, *target].contains(&options.target);
        let targets: Vec<Target> = Target::ALL.into_iter().filter(is_requested).collect();

        let mut writer = Writer::new(prefix);
        let settings = list_stored_settings(options, &layout);
        let mut code = writer.add_code(&layout, &variant, &entries, &targets);
        let interface_hash = hash_interface(&code, &reflection, &settings)?;
        code.context_symbol = writer.add_context_symbol(interface_hash, code.context_bytes);
        let manifest = Manifest {
            compiler: env!("CARGO_PKG_VERSION").to_owned(),
            settings,
            sources: if *strip_source { Vec::new() } else { list_stored_sources(&units, &linked.context) },
            reflection: to_raw_value(&reflection).map_err(ObjectError::write)?,
            code: to_raw_value(&code).map_err(ObjectError::write)?,
            abi: abi::name(),
            targets: targets.iter().map(Target::to_string).collect(),
        };
        Ok(Self { bytes: writer.finish(&manifest)?, manifest, warnings: Report::new(&linked.context) })
    }
}

/// The entries are spelt out, since another release may choose others.
fn list_stored_settings(options: &Options, layout: &ProgramLayout) -> BTreeMap<String, String> {
    let entries = layout.choose_fragment_entries(&options.pipeline);
    let mut options = options.clone();
    options.pipeline.entries = layout.find_stage(Stage::Fragment).map(|_| entries);
    options.settings()
}

/// Covers all that a C caller relies on: the text of the header, and the formats and state that it leaves unsaid.
fn hash_interface(code: &StoredCode, reflection: &Reflection, settings: &BTreeMap<String, String>) -> Result<u32> {
    let mut hasher = crc32fast::Hasher::new();
    if !code.kernels.is_empty() {
        hasher.update(format_header(code, reflection)?.as_bytes());
    }
    hasher.update(&serde_json::to_vec(&(reflection, settings)).map_err(ObjectError::write)?);
    Ok(hasher.finalize())
}

fn list_stored_sources(units: &[Unit], context: &Context) -> Vec<StoredSource> {
    let stored = units.iter().map(|unit| StoredSource {
        // Linking has rejected a source without a stage.
        stage: unit.preprocessed.stage.unwrap_or(Stage::Fragment).to_string(),
        shadertoy: unit.preprocessed.is_shadertoy,
        text: unit.preprocessed.to_text(context),
    });
    stored.collect()
}

struct Writer<'a> {
    elf: Object<'static>,
    text: SectionId,
    unwind_table: UnwindTable,
    prefix: &'a str,
}

impl<'a> Writer<'a> {
    fn new(prefix: &'a str) -> Self {
        let mut elf = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
        Self { text: elf.section_id(StandardSection::Text), elf, unwind_table: UnwindTable::default(), prefix }
    }

    /// The result's `context_symbol` has no hash yet.
    fn add_code(
        &mut self,
        layout: &ProgramLayout,
        variant: &Variant,
        entries: &[OptimizedEntry],
        targets: &[Target],
    ) -> StoredCode {
        let mut kernels = Vec::new();
        for (target, backend) in targets.iter().filter_map(|target| Some((target, target.backend()?))) {
            for (optimized, machine) in entries.iter().zip(variant.compile_entries(entries, backend)) {
                let preamble_reads_memory = optimized.module.preamble_reads_memory();
                kernels.push(self.add_kernel(
                    backend,
                    target.name(),
                    optimized.entry.name(),
                    &machine,
                    preamble_reads_memory,
                ));
            }
        }
        let context = layout.resources.create_context();
        let data = self.elf.section_id(StandardSection::ReadOnlyData);
        self.elf.append_section_data(data, &context, 8);
        let compute =
            entries.iter().find(|optimized| optimized.entry == Entry::Compute).map(|optimized| &optimized.info);
        StoredCode {
            prefix: self.prefix.to_owned(),
            context_symbol: format!("{}_context", self.prefix),
            context_bytes: context.len(),
            draw_state: layout.draw_state,
            checksums: [self.text, data].map(|section| crc32fast::hash(self.elf.section(section).data())),
            has_barriers: compute.is_some_and(|info| info.flags.contains(ShaderFlags::HAS_BARRIERS)),
            may_wait: compute.is_some_and(|info| info.may_wait),
            kernels,
        }
    }

    /// Returns the symbol's name.
    fn add_context_symbol(&mut self, interface_hash: u32, context_bytes: usize) -> String {
        let name = format!("context_{interface_hash:08x}");
        let data = self.elf.section_id(StandardSection::ReadOnlyData);
        self.add_symbol(&name, SymbolKind::Data, data, 0..context_bytes);
        format!("{}_{name}", self.prefix)
    }

    fn add_kernel(
        &mut self,
        backend: &dyn CodeGenerator,
        target: &str,
        entry: &str,
        machine: &MachineCode,
        preamble_reads_memory: bool,
    ) -> StoredKernel {
        let MachineCode { constants, code, functions, lanes, context_bytes, scratch_bytes } = machine;
        // The code reaches its constants by fixed distances, so they share its section and need no relocations.
        let start = self.elf.append_section_data(self.text, constants, ALIGNMENT as u64) as usize;
        let code_start = self.elf.append_section_data(self.text, code, 1) as usize;
        let entries = machine.entries();
        let [preamble, main, end] = [entries[0], entries[1], code.len()].map(|offset| code_start + offset);
        let name = format!("{entry}_{target}");
        self.add_symbol(&format!("{name}_constants"), SymbolKind::Data, self.text, start..code_start);
        let names =
            [format!("{name}_prepare"), name.clone()].into_iter().chain((0..).map(|index| format!("{name}_f{index}")));
        for (function, name) in functions.iter().zip(names) {
            let bytes = code_start + function.bytes.start..code_start + function.bytes.end;
            self.add_symbol(&name, SymbolKind::Text, self.text, bytes.clone());
            self.unwind_table.add_function(backend, bytes, function.unwind_instructions.clone());
        }
        StoredKernel {
            target: target.to_owned(),
            entry: entry.to_owned(),
            offsets: [start, preamble, main, end],
            lanes: *lanes,
            context_bytes: *context_bytes,
            scratch_bytes: *scratch_bytes,
            preamble_reads_memory,
        }
    }

    fn add_symbol(&mut self, name: &str, kind: SymbolKind, section: SectionId, bytes: std::ops::Range<usize>) {
        let is_private = kind == SymbolKind::Data && section == self.text;
        self.elf.add_symbol(Symbol {
            name: format!("{}_{name}", self.prefix).into_bytes(),
            value: bytes.start as u64,
            size: bytes.len() as u64,
            kind,
            // Hidden visibility keeps the dynamic linker from binding one library's calls to another's shader.
            scope: if is_private { SymbolScope::Compilation } else { SymbolScope::Linkage },
            weak: false,
            section: SymbolSection::Section(section),
            flags: SymbolFlags::None,
        });
    }

    fn finish(mut self, manifest: &Manifest) -> Result<Vec<u8>> {
        let section = self.elf.add_section(Vec::new(), SECTION.into(), SectionKind::Other);
        self.elf.set_section_data(section, manifest.to_bytes()?, 1);
        // Linkers leave the manifest, and so the source, out of executables and shared libraries.
        self.elf.section_mut(section).flags =
            SectionFlags::Elf { sh_type: elf::SHT_PROGBITS, sh_flags: elf::SHF_EXCLUDE };
        self.unwind_table.write(&mut self.elf, self.text)?;
        // A program is marked for CET only if each of its objects is.
        let features = elf::GNU_PROPERTY_X86_FEATURE_1_IBT | elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK;
        self.elf.add_elf_gnu_property_u32(elf::GNU_PROPERTY_X86_FEATURE_1_AND, features);
        // Without this a linker makes the program's stack executable.
        self.elf.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);
        Ok(self.elf.write().map_err(ObjectError::write)?)
    }
}
