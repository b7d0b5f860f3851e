//! Linking once and specializing for many pipeline states.

use glslc_rs::{
    BorderColor, Error, Extent, Filter, Format, Image, LinkOptions, LinkedProgram, NoIncludes, Options, Program,
    SamplerParameters, SamplerState, Shader, Source, SourceOptions, Stage, Texture, VertexBuffer, VertexComponent,
    VertexFormat, Wrap, share,
};

use crate::{Canvas, FULL_SCREEN_TRIANGLE, compile, compile_shader, draw_triangle, link, variants};

const VERTEX: &str = "in vec2 position; in vec4 unused_input; uniform mat2 transform = mat2(1); uniform float shift;
    out vec2 uv;
    void main() { uv = position * 0.5 + sin(shift); gl_Position = vec4(transform * transform * position, 0, 1); }";
const FRAGMENT: &str = "in vec2 uv; uniform sampler2D albedo, unused_map; uniform vec4 tint; out vec4 color;
    vec4 uncalled() { return texture(unused_map, uv); }
    void main() { color = texture(albedo, uv) * sqrt(tint); }";
const SHADERS: [(&str, &str); 2] = [("vert", VERTEX), ("frag", FRAGMENT)];
const TEXELS: [u8; 16] = [255, 0, 0, 255, 0, 255, 0, 128, 0, 0, 255, 64, 255, 255, 255, 32];
const SQUARE: Extent = Extent::D2 { width: 2, height: 2 };

fn create_options(settings: &[(&str, &str)], base: &Options) -> Options {
    let mut options = base.clone();
    for (name, value) in settings {
        options.set(name, value).unwrap();
    }
    options
}

fn count_kernels(linked: &LinkedProgram) -> [u64; 2] {
    [Stage::Vertex, Stage::Fragment].map(|stage| linked.count_compiled_kernels(stage))
}

fn render_scene(program: &Program) -> Canvas<[u8; 4]> {
    let albedo = Texture::new(Format::Rgba8, SQUARE, &TEXELS[..]).unwrap();
    let mut bindings = program.bindings();
    bindings.set("tint", [1.0_f32, 0.25, 0.5, 0.75]).unwrap();
    bindings.set("shift", 0.3_f32).unwrap();
    bindings.set_texture("albedo", &albedo).unwrap();
    bindings.set_attribute("position", VertexBuffer::new(&FULL_SCREEN_TRIANGLE)).unwrap();
    draw_triangle(&mut bindings).unwrap()
}

const STATES: [&[(&str, &str)]; 6] = [
    &[],
    &[("color.0.blend", "alpha")],
    &[("depth", "on")],
    &[("sampler.albedo.wrap", "border"), ("sampler.albedo.filter", "nearest"), ("sampler.albedo.mip_filter", "none")],
    &[("color.0.blend", "one_minus_constant,destination,subtract"), ("sampler.albedo.swizzle", "bgra")],
    &[("attribute.position.count", "1")],
];

#[test]
fn each_variant_draws_what_a_whole_compile_draws() {
    // One cache serves every target, so kernels of all preamble sizes share a context layout.
    let linked = link(&SHADERS, &LinkOptions::default()).unwrap();
    for base in variants() {
        let mut images = Vec::new();
        for state in STATES {
            let options = create_options(state, &base);
            let image = render_scene(&linked.specialize(&options).unwrap());
            assert_eq!(image, render_scene(&compile(&SHADERS, &options).unwrap()), "{options:?}");
            assert!(!images.contains(&image), "{state:?} changes nothing");
            images.push(image);
        }
    }
}

#[test]
fn a_kernel_is_compiled_only_for_state_that_it_reads() {
    let linked = link(&SHADERS, &LinkOptions::default()).unwrap();
    assert_eq!(count_kernels(&linked), [0, 0]);
    let base = create_options(&[("entries", "quads")], &Options::default());
    let count_new_kernels = |settings: &[(&str, &str)]| {
        let [vertex_count, fragment_count] = count_kernels(&linked);
        linked.specialize(&create_options(settings, &base)).unwrap();
        let after = count_kernels(&linked);
        [after[0] - vertex_count, after[1] - fragment_count]
    };
    assert_eq!(count_new_kernels(&[]), [1, 1]);
    assert_eq!(count_new_kernels(&[]), [0, 0]);
    assert_eq!(count_new_kernels(&[("color.0.blend", "add")]), [0, 1]);
    assert_eq!(count_new_kernels(&[("sampler.albedo.wrap", "clamp")]), [0, 1]);
    assert_eq!(count_new_kernels(&[("attribute.position.component", "f16")]), [1, 0]);
    assert_eq!(count_new_kernels(&[("sampler.unused_map.format", "r8")]), [0, 0]);
    assert_eq!(count_new_kernels(&[("attribute.unused_input.component", "u8")]), [0, 0]);
    assert_eq!(count_new_kernels(&[("attribute.position.count", "2"), ("sampler.albedo.wrap", "repeat")]), [0, 0]);
    assert_eq!(count_new_kernels(&[("entries", "quads,batches")]), [0, 1]);
    assert_eq!(count_new_kernels(&[("entries", "batches"), ("color.0.blend", "alpha")]), [0, 0]);
}

#[test]
fn the_cache_keeps_the_64_most_recently_used_kernels() {
    let linked =
        link(&[("frag", "out vec4 color; void main() { color = vec4(1); }")], &LinkOptions::default()).unwrap();
    let specialize = |mask: u8| {
        linked.specialize(&create_options(&[("stencil.read_mask", &mask.to_string())], &Options::default())).unwrap();
        linked.count_compiled_kernels(Stage::Fragment)
    };
    for mask in 0..64 {
        assert_eq!(specialize(mask), u64::from(mask) + 1);
    }
    assert_eq!([0, 64, 0, 2, 1].map(specialize), [64, 65, 65, 65, 66]);
}

#[test]
fn threads_specialize_one_linked_program() {
    let linked = link(&SHADERS, &LinkOptions::default()).unwrap();
    let render_state = |state| render_scene(&linked.specialize(&create_options(state, &Options::default())).unwrap());
    let images = std::thread::scope(|scope| {
        STATES.map(|state| scope.spawn(move || render_state(state))).map(|thread| thread.join().unwrap())
    });
    for (state, image) in STATES.into_iter().zip(images) {
        assert_eq!(image, render_scene(&compile(&SHADERS, &create_options(state, &Options::default())).unwrap()));
    }
}

#[test]
fn bindings_and_handles_move_between_variants() {
    let linked = link(&SHADERS, &LinkOptions::default()).unwrap();
    let tint = linked.uniform("tint").unwrap();
    let albedo = Texture::new(Format::Rgba8, SQUARE, &TEXELS[..]).unwrap();
    let mut bindings = linked.specialize(&Options::default()).unwrap().bindings();
    bindings.set("shift", 0.3_f32).unwrap();
    bindings.set_texture("albedo", &albedo).unwrap();
    bindings.set_attribute("position", VertexBuffer::new(&FULL_SCREEN_TRIANGLE)).unwrap();
    for base in variants() {
        let program = linked.specialize(&create_options(STATES[1], &base)).unwrap();
        bindings.set_program(&program).unwrap();
        bindings.set(tint, [1.0_f32, 0.25, 0.5, 0.75]).unwrap();
        assert_eq!(draw_triangle(&mut bindings).unwrap(), render_scene(&program));
    }

    let foreign = compile(&SHADERS, &Options::default()).unwrap();
    assert!(matches!(bindings.set_program(&foreign), Err(Error::Mismatch(_))));
    assert!(matches!(foreign.bindings().set(tint, [0.0_f32; 4]), Err(Error::Mismatch(_))));
}

#[test]
fn memory_of_another_format_is_unbound_in_the_next_variant() {
    let fragment = "uniform sampler2D map; writeonly uniform image2D copy; out vec4 color;
        void main() { color = texture(map, vec2(0)); imageStore(copy, ivec2(0), color); }";
    let linked = link(&[("vert", VERTEX), ("frag", fragment)], &LinkOptions::default()).unwrap();
    let texture = Texture::new(Format::Rgba8, SQUARE, &TEXELS[..]).unwrap();
    let mut texels = [0; 16];
    let image = Image::new(Format::Rgba8, SQUARE, &mut texels).unwrap();
    let mut bindings = linked.specialize(&Options::default()).unwrap().bindings();
    bindings.set_texture("map", &texture).unwrap();
    bindings.set_image("copy", &image).unwrap();
    bindings.set_attribute("position", VertexBuffer::new(&FULL_SCREEN_TRIANGLE)).unwrap();
    draw_triangle(&mut bindings).unwrap();

    let mut changed = [Options::default(), Options::default(), Options::default()];
    let wide_state = SamplerState { format: Format::Rgba32F, ..SamplerState::default() };
    changed[0].pipeline.samplers.insert("map".to_owned(), wide_state);
    changed[1].pipeline.samplers.insert("copy".to_owned(), wide_state);
    changed[2]
        .pipeline
        .attributes
        .insert("position".to_owned(), VertexFormat { component: VertexComponent::F16, count: 2 });
    for (name, options) in ["`map`", "`copy`", "`position`"].into_iter().zip(changed) {
        let mut moved = bindings.clone();
        moved.set_program(&linked.specialize(&options).unwrap()).unwrap();
        let result = draw_triangle(&mut moved);
        assert!(matches!(&result, Err(Error::Unbound(message)) if message.contains(name)), "{result:?}");
    }
}

#[test]
fn resources_bind_by_slot() {
    let compute = "layout(local_size_x = 1) in; uniform sampler2D maps[2]; layout(r32ui) uniform uimage2D counts;
        uniform Scale { float scale; } scales[2]; buffer Unused { float unused; }; buffer Result { float result; };
        void main() {
            result = texelFetch(maps[1], ivec2(0), 0).r * scales[1].scale + float(imageLoad(counts, ivec2(0)).r);
        }";
    let linked = link(&[("comp", compute)], &LinkOptions::default()).unwrap();
    let reflection = linked.reflection();
    assert_eq!((&*reflection.samplers[1].name, &*reflection.uniform_blocks[1].name), ("maps[1]", "Scale[1]"));
    assert_eq!(Vec::from_iter(reflection.storage_blocks.iter().map(|block| block.is_used)), [false, true]);

    let texture = Texture::new(Format::Rgba8, SQUARE, &TEXELS[..]).unwrap();
    let mut count = [5_u32];
    let image =
        Image::new(Format::R32Ui, Extent::D2 { width: 1, height: 1 }, bytemuck::cast_slice_mut(&mut count)).unwrap();
    let scale = 3.0_f32.to_le_bytes();
    let mut result = [0.0_f32];
    let mut bindings = linked.specialize(&Options::default()).unwrap().bindings();
    bindings.set_texture_at(1, &texture).unwrap();
    bindings.set_image_at(0, &image).unwrap();
    bindings.set_uniform_block_at(1, &scale).unwrap();
    bindings.set_storage_block_at(1, share(&mut result)).unwrap();
    assert!(matches!(bindings.set_texture_at(2, &texture), Err(Error::OutOfRange(_))));
    assert!(matches!(bindings.set_sampler_at(2, SamplerParameters::default()), Err(Error::OutOfRange(_))));
    bindings.bind().unwrap().dispatch(&mut Default::default(), [1; 3], 0..1).unwrap();
    assert_eq!(result, [8.0]);
}

#[test]
fn a_binding_overrides_the_sampler_parameters_of_its_texture() {
    let fragment = "uniform sampler2D first, second; uniform vec2 uv; out vec4 color;
        void main() { color = vec4(textureLod(first, uv, 0.0).r, textureLod(second, uv, 0.0).r, 0, 0); }";
    let mut options = Options::default();
    let state = SamplerState {
        mip_filter: glslc_rs::MipFilter::Nearest,
        ..SamplerState::new(Format::R8, Filter::Nearest, Wrap::Border)
    };
    options.pipeline.samplers.extend([("first".to_owned(), state), ("second".to_owned(), state)]);
    let program = compile(&[("vert", VERTEX), ("frag", fragment)], &options).unwrap();
    let texture = Texture::new(Format::R8, SQUARE, &[200, 0, 0, 0][..]).unwrap().generate_mipmaps().unwrap();
    let texture = texture.with_border_color([0.2; 4]).with_lod_bias(1.0);
    let mut bindings = program.bindings();
    let border = SamplerParameters { border_color: Some(BorderColor::Float([1.0; 4])), ..Default::default() };
    bindings.set_sampler("first", border).unwrap();
    bindings.set_texture("first", &texture).unwrap();
    bindings.set_texture("second", &texture).unwrap();
    bindings.set_attribute("position", VertexBuffer::new(&FULL_SCREEN_TRIANGLE)).unwrap();
    bindings.set("uv", [-1.0_f32; 2]).unwrap();
    assert_eq!(draw_triangle(&mut bindings).unwrap().at(0, 0), [255, 51, 0, 0]);

    bindings.set("uv", [0.1_f32; 2]).unwrap();
    for (parameters, expected) in [
        (SamplerParameters { lod_bias: Some(0.0), ..Default::default() }, 200),
        (SamplerParameters::default(), 50),
        (SamplerParameters { lod_range: Some(0.0..=0.0), ..Default::default() }, 200),
    ] {
        bindings.set_sampler_at(0, parameters).unwrap();
        assert_eq!(draw_triangle(&mut bindings).unwrap().at(0, 0), [expected, 50, 0, 0]);
    }
}

#[test]
fn a_shader_serves_several_links() {
    let vertex = compile_shader("vert", VERTEX).unwrap();
    let caller = compile_shader("frag", "vec4 shade(); out vec4 color; void main() { color = shade(); }").unwrap();
    assert_eq!((vertex.stage(), caller.stage()), (Stage::Vertex, Stage::Fragment));
    for (body, expected) in [("vec4(1, 0, 0, 1)", [255, 0, 0, 255]), ("vec4(0, 1, 0, 0)", [0, 255, 0, 0])] {
        let text = format!("struct S {{ vec4 v; }};\n#define BODY {body}\nvec4 shade() {{ return S(BODY).v; }}");
        let library = compile_shader("frag", &text).unwrap();
        let linked = LinkedProgram::link(&[&library, &caller, &vertex], &LinkOptions::default()).unwrap();
        let mut bindings = linked.specialize(&Options::default()).unwrap().bindings();
        bindings.set_attribute("position", VertexBuffer::new(&FULL_SCREEN_TRIANGLE)).unwrap();
        assert_eq!(draw_triangle(&mut bindings).unwrap().at(1, 1), expected);
    }
}

#[test]
fn linking_shaders_reports_what_linking_their_sources_reports() {
    let header = glslc_rs::IncludedFile {
        name: "common.h".to_owned(),
        text: "#define INPUT(type) in type uv;\nINPUT(T)".to_owned(),
    };
    let includes = |_: glslc_rs::IncludeRequest<'_>| Ok(header.clone());
    let sources = [
        Source {
            name: "a.vert",
            text: "#version 330\n#define OUTPUT out vec2 uv;\nOUTPUT void main() { uv = vec2(0); }",
        },
        Source {
            name: "b.frag",
            text: "#version 330\n#extension GL_X_absent : warn\n#define T vec3\n#include \"common.h\"
                out vec3 color; void main() { int unused; color = uv; }",
        },
    ];
    let options = SourceOptions::default();
    let [vertex, fragment] = sources.map(|source| Shader::compile(source, &options, &includes).unwrap());
    assert_eq!(fragment.warnings().messages().len(), 2);
    let Err(Error::Shader(report)) = LinkedProgram::link(&[&vertex, &fragment], &LinkOptions::default()) else {
        panic!("the types of `uv` differ");
    };
    let expected = glslc_rs::check_linked(&sources, &options, &includes);
    assert_eq!(report.messages().len(), 3);
    assert_eq!(report.messages(), expected.messages());
    assert_eq!(report.to_string(), expected.to_string());

    let stageless = Source { name: "shader.txt", text: "float get_one() { return 1.0; }" };
    assert!(matches!(Shader::compile(stageless, &options, &NoIncludes), Err(Error::Shader(_))));
    assert!(matches!(compile_shader("frag", "void main() { undeclared = 1; }"), Err(Error::Shader(_))));
}
