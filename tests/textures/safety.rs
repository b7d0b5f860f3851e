//! Whatever the coordinates, code touches only a texture's own memory. A stray access here kills the test process.

use glslc_rs::{Extent, Format, Image, SamplerState, Texture, Wrap};

use crate::filtering::rows;
use crate::guarded::Guarded;
use crate::harness::{Expression, Input, Random, run};
use crate::model::{FILTERS, KINDS, SIZES, WRAPS, state};

/// Their number fills no batch.
fn wild_inputs() -> Vec<Input> {
    let sizes =
        [0.0, 1e-30, 1e-9, 0.5, 0.99999994, 1.0, 1.5, 3.0, 32768.0, 2147483648.0, 1e30, f32::INFINITY, f32::NAN];
    let mut random = Random::new(10);
    let mut wild = || sizes[random.bits() as usize % sizes.len()].copysign(random.between(-1.0, 1.0));
    let scattered = (0..333).map(|_| [(); 3].map(|()| [(); 4].map(|()| wild())));
    rows(&mut Random::new(11)).into_iter().chain(scattered).collect()
}

fn packed_bytes(format: Format, extent: Extent, levels: u32) -> usize {
    (0..levels).map(|level| (extent.size(level).iter().product::<u32>() * format.bytes()) as usize).sum()
}

/// Every texel is white, so every result must be.
fn sample_wildly(sampler: &str, lookup: &str, state: SamplerState, extent: fn([u32; 3]) -> Extent) {
    // A branch leaves inactive lanes whose coordinates no test of the active ones has seen.
    let statement = format!("result = vec4(1); if (R.w < 0.7 || n > 450) result = {lookup}");
    let (lookup, format) = (Expression::with_statement(&format!("uniform {sampler}"), &statement, state), state.format);
    let (mut memory, inputs) = (Guarded::new(), wild_inputs());
    for (extent, at_end) in SIZES.into_iter().flat_map(|size| [false, true].map(|at_end| (extent(size), at_end))) {
        let levels = extent.max_levels();
        let bytes = &*memory.bytes(packed_bytes(format, extent, levels), at_end);
        let texture = Texture::with_levels(format, extent, bytes, &extent.packed_levels(format, levels)).unwrap();
        let results = lookup.sample(&texture.with_border_color([1.0; 4]), &inputs);
        assert!(results.iter().all(|color| color[0] == 1.0), "{statement} on {extent:?} with {state:?}");
    }
}

#[test]
fn filtering_stays_inside() {
    for kind in &KINDS {
        for wrap in &WRAPS[..if kind.offset.is_some() { WRAPS.len() } else { 1 }] {
            for filters in [FILTERS[0], FILTERS[1], FILTERS[2], FILTERS[4]] {
                let lookup = format!("textureLod(t, {}, Q.x)", kind.coordinate);
                sample_wildly(kind.sampler, &lookup, state(Format::Rgba8, [*wrap; 3], filters), kind.extent);
            }
        }
    }
}

#[test]
fn gradients_gathers_and_fetches_stay_inside() {
    let lookups = [
        "textureProjGradOffset(t, P, Q.xy, Q.zw, ivec2(-8, 7))",
        "textureLod(t, P.xy, 9)",
        "textureGatherOffset(t, P.xy, ivec2(Q.xy))",
        "max(texelFetch(t, ivec2(P.xy), int(Q.x)), vec4(1))",
    ];
    for (format, wrap) in [Format::Rgba8, Format::R8, Format::Rg16, Format::Rgba16, Format::R16].into_iter().zip(WRAPS)
    {
        for (lookup, wrap) in lookups.into_iter().flat_map(|lookup| [(lookup, wrap), (lookup, Wrap::Clamp)]) {
            sample_wildly("sampler2D", lookup, state(format, [wrap; 3], FILTERS[2]), KINDS[0].extent);
        }
    }
}

#[test]
fn images_stay_inside() {
    let touch =
        "ivec3 at = ivec3(P.xyz); imageStore(t, at, imageLoad(t, at)); result = vec4(imageLoad(t, ivec3(Q.xyz)))";
    let atomic = format!("imageAtomicOr(t, ivec3(R.xyz), 1u); {touch}");
    let (mut memory, inputs) = (Guarded::new(), wild_inputs());
    for (format, statement) in
        [(Format::R8Ui, touch), (Format::R16Ui, touch), (Format::R32Ui, &atomic), (Format::Rgba32Ui, touch)]
    {
        let declaration = format!("layout({format}) uniform uimage3D");
        for program in
            Expression::with_statement(&declaration, statement, SamplerState { format, ..SamplerState::default() }).0
        {
            for (extent, at_end) in
                SIZES.into_iter().flat_map(|size| [false, true].map(|at_end| ((KINDS[4].extent)(size), at_end)))
            {
                let image = Image::new(format, extent, memory.bytes(packed_bytes(format, extent, 1), at_end)).unwrap();
                let mut bindings = program.bindings();
                bindings.set_image("t", &image).unwrap();
                for ([_, at, _], loaded) in inputs.iter().zip(run(bindings, &inputs)) {
                    let is_inside = (0..3).all(|n| at[n] > -1.0 && at[n] < extent.size(0)[n] as f32);
                    assert_eq!(loaded[0] != 0.0, is_inside, "{format} at {at:?}");
                }
            }
        }
    }
}

#[test]
fn any_range_of_levels_and_of_detail_stays_inside() {
    let extent = Extent::D2 { width: 8, height: 32 };
    let (mut memory, inputs, levels) = (Guarded::new(), wild_inputs(), extent.max_levels());
    let bounds = [f32::NAN, f32::NEG_INFINITY, 0.0, 3.5, 1e30];
    for wrap in [Wrap::Repeat, Wrap::Clamp] {
        let lookup =
            Expression::new("sampler2D", "textureLod(t, P.xy, Q.x)", state(Format::Rgba8, [wrap; 3], FILTERS[2]));
        for (first_level, at_end) in [(0, false), (0, true), (2, true), (4, true)] {
            let bytes = &*memory.bytes(packed_bytes(Format::Rgba8, extent, levels), at_end);
            let whole =
                Texture::with_levels(Format::Rgba8, extent, bytes, &extent.packed_levels(Format::Rgba8, levels));
            let texture = whole.unwrap().with_level_range(first_level..=99).unwrap();
            for (min, max) in bounds.into_iter().flat_map(|min| bounds.map(|max| (min, max))) {
                let results = lookup.sample(&texture.clone().with_lod_range(min..=max).with_lod_bias(max), &inputs);
                assert!(results.iter().all(|color| color[0] == 1.0), "level {first_level}, detail {min} to {max}");
            }
        }
    }
}
