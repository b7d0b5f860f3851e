//! The names by which a pipeline and bindings refer to a program's resources.

use glslc_rs::raster::{DrawCall, Rasterizer};
use glslc_rs::*;

use crate::{Canvas, compile, drawing_to};

#[test]
fn a_key_that_names_nothing_is_an_error() {
    let shaders = [
        ("vert", "in vec4 position, unused; void main() { gl_Position = position; }"),
        ("frag", "uniform sampler2D maps[2]; layout(rgba8) uniform image2D canvas; void main() {}"),
    ];
    let compile_with = |setting: &str, value: &str| {
        let mut options = Options::default();
        options.set(setting, value).unwrap();
        compile(&shaders, &options)
    };
    for key in ["maps", "maps[1]", "canvas"] {
        compile_with(&format!("sampler.{key}.format"), "r8").unwrap();
    }
    compile_with("attribute.unused.count", "2").unwrap();
    for (setting, value, expected) in [
        ("sampler.map.format", "r8", "no sampler or image `map`; the program has `maps[0]`"),
        ("sampler.maps[2].format", "r8", "no sampler or image `maps[2]`"),
        ("attribute.positoin.count", "2", "no vertex input `positoin`; the program has `position`"),
    ] {
        let error = compile_with(setting, value).unwrap_err();
        assert!(matches!(&error, Error::UnknownName(message) if message.contains(expected)), "{error}");
    }
}

/// The vertex shader covers the target if its block `Data` starts with 1. The fragment shader outputs `last`.
fn compile_vulkan(vertex_layout: &str, fragment_layout: &str) -> Program {
    let vertex = format!(
        "layout({vertex_layout}) uniform Data {{ float w; }};
        void main() {{ gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0.5, w); }}"
    );
    let fragment = format!(
        "layout({fragment_layout}) uniform Data {{ layout(offset = 112) vec4 last; }};
        layout(location = 0) out vec4 color;
        void main() {{ color = last; }}"
    );
    let mut options = Options { pipeline: drawing_to(Format::Rgba32F), ..Options::default() };
    options.source.vulkan = true;
    compile(&[("vert", &vertex), ("frag", &fragment)], &options).unwrap()
}

fn draw_pixel(bindings: &mut Bindings) -> [f32; 4] {
    let mut canvas = Canvas::new(Format::Rgba32F, 1, 1, [0.0_f32; 4]);
    Rasterizer::new(1).draw(&bindings.bind().unwrap(), &mut canvas.framebuffer(), &DrawCall::new(0..3)).unwrap();
    canvas.at(0, 0)
}

#[test]
fn push_constants_of_one_name_hold_the_members_of_both_stages() {
    let program = compile_vulkan("push_constant", "push_constant");
    let [block] = &program.reflection().uniform_blocks[..] else { panic!("expected one block") };
    assert_eq!(["w", "last"].map(|name| block.member(name).unwrap().offset), [0, 112]);
    let values: [f32; 32] = std::array::from_fn(|index| index as f32 + 1.0);
    let mut bindings = program.bindings();
    let too_short = bindings.set_uniform_block("Data", bytemuck::cast_slice(&values[..31]));
    assert!(matches!(too_short, Err(Error::OutOfRange(_))));
    bindings.set_uniform_block("Data", bytemuck::cast_slice(&values)).unwrap();
    assert_eq!(draw_pixel(&mut bindings), [29.0, 30.0, 31.0, 32.0]);
}

#[test]
fn blocks_of_one_name_at_different_bindings_are_separate() {
    for fragment_layout in ["binding = 1", "set = 1, binding = 0", "push_constant"] {
        let (vertex_values, fragment_values) = ([1.0_f32; 4], [7.0_f32; 32]);
        let mut bindings = compile_vulkan("binding = 0", fragment_layout).bindings();
        bindings.set_uniform_block("Data", bytemuck::cast_slice(&vertex_values)).unwrap();
        assert!(bindings.bind().unwrap_err().to_string().contains("`fragment.Data`"), "{fragment_layout}");
        bindings.set_uniform_block("fragment.Data", bytemuck::cast_slice(&fragment_values)).unwrap();
        assert_eq!(draw_pixel(&mut bindings), [7.0; 4]);
    }
}
