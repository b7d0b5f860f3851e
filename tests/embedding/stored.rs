//! Files that earlier releases wrote. They are never written again: if a test here fails, so do users' files.

use glslc_rs::raster::{DrawCall, Rasterizer};
use glslc_rs::{Error, Extent, Format, Framebuffer, ObjectFile, Program, Surface, Target, Texture, VertexBuffer};
use serde_json::Value;

/// Of tests/c/scene.vert and scene.frag for AVX2, with nearest sampling and additive blending into a `bgra8` target.
const VERSION_1: &[u8] = include_bytes!("stored/version-1.bin");

fn assert_draws_the_scene(program: &Program) {
    let texels = [[10, 0, 0, 0], [20, 0, 0, 0], [30, 0, 0, 0], [40, 0, 0, 0]];
    let albedo = Texture::new(Format::Rgba8, Extent::D2 { width: 2, height: 2 }, texels.as_flattened()).unwrap();
    let (mut lights, positions) = ([0.0_f32; 52], [[-1.0_f32, -1.0], [3.0, -1.0], [-1.0, 3.0]]);
    lights[29] = 50.0;
    let mut bindings = program.bindings();
    bindings.set("hole", 1).unwrap();
    bindings.set_texture("albedo", &albedo).unwrap();
    bindings.set_uniform_block("Lights", bytemuck::cast_slice(&lights)).unwrap();
    bindings.set_attribute("position", VertexBuffer::new(&positions)).unwrap();
    let mut pixels = [[1_u8; 4]; 4];
    let mut target = Framebuffer::new(2, 2).unwrap().with_color(Surface::new(Format::Bgra8, &mut pixels)).unwrap();
    Rasterizer::new(1).draw(&bindings.bind().unwrap(), &mut target, &DrawCall::new(0..3)).unwrap();
    assert_eq!(pixels, [[13, 101, 11, 1], [1; 4], [13, 101, 31, 255], [1; 4]]);
}

#[test]
fn version_1_loads() {
    assert_draws_the_scene(&ObjectFile::parse(VERSION_1).unwrap().load().unwrap());
}

/// If this fails, generated code is called in a new way. Raise `REVISION` in src/object/abi.rs, and expect the error.
#[test]
#[allow(unsafe_code)]
fn version_1_maps() {
    // SAFETY: the file is as it was written.
    match unsafe { ObjectFile::parse(VERSION_1).unwrap().map(Target::Auto) } {
        Ok(program) => assert_draws_the_scene(&program),
        Err(Error::Target(reason)) => assert!(!Target::Avx2.is_available(), "{reason}"),
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn the_header_of_version_1_assumes_that_each_preamble_reads_memory() {
    let header = ObjectFile::parse(VERSION_1).unwrap().c_header().unwrap();
    assert!(header.contains("_ENTRIES = 2,") && header.contains("_MEMORY_PREAMBLES = 3,"), "{header}");
}

fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(_), Value::Object(part)) => part.iter().all(|(key, value)| holds(&whole[key], value)),
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(whole, part)| holds(whole, part))
        }
        _ => whole == part,
    }
}

#[test]
fn nothing_that_version_1_says_is_lost() {
    let (stored, file) = (crate::object_file::manifest(VERSION_1).1, ObjectFile::parse(VERSION_1).unwrap());
    let read =
        serde_json::json!({ "reflection": file.reflection().unwrap(), "settings": file.options().unwrap().settings() });
    assert_eq!(stored["reflection"]["samplers"][0]["name"], "albedo");
    assert!(["reflection", "settings"].iter().all(|&part| holds(&read[part], &stored[part])), "{read:#}");
}
