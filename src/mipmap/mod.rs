//! Makes each mip level from the one before, with a box filter.

mod level;
mod linear;
mod shader;

use self::level::MipLevel;
use crate::state::{Encoding, Format};
use crate::{Texture, TextureError};

impl Texture<'_> {
    /// A copy with a whole mip chain, made from the first level with a box filter. sRGB is averaged as linear light. It
    /// is laid out as [`Self::to_fast_layout`] would.
    pub fn generate_mipmaps(&self) -> Result<Texture<'static>, TextureError> {
        let format = self.format();
        let downsample = if needs_codec(format) { shader::downsample } else { linear::downsample };
        self.create_chain(|layouts, texels| {
            for (level, &[source_layout, target_layout]) in (0..).zip(layouts.array_windows()) {
                let (before, target) = texels.split_at_mut(target_layout.offset);
                let source = &before[source_layout.offset..];
                let from = MipLevel::new(self.extent().size(level), source_layout);
                let to = MipLevel::new(self.extent().size(level + 1), target_layout);
                downsample(format, (source, from), (target, to));
            }
        })
    }
}

/// Whether texels must be decoded to be averaged. In other formats a channel is a number that the CPU can average as it
/// is stored.
fn needs_codec(format: Format) -> bool {
    match format.encoding() {
        Encoding::Srgb => true,
        Encoding::Float => format.channel_bits(0) < 32,
        Encoding::Unorm | Encoding::Snorm | Encoding::Int | Encoding::Uint => false,
    }
}
