//! The meaning of each format's bits, worked out from its name.

use glslc_rs::{Extent, Filter, Format, SamplerState, Texture, Wrap};

use crate::harness::{Expression, Input, Random};

pub fn stored_formats() -> impl Iterator<Item = Format> {
    Format::ALL.iter().copied().filter(|&format| format != Format::Callback)
}

/// What goes before `sampler`, `image` and `vec4`.
pub fn prefix(format: Format) -> &'static str {
    match format.name() {
        name if name.ends_with("ui") => "u",
        name if name.ends_with('i') => "i",
        _ => "",
    }
}

fn small_float(code: u64, fraction_bits: u32) -> f64 {
    let (exponent, fraction) =
        (code >> fraction_bits & 31, (code % (1 << fraction_bits)) as f64 / f64::from(1 << fraction_bits));
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-14),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1.0 + fraction) * 2f64.powi(exponent as i32 - 15),
    };
    if code >> (fraction_bits + 5) == 1 { -magnitude } else { magnitude }
}

pub fn decode(format: Format, texel: &[u8]) -> [f64; 4] {
    let name = format.name();
    let mut rest = texel.iter().rfold(0u128, |bits, &byte| bits << 8 | u128::from(byte));
    let widths = match name {
        "rgb565" => vec![5, 6, 5],
        "r11f_g11f_b10f" => vec![11, 11, 10],
        "rgb10_a2" | "rgb10_a2ui" => vec![10, 10, 10, 2],
        _ => vec![name.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap(); format.channels()],
    };
    let mut color = [0.0, 0.0, 0.0, 1.0];
    for (n, bits) in widths.into_iter().enumerate() {
        let (code, largest) = ((rest % (1 << bits)) as u64, ((1u64 << bits) - 1) as f64);
        let (unorm, signed) = (code as f64 / largest, ((code << (64 - bits)) as i64 >> (64 - bits)) as f64);
        rest >>= bits;
        color[n] = match prefix(format) {
            "u" => code as f64,
            "i" => signed,
            _ if name.ends_with("32f") => f32::from_bits(code as u32).into(),
            _ if name.ends_with('f') => small_float(code, bits.min(15) - 5),
            _ if name.ends_with("snorm") => (signed / (largest / 2.0).floor()).max(-1.0),
            _ if name.ends_with("srgb") && n < 3 && unorm <= 0.04045 => unorm / 12.92,
            _ if name.ends_with("srgb") && n < 3 => ((unorm + 0.055) / 1.055).powf(2.4),
            _ => unorm,
        };
    }
    if name.starts_with("bgr") || name == "rgb565" {
        color.swap(0, 2);
    }
    color
}

#[track_caller]
pub fn assert_same(format: Format, observed: [f64; 4], expected: [f64; 4]) {
    let tolerance = if format.name().ends_with("srgb") { 1e-3 } else { 2e-7 };
    let same = |x: f64, y: f64| x == y || (x.is_nan() && y.is_nan()) || (x - y).abs() <= tolerance * y.abs();
    assert!((0..4).all(|n| same(observed[n], expected[n])), "{format}: expected {expected:?}, observed {observed:?}");
}

pub fn columns(count: u32) -> Vec<Input> {
    (0..count).map(|x| [[x as f32; 4]; 3]).collect()
}

#[test]
fn every_format_decodes() {
    for format in stored_formats() {
        let bytes = Random::new(6).bytes(100 * format.bytes() as usize);
        let texture = Texture::new(format, Extent::D1 { width: 100 }, &bytes).unwrap();
        let state = SamplerState::new(format, Filter::Nearest, Wrap::Repeat);
        for expression in ["texelFetch(t, int(P.x), 0)", "texture(t, (P.x + 0.5) / 100)"] {
            let results = Expression::new(&format!("{}sampler1D", prefix(format)), expression, state)
                .sample(&texture, &columns(100));
            for (texel, observed) in bytes.chunks(format.bytes() as usize).zip(results) {
                assert_same(format, observed.map(f64::from), decode(format, texel));
            }
        }
    }
}

#[test]
fn mip_levels_are_means_in_every_format() {
    for format in stored_formats() {
        for (width, height) in [(2, 2), (3, 1)] {
            // Clearing a bit of each exponent keeps floats finite.
            let is_float = format.name().ends_with('f');
            let finite = if format == Format::R11G11B10F {
                [0xff, 0xfb, 0xdf, 0x7f]
            } else if is_float {
                [0xff, 0xbf, 0xff, 0xbf]
            } else {
                [0xff; 4]
            };
            let bytes = Random::new(7).bytes((width * height * format.bytes()) as usize);
            let bytes: Vec<u8> = bytes.iter().zip(finite.iter().cycle()).map(|(byte, mask)| byte & mask).collect();
            let texture =
                Texture::new(format, Extent::D2 { width, height }, &bytes).unwrap().generate_mipmaps().unwrap();
            let state = SamplerState { format, ..SamplerState::default() };
            let lookup = Expression::new(&format!("{}sampler2D", prefix(format)), "texelFetch(t, ivec2(0), 1)", state);
            let texels: Vec<_> = bytes.chunks(format.bytes() as usize).map(|texel| decode(format, texel)).collect();
            for (n, observed) in lookup.sample(&texture, &columns(1))[0].into_iter().enumerate() {
                let mean = texels.iter().map(|texel| texel[n]).sum::<f64>() / texels.len() as f64;
                let half_step = match format {
                    _ if !prefix(format).is_empty() => 0.5 + mean.abs() * 1e-7,
                    _ if is_float => mean.abs() / 64.0,
                    Format::Rgb10A2 if n == 3 => 0.17,
                    Format::Rgb565 => 0.017,
                    _ => 0.005,
                };
                assert!(
                    (f64::from(observed) - mean).abs() <= half_step,
                    "{format}: {observed} is not the mean of {texels:?}"
                );
            }
        }
    }
}
