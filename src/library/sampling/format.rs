//! The texel codec: decoding and encoding of each format, in SSA.

use crate::library::convert::convert;
use crate::library::{mix, packing, transcendental};
use crate::ops::Scalar;
use crate::ssa::{Builder, Components, Value, Width};
use crate::state::{Encoding, Field, Format};

impl Format {
    /// How each word of a texel is loaded and stored.
    pub(crate) fn width(self) -> Width {
        match self.bytes() {
            1 => Width::B8,
            2 => Width::B16,
            _ => Width::Full,
        }
    }

    /// What a channel that is not stored reads as.
    pub(crate) fn absent(self, b: &Builder, channel: usize) -> Value {
        if channel == 3 { one(b, self.scalar()) } else { Value::ZERO }
    }

    pub(crate) fn decode(self, b: &Builder, words: &[Value]) -> [Value; 4] {
        std::array::from_fn(|channel| match self.field(channel) {
            Some(field) => field.decode(b, words[field.word]),
            None => self.absent(b, channel),
        })
    }

    /// Values out of the format's range become the nearest in it.
    pub(crate) fn encode(self, b: &Builder, color: [Value; 4]) -> Components {
        let mut words = smallvec::from_elem(Value::ZERO, self.words());
        for (field, value) in self.fields().zip(color) {
            words[field.word] = b.or(words[field.word], b.shl(field.encode(b, value), field.shift));
        }
        words
    }

    /// The bits of the texel nearest to `color`, by constant folding. Integer formats take the values truncated.
    pub(crate) fn encode_constant(self, color: [f32; 4]) -> u128 {
        let b = Builder::with_capacity(64);
        let channels = color.map(|channel| convert(&b, b.value(channel), Scalar::Float, self.scalar()));
        let mut texel = 0;
        for (index, word) in self.encode(&b, channels).into_iter().enumerate() {
            texel |= u128::from(get_constant(&b, word) as u32) << (32 * index);
        }
        texel
    }

    /// The channels of the texel with these bytes, by constant folding.
    #[cfg(feature = "shader-test")]
    pub(crate) fn decode_constant(self, texel: &[u8]) -> [f64; 4] {
        let b = Builder::with_capacity(64);
        let mut words = [0u32; 4];
        bytemuck::bytes_of_mut(&mut words)[..texel.len()].copy_from_slice(texel);
        let channels = self.decode(&b, &words.map(|word| b.value(word)));
        channels.map(|channel| f64::from_bits(get_constant(&b, convert(&b, channel, self.scalar(), Scalar::Double))))
    }
}

fn get_constant(b: &Builder, value: Value) -> u64 {
    b.as_constant(value).expect("operations on constants fold")
}

pub fn one(b: &Builder, scalar: Scalar) -> Value {
    if scalar == Scalar::Float { b.value(1.0) } else { b.value(1) }
}

impl Field {
    fn unsigned(self, b: &Builder, word: Value) -> Value {
        match (self.bits, self.shift) {
            (8, 8 | 16) => b.shuffle_bytes(word, [Some(self.shift as u8 / 8), None, None, None]),
            _ => b.and(b.shr(word, self.shift), self.max_code()),
        }
    }

    fn signed(self, b: &Builder, word: Value) -> Value {
        b.sar(b.shl(word, 32 - self.bits - self.shift), 32 - self.bits)
    }

    pub fn decode(self, b: &Builder, word: Value) -> Value {
        let scaled = |integer, max_code: u32| b.fmul(b.int_to_float(integer), 1.0 / f64::from(max_code));
        match self.encoding {
            Encoding::Unorm => scaled(self.unsigned(b, word), self.max_code()),
            Encoding::Snorm => b.fmax(scaled(self.signed(b, word), self.max_code() / 2), -1.0),
            Encoding::Srgb => srgb_to_linear(b, scaled(self.unsigned(b, word), self.max_code())),
            Encoding::Float if self.bits == 32 => word,
            Encoding::Float if self.bits == 16 => packing::half_to_float(b, b.shr(word, self.shift)),
            Encoding::Float => packing::half_to_float(b, b.shl(self.unsigned(b, word), 15 - self.bits)),
            Encoding::Int => self.signed(b, word),
            Encoding::Uint => self.unsigned(b, word),
        }
    }

    /// The result is in the low bits.
    pub fn encode(self, b: &Builder, value: Value) -> Value {
        let max_code = self.max_code();
        match self.encoding {
            Encoding::Float | Encoding::Int | Encoding::Uint if self.bits == 32 => value,
            Encoding::Unorm => packing::float_to_normalized(b, value, self.bits, false),
            Encoding::Snorm => b.and(packing::float_to_normalized(b, value, self.bits, true), max_code),
            Encoding::Srgb => packing::float_to_normalized(b, linear_to_srgb(b, value), self.bits, false),
            Encoding::Float => packing::float_to_small_float(b, value, self.bits),
            Encoding::Int => b.and(b.min(b.max(value, !(max_code / 2)), max_code / 2), max_code),
            Encoding::Uint => b.umin(value, max_code),
        }
    }
}

/// The curve is a least-squares fit over the 8-bit codes, and exact at 1.
fn srgb_to_linear(b: &Builder, x: Value) -> Value {
    const SHORTFALL: [f32; 6] = [0.999120, 0.964853, 0.464603, -0.299025, 0.226743, -0.083016];
    let curve = b.fma(transcendental::polynomial(b, x, &SHORTFALL), b.fsub(x, 1.0), 1.0);
    b.select(b.fle(x, 0.04045), b.fmul(x, 1.0 / 12.92), curve)
}

fn linear_to_srgb(b: &Builder, x: Value) -> Value {
    let curve = mix(b, b.value(-0.055), b.value(1.0), transcendental::pow(b, x, b.value(1.0 / 2.4)));
    b.select(b.flt(0.003_130_8, x), curve, b.fmul(x, 12.92))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn constants(b: &Builder, values: &[Value]) -> Vec<u32> {
        values.iter().map(|&value| b.as_constant(value).unwrap() as u32).collect()
    }

    #[test]
    fn every_code_survives_decoding_and_encoding() {
        for &format in Format::ALL {
            for field in format.fields().filter(|field| field.bits <= 16) {
                let b = Builder::with_capacity(0);
                for code in (0..=field.max_code()).step_by(if field.bits == 16 { 51 } else { 1 }) {
                    let value = field.decode(&b, b.value(code << field.shift));
                    let is_nan = field.encoding == Encoding::Float && b.as_float(value).unwrap().is_nan();
                    let is_second_minus_one = field.encoding == Encoding::Snorm && code == field.max_code() / 2 + 1;
                    if !is_nan && !is_second_minus_one {
                        assert_eq!(constants(&b, &[field.encode(&b, value)]), [code], "{format} {field:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn zero_and_one_are_exact() {
        let b = Builder::with_capacity(0);
        for &format in Format::ALL {
            for value in [Value::ZERO, one(&b, format.scalar())] {
                let decoded = format.decode(&b, &format.encode(&b, [value; 4]));
                assert_eq!(decoded[..format.channels()], [value; 4][..format.channels()], "{format}");
            }
        }
    }

    #[test]
    fn a_finite_value_stays_finite_in_a_small_float() {
        let b = Builder::with_capacity(0);
        let round_trip = |format: Format, value: f32| {
            let decoded = format.decode(&b, &format.encode(&b, [b.value(value); 4]));
            [decoded[0], decoded[2]].map(|channel| b.as_float(channel).unwrap())
        };
        assert_eq!(round_trip(Format::R11G11B10F, 65100.0), [65024.0, 64512.0]);
        assert_eq!(round_trip(Format::R11G11B10F, 1e30), [65024.0, 64512.0]);
        assert_eq!(round_trip(Format::R11G11B10F, f32::INFINITY), [f64::INFINITY; 2]);
        assert_eq!(round_trip(Format::R11G11B10F, f32::NEG_INFINITY), [0.0; 2]);
        assert_eq!(round_trip(Format::Rgba16F, -70000.0), [-65504.0; 2]);
        assert_eq!(round_trip(Format::Rgba16F, f32::NEG_INFINITY), [f64::NEG_INFINITY; 2]);
        assert!(round_trip(Format::R11G11B10F, f32::NAN).iter().all(|channel| channel.is_nan()));
    }

    #[test]
    fn srgb_follows_its_definition() {
        let b = Builder::with_capacity(0);
        for code in 0..=255 {
            let x = f64::from(code) / 255.0;
            let exact = if x <= 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) };
            let decoded = b.as_float(Format::Rgba8Srgb.decode(&b, &[b.value(code)])[0]).unwrap();
            assert!((decoded - exact).abs() <= exact * 2e-3, "{code}: {decoded} is not {exact}");
        }
    }

    #[test]
    fn red_is_where_the_name_says() {
        let b = Builder::with_capacity(0);
        let red = [1.0, 0.0, 0.0, 0.0].map(|channel| b.value(channel));
        for (format, word) in [(Format::Rgba8, 0xff), (Format::Bgra8, 0xff_0000), (Format::Rgb565, 0xf800)] {
            assert_eq!(constants(&b, &format.encode(&b, red)), [word]);
            assert_eq!(format.channel_mask([true, false, false, false])[0], word);
        }
    }
}
