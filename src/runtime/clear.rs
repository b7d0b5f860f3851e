//! The values that a framebuffer is cleared to.

use super::{Error, Result};
use crate::stages::abi::{DEPTH_SURFACE, STENCIL_SURFACE};
use crate::state::{Format, MAX_COLORS};

/// What to fill a framebuffer's surfaces with. The default leaves them all as they are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clear {
    colors: [Option<(Format, [u32; 4])>; MAX_COLORS],
    /// The depth in each depth format, since encoding it for every tile would be slow.
    depths: [Option<(Format, u32)>; Format::DEPTH_FORMAT_COUNT],
    stencil: Option<u8>,
}

/// Sixteen bytes of a row: the bits to set, and the bits to keep.
pub(super) struct Fill {
    bits: u128,
    kept: u128,
}

impl Clear {
    /// Fills the colour target of this index, which has this format. Integer formats take the values truncated.
    pub fn color(mut self, target: usize, format: Format, color: [f32; 4]) -> Self {
        if let Some(slot) = self.colors.get_mut(target) {
            *slot = Some((format, bytemuck::cast(format.encode_constant(color))));
        }
        self
    }

    /// Fills the depth surface.
    pub fn depth(mut self, depth: f32) -> Self {
        let depth_formats = Format::ALL.iter().filter(|format| format.is_depth());
        for (slot, &format) in self.depths.iter_mut().zip(depth_formats) {
            *slot = Some((format, format.encode_constant([depth.clamp(0.0, 1.0); 4]) as u32));
        }
        self
    }

    /// Fills the stencil.
    pub fn stencil(self, stencil: u8) -> Self {
        Self { stencil: Some(stencil), ..self }
    }

    pub(super) fn fill(&self, slot: usize, format: Format) -> Result<Option<Fill>> {
        let encoded_depth = self.depths.into_iter().flatten().find(|&(depth_format, _)| depth_format == format);
        let depth = encoded_depth.map(|(_, word)| u128::from(word));
        let (pixel, kept) = match (slot, format) {
            // The top byte is the stencil.
            (DEPTH_SURFACE, Format::Depth24) => {
                let stencil = self.stencil.map(|stencil| u128::from(stencil) << 24);
                let kept = depth.map_or(0xff_ffff, |_| 0) | stencil.map_or(0xff00_0000, |_| 0);
                (depth.into_iter().chain(stencil).reduce(|depth, stencil| depth | stencil), kept)
            }
            (DEPTH_SURFACE, _) => (depth, 0),
            (STENCIL_SURFACE, _) => (self.stencil.map(u128::from), 0),
            _ => match self.colors[slot] {
                Some((given, _)) if given != format => {
                    return Err(Error::Mismatch(format!(
                        "colour target {slot} is {format}, but is cleared as {given}"
                    )));
                }
                color => (color.map(|(_, words)| bytemuck::cast(words)), 0),
            },
        };
        let repeated =
            |pixel: u128| (0..16).step_by(format.bytes() as usize).fold(0, |all, byte| all | pixel << (8 * byte));
        Ok(pixel.map(|pixel| Fill { bits: repeated(pixel), kept: repeated(kept) }))
    }
}

impl Fill {
    #[inline]
    pub fn apply(&self, row: &mut [u8]) {
        let (bits, kept) = (self.bits.to_le_bytes(), self.kept.to_le_bytes());
        let merge = |part: &mut [u8]| {
            part.iter_mut().zip(bits).zip(kept).for_each(|((byte, bits), kept)| *byte = *byte & kept | bits)
        };
        let (whole, rest) = row.as_chunks_mut::<16>();
        if self.kept == 0 {
            let (lines, rest) = whole.as_chunks_mut::<4>();
            lines.iter_mut().for_each(|line| *line = [bits; 4]);
            rest.fill(bits);
        } else {
            whole.iter_mut().for_each(|part| merge(part));
        }
        merge(rest);
    }
}
