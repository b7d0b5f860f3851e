//! Wrapping, filtering and levels of detail.

use glslc_rs::{Comparison, Extent, Filter, Format, MipFilter, SamplerState, Swizzle, Texture, Wrap};

use crate::harness::{Expression, Input, Random, assert_near};
use crate::model::{FILTERS, KINDS, Kind, Model, SIZES, WRAPS, on_cube, state};

/// A twentieth of an 8-bit step.
const TOLERANCE: f64 = 2e-4;

/// Runs of points along rows, to both edges, which take the path that permutes a row.
pub fn rows(random: &mut Random) -> Vec<Input> {
    let row = |(start, step): (f32, f32)| {
        let y = if start > 0.5 { 0.999 } else { random.between(0.0, 1.0) };
        (0..64).map(move |n| [[start + step * n as f32, y, 9.0, 0.0], [0.0; 4], [0.0; 4]])
    };
    [(-0.1013, 0.0171), (0.3017, 0.0011), (0.6011, 0.0071), (0.2003, 0.0251)].into_iter().flat_map(row).collect()
}

/// Points close together, which take the paths that skip edges and second levels; rows; and scattered points.
fn inputs(random: &mut Random) -> Vec<Input> {
    let close =
        random.inputs(64, 0.45, 0.55).into_iter().map(|[[x, y, z, w], ..]| [[x, y, 4.0 * z, w], [0.0; 4], [0.0; 4]]);
    close.chain(rows(random)).chain(random.inputs(100, -2.5, 3.5)).collect()
}

fn compare(kind: &Kind, state: SamplerState, offset: [i64; 3]) {
    let expression = match kind.offset.filter(|_| offset != [0; 3]) {
        Some(ty) => {
            format!("textureLodOffset(t, {}, Q.x, {ty}(ivec3{:?}))", kind.coordinate, <(_, _, _)>::from(offset))
        }
        None => format!("textureLod(t, {}, Q.x)", kind.coordinate),
    };
    let (compiled, mut random) = (Expression::new(kind.sampler, &expression, state), Random::new(1));
    for size in SIZES {
        let (mut model, inputs) = (Model::new((kind.extent)(size), state, &mut random), inputs(&mut random));
        model.offset = offset;
        for (input, observed) in inputs.iter().zip(compiled.sample(&model.texture(), &inputs)) {
            assert_near(
                observed,
                model.sample(input[0], input[1][0].into()),
                TOLERANCE,
                (model.extent, state, &expression, input),
            );
        }
    }
}

#[test]
fn every_kind_with_every_wrap_and_filter() {
    for kind in &KINDS {
        for wrap in &WRAPS[..if kind.offset.is_some() { WRAPS.len() } else { 1 }] {
            FILTERS.iter().for_each(|&filters| compare(kind, state(Format::Rgba8, [*wrap; 3], filters), [0; 3]));
        }
    }
}

#[test]
fn each_axis_has_its_own_wrap() {
    for (s, t) in WRAPS.into_iter().flat_map(|s| WRAPS.map(|t| (s, t))) {
        compare(&KINDS[0], state(Format::Rgba8, [s, t, s], FILTERS[1]), [0; 3]);
        compare(&KINDS[4], state(Format::Rgba8, [s, s, t], FILTERS[1]), [0; 3]);
    }
}

#[test]
fn offsets_move_before_wrapping() {
    for wrap in WRAPS {
        for filters in &FILTERS[..3] {
            [0, 2, 4]
                .iter()
                .for_each(|&kind| compare(&KINDS[kind], state(Format::Rgba8, [wrap; 3], *filters), [-8, 7, 3]));
        }
    }
}

#[test]
fn formats_filter_alike() {
    use Format::*;
    for format in [Bgra8, Rg8, R8, Rgba16, Rg16, R16, Rgba32F, Rg32F, R32F, Callback] {
        for wrap in [Wrap::Repeat, Wrap::Clamp, Wrap::Border] {
            compare(&KINDS[0], state(format, [wrap; 3], FILTERS[2]), [0; 3]);
        }
        compare(&KINDS[5], state(format, [Wrap::Clamp; 3], FILTERS[1]), [0; 3]);
    }
}

/// Compares an expression with what `expected` makes of the model and the input.
fn check(sampler: &str, expression: &str, mut model: Model, expected: impl Fn(&mut Model, &Input) -> [f64; 4]) {
    let inputs = inputs(&mut Random::new(2));
    let observed = Expression::new(sampler, expression, model.state).sample(&model.texture(), &inputs);
    for (input, observed) in inputs.iter().zip(observed) {
        assert_near(observed, expected(&mut model, input), TOLERANCE, (expression, model.state, input));
    }
}

fn model(kind: usize, format: Format, wrap: Wrap) -> Model {
    Model::new((KINDS[kind].extent)(SIZES[0]), state(format, [wrap; 3], FILTERS[1]), &mut Random::new(3))
}

fn gathered(model: &Model, point: [f32; 4], channel: usize) -> [f64; 4] {
    let taps = model.footprint(point, 0, Filter::Linear);
    [2, 3, 1, 0].map(|n| taps[n].0[channel])
}

#[test]
fn gathers() {
    for wrap in WRAPS {
        for kind in [0, 3, 5, 6] {
            let expression = format!("textureGather(t, {}, 2)", KINDS[kind].coordinate);
            check(KINDS[kind].sampler, &expression, model(kind, Format::Rgba8, wrap), |model, input| {
                gathered(model, input[0], 2)
            });
        }
        check(
            "sampler2D",
            "textureGatherOffset(t, P.xy, ivec2(Q.xy * 8))",
            model(0, Format::Rg16, wrap),
            |model, input| {
                model.offset = [0, 1, 2].map(|n| (input[1][n] * 8.0) as i64);
                gathered(model, input[0], 0)
            },
        );
        let expression =
            "textureGatherOffsets(t, P.xy, ivec2[](ivec2(0), ivec2(1, -2), ivec2(2, -4), ivec2(3, -6)), 1)";
        check("sampler2D", expression, model(0, Format::Rgba8, wrap), |model, input| {
            [0, 1, 2, 3].map(|n| {
                model.offset = [n, -2 * n, 0];
                gathered(model, input[0], 1)[3]
            })
        });
    }
}

#[test]
fn shadows_compare_before_filtering() {
    let lookups = [
        (0, "texture(t, vec3(P.xy, Q.y))"),
        (0, "textureProj(t, vec4(P.xy, Q.y, 1) * 4)"),
        (1, "texture(t, vec3(P.x, 9, Q.y))"),
        (2, "texture(t, vec3(P.xy, Q.y))"),
        (3, "texture(t, vec4(P.xyz, Q.y))"),
        (5, "texture(t, vec4(P.xyz, Q.y))"),
        (6, "texture(t, P, Q.y)"),
    ];
    for (format, wrap) in
        [(Format::Depth16, Wrap::Border), (Format::Depth32F, Wrap::Repeat), (Format::Depth32F, Wrap::Clamp)]
    {
        let refer = |model: &mut Model, input: &Input| {
            let reference = f64::from(input[1][1]);
            model.reference = Some(if format == Format::Depth16 { reference.clamp(0.0, 1.0) } else { reference });
        };
        for (kind, expression) in lookups {
            check(&format!("{}Shadow", KINDS[kind].sampler), expression, model(kind, format, wrap), |model, input| {
                refer(model, input);
                model.sample(input[0], 0.0)
            });
        }
        check("sampler2DShadow", "textureGather(t, P.xy, Q.y)", model(0, format, wrap), |model, input| {
            refer(model, input);
            gathered(model, input[0], 0)
        });
    }
}

#[test]
fn every_comparison() {
    use Comparison::*;
    let texture =
        Texture::new(Format::Depth32F, Extent::D2 { width: 1, height: 1 }, 0.5f32.to_le_bytes().to_vec()).unwrap();
    // Bits 0, 1 and 2 of the position say whether a lesser, an equal and a greater reference pass.
    for (passes, compare) in
        [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always].into_iter().enumerate()
    {
        let state = SamplerState { format: Format::Depth32F, compare, ..SamplerState::default() };
        let inputs = [0.25, 0.5, 0.75].map(|reference| [[reference; 4]; 3]);
        let results = Expression::new("sampler2DShadow", "texture(t, P.xyz)", state).sample(&texture, &inputs);
        assert_eq!(results, [0, 1, 2].map(|bit| [(passes >> bit & 1) as f32; 4]), "{compare:?}");
    }
}

#[test]
fn rectangles_count_in_texels() {
    for wrap in [Wrap::Clamp, Wrap::Border] {
        check("sampler2DRect", "texture(t, P.xy * vec2(13, 6))", model(0, Format::Rgba8, wrap), |model, input| {
            model.sample(input[0], 0.0)
        });
    }
}

#[test]
fn swizzles_apply_last() {
    let mut model = model(0, Format::Rg8, Wrap::Border);
    model.state.swizzle = [Swizzle::Alpha, Swizzle::Zero, Swizzle::Red, Swizzle::Green];
    check("sampler2D", "texture(t, P.xy)", model, |model, input| {
        let [red, green, ..] = model.sample(input[0], 0.0);
        [1.0, 0.0, red, green]
    });
}

#[test]
fn fetches_and_sizes() {
    check(
        "sampler3D",
        "texelFetch(t, ivec3(P.xyz * 3), int(Q.x))",
        model(4, Format::Rgba8, Wrap::Repeat),
        |model, input| {
            let (at, level) = ([0, 1, 2].map(|n| (input[0][n] * 3.0) as i64), input[1][0] as i32);
            let is_inside =
                level >= 0 && (0..3).all(|n| (0..model.extent.size(level as u32)[n].into()).contains(&at[n]));
            if is_inside { model.texel(at, level as u32) } else { [0.0; 4] }
        },
    );
    let expression = "textureSize(t, int(abs(Q.x))), textureQueryLevels(t)";
    check("samplerCubeArray", expression, model(6, Format::R8, Wrap::Repeat), |_, input| {
        let size = f64::from(13 >> input[1][0].abs() as u32);
        [size, size, 3.0, 4.0]
    });
    let buffer = Model::new(Extent::Buffer { length: 40_000 }, SamplerState::default(), &mut Random::new(4));
    check("samplerBuffer", "texelFetch(t, int(abs(P.x) * 8192))", buffer, |model, input| {
        model.texel([(input[0][0].abs() * 8192.0) as i64, 0, 0], 0)
    });
}

/// Each texel holds the number of its level.
pub fn numbered_levels(extent: Extent) -> Texture<'static> {
    let levels = extent.max_levels();
    let level = |level: u32| (level as f32).to_le_bytes().repeat(extent.size(level).iter().product::<u32>() as usize);
    let bytes: Vec<u8> = (0..levels).flat_map(level).collect();
    Texture::with_levels(Format::R32F, extent, bytes, &extent.packed_levels(Format::R32F, levels)).unwrap()
}

#[track_caller]
fn assert_level(observed: f32, scale: f64) {
    let error = scale.log2().clamp(0.0, 6.0) - f64::from(observed);
    assert!((-1e-3..0.045).contains(&error), "level {observed} for a scale of {scale}");
}

#[test]
fn gradients_choose_the_level() {
    let state = SamplerState { format: Format::R32F, ..SamplerState::default() };
    let inputs = Random::new(5).inputs(200, -1.0, 1.0);
    let flat = Expression::new("sampler2D", "textureGrad(t, P.xy, Q.xy * R.x, Q.zw * R.x)", state);
    for ([_, q, r], observed) in
        inputs.iter().zip(flat.sample(&numbered_levels(Extent::D2 { width: 64, height: 16 }), &inputs))
    {
        assert_level(
            observed[0],
            ((q[0] * 64.0).hypot(q[1] * 16.0).max((q[2] * 64.0).hypot(q[3] * 16.0)) * r[0].abs()).into(),
        );
    }
    let cube = Expression::new("samplerCube", "textureGrad(t, P.xyz, Q.xyz * R.x, vec3(0))", state);
    for ([p, q, r], observed) in inputs.iter().zip(cube.sample(&numbered_levels(Extent::Cube { size: 64 }), &inputs)) {
        let [from, to] =
            [0.0, 1e-7].map(|step| on_cube([0, 1, 2].map(|n| f64::from(p[n]) + step * f64::from(q[n] * r[0]))).1);
        assert_level(observed[0], (to[0] - from[0]).hypot(to[1] - from[1]) * 64e7);
    }
}

#[test]
fn bias_and_ranges_need_no_other_code() {
    let state = SamplerState { format: Format::R32F, mip_filter: MipFilter::Linear, ..SamplerState::default() };
    let (lookup, texture) =
        (Expression::new("sampler1D", "textureLod(t, 0.5, P.x)", state), numbered_levels(Extent::D1 { width: 64 }));
    let levels = |texture: Texture| {
        lookup
            .sample(&texture, &[-1.0, 1.5, 9.0].map(|lod| [[lod; 4]; 3]))
            .iter()
            .map(|color| color[0])
            .collect::<Vec<_>>()
    };
    assert_eq!(levels(texture.clone()), [0.0, 1.5, 6.0]);
    assert_eq!(levels(texture.clone().with_lod_bias(1.25)), [0.25, 2.75, 6.0]);
    assert_eq!(levels(texture.clone().with_lod_range(0.5..=2.5)), [0.5, 1.5, 2.5]);
    assert_eq!(levels(texture.clone().with_lod_range(0.0..=0.0)), [0.0; 3]);
    assert_eq!(levels(texture.with_level_range(2..=4).unwrap()), [2.0, 3.5, 4.0]);
}

#[test]
fn one_colour_and_texel_centres_are_exact() {
    let extent = Extent::D2 { width: 256, height: 2 };
    let ramp: Vec<u8> = (0..512).flat_map(|n| [n as u8, !(n as u8), 77, 255]).collect();
    let texture = Texture::new(Format::Rgba8, extent, ramp).unwrap();
    let centres: Vec<Input> = (0..256).map(|x| [[(x as f32 + 0.5) / 256.0, x as f32 / 77.0, 0.0, 0.0]; 3]).collect();
    for wrap in WRAPS.into_iter().filter(|&wrap| wrap != Wrap::Border) {
        let [linear, nearest] = [Filter::Linear, Filter::Nearest].map(|filter| {
            Expression::new("sampler2D", "texture(t, P.xy)", SamplerState::new(Format::Rgba8, filter, wrap))
                .sample(&texture, &centres)
        });
        assert_eq!(linear, nearest, "{wrap:?}");
        assert!(linear.iter().all(|color| color[3] == 1.0));
    }
}
