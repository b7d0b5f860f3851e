//! An image filter as a compute shader: Sobel's edge detector, on two threads.
//!
//! `cargo run --example filter > edges.pgm`

use std::io::Write;

use glslc_rs::{Extent, Format, Image, NoIncludes, Options, Program, Scratch, Source, Texture};

pub const WIDTH: u32 = 300;
pub const HEIGHT: u32 = 200;

const SOBEL: &str = "#version 430
layout(local_size_x = 16, local_size_y = 16) in;
uniform sampler2D original;
layout(r8) uniform writeonly image2D edges;

float at(int x, int y) {
    ivec2 position = ivec2(gl_GlobalInvocationID.xy) + ivec2(x, y);
    return texelFetch(original, clamp(position, ivec2(0), textureSize(original, 0) - 1), 0).r;
}

void main() {
    float across = at(1, -1) + 2.0 * at(1, 0) + at(1, 1) - at(-1, -1) - 2.0 * at(-1, 0) - at(-1, 1);
    float down = at(-1, 1) + 2.0 * at(0, 1) + at(1, 1) - at(-1, -1) - 2.0 * at(0, -1) - at(1, -1);
    // A store outside the image does nothing.
    imageStore(edges, ivec2(gl_GlobalInvocationID.xy), vec4(length(vec2(across, down)) / 4.0));
}";

/// Grey rings.
pub fn original() -> Vec<u8> {
    let radius = |n: u32| ((n % WIDTH).abs_diff(WIDTH / 2).pow(2) + (n / WIDTH).abs_diff(HEIGHT / 2).pow(2)).isqrt();
    (0..WIDTH * HEIGHT).map(|n| (radius(n) / 20 * 100 % 256) as u8).collect()
}

pub fn edges(original: &[u8]) -> glslc_rs::Result<Vec<u8>> {
    let mut options = Options::default();
    options.set("sampler.original.format", "r8")?;
    let program = Program::compile(&[Source { name: "sobel.comp", text: SOBEL }], &options, &NoIncludes)?;

    let (extent, mut edges) = (Extent::D2 { width: WIDTH, height: HEIGHT }, vec![0; original.len()]);
    let (input, output) = (Texture::new(Format::R8, extent, original)?, Image::new(Format::R8, extent, &mut edges)?);
    let mut bindings = program.bindings();
    bindings.set_texture("original", &input)?;
    bindings.set_image("edges", &output)?;
    let draw = bindings.bind()?;

    let counts = [WIDTH.div_ceil(16), HEIGHT.div_ceil(16), 1];
    let groups = u64::from(counts[0] * counts[1]);
    let run = |part| draw.dispatch(&mut Scratch::default(), counts, part);
    std::thread::scope(|scope| {
        let other = scope.spawn(|| run(0..groups / 2));
        run(groups / 2..groups).and(other.join().expect("a dispatch does not panic"))
    })?;
    Ok(edges)
}

pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = [format!("P5 {WIDTH} {HEIGHT} 255\n").into_bytes(), edges(&original())?].concat();
    Ok(std::io::stdout().write_all(&file)?)
}
