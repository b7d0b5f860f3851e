//! A piece of work, described so that both renderers can do it.

use std::ops::Range;

use glslc_rs::{Extent, Format, SamplerState, Stage};

pub type BenchResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub struct Workload {
    pub name: String,
    pub shaders: Vec<(Stage, String)>,
    /// What Mesa compiles in place of the last shader, if that leaves out what Shadertoy supplies.
    pub completed: Option<String>,
    /// Every component of each uniform. They are converted to its type.
    pub uniforms: Vec<(String, Vec<f32>)>,
    pub textures: Vec<Texels>,
    pub job: Job,
}

/// A texture of `Rgba8` or `Depth32F`, with all the levels that its sampler reads.
pub struct Texels {
    pub sampler: String,
    pub state: SamplerState,
    pub extent: Extent,
    /// The words of each level.
    pub levels: Vec<Vec<u32>>,
}

impl Texels {
    pub fn is_shadow(&self) -> bool {
        self.state.format == Format::Depth32F
    }
}

pub enum Job {
    /// A fragment shader on every pixel.
    Fill,
    Scene(Scene),
    Dispatch(Dispatch),
}

/// Triangles, drawn to a cleared target.
pub struct Scene {
    /// The vertex input `position`, at location 0.
    pub positions: Vec<[f32; 3]>,
    pub indices: Vec<u32>,
    /// For each draw call, its range of the indices and its value of the uniform `placement`.
    pub draws: Vec<(Range<u32>, [f32; 4])>,
    /// Blends by alpha, where otherwise depth is tested.
    pub blends: bool,
}

/// A compute shader that reads the block `Input` at binding 0, and writes `Output` at binding 1, which starts as zeros.
pub struct Dispatch {
    pub groups: [u32; 3],
    pub input: Vec<u32>,
    pub output_words: usize,
}

/// A renderer with a workload's data loaded.
pub trait Renderer {
    /// Goes from source text to code that is ready to run.
    fn compile(&mut self) -> BenchResult;
    /// Draws a whole frame, or does the whole dispatch.
    fn run(&mut self) -> BenchResult;
    /// The RGBA8 pixels from the bottom row up, or the output block.
    fn result(&self) -> Vec<u32>;
}
