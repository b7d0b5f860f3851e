//! The public API and the rasterizer, on every target that the CPU has.

#![cfg(feature = "raster")]

mod bindings;
mod compute;
mod fragments;
#[path = "../common/guarded.rs"]
mod guarded;
mod initial_state;
mod linking;
mod memory_model;
mod merging;
mod names;
mod raster;
mod safety;
mod separable;
mod variants;
mod vertices;
mod vulkan;

use glslc_rs::raster::{DrawCall, Rasterizer};
use glslc_rs::{
    Bindings, Format, Framebuffer, LinkOptions, LinkedProgram, NoIncludes, Options, Pipeline, Program, Result, Shader,
    Source, Surface, Target,
};

/// The targets that can run here, each with every interleave that it has.
fn variants() -> Vec<Options> {
    let mut variants = Vec::new();
    for target in Target::ALL {
        if !target.is_available() {
            eprintln!("skipped {target}: this CPU lacks it");
            continue;
        }
        let interleaves: &[u32] = if target == Target::Interp { &[1] } else { &[1, 2, 4] };
        variants.extend(interleaves.iter().map(|&vectors| Options {
            target,
            interleave: Some(vectors),
            ..Options::default()
        }));
    }
    variants.push(Options { optimize: false, ..Options::default() });
    variants
}

/// Each shader is a file's extension and its text after the `#version` line.
fn compile(shaders: &[(&str, &str)], options: &Options) -> Result<Program> {
    let files: Vec<_> =
        shaders.iter().map(|(stage, text)| (format!("test.{stage}"), format!("#version 460\n{text}\n"))).collect();
    let sources: Vec<_> = files.iter().map(|(name, text)| Source { name, text }).collect();
    Program::compile(&sources, options, &NoIncludes)
}

fn compile_shader(stage: &str, text: &str) -> Result<Shader> {
    let source = Source { name: &format!("test.{stage}"), text: &format!("#version 460\n{text}\n") };
    Shader::compile(source, &Default::default(), &NoIncludes)
}

fn link(shaders: &[(&str, &str)], options: &LinkOptions) -> Result<LinkedProgram> {
    let shaders: Vec<Shader> = shaders.iter().map(|(stage, text)| compile_shader(stage, text).unwrap()).collect();
    LinkedProgram::link(&Vec::from_iter(&shaders), options)
}

const FULL_SCREEN_TRIANGLE: [[f32; 2]; 3] = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]];

/// Draws vertices 0 to 2 over a grey background.
fn draw_triangle(bindings: &mut Bindings) -> Result<Canvas<[u8; 4]>> {
    let mut canvas = Canvas::new(Format::Rgba8, 8, 8, [90; 4]);
    Rasterizer::new(1).draw(&bindings.bind()?, &mut canvas.framebuffer(), &DrawCall::new(0..3))?;
    Ok(canvas)
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, expected: &str) {
    let message = result.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(message.contains(expected), "expected `{expected}` in the error `{message}`");
}

fn on_every_target(shaders: &[(&str, &str)], pipeline: &Pipeline, mut test: impl FnMut(&Program)) {
    for options in variants() {
        eprintln!("{}, interleave {:?}, optimize {}", options.target, options.interleave, options.optimize);
        test(
            &compile(shaders, &Options { pipeline: pipeline.clone(), ..options })
                .unwrap_or_else(|error| panic!("{error}")),
        );
    }
}

fn drawing_to(format: Format) -> Pipeline {
    Pipeline { colors: vec![format.into()], ..Pipeline::default() }
}

/// One colour target with a pixel of type `T`, and depth as floats.
#[derive(Clone, Debug, PartialEq)]
struct Canvas<T> {
    format: Format,
    width: u32,
    height: u32,
    colors: Vec<T>,
    depths: Vec<f32>,
}

impl<T: bytemuck::Pod> Canvas<T> {
    fn new(format: Format, width: u32, height: u32, background: T) -> Self {
        let count = (width * height) as usize;
        Self { format, width, height, colors: vec![background; count], depths: vec![1.0; count] }
    }

    fn framebuffer(&mut self) -> Framebuffer<'_> {
        let framebuffer = Framebuffer::new(self.width, self.height).unwrap();
        let framebuffer = framebuffer.with_color(Surface::new(self.format, &mut self.colors)).unwrap();
        framebuffer.with_depth(Surface::new(Format::Depth32F, &mut self.depths)).unwrap()
    }

    fn at(&self, x: u32, y: u32) -> T {
        self.colors[(y * self.width + x) as usize]
    }

    fn pixels(&self) -> impl Iterator<Item = (u32, u32, T)> {
        self.colors.iter().zip(0..).map(|(&color, n)| (n % self.width, n / self.width, color))
    }
}

#[track_caller]
fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N], tolerance: f32) {
    let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_near, "found {found:?}, expected {expected:?}");
}

/// The same numbers on every run.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * u64::from(limit)) >> 32) as u32
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 24) as f32 / (1 << 24) as f32
    }
}
