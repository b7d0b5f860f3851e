//! The state of a colour target: format, blending and write mask.

use super::Format;

/// How one colour target is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColorState {
    pub format: Format,
    /// Without it the shader's colour replaces the target's. Integer formats cannot blend.
    pub blend: Option<Blend>,
    /// Whether red, green, blue and alpha are written.
    pub write_mask: [bool; 4],
}

impl From<Format> for ColorState {
    fn from(format: Format) -> Self {
        Self { format, blend: None, write_mask: [true; 4] }
    }
}

/// How the shader's colour (the source) is combined with the target's (the destination).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    pub color: BlendEquation,
    pub alpha: BlendEquation,
}

impl Blend {
    /// Draws over the target, for a colour that is not yet multiplied by its alpha.
    pub const ALPHA: Self = Self {
        color: BlendEquation::add(BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha),
        alpha: Self::PREMULTIPLIED.alpha,
    };
    /// Draws over the target, for a colour that is multiplied by its alpha.
    pub const PREMULTIPLIED: Self = Self::both(BlendEquation::add(BlendFactor::One, BlendFactor::OneMinusSourceAlpha));
    /// Adds to the target.
    pub const ADD: Self = Self::both(BlendEquation::add(BlendFactor::One, BlendFactor::One));

    /// One equation for the colour and the alpha.
    pub const fn both(equation: BlendEquation) -> Self {
        Self { color: equation, alpha: equation }
    }
}

/// `operation(source * its factor, destination * its factor)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendEquation {
    pub source: BlendFactor,
    pub destination: BlendFactor,
    pub operation: BlendOperation,
}

impl BlendEquation {
    /// The sum of the two products.
    pub const fn add(source: BlendFactor, destination: BlendFactor) -> Self {
        Self { source, destination, operation: BlendOperation::Add }
    }
}

/// As in OpenGL. `Min` and `Max` ignore the factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlendOperation {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

/// As in OpenGL. The second source is the fragment output with `layout(index = 1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlendFactor {
    Zero,
    One,
    Source,
    OneMinusSource,
    SourceAlpha,
    OneMinusSourceAlpha,
    SourceAlphaSaturated,
    Destination,
    OneMinusDestination,
    DestinationAlpha,
    OneMinusDestinationAlpha,
    Constant,
    OneMinusConstant,
    ConstantAlpha,
    OneMinusConstantAlpha,
    SecondSource,
    OneMinusSecondSource,
    SecondSourceAlpha,
    OneMinusSecondSourceAlpha,
}
