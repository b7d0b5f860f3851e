//! What is known at link time: reflection, locations and transform feedback layouts.

use glslc_rs::{
    CaptureMode, Instance, LinkOptions, LinkedProgram, Options, OutputLocation, Result, Scratch, Stage, VertexBuffer,
    Vertices,
};

use crate::{FULL_SCREEN_TRIANGLE, assert_fails, draw_triangle, link, variants};

#[test]
fn reflection_needs_no_kernel() {
    let fragment = "uniform sampler2D used, unused; buffer Log { int count; }; out ivec4 color;
        void main() { if (texture(used, vec2(0)).a < 0.5) discard; color = ivec4(count++); }";
    let linked = link(&[("frag", fragment)], &LinkOptions::default()).unwrap();
    let reflection = linked.reflection();
    assert_eq!(Vec::from_iter(reflection.samplers.iter().map(|sampler| sampler.is_used)), [true, false]);
    assert!(reflection.discards && reflection.needs_derivatives && reflection.storage_blocks[0].is_used);
    assert_eq!(reflection.side_effects, [Stage::Fragment]);
    assert_eq!(linked.count_compiled_kernels(Stage::Fragment), 0);

    let compute = "layout(local_size_x = 8) in; shared float sums[8]; void main() { sums[1] = 0.0; }";
    let linked = link(&[("comp", compute)], &LinkOptions::default()).unwrap();
    assert_eq!((linked.reflection().work_group_size, linked.reflection().shared_bytes), (Some([8, 1, 1]), 32));
}

#[test]
fn a_program_without_shaders_does_not_link() {
    assert_fails(link(&[], &LinkOptions::default()), "at least one shader");
}

#[test]
fn a_stage_that_cannot_run_still_links() {
    let geometry = "layout(points) in; layout(points, max_vertices = 1) out; uniform sampler2D map;
        layout(xfb_offset = 4) out vec4 texel; void main() { texel = textureLod(map, vec2(0), 0.0); EmitVertex(); }";
    let linked = link(&[("vert", "void main() {}"), ("geom", geometry)], &LinkOptions::default()).unwrap();
    assert_eq!(linked.reflection().stages, [Stage::Vertex, Stage::Geometry]);
    assert!(linked.reflection().samplers[0].is_used);
    assert_eq!(describe_buffers(&linked), ["0/20: texel@4"]);
    assert_fails(linked.specialize(&Options::default()), "geometry shaders");
}

const LOCATED: [(&str, &str); 2] = [
    (
        "vert",
        "in vec2 position; layout(location = 1) in float depth; in float scale;
        void main() { gl_Position = vec4(position * scale, depth, 1); }",
    ),
    ("frag", "out vec4 red, green; void main() { red = vec4(1, 0, 0, 1); green = vec4(0, 1, 0, 1); }"),
];

fn link_with_locations(attributes: &[(&str, u32)], outputs: &[(&str, u32, u32)]) -> Result<LinkedProgram> {
    let outputs = outputs.iter().map(|&(name, location, index)| (name.to_owned(), OutputLocation { location, index }));
    let options = LinkOptions {
        attribute_locations: attributes.iter().map(|&(name, location)| (name.to_owned(), location)).collect(),
        output_locations: outputs.collect(),
        ..LinkOptions::default()
    };
    link(&LOCATED, &options)
}

#[test]
fn locations_are_bound_before_linking() {
    let linked = link_with_locations(&[("position", 7), ("depth", 3), ("absent", 0)], &[("green", 0, 0)]).unwrap();
    let reflection = linked.reflection();
    assert_eq!(Vec::from_iter(reflection.attributes.iter().map(|input| input.location)), [7, 1, 0]);
    assert_eq!(Vec::from_iter(reflection.outputs.iter().map(|output| output.location)), [1, 0]);
    let mut bindings = linked.specialize(&Options::default()).unwrap().bindings();
    bindings.set_attribute_at(7, VertexBuffer::new(&FULL_SCREEN_TRIANGLE)).unwrap();
    bindings.set_attribute_at(1, VertexBuffer::new(&[0.0_f32; 3])).unwrap();
    bindings.set_attribute_at(0, VertexBuffer::new(&[1.0_f32; 3])).unwrap();
    assert_eq!(draw_triangle(&mut bindings).unwrap().at(0, 0), [0, 255, 0, 255]);

    let dual_source = link_with_locations(&[], &[("red", 0, 0), ("green", 0, 1)]).unwrap();
    assert_eq!(dual_source.reflection().outputs[1].index, 1);
    assert_fails(link_with_locations(&[("position", u32::MAX)], &[]), "the last location");
    assert_fails(link_with_locations(&[], &[("red", 2, 0), ("green", 2, 0)]), "location 2 is already taken");
    assert_fails(link_with_locations(&[], &[("red", 0, 2)]), "must be 0 or 1");
}

#[test]
fn uniform_locations_go_around_the_stated_ones() {
    let fragment = "struct Light { float power; vec3 color[2]; };
        uniform float gain; uniform float weights[3]; layout(location = 2) uniform Light light;
        uniform sampler2D map; out vec4 color;
        void main() { color = vec4(weights[2], light.color[1].g, gain, 0); }";
    let linked = link(&[LOCATED[0], ("frag", fragment)], &LinkOptions::default()).unwrap();
    let uniforms = linked.reflection().uniforms.iter();
    let locations: Vec<_> = uniforms.map(|uniform| (uniform.name.as_str(), uniform.location.unwrap())).collect();
    assert_eq!(locations, [("gain", 0), ("weights", 5), ("light.power", 2), ("light.color", 3)]);
    assert_eq!(linked.reflection().samplers[0].location, Some(8));
    assert_eq!(linked.uniform_at(7).unwrap(), linked.uniform("weights[2]").unwrap());
    let program = linked.specialize(&Options::default()).unwrap();
    assert_eq!(program.uniform_at(4).unwrap(), linked.uniform("light.color[1]").unwrap());
    assert_fails(linked.uniform_at(1), "the location 1");
}

const OUTPUTS: &str = "struct Pair { float x; vec2 y; };
    out vec2 uv; out float weights[3]; out double wide; out Pair pair; out Data { float a; flat int b; } data;
    void main() {
        float id = float(gl_VertexID);
        gl_Position = vec4(id, 1, 2, 3); uv = vec2(4, id + 5); weights = float[](6, 7, 8); wide = 1.0;
        pair = Pair(9, vec2(10, 11)); data.a = 12; data.b = floatBitsToInt(13.0);
    }";
const READS_UV: &str = "in vec2 uv; out vec2 color; void main() { color = uv; }";

fn link_with_captures(names: &[&str], capture_mode: CaptureMode) -> Result<LinkedProgram> {
    let captured_varyings = names.iter().map(|&name| name.to_owned()).collect();
    let options = LinkOptions { captured_varyings, capture_mode, ..LinkOptions::default() };
    link(&[("vert", OUTPUTS), ("frag", READS_UV)], &options)
}

/// Each buffer as `binding/stride: name@offset ...`.
fn describe_buffers(linked: &LinkedProgram) -> Vec<String> {
    let mut descriptions = Vec::new();
    for buffer in &linked.reflection().feedback_buffers {
        let captures: String =
            buffer.captures.iter().map(|capture| format!(" {}@{}", capture.name, capture.offset)).collect();
        descriptions.push(format!("{}/{}:{captures}", buffer.binding, buffer.stride));
    }
    descriptions
}

/// Asserts that vertex 1 writes `expected` to the buffers, in which -1 stands for a word that it leaves alone.
fn assert_captures(linked: &LinkedProgram, expected: &[&[f32]]) {
    for options in variants() {
        let program = linked.specialize(&options).unwrap();
        let mut vertex = vec![0.0; program.reflection().vertex_layout.words()];
        let mut bindings = program.bindings();
        let draw = bindings.bind().unwrap();
        draw.shade_vertices(&mut Scratch::default(), Vertices::Range(1..2), Instance::default(), &mut vertex).unwrap();
        let mut buffers = Vec::new();
        for buffer in &linked.reflection().feedback_buffers {
            let mut words = vec![-1.0; buffer.stride as usize / 4];
            for capture in &buffer.captures {
                for (destination, &source) in words[capture.offset as usize / 4..].iter_mut().zip(&capture.words) {
                    *destination = vertex[source];
                }
            }
            buffers.push(words);
        }
        assert_eq!(buffers, expected);
    }
}

#[test]
fn named_varyings_are_captured_even_if_the_fragment_shader_ignores_them() {
    let names = ["wide", "weights[1]", "gl_SkipComponents1", "uv", "gl_NextBuffer", "Data.b", "pair.y", "gl_Position"];
    let interleaved = link_with_captures(&names, CaptureMode::Interleaved).unwrap();
    assert_eq!(
        describe_buffers(&interleaved),
        ["0/24: wide@0 weights[1]@8 uv@16", "1/28: Data.b@0 pair.y@4 gl_Position@12"]
    );
    // The high word of the double 1.0 is the float 1.875.
    assert_captures(&interleaved, &[&[0.0, 1.875, 7.0, -1.0, 4.0, 6.0], &[13.0, 10.0, 11.0, 1.0, 1.0, 2.0, 3.0]]);

    let separate = link_with_captures(&["weights", "Data.a"], CaptureMode::Separate).unwrap();
    assert_eq!(describe_buffers(&separate), ["0/12: weights@0", "1/4: Data.a@0"]);
    assert_captures(&separate, &[&[6.0, 7.0, 8.0], &[12.0]]);
}

#[test]
fn xfb_qualifiers_take_precedence_over_names() {
    let vertex = "struct Pair { float x; vec2 y; };
        layout(xfb_stride = 20, xfb_offset = 4) out Pair pair;
        layout(xfb_buffer = 1) out Data { layout(xfb_offset = 0) float a; float skipped; } data[2];
        layout(xfb_buffer = 3) out gl_PerVertex { layout(xfb_offset = 0) vec4 gl_Position; };
        void main() { pair = Pair(1, vec2(2, 3)); data[0].a = 4; data[1].a = 5; gl_Position = vec4(6); }";
    let options = LinkOptions { captured_varyings: vec!["absent".to_owned()], ..LinkOptions::default() };
    let linked = link(&[("vert", vertex), ("frag", "void main() {}")], &options).unwrap();
    let expected = ["0/20: pair.x@4 pair.y@8", "1/4: Data[0].a@0", "2/4: Data[1].a@0", "3/16: gl_Position@0"];
    assert_eq!(describe_buffers(&linked), expected);
    assert_captures(&linked, &[&[-1.0, 1.0, 2.0, 3.0, -1.0], &[4.0], &[5.0], &[6.0; 4]]);
}

#[test]
fn invalid_captures_fail_to_link() {
    use CaptureMode::{Interleaved, Separate};
    for (names, mode, expected) in [
        (&["absent"][..], Interleaved, "`absent`, which is not an output"),
        (&["weights[3]"], Interleaved, "not an output"),
        (&["pair"], Interleaved, "name its members"),
        (&["weights", "weights[0]"], Interleaved, "twice"),
        (&["Data.a", "wide"], Interleaved, "not a multiple of 8"),
        (&["uv", "gl_NextBuffer"], Separate, "needs the interleaved mode"),
        (&["uv", "wide", "weights", "Data.a", "Data.b"], Separate, "the limit of 4 buffers"),
        (&["gl_SkipComponents4"; 17], Interleaved, "the limit of 256 bytes"),
    ] {
        assert_fails(link_with_captures(names, mode), expected);
    }
    let options = LinkOptions { captured_varyings: vec!["uv".to_owned()], ..LinkOptions::default() };
    assert_fails(link(&[("frag", READS_UV)], &options), "needs a stage before the rasterizer");
}
