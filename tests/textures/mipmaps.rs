//! Whole mip chains of the formats that are filtered by a shader, against those of 32-bit floats.

use glslc_rs::{Extent, Format, SamplerState, Texture};

use crate::formats::decode;
use crate::harness::{Expression, Input, Random};

fn list_positions([width, height, depth]: [u32; 3], level: u32) -> Vec<Input> {
    let to_input =
        |index| [[index % width, index / width % height, index / width / height, level].map(|n| n as f32); 3];
    (0..width * height * depth).map(to_input).collect()
}

#[test]
fn every_level_matches_the_chain_of_32_bit_floats() {
    let kinds = [
        ("sampler3D", Extent::D3 { width: 37, height: 6, depth: 5 }),
        ("sampler2DArray", Extent::D2Array { width: 1, height: 11, layers: 3 }),
        ("sampler2DArray", Extent::D2Array { width: 128, height: 2, layers: 2 }),
    ];
    // The masks keep floats from 0 to 2.
    let formats = [
        (Format::Rgba16F, 0x3fff_3fff_u32, 0.003),
        (Format::R16F, 0x3fff_3fff, 0.003),
        (Format::R11G11B10F, 0x7fdf_fbff, 0.06),
        (Format::Bgra8Srgb, !0, 0.015),
    ];
    for (format, mask, tolerance) in formats {
        for (sampler, extent) in kinds {
            let texel_count: u32 = extent.size(0).iter().product();
            let mut bytes = Random::new(3).bytes((texel_count * format.bytes()) as usize);
            for (byte, mask) in bytes.iter_mut().zip(mask.to_le_bytes().into_iter().cycle()) {
                *byte &= mask;
            }
            let channels = bytes.chunks(format.bytes() as usize).flat_map(|texel| decode(format, texel));
            let floats: Vec<u8> = channels.flat_map(|channel| (channel as f32).to_le_bytes()).collect();
            let positions: Vec<Input> =
                (1..extent.max_levels()).flat_map(|level| list_positions(extent.size(level), level)).collect();
            let [observed, expected] = [(format, bytes), (Format::Rgba32F, floats)].map(|(format, texels)| {
                let chain = Texture::new(format, extent, texels).unwrap().generate_mipmaps().unwrap();
                let state = SamplerState { format, ..SamplerState::default() };
                Expression::new(sampler, "texelFetch(t, ivec3(P.xyz), int(P.w))", state).sample(&chain, &positions)
            });
            for ((observed, expected), position) in observed.iter().zip(expected).zip(positions) {
                let is_near =
                    observed.iter().zip(expected).all(|(observed, expected)| (observed - expected).abs() <= tolerance);
                assert!(is_near, "{format} {extent:?} at {:?}: {observed:?} is not {expected:?}", position[0]);
            }
        }
    }
}
