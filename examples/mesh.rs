//! A lit, textured torus, drawn on all cores by the library's own rasterizer (the `raster` feature).
//!
//! `cargo run --example mesh > mesh.ppm`

use std::f32::consts::TAU;
use std::io::Write;

use glslc_rs::raster::{Cull, DrawCall, Rasterizer};
use glslc_rs::{
    DepthState, Extent, Format, Framebuffer, NoIncludes, Options, Program, Source, Surface, Texture, VertexBuffer,
};

pub const SIZE: u32 = 512;
/// Quadrilaterals around the ring, and around the tube.
const STEPS: u32 = 64;

const VERTEX: &str = "#version 330
uniform mat3 turn;
in vec3 position;
in vec3 normal;
in vec2 texcoord;
out vec3 facing;
out vec2 uv;
void main() {
    vec3 turned = turn * position;
    facing = turn * normal;
    uv = texcoord;
    gl_Position = vec4(2.4 * turned.xy, -turned.z, 4.0 - turned.z);
}";

const FRAGMENT: &str = "#version 330
uniform sampler2D albedo;
uniform vec3 to_light;
in vec3 facing;
in vec2 uv;
out vec4 pixel;
void main() {
    float diffuse = max(dot(normalize(facing), normalize(to_light)), 0.0);
    pixel = vec4(texture(albedo, uv).rgb * (0.15 + 0.85 * diffuse), 1.0);
}";

/// Each vertex is a position, a normal and texture coordinates.
fn torus() -> (Vec<[f32; 8]>, Vec<u32>) {
    let grid = |side: u32| (0..side * side).map(move |n| (n / side, n % side));
    let vertices = grid(STEPS + 1).map(|(ring, tube)| {
        let [u, v] = [ring, tube].map(|step| step as f32 / STEPS as f32);
        let ((sin_u, cos_u), (sin_v, cos_v)) = ((u * TAU).sin_cos(), (v * TAU).sin_cos());
        let [x, y, z] = [cos_u * cos_v, sin_u * cos_v, sin_v];
        [cos_u + 0.4 * x, sin_u + 0.4 * y, 0.4 * z, x, y, z, 10.0 * u, 4.0 * v]
    });
    let indices = grid(STEPS).flat_map(|(ring, tube)| {
        let (here, next) = (ring * (STEPS + 1) + tube, (ring + 1) * (STEPS + 1) + tube);
        [here, next, next + 1, here, next + 1, here + 1]
    });
    (vertices.collect(), indices.collect())
}

fn checks() -> Result<Texture<'static>, glslc_rs::TextureError> {
    let texel = |n: u32| if (n / 32 + n / 64 / 32).is_multiple_of(2) { [255, 128, 0, 255] } else { [0, 128, 255, 255] };
    let texels: Vec<u8> = (0..64 * 64).flat_map(texel).collect();
    Texture::new(Format::Rgba8, Extent::D2 { width: 64, height: 64 }, texels)?.generate_mipmaps()
}

/// The rows go from the bottom up.
pub fn render_image() -> glslc_rs::Result<Vec<[u8; 4]>> {
    let mut options = Options::default();
    options.pipeline.depth = Some(DepthState::default());
    let sources = [Source { name: "mesh.vert", text: VERTEX }, Source { name: "mesh.frag", text: FRAGMENT }];
    let program = Program::compile(&sources, &options, &NoIncludes)?;

    let ((vertices, indices), albedo, (sin, cos)) = (torus(), checks()?, 0.7_f32.sin_cos());
    let mut bindings = program.bindings();
    bindings.set("turn", [[1.0, 0.0, 0.0], [0.0, cos, -sin], [0.0, sin, cos]])?;
    bindings.set("to_light", [-1.0_f32, 0.0, 1.0])?;
    bindings.set_texture("albedo", &albedo)?;
    let interleaved = VertexBuffer::new(&vertices);
    for (name, offset) in [("position", 0), ("normal", 12), ("texcoord", 24)] {
        bindings.set_attribute(name, VertexBuffer { bytes: &interleaved.bytes[offset..], ..interleaved })?;
    }

    let mut pixels = vec![[0_u8; 4]; (SIZE * SIZE) as usize];
    let mut depths = vec![1.0_f32; pixels.len()];
    let mut framebuffer = Framebuffer::new(SIZE, SIZE)?
        .with_color(Surface::new(Format::Rgba8, &mut pixels))?
        .with_depth(Surface::new(Format::Depth32F, &mut depths))?;
    let mut call = DrawCall::indexed(&indices);
    call.cull = Cull::Back;
    Rasterizer::default().draw(&bindings.bind()?, &mut framebuffer, &call)?;
    Ok(pixels)
}

pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut file = format!("P6 {SIZE} {SIZE} 255\n").into_bytes();
    file.extend(render_image()?.rchunks(SIZE as usize).flatten().flat_map(|pixel| &pixel[..3]));
    Ok(std::io::stdout().write_all(&file)?)
}
