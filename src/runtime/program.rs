//! Callable code, with the description of its interface.

use std::sync::Arc;

use super::ProgramIdentity;
use super::kernel::Kernel;
use super::reflection::Reflection;
use super::scratch::Aligned;
use crate::diagnostics::Report;
use crate::stages::abi::{DEPTH_SURFACE, STENCIL_SURFACE};
use crate::stages::{Entry, ShaderInfo};
use crate::state::{Format, Pipeline};
use crate::target::Target;

/// Linked shaders, compiled to machine code for one pipeline state. It never changes, and a clone shares the code.
#[derive(Clone, Debug)]
pub struct Program(pub(super) Arc<Compiled>);

/// Indexed by `Entry`. Variants of one linked program share kernels.
pub type Kernels = [Option<Arc<Kernel>>; Entry::ALL.len()];

/// What the compiler, or an object file, makes a program of.
pub struct ProgramParts {
    /// The regions of their preambles do not overlap.
    pub kernels: Kernels,
    /// The entries whose preamble reads textures or blocks.
    pub memory_preambles: Vec<Entry>,
    pub target: Target,
    pub pipeline: Pipeline,
    pub reflection: Reflection,
    /// The uniforms' initial values, in a context that has no room yet for the preambles' results.
    pub context: Vec<u8>,
    pub draw_state: u32,
    /// That of the compute shader.
    pub compute: ShaderInfo,
    pub identity: Arc<ProgramIdentity>,
    pub warnings: Report,
}

#[derive(Debug)]
pub(super) struct Compiled {
    pub kernels: Kernels,
    #[cfg_attr(not(feature = "capi"), expect(dead_code, reason = "only C callers change memory between runs"))]
    pub memory_preambles: Vec<Entry>,
    pub target: Target,
    pub pipeline: Pipeline,
    /// The surfaces that a framebuffer must have.
    pub surfaces: Vec<(usize, Format)>,
    pub reflection: Reflection,
    /// With the uniforms' initial values, and room for the results of every preamble.
    pub context: Aligned,
    pub draw_state: u32,
    pub compute: ShaderInfo,
    pub identity: Arc<ProgramIdentity>,
    warnings: Report,
}

impl Program {
    pub(crate) fn new(parts: ProgramParts) -> Self {
        let kernel_sizes = parts.kernels.iter().flatten().map(|kernel| kernel.context_bytes());
        let context_bytes = kernel_sizes.fold(parts.context.len(), usize::max);
        let mut context = Aligned::default();
        context.at_least(context_bytes)[..parts.context.len()].copy_from_slice(&parts.context);
        Self(Arc::new(Compiled {
            kernels: parts.kernels,
            memory_preambles: parts.memory_preambles,
            target: parts.target,
            surfaces: list_surfaces(&parts.pipeline),
            pipeline: parts.pipeline,
            reflection: parts.reflection,
            context,
            draw_state: parts.draw_state,
            compute: parts.compute,
            identity: parts.identity,
            warnings: parts.warnings,
        }))
    }

    /// The program's interface.
    #[inline]
    pub fn reflection(&self) -> &Reflection {
        &self.0.reflection
    }

    /// The state that it was compiled for.
    #[inline]
    pub fn pipeline(&self) -> &Pipeline {
        &self.0.pipeline
    }

    /// What it runs on. Under [`Target::Auto`] that is the interpreter where executable memory is denied.
    pub fn target(&self) -> Target {
        self.0.target
    }

    /// What the compiler had to say about the source.
    pub fn warnings(&self) -> &Report {
        &self.0.warnings
    }

    /// Lines for `/tmp/perf-PID.map` that name the machine code in Linux's `perf`. They hold while the program lives.
    pub fn perf_map(&self, name: &str) -> String {
        let name = name.replace(char::is_control, " ");
        let line = |entry: Entry| {
            let code = self.0.kernels[entry as usize].as_ref()?.machine_code()?;
            Some(format!("{:x} {:x} {name} ({})\n", code.as_ptr().addr(), code.len(), entry.name()))
        };
        Entry::ALL.into_iter().filter_map(line).collect()
    }
}

fn list_surfaces(pipeline: &Pipeline) -> Vec<(usize, Format)> {
    let colors = pipeline.colors.iter().map(|color| color.format).enumerate();
    let depth = pipeline.depth.map(|depth| (DEPTH_SURFACE, depth.format));
    let stencil = (pipeline.stencil.is_some() && !pipeline.packs_stencil()).then_some((STENCIL_SURFACE, Format::R8Ui));
    colors.chain(depth).chain(stencil).collect()
}
