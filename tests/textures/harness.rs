//! Evaluates a GLSL expression on many inputs, on every target.

use glslc_rs::{Bindings, NoIncludes, Options, Program, SamplerState, Source, Target, Texture, raster, share};

/// The shader's `P`, `Q` and `R`.
pub type Input = [[f32; 4]; 3];

pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn bits(&mut self) -> u32 {
        self.0.u32(..)
    }

    pub fn between(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.0.f32()
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.bits() as u8).collect()
    }

    pub fn inputs(&mut self, count: usize, least: f32, most: f32) -> Vec<Input> {
        (0..count).map(|_| [(); 3].map(|()| [(); 4].map(|()| self.between(least, most)))).collect()
    }
}

pub fn targets() -> impl Iterator<Item = Target> {
    static TOLD: std::sync::Once = std::sync::Once::new();
    TOLD.call_once(|| {
        Target::ALL.iter().filter(|target| !target.is_available()).for_each(|target| eprintln!("skipping {target}"));
    });
    Target::ALL.into_iter().filter(|target| target.is_available())
}

pub fn compile(name: &str, text: &str, state: SamplerState, target: Target) -> Program {
    let mut options = Options { target, ..Options::default() };
    options.pipeline.samplers.insert("t".to_owned(), state);
    Program::compile(&[Source { name, text }], &options, &NoIncludes).unwrap_or_else(|error| panic!("{error}"))
}

/// One program for each target.
pub struct Expression(pub Vec<Program>);

impl Expression {
    /// `declaration` is the type of the uniform `t`, and `statement` sets the `vec4` named `result`.
    pub fn with_statement(declaration: &str, statement: &str, state: SamplerState) -> Self {
        let text = format!(
            "#version 450
            layout(local_size_x = 1) in;
            {declaration} t;
            layout(std430) readonly buffer Inputs {{ vec4 inputs[]; }};
            layout(std430) buffer Results {{ vec4 results[]; }};
            void main() {{
                uint n = gl_GlobalInvocationID.x;
                vec4 P = inputs[3 * n], Q = inputs[3 * n + 1], R = inputs[3 * n + 2], result = vec4(0);
                {statement};
                results[n] = result;
            }}"
        );
        Self(targets().map(|target| compile("test.comp", &text, state, target)).collect())
    }

    pub fn new(sampler: &str, expression: &str, state: SamplerState) -> Self {
        Self::with_statement(&format!("uniform {sampler}"), &format!("result = vec4({expression})"), state)
    }

    /// Checks that all targets agree.
    pub fn sample(&self, texture: &Texture, inputs: &[Input]) -> Vec<[f32; 4]> {
        let on_target = |program: &Program| {
            let mut bindings = program.bindings();
            bindings.set_texture("t", texture).unwrap();
            run(bindings, inputs)
        };
        let mut all: Vec<_> = self.0.iter().map(on_target).collect();
        let first = all.swap_remove(0);
        let same = |x: f32, y: f32| x.to_bits() == y.to_bits() || (x.is_nan() && y.is_nan());
        for results in all {
            for ((ours, theirs), input) in first.iter().zip(results).zip(inputs) {
                assert!((0..4).all(|n| same(ours[n], theirs[n])), "targets differ at {input:?}: {ours:?}, {theirs:?}");
            }
        }
        first
    }
}

pub fn run(bindings: Bindings, inputs: &[Input]) -> Vec<[f32; 4]> {
    let (count, mut inputs, mut results) = (inputs.len() as u32, inputs.to_vec(), vec![[0.0; 4]; inputs.len()]);
    let mut bindings: Bindings = bindings;
    bindings.set_storage_block("Inputs", share(&mut inputs)).unwrap();
    bindings.set_storage_block("Results", share(&mut results)).unwrap();
    raster::Rasterizer::default().dispatch(&bindings.bind().unwrap(), [count, 1, 1]).unwrap();
    drop(bindings);
    results
}

#[track_caller]
pub fn assert_near(observed: [f32; 4], expected: [f64; 4], tolerance: f64, case: impl std::fmt::Debug) {
    let is_near = (0..4).all(|n| (f64::from(observed[n]) - expected[n]).abs() <= tolerance);
    assert!(is_near, "expected {expected:?}, observed {observed:?} for {case:?}");
}
