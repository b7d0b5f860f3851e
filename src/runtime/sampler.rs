//! The sampler state that code reads at run time.

use std::ops::RangeInclusive;

use crate::library::sampling::Descriptor;

/// The border colour, LOD bias and LOD range of one binding. Each that is `None` is the texture's own.
///
/// Unlike a [`SamplerState`](crate::SamplerState), these change without a compilation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SamplerParameters {
    pub border_color: Option<BorderColor>,
    /// Is added to every level of detail.
    pub lod_bias: Option<f32>,
    /// Clamps every level of detail, after the bias.
    pub lod_range: Option<RangeInclusive<f32>>,
}

/// The colour beyond a texture's edges, for [`Wrap::Border`](crate::Wrap::Border).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BorderColor {
    Float([f32; 4]),
    /// For an integer sampler. Signed values go as their bits.
    Integer([u32; 4]),
}

impl SamplerParameters {
    /// Overwrites the fields of `descriptor` that these parameters give.
    pub(super) fn override_descriptor(&self, descriptor: &mut Descriptor) {
        match self.border_color {
            Some(BorderColor::Float(color)) => descriptor.border = color.map(f32::to_bits),
            Some(BorderColor::Integer(color)) => descriptor.border = color,
            None => {}
        }
        if let Some(bias) = self.lod_bias {
            descriptor.lod_bias = bias;
        }
        if let Some(range) = &self.lod_range {
            descriptor.min_lod = *range.start();
            // A descriptor's positive zero stands for no limit.
            descriptor.max_lod = if *range.end() == 0.0 { -0.0 } else { *range.end() };
        }
    }
}
