//! Image loads, stores and atomics.

use glslc_rs::{Extent, Format, Image, NoIncludes, Options, Program, SamplerState, Source};

use crate::formats::{assert_same, columns, decode, prefix, stored_formats};
use crate::harness::{Expression, Input, Random, run};

/// Runs a statement on each target, each time on a copy of `bytes`. Gives the results and the memory afterwards.
fn on_image(
    ty: &str,
    statement: &str,
    (format, extent, bytes): (Format, Extent, &[u8]),
    inputs: &[Input],
) -> Vec<(Vec<[f32; 4]>, Vec<u8>)> {
    let declaration = format!("layout({format}) uniform {}{ty}", prefix(format));
    let programs =
        Expression::with_statement(&declaration, statement, SamplerState { format, ..SamplerState::default() }).0;
    let on_target = |program: &glslc_rs::Program| {
        let mut bytes = bytes.to_vec();
        let image = Image::new(format, extent, &mut bytes).unwrap();
        let mut bindings = program.bindings();
        bindings.set_image("t", &image).unwrap();
        (run(bindings, inputs), bytes)
    };
    programs.iter().map(on_target).collect()
}

#[test]
fn every_format_loads_and_stores() {
    let is_in_glsl = |format: &Format| !["bgr", "srgb", "565", "depth"].iter().any(|part| format.name().contains(part));
    for format in stored_formats().filter(is_in_glsl) {
        let (size, extent) = (format.bytes() as usize, Extent::D2 { width: 50, height: 2 });
        let bytes = Random::new(8).bytes(100 * size);
        let copy = "result = vec4(imageLoad(t, ivec2(P.x, 0))); imageStore(t, ivec2(49 - P.x, 1), imageLoad(t, ivec2(P.x, 0)))";
        for (results, after) in on_image("image2D", copy, (format, extent, &bytes), &columns(50)) {
            assert_eq!(after[..50 * size], bytes[..50 * size]);
            for ((texel, copied), loaded) in bytes.chunks(size).zip(after.chunks(size).rev()).zip(results) {
                assert_same(format, loaded.map(f64::from), decode(format, texel));
                assert_same(format, decode(format, copied), decode(format, texel));
            }
        }
    }
}

#[test]
fn stores_clamp_to_the_format() {
    let cases = [
        (Format::Rgba8, "vec4(-1, 2, 0.5, 0.2)", [0, 255, 128, 51]),
        (Format::Rgba8Snorm, "vec4(-2, 2, 0, -0.5)", [0x81, 0x7f, 0, 0xc0]),
        (Format::Rgba8I, "ivec4(-500, 500, -1, 3)", [0x80, 0x7f, 0xff, 3]),
        (Format::Rgba8Ui, "uvec4(500, -1, 0, 3)", [255, 255, 0, 3]),
    ];
    for (format, value, expected) in cases {
        let image = (format, Extent::D1 { width: 1 }, &[0; 4][..]);
        for (_, after) in on_image("image1D", &format!("imageStore(t, 0, {value})"), image, &columns(1)) {
            assert_eq!(after, expected, "{format}");
        }
    }
}

#[test]
fn each_kind_addresses_its_texels() {
    let kinds = [
        ("image1DArray", "ivec2(1, 2)", "imageSize(t), 0, 0", Extent::D1Array { width: 4, layers: 3 }, 9, [4, 3, 0]),
        ("image2DRect", "ivec2(1, 2)", "imageSize(t), 0, 0", Extent::D2 { width: 4, height: 3 }, 9, [4, 3, 0]),
        ("image3D", "ivec3(1, 2, 1)", "imageSize(t), 0", Extent::D3 { width: 4, height: 3, depth: 2 }, 21, [4, 3, 2]),
        ("imageCube", "ivec3(1, 0, 5)", "imageSize(t), 0, 0", Extent::Cube { size: 2 }, 21, [2, 2, 0]),
        ("imageCubeArray", "ivec3(0, 1, 7)", "imageSize(t), 0", Extent::CubeArray { size: 2, cubes: 2 }, 30, [2, 2, 2]),
        ("imageBuffer", "33", "imageSize(t), 0, 0, 0", Extent::Buffer { length: 40 }, 33, [40, 0, 0]),
        (
            "image2DMS",
            "ivec2(1, 2), 0",
            "imageSize(t), imageSamples(t), 0",
            Extent::D2 { width: 4, height: 3 },
            9,
            [4, 3, 1],
        ),
    ];
    for (ty, at, query, extent, index, size) in kinds {
        let statement = format!("imageStore(t, {at}, uvec4(1)); result = vec4({query})");
        for (results, after) in on_image(ty, &statement, (Format::R8Ui, extent, &[0; 48]), &columns(1)) {
            assert_eq!(after, (0..48).map(|n| u8::from(n == index)).collect::<Vec<_>>(), "{ty}");
            assert_eq!(results[0][..3], size.map(|size| size as f32), "{ty}");
        }
    }
}

#[test]
fn atomics_count_every_invocation_inside_the_image() {
    let cases = [
        (Format::R32I, "imageAtomicAdd(t, int(P.x) % 4 - 1, 2)", [500, 500]),
        (Format::R32I, "imageAtomicMin(t, 1, 5 - int(P.x))", [0, -994]),
        (Format::R32Ui, "imageAtomicMax(t, 1, uint(5 - int(P.x)))", [0, -1]),
        (Format::R32Ui, "imageAtomicCompSwap(t, int(P.x), P.x == 1 ? 0u : 3u, 7u)", [0, 7]),
    ];
    for (format, statement, expected) in cases {
        for (_, after) in on_image("image1D", statement, (format, Extent::D1 { width: 2 }, &[0; 8]), &columns(1000)) {
            assert_eq!(after, expected.map(i32::to_le_bytes).concat(), "{statement}");
        }
    }
}

/// Compiles `statement` beside the images `wide[2]` and `other`, of which the one named `key` has `format`.
fn compile_with_format(statement: &str, key: &str, format: Format) -> Result<Program, String> {
    let text = format!(
        "#version 450
        layout(local_size_x = 1) in;
        layout(r32ui) uniform uimage1D wide[2], other;
        uniform int index;
        void increment(uimage1D image) {{ imageAtomicAdd(image, 0, 1u); }}
        void main() {{ {statement}; }}"
    );
    let mut options = Options::default();
    options.pipeline.samplers.insert(key.to_owned(), SamplerState { format, ..SamplerState::default() });
    Program::compile(&[Source { name: "a.comp", text: &text }], &options, &NoIncludes)
        .map_err(|error| error.to_string())
}

#[test]
fn an_atomic_needs_a_format_of_one_32_bit_channel() {
    for format in stored_formats().filter(|&format| prefix(format) == "u" && format != Format::R32Ui) {
        for statement in
            ["imageAtomicExchange(wide[1], 0, 1u)", "imageAtomicOr(wide[index], 0, 1u)", "increment(wide[1])"]
        {
            let message = compile_with_format(statement, "wide[1]", format).unwrap_err();
            assert!(message.contains(&format!("`wide[1]` has {format}")), "{message}");
        }
    }
    compile_with_format("increment(wide[index]); imageStore(other, 0, uvec4(1))", "other", Format::R8Ui).unwrap();
    let message = compile_with_format("imageStore(other, 0, uvec4(1))", "other", Format::Callback).unwrap_err();
    assert!(message.contains("`other` cannot have the format callback"), "{message}");
}

#[test]
fn an_atomic_through_a_parameter_leaves_a_narrow_image_alone() {
    let program = compile_with_format("increment(wide[index])", "wide[1]", Format::R8Ui).unwrap();
    let (mut word, mut bytes) = ([0_u32], [0xff_u8; 4]);
    let extent = Extent::D1 { width: 1 };
    {
        let wide = Image::new(Format::R32Ui, extent, bytemuck::cast_slice_mut(&mut word)).unwrap();
        let narrow = Image::new(Format::R8Ui, extent, &mut bytes[..1]).unwrap();
        let mut bindings = program.bindings();
        for (name, image) in [("wide[0]", &wide), ("wide[1]", &narrow), ("other", &wide)] {
            bindings.set_image(name, image).unwrap();
        }
        for index in 0..2 {
            bindings.set("index", index).unwrap();
            bindings.bind().unwrap().dispatch(&mut Default::default(), [1; 3], 0..1).unwrap();
        }
    }
    assert_eq!((word, bytes), ([1], [0xff; 4]));
}
