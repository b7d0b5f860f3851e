//! Options, and compiling.

use std::ffi::{CString, c_char, c_void};
use std::sync::OnceLock;

use super::boundary::{GlslcStatus, Outcome, c_string, given, guarded, pointers};
use super::texts::Texts;
use crate::{IncludeRequest, IncludedFile, Includes, NoIncludes, ObjectFile, Options, Program, Source};

/// A shader's text, and the name that diagnostics call it by, whose extension gives the stage.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct GlslcSource {
    pub name: *const c_char,
    pub text: *const c_char,
}

/// Answers `#include "path"`, or `<path>` if `angled`, in the file `from`: fills in `file` and returns true, or returns
/// false. The strings are copied before it is called again.
pub type GlslcIncluder = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        path: *const c_char,
        angled: bool,
        from: *const c_char,
        file: *mut GlslcSource,
    ) -> bool,
>;

/// Everything besides the source that a program depends on.
pub struct GlslcOptions {
    options: Options,
    includer: GlslcIncluder,
    user: *mut c_void,
}

/// Linked shaders, compiled to machine code. Threads can share it. What was made from it may outlive it.
pub struct GlslcProgram {
    pub(super) program: Program,
    pub(super) texts: OnceLock<Texts>,
}

impl From<Program> for GlslcProgram {
    fn from(program: Program) -> Self {
        Self { program, texts: OnceLock::new() }
    }
}

/// A copy of the name and the text.
unsafe fn read_source(GlslcSource { name, text }: GlslcSource) -> Outcome<IncludedFile> {
    pointers!(name, text);
    Ok(IncludedFile { name: name.text("name")?.into_owned(), text: text.text("text")?.into_owned() })
}

impl Includes for GlslcOptions {
    fn resolve(&self, request: IncludeRequest<'_>) -> Result<IncludedFile, String> {
        let Some(includer) = self.includer else { return NoIncludes.resolve(request) };
        let [path, from]: [CString; 2] = [request.path, request.from].map(c_string);
        let mut file = GlslcSource { name: path.as_ptr(), text: std::ptr::null() };
        // SAFETY: the header's contract, for the function and for the strings that it gives.
        let found = unsafe {
            includer(self.user, path.as_ptr(), request.angled, from.as_ptr(), &raw mut file).then(|| read_source(file))
        };
        found.and_then(Result::ok).ok_or_else(|| "the includer has no such file".to_owned())
    }
}

/// The default options: the fastest target, one `rgba8` colour target, and no tests or blending.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_options_new() -> Box<GlslcOptions> {
    Box::new(GlslcOptions { options: Options::default(), includer: None, user: std::ptr::null_mut() })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslc_options_free(options: Option<Box<GlslcOptions>>) {
    drop(options);
}

/// Changes a setting, such as "define.STEPS" to "8", or "sampler.albedo.wrap" to "clamp". docs/object-format.md lists them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_options_set(
    options: Option<&mut GlslcOptions>,
    name: *const c_char,
    value: *const c_char,
) -> GlslcStatus {
    pointers!(name, value);
    guarded(|| Ok(given(options, "options")?.options.set(&name.text("name")?, &value.text("value")?)?))
}

/// Without an includer, every `#include` is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_options_set_includer(
    options: Option<&mut GlslcOptions>,
    includer: GlslcIncluder,
    user: *mut c_void,
) -> GlslcStatus {
    guarded(|| given(options, "options").map(|options| (options.includer, options.user) = (includer, user)))
}

/// Compiles and links a vertex shader, a fragment shader or both, or a compute shader. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_program_compile(
    sources: *const GlslcSource,
    count: usize,
    options: Option<&GlslcOptions>,
    result: *mut *mut GlslcProgram,
) -> GlslcStatus {
    pointers!(sources, result);
    result.create(|| {
        // SAFETY: the header's contract.
        let files = sources.slice(count, "sources")?.iter().map(|&source| unsafe { read_source(source) });
        let files = files.collect::<Outcome<Vec<_>>>()?;
        let sources: Vec<Source> = files.iter().map(|file| Source { name: &file.name, text: &file.text }).collect();
        let defaults = glslc_options_new();
        let options = options.unwrap_or(&defaults);
        Ok(Program::compile(&sources, &options.options, options)?.into())
    })
}

/// Compiles the source that an object file holds, which need not be trusted. With null `options`, the file's own apply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_program_load(
    file: *const c_void,
    bytes: usize,
    options: Option<&GlslcOptions>,
    result: *mut *mut GlslcProgram,
) -> GlslcStatus {
    let file = file.cast::<u8>();
    pointers!(file, result);
    result.create(|| {
        let object = ObjectFile::parse(file.slice(bytes, "file")?)?;
        Ok(options.map_or_else(|| object.load(), |options| object.load_with(&options.options))?.into())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslc_program_free(program: Option<Box<GlslcProgram>>) {
    drop(program);
}
