//! What embedders rely on: object files, generated C headers, the examples, and a host that is left as it was.

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod ahead_of_time;
mod examples;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod host;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod linking;
mod object_file;
mod settings;
mod stored;

#[path = "../../examples/filter.rs"]
pub mod filter;
#[path = "../../examples/mesh.rs"]
pub mod mesh;
#[path = "../../examples/triangle.rs"]
pub mod triangle;

use std::path::Path;
use std::process::{Command, Output};

use glslc_rs::raster::Rasterizer;
use glslc_rs::{Bindings, Format, Framebuffer, NoIncludes, Options, Program, Source, Surface, Target};

const GLSLC: &str = env!("CARGO_BIN_EXE_glslc-rs");

fn native_targets() -> Vec<Target> {
    let (available, missing): (Vec<_>, _) = [Target::Avx512, Target::Avx2].iter().partition(|it| it.is_available());
    missing.iter().for_each(|target| eprintln!("skipped {target}: this CPU lacks it"));
    available
}

fn compile(text: &str, options: &Options) -> glslc_rs::Result<Program> {
    Program::compile(&[Source { name: "a.frag", text }], options, &NoIncludes)
}

fn fill(bindings: &mut Bindings, side: u32) -> glslc_rs::Result<Vec<[u8; 4]>> {
    let mut pixels = vec![[0; 4]; (side * side) as usize];
    let mut framebuffer = Framebuffer::new(side, side)?.with_color(Surface::new(Format::Rgba8, &mut pixels))?;
    Rasterizer::new(1).fill(&bindings.bind()?, &mut framebuffer)?;
    Ok(pixels)
}

/// `$ROOT` in an argument stands for the project's directory.
fn run(directory: &Path, program: &str, arguments: &str) -> Output {
    let arguments = arguments.split_whitespace().map(|word| word.replace("$ROOT", env!("CARGO_MANIFEST_DIR")));
    Command::new(program).args(arguments).current_dir(directory).output().unwrap()
}

/// Gives the standard output.
#[track_caller]
fn succeed(directory: &Path, program: &str, arguments: &str) -> Vec<u8> {
    let Output { status, stdout, stderr } = run(directory, program, arguments);
    assert!(status.success(), "{program} {arguments}: {status}\n{}", String::from_utf8_lossy(&stderr));
    stdout
}
