//! The one table of texel formats. `library::sampling` encodes and decodes them from it.

use serde::{Deserialize, Serialize};

use crate::ops::Scalar;

/// What the bits of a channel stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Unorm,
    Snorm,
    Srgb,
    /// Of 32 or 16 bits, or of 11 or 10 without a sign.
    Float,
    Int,
    Uint,
}

/// Where one channel lies in a texel.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub word: usize,
    pub shift: u32,
    pub bits: u32,
    pub encoding: Encoding,
}

impl Field {
    /// All of the field's bits, shifted to bit 0.
    pub fn max_code(self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }
}

/// From the lowest bits to the highest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ChannelOrder {
    Rgba,
    Bgra,
}

/// Where the format's name is a `layout` qualifier of images (GLSL 4.60 §4.4.7).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutAvailability {
    Never,
    Desktop,
    /// In GLSL ES as well as desktop GLSL.
    Es,
}

bitflags::bitflags! {
    /// What a format can be used for, besides sampling.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Usage: u8 {
        const COLOR = 1;
        const DEPTH = 2;
        const STENCIL = 4;
        /// A texel is the one 32-bit number that an image atomic acts on.
        const ATOMIC = 8;
    }
}

struct FormatInfo {
    name: &'static str,
    /// OpenGL's sized internal format; empty if it has none.
    gl_name: &'static str,
    encoding: Encoding,
    order: ChannelOrder,
    /// The width of each channel, in the order of storage.
    channel_bits: &'static [u32],
    layout: LayoutAvailability,
    usage: Usage,
}

macro_rules! formats {
    ($(
        $(#[$doc:meta])*
        $variant:ident $name:literal $gl_name:literal $encoding:ident $order:ident [$($bits:literal),*]
        $layout:ident [$($usage:ident),*];
    )*) => {
        /// How a texel or pixel is stored. Channels go from the lowest bits of a little-endian number to the highest.
        /// Colour channels that a format lacks read as 0, and alpha as 1.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Format {
            $(#[doc = concat!("`", $name, "`.")] $(#[$doc])* #[serde(rename = $name)] $variant,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        const TABLE: &[FormatInfo] = &[$(FormatInfo {
            name: $name,
            gl_name: $gl_name,
            encoding: Encoding::$encoding,
            order: ChannelOrder::$order,
            channel_bits: &[$($bits),*],
            layout: LayoutAvailability::$layout,
            usage: Usage::empty()$(.union(Usage::$usage))*,
        }),*];
    };
}

formats! {
    Rgba8       "rgba8"          "GL_RGBA8"              Unorm Rgba [8, 8, 8, 8]     Es      [COLOR];
    /// Blue is the first byte.
    Bgra8       "bgra8"          "GL_BGRA8_EXT"          Unorm Bgra [8, 8, 8, 8]     Never   [COLOR];
    Rgba8Srgb   "rgba8_srgb"     "GL_SRGB8_ALPHA8"       Srgb  Rgba [8, 8, 8, 8]     Never   [COLOR];
    Bgra8Srgb   "bgra8_srgb"     ""                      Srgb  Bgra [8, 8, 8, 8]     Never   [COLOR];
    Rg8         "rg8"            "GL_RG8"                Unorm Rgba [8, 8]           Desktop [COLOR];
    R8          "r8"             "GL_R8"                 Unorm Rgba [8]              Desktop [COLOR];
    Rgba16      "rgba16"         "GL_RGBA16"             Unorm Rgba [16, 16, 16, 16] Desktop [COLOR];
    Rg16        "rg16"           "GL_RG16"               Unorm Rgba [16, 16]         Desktop [COLOR];
    R16         "r16"            "GL_R16"                Unorm Rgba [16]             Desktop [COLOR];
    /// Red is in the highest bits.
    Rgb565      "rgb565"         "GL_RGB565"             Unorm Bgra [5, 6, 5]        Never   [COLOR];
    Rgb10A2     "rgb10_a2"       "GL_RGB10_A2"           Unorm Rgba [10, 10, 10, 2]  Desktop [COLOR];
    Rgba8Snorm  "rgba8_snorm"    "GL_RGBA8_SNORM"        Snorm Rgba [8, 8, 8, 8]     Es      [COLOR];
    Rg8Snorm    "rg8_snorm"      "GL_RG8_SNORM"          Snorm Rgba [8, 8]           Desktop [COLOR];
    R8Snorm     "r8_snorm"       "GL_R8_SNORM"           Snorm Rgba [8]              Desktop [COLOR];
    Rgba16Snorm "rgba16_snorm"   "GL_RGBA16_SNORM"       Snorm Rgba [16, 16, 16, 16] Desktop [COLOR];
    Rg16Snorm   "rg16_snorm"     "GL_RG16_SNORM"         Snorm Rgba [16, 16]         Desktop [COLOR];
    R16Snorm    "r16_snorm"      "GL_R16_SNORM"          Snorm Rgba [16]             Desktop [COLOR];
    Rgba16F     "rgba16f"        "GL_RGBA16F"            Float Rgba [16, 16, 16, 16] Es      [COLOR];
    Rg16F       "rg16f"          "GL_RG16F"              Float Rgba [16, 16]         Desktop [COLOR];
    R16F        "r16f"           "GL_R16F"               Float Rgba [16]             Desktop [COLOR];
    Rgba32F     "rgba32f"        "GL_RGBA32F"            Float Rgba [32, 32, 32, 32] Es      [COLOR];
    Rg32F       "rg32f"          "GL_RG32F"              Float Rgba [32, 32]         Desktop [COLOR];
    R32F        "r32f"           "GL_R32F"               Float Rgba [32]             Es      [COLOR, ATOMIC];
    R11G11B10F  "r11f_g11f_b10f" "GL_R11F_G11F_B10F"     Float Rgba [11, 11, 10]     Desktop [COLOR];
    Rgba8I      "rgba8i"         "GL_RGBA8I"             Int   Rgba [8, 8, 8, 8]     Es      [COLOR];
    Rg8I        "rg8i"           "GL_RG8I"               Int   Rgba [8, 8]           Desktop [COLOR];
    R8I         "r8i"            "GL_R8I"                Int   Rgba [8]              Desktop [COLOR];
    Rgba16I     "rgba16i"        "GL_RGBA16I"            Int   Rgba [16, 16, 16, 16] Es      [COLOR];
    Rg16I       "rg16i"          "GL_RG16I"              Int   Rgba [16, 16]         Desktop [COLOR];
    R16I        "r16i"           "GL_R16I"               Int   Rgba [16]             Desktop [COLOR];
    Rgba32I     "rgba32i"        "GL_RGBA32I"            Int   Rgba [32, 32, 32, 32] Es      [COLOR];
    Rg32I       "rg32i"          "GL_RG32I"              Int   Rgba [32, 32]         Desktop [COLOR];
    R32I        "r32i"           "GL_R32I"               Int   Rgba [32]             Es      [COLOR, ATOMIC];
    Rgba8Ui     "rgba8ui"        "GL_RGBA8UI"            Uint  Rgba [8, 8, 8, 8]     Es      [COLOR];
    Rg8Ui       "rg8ui"          "GL_RG8UI"              Uint  Rgba [8, 8]           Desktop [COLOR];
    R8Ui        "r8ui"           "GL_R8UI"               Uint  Rgba [8]              Desktop [COLOR, STENCIL];
    Rgba16Ui    "rgba16ui"       "GL_RGBA16UI"           Uint  Rgba [16, 16, 16, 16] Es      [COLOR];
    Rg16Ui      "rg16ui"         "GL_RG16UI"             Uint  Rgba [16, 16]         Desktop [COLOR];
    R16Ui       "r16ui"          "GL_R16UI"              Uint  Rgba [16]             Desktop [COLOR];
    Rgba32Ui    "rgba32ui"       "GL_RGBA32UI"           Uint  Rgba [32, 32, 32, 32] Es      [COLOR];
    Rg32Ui      "rg32ui"         "GL_RG32UI"             Uint  Rgba [32, 32]         Desktop [COLOR];
    R32Ui       "r32ui"          "GL_R32UI"              Uint  Rgba [32]             Es      [COLOR, ATOMIC];
    Rgb10A2Ui   "rgb10_a2ui"     "GL_RGB10_A2UI"         Uint  Rgba [10, 10, 10, 2]  Desktop [COLOR];
    Depth16     "depth16"        "GL_DEPTH_COMPONENT16"  Unorm Rgba [16]             Never   [DEPTH];
    /// The low 24 bits of a word.
    Depth24     "depth24"        "GL_DEPTH_COMPONENT24"  Unorm Rgba [24]             Never   [DEPTH];
    Depth32F    "depth32f"       "GL_DEPTH_COMPONENT32F" Float Rgba [32]             Never   [DEPTH];
    /// Texels come from a function of the caller's, as four words of the sampler's own type.
    Callback    "callback"       ""                      Float Rgba [32, 32, 32, 32] Never   [];
}

impl Format {
    pub(crate) const DEPTH_FORMAT_COUNT: usize = {
        let (mut count, mut index) = (0, 0);
        while index < Self::ALL.len() {
            count += Self::ALL[index].is_depth() as usize;
            index += 1;
        }
        count
    };

    const fn info(self) -> &'static FormatInfo {
        &TABLE[self as usize]
    }

    /// The name in a GLSL `layout`, or one in that style.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// The inverse of [`Self::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name() == name)
    }

    /// The format of an OpenGL sized internal format, such as `GL_SRGB8_ALPHA8`.
    pub fn from_gl_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| !name.is_empty() && format.info().gl_name == name)
    }

    /// The size of a texel.
    pub fn bytes(self) -> u32 {
        self.info().channel_bits.iter().sum::<u32>().next_power_of_two() / 8
    }

    /// How many channels are stored.
    pub fn channels(self) -> usize {
        self.info().channel_bits.len()
    }

    /// The width of `channel`, or 0 if it is not stored. Red, or depth, is channel 0.
    pub fn channel_bits(self, channel: usize) -> u32 {
        self.field(channel).map_or(0, |field| field.bits)
    }

    /// Whether a colour target can have it.
    pub fn is_color_renderable(self) -> bool {
        self.supports(Usage::COLOR)
    }

    /// Whether it holds depth rather than colour.
    pub const fn is_depth(self) -> bool {
        self.supports(Usage::DEPTH)
    }

    /// Whether its channels are integers that stand for numbers from 0, or from -1, to 1.
    pub fn is_normalized(self) -> bool {
        matches!(self.encoding(), Encoding::Unorm | Encoding::Snorm | Encoding::Srgb)
    }

    /// The type of the components that a shader sees.
    pub fn scalar(self) -> Scalar {
        match self.encoding() {
            Encoding::Int => Scalar::Int,
            Encoding::Uint => Scalar::Uint,
            _ => Scalar::Float,
        }
    }

    /// The format that reads the same texels without sRGB decoding; `self` unless it is sRGB.
    pub fn without_srgb(self) -> Self {
        let own = self.info();
        let is_counterpart = |format: &Self| {
            let other = format.info();
            other.encoding == Encoding::Unorm && other.order == own.order && other.channel_bits == own.channel_bits
        };
        match own.encoding {
            Encoding::Srgb => Self::ALL.iter().copied().find(is_counterpart).unwrap_or(self),
            _ => self,
        }
    }

    pub(crate) const fn supports(self, usage: Usage) -> bool {
        self.info().usage.contains(usage)
    }

    pub(crate) fn supports_atomics(self) -> bool {
        self.supports(Usage::ATOMIC)
    }

    pub(crate) fn layout_availability(self) -> LayoutAvailability {
        self.info().layout
    }

    /// Whether each channel is a byte that stands for a number from 0 to 1, linearly.
    pub(crate) fn is_unorm8(self) -> bool {
        self.encoding() == Encoding::Unorm && self.fields().all(|field| field.bits == 8)
    }

    pub(crate) fn words(self) -> usize {
        self.bytes().div_ceil(4) as usize
    }

    pub(crate) fn encoding(self) -> Encoding {
        self.info().encoding
    }

    /// Red is channel 0, wherever it is stored.
    pub(crate) fn field(self, channel: usize) -> Option<Field> {
        let &FormatInfo { encoding, order, channel_bits, .. } = self.info();
        let index = if order == ChannelOrder::Bgra && channel < 3 { 2 - channel } else { channel };
        let bits = *channel_bits.get(index)?;
        let start: u32 = channel_bits[..index].iter().sum();
        let encoding = if encoding == Encoding::Srgb && channel == 3 { Encoding::Unorm } else { encoding };
        Some(Field { word: start as usize / 32, shift: start % 32, bits, encoding })
    }

    pub(crate) fn fields(self) -> impl Iterator<Item = Field> {
        (0..4).map_while(move |channel| self.field(channel))
    }

    /// The bits of each word that belong to the chosen channels.
    pub(crate) fn channel_mask(self, channels: [bool; 4]) -> [u32; 4] {
        let mut words = [0; 4];
        for (field, _) in self.fields().zip(channels).filter(|&(_, chosen)| chosen) {
            words[field.word] |= field.max_code() << field.shift;
        }
        words
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_qualifiers_are_those_of_the_specifications() {
        let count = |availability| Format::ALL.iter().filter(|it| it.layout_availability() == availability).count();
        assert_eq!(count(LayoutAvailability::Es), 13);
        assert_eq!(count(LayoutAvailability::Desktop), 26);
    }

    #[test]
    fn each_srgb_format_has_a_linear_counterpart() {
        assert_eq!(Format::Bgra8Srgb.without_srgb(), Format::Bgra8);
        for &format in Format::ALL {
            assert_eq!(format.without_srgb() != format, format.encoding() == Encoding::Srgb, "{format}");
        }
    }
}
