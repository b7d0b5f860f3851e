//! Reflection, uniforms and the errors of misuse.

use glslc_rs::raster::Rasterizer;
use glslc_rs::*;

use crate::{Canvas, assert_fails, compile, drawing_to, on_every_target};

fn pixel(bindings: &mut Bindings) -> Result<[f32; 4]> {
    let mut canvas = Canvas::new(Format::Rgba32F, 1, 1, [0.0f32; 4]);
    Rasterizer::new(1).fill(&bindings.bind()?, &mut canvas.framebuffer())?;
    Ok(canvas.at(0, 0))
}

fn fragment(text: &str) -> Program {
    compile(&[("frag", text)], &Options { pipeline: drawing_to(Format::Rgba32F), ..Options::default() }).unwrap()
}

#[test]
fn shared_types_can_cross_threads() {
    fn check<T: Send + Sync>() {}
    check::<(Program, Draw, Bindings, Framebuffer, Scratch, Primitives, Quads, Batch, Cancel, Error, Rasterizer)>();
    check::<(glslc_rs::Shader, glslc_rs::LinkedProgram)>();
}

#[test]
fn uniforms_keep_their_initial_values_until_they_are_set() {
    let shader =
        "struct Light { mat2 turn; bool on; }; uniform Light lights[2]; uniform float weights[3] = float[](1, 2, 3);
        uniform double d; uniform int unused; out vec4 o;
        void main() { o = vec4(lights[1].on ? lights[1].turn[1][0] : -1.0, weights[1], weights[2], d); }";
    on_every_target(&[("frag", shader)], &drawing_to(Format::Rgba32F), |program| {
        let mut bindings = program.bindings();
        assert_eq!(pixel(&mut bindings).unwrap(), [-1.0, 2.0, 3.0, 0.0]);
        bindings.set("lights[1].turn", [[1.0f32, 2.0], [3.0, 4.0]]).unwrap();
        bindings.set("lights[1].on", true).unwrap();
        bindings.set(program.uniform("weights[1]").unwrap(), 8.0f32).unwrap();
        bindings.set("d", 0.25).unwrap();
        bindings.set("unused", 1).unwrap();
        assert_eq!(pixel(&mut bindings.clone()).unwrap(), [3.0, 8.0, 3.0, 0.25]);
    });
}

#[test]
fn wrong_uniform_values_are_rejected() {
    let shader =
        "uniform vec2 size; uniform float weights[3]; out vec4 o; void main() { o = vec4(size, weights[0], 0); }";
    let (program, other) = (fragment(shader), fragment(shader));
    let mut bindings = program.bindings();
    assert_fails(bindings.set("size", [1, 2]), "`size` is of type `vec2`, but was given 2 int values");
    assert_fails(bindings.set("size", 1.0f32), "1 float value");
    assert_fails(bindings.set("weights[2]", [1.0f32; 2]), "`float[3]`");
    assert_fails(bindings.set("weights[3]", 1.0f32), "no uniform `weights[3]`");
    assert_fails(bindings.set("sise", [1.0f32; 2]), "the program has `size`");
    assert_fails(bindings.set(other.uniform("size").unwrap(), [1.0f32; 2]), "another program");
}

#[test]
fn what_is_read_must_be_bound_and_must_match() {
    let program = fragment(
        "uniform sampler2D used, unused; uniform Block { vec4 v; }; out vec4 o; void main() { o = v + texture(used, vec2(0)); }",
    );
    let texture = |format| Texture::new(format, Extent::D2 { width: 1, height: 1 }, &[255u8, 0, 0, 0][..]).unwrap();
    let (right, wrong, block, mut bindings) =
        (texture(Format::Rgba8), texture(Format::R32F), [1.0f32, 2.0, 3.0, 4.0], program.bindings());
    assert_fails(pixel(&mut bindings), "sampler `used`");
    assert_fails(bindings.set_texture("used", &wrong), "r32f");
    bindings.set_texture("used", &right).unwrap();
    assert_fails(pixel(&mut bindings), "block `Block`");
    assert_fails(bindings.set_uniform_block("Block", &[0; 15]), "from 16");
    bindings.set_uniform_block("Block", bytemuck::bytes_of(&block)).unwrap();
    assert_eq!(pixel(&mut bindings).unwrap(), [2.0, 2.0, 3.0, 4.0]);
}

#[test]
fn subroutines_are_chosen_by_name() {
    let program = fragment(
        "subroutine float Pick(); subroutine uniform Pick pick; subroutine(Pick) float one() { return 1.0; }
        subroutine(Pick) float two() { return 2.0; } out vec4 o; void main() { o = vec4(pick()); }",
    );
    let mut bindings = program.bindings();
    for (name, value) in [("two", 2.0), ("one", 1.0)] {
        bindings.set_subroutine(Stage::Fragment, "pick", name).unwrap();
        assert_eq!(pixel(&mut bindings).unwrap(), [value; 4]);
    }
    assert_fails(bindings.set_subroutine(Stage::Fragment, "pick", "three"), "no subroutine `three`");
}

#[test]
fn reflection_gives_the_offsets_in_blocks() {
    let program = fragment(
        "struct S { float a; mat2x3 m[2]; }; layout(std430, binding = 3) buffer B { vec3 v; layout(row_major) S s[2]; uint rest[]; };
        void main() { rest[0] = 1u; }",
    );
    let (reflection, block) = (program.reflection(), &program.reflection().storage_blocks[0]);
    assert_eq!((block.binding, block.size, &reflection.side_effects[..]), (Some(3), 128, &[Stage::Fragment][..]));
    let matrix = block.member("s[1].m[1]").unwrap();
    assert_eq!((matrix.offset, matrix.matrix_stride, matrix.row_major), (16 + 56 + 8 + 24, 8, true));
    assert_eq!(block.member("rest[10]").unwrap().offset, 168);
    assert_eq!([block.member("s[2].a"), block.member("s.a"), block.member("v[0]")], [None, None, None]);
}

#[test]
fn misuse_is_an_error() {
    let program = fragment("out vec4 o; void main() { o = vec4(1); }");
    let (mut bindings, mut bytes, mut scratch) = (program.bindings(), [0u8; 16], Scratch::default());
    let draw = bindings.bind().unwrap();
    assert_fails(
        Rasterizer::new(1).fill(&draw, &mut Canvas::new(Format::Rgba8, 2, 2, 0u32).framebuffer()),
        "colour target 0 is rgba8",
    );
    assert_fails(draw.shade_batch(&mut scratch, &mut Batch::new(&program), 1), "Pipeline::entries");
    assert_fails(draw.dispatch(&mut scratch, [1; 3], 0..1), "no compute shader");
    assert_fails(Framebuffer::new(2, 3).unwrap().with_color(Surface::new(Format::Rgba8, &mut bytes)), "needs 24 bytes");
    assert_fails(
        Framebuffer::new(2, 2).unwrap().with_color(Surface::new(Format::Rgba8, &mut bytes).with_stride(4)),
        "stride",
    );
    assert_fails(Framebuffer::new(1 << 20, 1), "limit");
    assert_fails(compile(&[("frag", "out int o; void main() { o = 1; }")], &Options::default()), "holds integers");
    let geometry = "layout(points) in; layout(points, max_vertices = 1) out; void main() {}";
    assert_fails(compile(&[("geom", geometry)], &Options::default()), "geometry shaders are unsupported");
}
