//! The sampler state that code is specialized on.

use serde::{Deserialize, Serialize};

use super::Format;

/// How a sampler is read. Sampling code is generated for this state, so changing it takes another compilation. Of an
/// image's state only the format counts. The default is RGBA8, trilinear and repeating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct SamplerState {
    /// The format of the textures that will be bound.
    pub format: Format,
    /// The filter where texels are smaller than pixels. Integer samplers always take the nearest texel.
    pub min_filter: Filter,
    /// The filter where texels are larger than pixels.
    pub mag_filter: Filter,
    /// How mip levels are chosen.
    pub mip_filter: MipFilter,
    /// For s, t and r. Cube maps ignore it: they are seamless.
    pub wrap: [Wrap; 3],
    /// How a shadow sampler compares the shader's reference (on the left) with a texel.
    pub compare: Comparison,
    /// Where the shader's red, green, blue and alpha come from.
    pub swizzle: [Swizzle; 4],
    /// How a depth, or the result of a comparison, becomes four channels, before the swizzle.
    pub depth_mode: DepthMode,
}

impl Default for SamplerState {
    fn default() -> Self {
        Self {
            format: Format::Rgba8,
            min_filter: Filter::Linear,
            mag_filter: Filter::Linear,
            mip_filter: MipFilter::Linear,
            wrap: [Wrap::Repeat; 3],
            compare: Comparison::LessEqual,
            swizzle: [Swizzle::Red, Swizzle::Green, Swizzle::Blue, Swizzle::Alpha],
            depth_mode: DepthMode::Red,
        }
    }
}

impl SamplerState {
    /// One filter and one wrap mode for everything, without mip levels.
    pub fn new(format: Format, filter: Filter, wrap: Wrap) -> Self {
        let (min_filter, mag_filter, mip_filter) = (filter, filter, MipFilter::None);
        Self { format, min_filter, mag_filter, mip_filter, wrap: [wrap; 3], ..Self::default() }
    }
}

/// How texels of one level are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    /// The nearest texel.
    Nearest,
    /// The weighted mean of the two nearest along each axis.
    Linear,
}

/// How levels are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MipFilter {
    /// The first level alone.
    None,
    /// The nearest level.
    Nearest,
    /// The weighted mean of the two nearest.
    Linear,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The texture again, every other copy mirrored.
    Mirror,
    /// The texels at the edge.
    Clamp,
    /// The border colour.
    Border,
    /// One mirrored copy below zero, then the texels at the edge.
    MirrorOnce,
}

/// A test of one value against another, for shadow samplers, depth and stencil.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    /// Always fails.
    Never,
    /// `<`
    Less,
    /// `==`
    Equal,
    /// `<=`
    LessEqual,
    /// `>`
    Greater,
    /// `!=`
    NotEqual,
    /// `>=`
    GreaterEqual,
    /// Always passes.
    Always,
}

/// The source of one channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Swizzle {
    /// The texel's red.
    Red,
    /// The texel's green.
    Green,
    /// The texel's blue.
    Blue,
    /// The texel's alpha.
    Alpha,
    /// The constant 0.
    Zero,
    /// The constant 1.
    One,
}

/// OpenGL's `DEPTH_TEXTURE_MODE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DepthMode {
    /// `(d, 0, 0, 1)`
    Red,
    /// `(d, d, d, 1)`
    Luminance,
    /// `(d, d, d, d)`
    Intensity,
    /// `(0, 0, 0, d)`
    Alpha,
}
