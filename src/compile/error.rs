//! Why a program cannot be linked, combined or specialized.

use crate::diagnostics::{Diagnostic, Report};
use crate::frontend::Linked;
use crate::language::Stage;
use crate::runtime::Error;
use crate::target::Target;

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error("a program needs at least one shader")]
    NoShaders,
    #[error("the interleave is {0}, but must be 1, 2 or 4")]
    Interleave(u32),
    #[error("this CPU cannot run {0} code")]
    UnavailableTarget(Target),
    #[cfg(feature = "disassemble")]
    #[error("the interpreter has no assembly; choose another target")]
    NoAssembly,
    #[error("a program that ends with a {0} shader cannot be combined with one that starts with a {1} shader")]
    StageOrder(Stage, Stage),
    #[error("a program in Vulkan GLSL cannot be combined with one in OpenGL's")]
    MixedDialects,
}

impl From<CompileError> for Error {
    fn from(error: CompileError) -> Self {
        let message = error.to_string();
        match error {
            CompileError::NoShaders
            | CompileError::Interleave(_)
            | CompileError::StageOrder(..)
            | CompileError::MixedDialects => Self::Options(message),
            CompileError::UnavailableTarget(_) => Self::Target(message),
            #[cfg(feature = "disassemble")]
            CompileError::NoAssembly => Self::Target(message),
        }
    }
}

/// Reports `diagnostic`, whose span is in `linked`, beside the program's warnings.
pub fn create_shader_error(linked: &Linked, diagnostic: Diagnostic) -> Error {
    let mut context = linked.context.clone();
    context.diagnostics.push(diagnostic);
    Report::new(&context).into()
}
