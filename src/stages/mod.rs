//! What surrounds a shader, written in SSA: the loops over a call's work, the fetching and interpolation of inputs, and
//! the tests, blending and stores of outputs. Each entry is one function, which the interpreter runs like any target.

pub mod abi;
mod attributes;
mod batch;
mod blend;
mod compute;
mod depth_stencil;
mod fragment;
mod fragment_io;
mod key;
mod layout;
mod pixels;
mod planes;
mod traversal;
mod validate;
pub mod varyings;
mod vertex;

pub use compute::padded_group_size;
pub use fragment_io::{color_variables, drops_fragments, writes_depth};
pub use key::{find_sampler_state, reduce_pipeline};
pub use layout::{LinkedStage, ProgramLayout};
pub use validate::{NameKind, PipelineError, validate_pipeline};

use crate::diagnostics::Diagnostic;
use crate::hir::Module;
use crate::language::Stage;
use crate::ssa::{self, Builder, MemoryAccess, Ty, Value};
use crate::state::Pipeline;
use crate::translate::resources::Resources;
use crate::translate::trace::Tracer;
use crate::translate::{Settings, Shader, ShaderFlags, Summaries};

/// A function that a program may have. `abi` has each one's job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Vertices,
    Rectangle,
    Quads,
    Batch,
    Compute,
}

impl Entry {
    pub const ALL: [Self; 5] = [Self::Vertices, Self::Rectangle, Self::Quads, Self::Batch, Self::Compute];

    pub fn name(self) -> &'static str {
        ["vertices", "rectangle", "quads", "batch", "compute"][self as usize]
    }

    pub fn stage(self) -> Stage {
        match self {
            Self::Vertices => Stage::Vertex,
            Self::Rectangle | Self::Quads | Self::Batch => Stage::Fragment,
            Self::Compute => Stage::Compute,
        }
    }
}

/// What translating a shader found out.
#[derive(Clone, Debug, Default)]
pub struct ShaderInfo {
    pub flags: ShaderFlags,
    pub shared_bytes: u32,
    pub used_descriptors: Vec<u32>,
    /// A loop may wait for another work group, which would never run if it shared the batch.
    pub may_wait: bool,
}

impl ShaderInfo {
    fn of(shader: &Shader) -> Self {
        let used_descriptors = shader.used_descriptors().to_vec();
        Self { flags: shader.flags(), shared_bytes: shader.shared_bytes(), used_descriptors, may_wait: false }
    }

    /// Whether invocations communicate, so that a call must keep to one work group.
    pub fn is_cooperative(&self) -> bool {
        self.shared_bytes > 0 || self.flags.contains(ShaderFlags::HAS_BARRIERS) || self.may_wait
    }
}

pub struct Generated {
    pub module: ssa::Module,
    pub info: ShaderInfo,
}

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// Writes one entry of a program.
pub struct Generator<'a> {
    pub layout: &'a ProgramLayout,
    pub stage: LinkedStage<'a>,
    /// From [`reduce_pipeline`].
    pub pipeline: &'a Pipeline,
    pub resources: &'a Resources,
    pub summaries: &'a Summaries<'a>,
    pub settings: Settings,
    pub tracer: Option<&'a Tracer>,
}

impl Generator<'_> {
    /// `entry` is of the generator's stage.
    pub fn generate_entry(&self, entry: Entry) -> Result<Generated> {
        let module = self.stage.module;
        match entry {
            Entry::Vertices => self.vertex(module),
            Entry::Rectangle => self.rectangles(module),
            Entry::Quads => self.quads(module),
            Entry::Batch => self.batches(module),
            Entry::Compute => self.compute(module),
        }
    }

    /// What is known without translating the shader. It uses all the resources that reachable code names.
    pub fn estimate_info(&self) -> ShaderInfo {
        let builder = Builder::with_capacity(0);
        let used_descriptors = self.layout.get_live_descriptors(self.stage.module).to_vec();
        ShaderInfo { used_descriptors, ..ShaderInfo::of(&self.create_shader(&builder)) }
    }

    fn generate(&self, module: &Module, body: impl FnOnce(&Builder) -> Result<ShaderInfo>) -> Result<Generated> {
        let b = Builder::with_capacity(512 + 4 * module.expressions.len());
        let info = body(&b)?;
        Ok(Generated { module: b.finish_module(), info })
    }

    fn create_shader<'s>(&'s self, b: &'s Builder) -> Shader<'s> {
        let mut shader = Shader::new(b, self.summaries, self.resources, self.settings);
        let tracer = self.tracer.filter(|_| self.stage.module.stage == Stage::Fragment);
        shader.tracing = tracer.zip(Some(&self.stage.linked.context));
        shader
    }
}

fn load_word(b: &Builder, address: Value, displacement: u32) -> Value {
    b.load_invariant(Ty::B32, MemoryAccess::CONSTANT, address, displacement)
}

fn load_pointer(b: &Builder, address: Value, displacement: u32) -> Value {
    b.load_invariant(Ty::Pointer, MemoryAccess::CONSTANT, address, displacement)
}

/// [`Builder::for_range`] for a body that can fail, which leaves the builder unfit for anything more.
fn for_steps<T>(
    b: &Builder,
    start: Value,
    end: Value,
    step: Value,
    body: impl FnOnce(Value) -> Result<T>,
) -> Result<T> {
    let counter = b.variable(start);
    b.begin_loop(vec![counter]);
    let index = b.get(counter);
    b.break_if(b.ule(end, index));
    let result = body(index)?;
    b.set(counter, b.add(index, step));
    b.end_loop();
    b.forget_from(counter);
    Ok(result)
}

/// [`Builder::when`] for a body that can fail.
fn try_when<T>(b: &Builder, condition: Value, body: impl FnOnce() -> Result<T>) -> Result<T> {
    if condition == Value::TRUE {
        return body();
    }
    b.begin_if(condition);
    let result = body()?;
    b.end_if();
    Ok(result)
}
