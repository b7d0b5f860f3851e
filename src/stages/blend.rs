//! Blending (OpenGL 4.6 §17.3.6), write masks and packing.

use super::pixels::{Pixels, Write};
use crate::ssa::{Builder, Components, Value};
use crate::state::{BlendEquation, BlendFactor, BlendOperation, ColorState, Encoding};

pub type Color = [Value; 4];

/// The colours that blending takes, besides the target's.
#[derive(Clone, Copy)]
pub struct Sources {
    pub first: Color,
    pub second: Color,
    pub constant: Color,
}

pub fn write_color(b: &Builder, pixels: &Pixels, surface: usize, state: ColorState, sources: Sources) -> Write {
    let format = state.format;
    let is_masked = state.write_mask[..format.channels()].contains(&false);
    let old = if is_masked || state.blend.is_some() { pixels.load(surface, format) } else { Components::new() };
    let color = state.blend.map_or(sources.first, |blend| {
        let low = if format.encoding() == Encoding::Snorm { -1.0 } else { 0.0 };
        let limit = |color: Color| if format.is_normalized() { color.map(|x| b.fclamp(x, low, 1.0)) } else { color };
        let sources =
            Sources { first: limit(sources.first), second: limit(sources.second), constant: limit(sources.constant) };
        let blender = Blender { b, sources, destination: format.decode(b, &old) };
        std::array::from_fn(|channel| blender.channel(if channel == 3 { blend.alpha } else { blend.color }, channel))
    });
    let mut words = format.encode(b, color);
    if is_masked {
        for ((word, old), bits) in words.iter_mut().zip(old).zip(format.channel_mask(state.write_mask)) {
            *word = b.or(b.and(*word, bits), b.and(old, !bits));
        }
    }
    Write { surface, format, words }
}

struct Blender<'a> {
    b: &'a Builder,
    sources: Sources,
    destination: Color,
}

impl Blender<'_> {
    fn channel(&self, equation: BlendEquation, channel: usize) -> Value {
        let (b, source, destination) = (self.b, self.sources.first[channel], self.destination[channel]);
        let term = |value, factor| self.factor(factor, channel).map_or(Value::ZERO, |factor| b.fmul(value, factor));
        let (from_source, from_destination) =
            (|| term(source, equation.source), || term(destination, equation.destination));
        match equation.operation {
            BlendOperation::Add => self
                .factor(equation.source, channel)
                .map_or_else(from_destination, |factor| b.fma(source, factor, from_destination())),
            BlendOperation::Subtract => b.fsub(from_source(), from_destination()),
            BlendOperation::ReverseSubtract => b.fsub(from_destination(), from_source()),
            BlendOperation::Min => b.fmin(source, destination),
            BlendOperation::Max => b.fmax(source, destination),
        }
    }

    /// `None` for zero, which drops even an infinite term.
    fn factor(&self, factor: BlendFactor, channel: usize) -> Option<Value> {
        use BlendFactor::*;
        let (b, destination, Sources { first, second, constant }) = (self.b, self.destination, self.sources);
        let rest = |value| b.fsub(1.0, value);
        Some(match factor {
            Zero => return None,
            SourceAlphaSaturated if channel < 3 => b.fmin(first[3], rest(destination[3])),
            One | SourceAlphaSaturated => b.value(1.0),
            Source => first[channel],
            OneMinusSource => rest(first[channel]),
            SourceAlpha => first[3],
            OneMinusSourceAlpha => rest(first[3]),
            Destination => destination[channel],
            OneMinusDestination => rest(destination[channel]),
            DestinationAlpha => destination[3],
            OneMinusDestinationAlpha => rest(destination[3]),
            Constant => constant[channel],
            OneMinusConstant => rest(constant[channel]),
            ConstantAlpha => constant[3],
            OneMinusConstantAlpha => rest(constant[3]),
            SecondSource => second[channel],
            OneMinusSecondSource => rest(second[channel]),
            SecondSourceAlpha => second[3],
            OneMinusSecondSourceAlpha => rest(second[3]),
        })
    }
}
