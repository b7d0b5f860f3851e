//! The list of passes.

use std::fmt;

use super::{code_motion, dead_code, forward_memory, hoist, inline, lower_calls, masks, uniformity, vectorize_memory};
use crate::ssa::{Function, Module, verify};

#[derive(Clone, Copy)]
enum Transform {
    /// Runs on each function.
    Function(fn(Function) -> Function),
    Module(fn(Module) -> Module),
}

/// One step of the compiler between SSA and machine code.
#[derive(Clone, Copy)]
pub struct Pass {
    name: &'static str,
    transform: Transform,
    /// It also runs under `-O0`.
    is_required: bool,
}

const fn required(name: &'static str, transform: Transform) -> Pass {
    Pass { name, transform, is_required: true }
}

const fn optional(name: &'static str, transform: Transform) -> Pass {
    Pass { name, transform, is_required: false }
}

impl Pass {
    /// Every pass, in the order in which they run. The first does nothing, and stands for translation from the HIR.
    pub const ALL: &[Self] = &[
        required("translate", Transform::Module(std::convert::identity)),
        optional("inline", Transform::Module(inline::run)),
        optional("forward_memory", Transform::Function(forward_memory::run)),
        required("uniformity", Transform::Function(uniformity::run)),
        required("dead_code", Transform::Function(dead_code::run)),
        optional("code_motion", Transform::Function(code_motion::run)),
        required("vectorize_memory", Transform::Function(vectorize_memory::run)),
        required("hoist", Transform::Module(hoist::run)),
        required("masks", Transform::Function(masks::run)),
        required("lower_calls", Transform::Module(lower_calls::run)),
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The opposite of [`Self::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|pass| pass.name == name)
    }

    pub(crate) fn run(self, module: Module) -> Module {
        let module = match self.transform {
            Transform::Function(transform) => module.map_functions(transform),
            Transform::Module(transform) => transform(module),
        };
        check_invariants(&module, self.name);
        module
    }
}

impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Pass {}

impl fmt::Debug for Pass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

/// In a debug build, panics if the pass of this name has broken the module.
fn check_invariants(module: &Module, pass_name: &str) {
    if cfg!(debug_assertions)
        && let Err(error) = verify(module)
    {
        panic!("after `{pass_name}`, {error}:\n{module}");
    }
}

/// After the whole pipeline, every branch goes the same way in all lanes.
pub fn run_pipeline(mut module: Module, optimize: bool, stop_after: Option<Pass>) -> Module {
    for &pass in Pass::ALL {
        if optimize || pass.is_required {
            module = pass.run(module);
        }
        if stop_after == Some(pass) {
            break;
        }
    }
    module
}
