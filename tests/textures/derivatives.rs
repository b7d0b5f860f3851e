//! Levels of detail that come from a fragment's neighbours.

use glslc_rs::raster::Rasterizer;
use glslc_rs::{Extent, Format, Framebuffer, SamplerState, Surface};

use crate::filtering::numbered_levels;
use crate::harness::{compile, targets};

/// Checks that an expression of the pixel's position `p`, on a texture of 64 texels a side, is `level` in every pixel.
fn assert_level(sampler: &str, expression: &str, level: f32) {
    let text = format!(
        "#version 450
        uniform {sampler} t;
        out vec4 color;
        void main() {{ vec2 p = gl_FragCoord.xy / 64; color = vec4({expression}) / 8; }}"
    );
    let extent = match sampler {
        "samplerCube" => Extent::Cube { size: 64 },
        "sampler3D" => Extent::D3 { width: 1, height: 2, depth: 64 },
        _ => Extent::D2 { width: 64, height: 64 },
    };
    let texture = numbered_levels(extent);
    for target in targets() {
        let program =
            compile("test.frag", &text, SamplerState { format: Format::R32F, ..SamplerState::default() }, target);
        let (mut bindings, mut pixels) = (program.bindings(), [[0u8; 4]; 15]);
        bindings.set_texture("t", &texture).unwrap();
        let mut framebuffer =
            Framebuffer::new(5, 3).unwrap().with_color(Surface::new(Format::Rgba8, &mut pixels)).unwrap();
        Rasterizer::new(1).fill(&bindings.bind().unwrap(), &mut framebuffer).unwrap();
        for observed in pixels.map(|pixel| f32::from(pixel[0]) * 8.0 / 255.0) {
            assert!((observed - level).abs() < 0.07, "{expression} gives {observed} on {target}");
        }
    }
}

#[test]
fn the_longer_derivative_chooses_the_level() {
    assert_level("sampler2D", "texture(t, p / 2)", 0.0);
    assert_level("sampler2D", "texture(t, p * vec2(4, 1))", 2.0);
    assert_level("sampler2D", "texture(t, p * vec2(2, -8))", 3.0);
    assert_level("sampler2D", "texture(t, p.xx * vec2(3, 4))", 5f32.log2());
    assert_level("sampler2D", "texture(t, p * 4, 1.5)", 3.5);
    assert_level("sampler2D", "textureProj(t, vec3(p * 8, 4))", 1.0);
    assert_level("sampler3D", "texture(t, vec3(0, 0, p.y * 16))", 4.0);
    assert_level("samplerCube", "texture(t, vec3(p.x * 16, -2, 0))", 2.0);
}

#[test]
fn queries_give_the_clamped_and_the_computed_level() {
    assert_level("sampler2D", "textureQueryLod(t, p * 3).x", 3f32.log2());
    assert_level("sampler2D", "textureQueryLod(t, p * 128).x", 6.0);
    assert_level("sampler2D", "textureQueryLod(t, p * 128).y", 7.0);
}
