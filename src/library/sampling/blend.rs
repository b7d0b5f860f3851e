//! The arithmetic that texels are filtered in.

use super::Texture;
use crate::library::mix;
use crate::ssa::{Builder, Value};
use crate::state::{Encoding, Format};

/// A colour, in the form that its [`Blend`] gives it.
pub type Texel = [Value; 4];

/// What `Op::WidenBytes` multiplies by: the most that lets the difference of two fit in 15 bits and a sign.
const FIXED_SCALE: u32 = 64;

#[derive(Clone, Copy)]
pub enum Blend {
    /// Bytes 0 and 2 in the halves of the first word, and bytes 1 and 3 in those of the second.
    Fixed(Format),
    /// Red, green, blue and alpha.
    Plain(Format),
    /// 1.0 where the reference passes against the texel, else 0.0, in the first word.
    Shadow { reference: Value },
}

impl Blend {
    pub fn new(b: &Builder, format: Format, reference: Option<Value>, filtered: bool) -> Self {
        match (reference, format) {
            (Some(reference), _) if format.is_normalized() => Self::Shadow { reference: b.fclamp(reference, 0.0, 1.0) },
            (Some(reference), _) => Self::Shadow { reference },
            (None, _) if filtered && format.is_unorm8() => Self::Fixed(format),
            (None, _) => Self::Plain(format),
        }
    }

    fn words(self) -> usize {
        match self {
            Self::Fixed(format) => format.channels().min(2),
            Self::Plain(format) => format.channels(),
            Self::Shadow { .. } => 1,
        }
    }

    /// Fills the words that matter.
    pub fn each(self, mut word: impl FnMut(usize) -> Value) -> Texel {
        let words = self.words();
        std::array::from_fn(|n| if n < words { word(n) } else { Value::ZERO })
    }

    pub fn decode(self, b: &Builder, texture: &Texture, words: &[Value]) -> Texel {
        match self {
            Self::Fixed(_) => self.each(|n| b.widen_bytes(words[0], n as u32)),
            _ => self.adopt(b, texture, texture.state.format.decode(b, words)),
        }
    }

    fn adopt(self, b: &Builder, texture: &Texture, color: [Value; 4]) -> Texel {
        match self {
            Self::Shadow { reference } => {
                self.each(|_| b.select(texture.state.compare.floats(b, reference, color[0]), 1.0, 0.0))
            }
            _ => self.each(|n| color[n]),
        }
    }

    /// The border colour, limited to the format's range.
    pub fn border(self, b: &Builder, texture: &Texture) -> Texel {
        let format = texture.state.format;
        let color = std::array::from_fn(|channel| texture.border(b, channel));
        if let Self::Fixed(_) = self {
            let mut texel = [Value::ZERO; 4];
            for (field, channel) in format.fields().zip(color) {
                let code = b.round_to_int(b.fmul(b.fclamp(channel, 0.0, 1.0), f64::from(255 * FIXED_SCALE)));
                let word = &mut texel[field.shift as usize / 8 % 2];
                *word = b.or(*word, b.shl(code, field.shift & 16));
            }
            return texel;
        }
        let least = if format.encoding() == Encoding::Snorm { -1.0 } else { 0.0 };
        let limited = |channel| if format.is_normalized() { b.fclamp(channel, least, 1.0) } else { channel };
        self.adopt(b, texture, color.map(limited))
    }

    /// The weight that the low 16 bits of a fixed-point number stand for.
    pub fn weight(self, b: &Builder, fixed: Value) -> Value {
        match self {
            Self::Fixed(_) => b.shr16(b.shuffle_bytes(fixed, [0, 1, 0, 1].map(Some)), 1),
            Self::Shadow { .. } => b.fmul(b.int_to_float(b.and(fixed, 0xffff)), 1.0 / 65535.0),
            Self::Plain(_) => b.fmul(b.int_to_float(b.and(fixed, 0xffff)), 1.0 / 65536.0),
        }
    }

    /// Whether the least and the greatest weight give exactly one texel, whatever the other holds. Then the weights can
    /// do the clamping at an edge.
    pub fn has_exact_ends(self) -> bool {
        !matches!(self, Self::Plain(_))
    }

    pub fn lerp(self, b: &Builder, from: Texel, to: Texel, weight: Value) -> Texel {
        self.each(|n| match self {
            Self::Fixed(_) => b.add16(from[n], b.mul_round16(b.sub16(to[n], from[n]), weight)),
            _ if from[n] == to[n] => from[n],
            // This form keeps an area of one colour exact, but the difference of two floats may be infinite.
            Self::Plain(format) if format.is_normalized() => b.fma(b.fsub(to[n], from[n]), weight, from[n]),
            _ => mix(b, from[n], to[n], weight),
        })
    }

    pub fn select(self, b: &Builder, condition: Value, then: Texel, otherwise: Texel) -> Texel {
        self.each(|n| b.select(condition, then[n], otherwise[n]))
    }

    /// Red, green, blue and alpha.
    pub fn finish(self, b: &Builder, texel: Texel) -> [Value; 4] {
        let (Self::Fixed(format) | Self::Plain(format)) = self else { return texel };
        std::array::from_fn(|channel| match (self, format.field(channel)) {
            (_, None) => format.absent(b, channel),
            (Self::Fixed(_), Some(field)) => {
                let word = texel[field.shift as usize / 8 % 2];
                let half = if field.shift < 16 { b.and(word, 0xffff) } else { b.shr(word, 16) };
                b.fmul(b.int_to_float(half), 1.0 / f64::from(255 * FIXED_SCALE))
            }
            _ => texel[channel],
        })
    }
}
