//! The values of settings, as text.

use bytemuck::TransparentWrapper;

use super::SettingError;
use crate::state::{
    Blend, BlendEquation, BlendFactor, BlendOperation, ColorState, Comparison, DepthMode, DepthState, Filter, Format,
    FragmentEntries, MAX_COLORS, MipFilter, StencilOperation, StencilState, Swizzle, Usage, VertexComponent, Wrap,
};

pub trait Setting {
    fn to_text(&self) -> String;
    /// Replaces `self` by the value that `text` spells.
    fn parse_text(&mut self, text: &str) -> Result<(), SettingError>;
}

macro_rules! keywords {
    ($($ty:ty { $($word:literal: [$($value:tt)+]),* $(,)? })*) => {$(
        impl Setting for $ty {
            fn to_text(&self) -> String {
                match self { $($($value)+ => $word,)* }.to_owned()
            }

            fn parse_text(&mut self, text: &str) -> Result<(), SettingError> {
                *self = match text {
                    $($word => $($value)+,)*
                    _ => return Err(SettingError::UnknownKeyword(vec![$($word),*])),
                };
                Ok(())
            }
        }
    )*};
    ($($ty:ident { $($word:literal: $variant:ident),* $(,)? })*) => {
        keywords! { $($ty { $($word: [Self::$variant]),* })* }
    };
}

keywords! { bool { "on": [true], "off": [false] } }

keywords! {
    Filter { "nearest": Nearest, "linear": Linear }
    MipFilter { "none": None, "nearest": Nearest, "linear": Linear }
    Wrap { "repeat": Repeat, "mirror": Mirror, "clamp": Clamp, "border": Border, "mirror_once": MirrorOnce }
    Comparison {
        "never": Never, "less": Less, "equal": Equal, "less_equal": LessEqual, "greater": Greater,
        "not_equal": NotEqual, "greater_equal": GreaterEqual, "always": Always,
    }
    Swizzle { "r": Red, "g": Green, "b": Blue, "a": Alpha, "0": Zero, "1": One }
    DepthMode { "red": Red, "luminance": Luminance, "intensity": Intensity, "alpha": Alpha }
    BlendOperation { "add": Add, "subtract": Subtract, "reverse_subtract": ReverseSubtract, "min": Min, "max": Max }
    BlendFactor {
        "zero": Zero, "one": One, "source_alpha_saturated": SourceAlphaSaturated,
        "source": Source, "one_minus_source": OneMinusSource,
        "source_alpha": SourceAlpha, "one_minus_source_alpha": OneMinusSourceAlpha,
        "destination": Destination, "one_minus_destination": OneMinusDestination,
        "destination_alpha": DestinationAlpha, "one_minus_destination_alpha": OneMinusDestinationAlpha,
        "constant": Constant, "one_minus_constant": OneMinusConstant,
        "constant_alpha": ConstantAlpha, "one_minus_constant_alpha": OneMinusConstantAlpha,
        "second_source": SecondSource, "one_minus_second_source": OneMinusSecondSource,
        "second_source_alpha": SecondSourceAlpha, "one_minus_second_source_alpha": OneMinusSecondSourceAlpha,
    }
    StencilOperation {
        "keep": Keep, "zero": Zero, "replace": Replace, "invert": Invert, "increment": Increment,
        "decrement": Decrement, "increment_wrap": IncrementWrap, "decrement_wrap": DecrementWrap,
    }
    VertexComponent {
        "f16": F16, "f32": F32, "f64": F64, "i8": I8, "i16": I16, "i32": I32, "u8": U8, "u16": U16, "u32": U32,
        "snorm8": Snorm8, "snorm16": Snorm16, "unorm8": Unorm8, "unorm16": Unorm16,
    }
}

/// Whether the test is made at all.
macro_rules! switches {
    ($($state:ty),*) => {$(
        impl Setting for Option<$state> {
            fn to_text(&self) -> String {
                self.is_some().to_text()
            }

            fn parse_text(&mut self, text: &str) -> Result<(), SettingError> {
                let mut is_on = false;
                is_on.parse_text(text)?;
                *self = is_on.then(|| self.unwrap_or_default());
                Ok(())
            }
        }
    )*};
}

switches!(DepthState, StencilState);

/// A format that must have the bits `USAGE` of [`Usage`].
#[derive(TransparentWrapper)]
#[repr(transparent)]
pub struct FormatWith<const USAGE: u8>(Format);

pub type SamplerFormat = FormatWith<0>;
pub type ColorFormat = FormatWith<{ Usage::COLOR.bits() }>;
pub type DepthFormat = FormatWith<{ Usage::DEPTH.bits() }>;

impl<const USAGE: u8> Setting for FormatWith<USAGE> {
    fn to_text(&self) -> String {
        self.0.name().to_owned()
    }

    fn parse_text(&mut self, text: &str) -> Result<(), SettingError> {
        let valid = Format::ALL.iter().copied().filter(|format| format.supports(Usage::from_bits_retain(USAGE)));
        let found = valid.clone().find(|format| format.name() == text);
        self.0 = found.ok_or_else(|| SettingError::UnknownKeyword(valid.map(Format::name).collect()))?;
        Ok(())
    }
}

impl Setting for String {
    fn to_text(&self) -> String {
        self.clone()
    }

    fn parse_text(&mut self, text: &str) -> Result<(), SettingError> {
        text.clone_into(self);
        Ok(())
    }
}

impl Setting for u8 {
    fn to_text(&self) -> String {
        self.to_string()
    }

    fn parse_text(&mut self, text: &str) -> Result<(), SettingError> {
        *self = text.parse().map_err(|_| SettingError::OutOfRange { max: u8::MAX.into() })?;
        Ok(())
    }
}

impl Setting for Option<u32> {
    fn to_text(&self) -> String {
        self.map_or("auto".to_owned(), |number| number.to_string())
    }

    fn parse_text(&mut self, text: &str) -> Result<(), SettingError> {
        *self = (text != "auto").then(|| text.parse()).transpose().map_err(|_| SettingError::InvalidCount)?;
        Ok(())
    }
}

/// Such as `bgr1`.
impl Setting for [Swizzle; 4] {
    fn to_text(&self) -> String {
        self.iter().map(Setting::to_text).collect()
    }

    fn parse_text(&mut self, text: &str) -> Result<(), SettingError> {
        let letters = text.split_inclusive(|_| true);
        let is_read =
            text.len() == 4 && self.iter_mut().zip(letters).all(|(setting, letter)| setting.parse_text(letter).is_ok());
        if is_read { Ok(()) } else { Err(SettingError::InvalidSwizzle) }
    }
}

const CHANNELS: [char; 4] = ['r', 'g', 'b', 'a'];

/// The channels that are written, such as `rgb`.
impl Setting for [bool; 4] {
    fn to_text(&self) -> String {
        CHANNELS.into_iter().zip(self).filter(|(_, written)| **written).map(|(letter, _)| letter).collect()
    }

    fn parse_text(&mut self, text: &str) -> Result<(), SettingError> {
        *self = CHANNELS.map(|letter| text.contains(letter));
        if text.trim_matches(CHANNELS).is_empty() { Ok(()) } else { Err(SettingError::InvalidWriteMask) }
    }
}

/// `off`, a common blend by name, or `SOURCE,DESTINATION,OPERATION` once for both or for the colour and then the alpha.
impl Setting for Option<Blend> {
    fn to_text(&self) -> String {
        let words =
            |of: BlendEquation| [of.source.to_text(), of.destination.to_text(), of.operation.to_text()].join(",");
        self.map_or("off".to_owned(), |Blend { color, alpha }| format!("{},{}", words(color), words(alpha)))
    }

    fn parse_text(&mut self, text: &str) -> Result<(), SettingError> {
        let equation = |&[source, destination, operation]: &[&str; 3]| {
            let mut equation = BlendEquation::add(BlendFactor::One, BlendFactor::Zero);
            equation.source.parse_text(source)?;
            equation.destination.parse_text(destination)?;
            equation.operation.parse_text(operation)?;
            Ok(equation)
        };
        let words: Vec<&str> = text.split(',').collect();
        *self = match words.as_chunks() {
            ([], ["off"]) => None,
            ([], ["alpha"]) => Some(Blend::ALPHA),
            ([], ["premultiplied"]) => Some(Blend::PREMULTIPLIED),
            ([], ["add"]) => Some(Blend::ADD),
            ([both], []) => Some(Blend::both(equation(both)?)),
            ([color, alpha], []) => Some(Blend { color: equation(color)?, alpha: equation(alpha)? }),
            _ => return Err(SettingError::InvalidBlend),
        };
        Ok(())
    }
}

/// `auto`, or a list of entries.
impl Setting for Option<FragmentEntries> {
    fn to_text(&self) -> String {
        let Some(FragmentEntries { rectangles, quads, batches }) = *self else { return "auto".to_owned() };
        let named = [("rectangles", rectangles), ("quads", quads), ("batches", batches)];
        named.iter().filter(|(_, is_enabled)| *is_enabled).map(|(name, _)| *name).collect::<Vec<_>>().join(",")
    }

    fn parse_text(&mut self, text: &str) -> Result<(), SettingError> {
        let mut entries = FragmentEntries::default();
        for word in text.split_terminator(',').filter(|_| text != "auto") {
            *match word {
                "rectangles" => &mut entries.rectangles,
                "quads" => &mut entries.quads,
                "batches" => &mut entries.batches,
                _ => return Err(SettingError::InvalidEntries),
            } = true;
        }
        *self = (text != "auto").then_some(entries);
        Ok(())
    }
}

/// How many there are.
impl Setting for Vec<ColorState> {
    fn to_text(&self) -> String {
        self.len().to_string()
    }

    fn parse_text(&mut self, text: &str) -> Result<(), SettingError> {
        let count = text.parse().ok().filter(|&count| count <= MAX_COLORS);
        self.resize(count.ok_or(SettingError::OutOfRange { max: MAX_COLORS })?, Format::Rgba8.into());
        Ok(())
    }
}
