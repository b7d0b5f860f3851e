//! Where a texture's levels lie in memory.

use super::{Extent, TextureError};
use crate::library::sampling::MAX_SIZE;
use crate::state::Format;

/// Generated code addresses texels with 31 bits.
pub(super) const MAX_BYTES: u64 = (1 << 31) - 8;
const CACHE_LINE: usize = 64;
const MAX_LAYERS: u32 = 1 << 20;

impl Extent {
    /// The layout of levels that follow one another without gaps.
    pub fn packed_levels(self, format: Format, levels: u32) -> Vec<LevelLayout> {
        self.levels_with_rows(format, levels, |bytes| bytes)
    }

    /// Long rows are an odd number of cache lines apart.
    pub(super) fn spread_levels(self, format: Format, levels: u32) -> Vec<LevelLayout> {
        self.levels_with_rows(format, levels, |bytes| {
            if bytes.is_multiple_of(8 * CACHE_LINE) { bytes + CACHE_LINE } else { bytes }
        })
    }

    fn levels_with_rows(self, format: Format, levels: u32, stride: fn(usize) -> usize) -> Vec<LevelLayout> {
        let mut offset = 0usize;
        let level = |level| {
            let [width, height, layers] = self.size(level).map(|size| size as usize);
            let row_stride = stride(width.saturating_mul(format.bytes() as usize));
            let layout = LevelLayout { offset, row_stride, layer_stride: row_stride.saturating_mul(height) };
            offset = offset.saturating_add(layout.layer_stride.saturating_mul(layers));
            layout
        };
        (0..levels.min(self.max_levels())).map(level).collect()
    }

    pub(super) fn validate(self, levels: usize) -> Result<(), TextureError> {
        let limits = match self {
            Self::Buffer { .. } => [MAX_BYTES as u32, 1, 1],
            Self::D3 { .. } => [MAX_SIZE; 3],
            _ => [MAX_SIZE, MAX_SIZE, MAX_LAYERS],
        };
        if let Some((size, limit)) = self.size(0).into_iter().zip(limits).find(|&(size, limit)| size > limit) {
            return Err(TextureError::TooLarge { size, limit });
        }
        if self.size(0).contains(&0) {
            return Err(TextureError::Empty);
        }
        let most = self.max_levels();
        if (1..=most as usize).contains(&levels) { Ok(()) } else { Err(TextureError::LevelCount { levels, most }) }
    }
}

/// Where one level lies in a texture's memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LevelLayout {
    /// Of the level's first texel.
    pub offset: usize,
    /// From one row to the next.
    pub row_stride: usize,
    /// From one slice, layer or face to the next.
    pub layer_stride: usize,
}

impl LevelLayout {
    pub(crate) fn row_start(&self, y: u32, z: u32) -> usize {
        self.offset + y as usize * self.row_stride + z as usize * self.layer_stride
    }

    /// Checks that no texels overlap, and gives the offset just past the last.
    pub(super) fn end(&self, format: Format, size: [u32; 3]) -> Result<usize, TextureError> {
        let mut span = u128::from(size[0]) * u128::from(format.bytes());
        for (stride, count) in [(self.row_stride, size[1]), (self.layer_stride, size[2])] {
            if count > 1 && (stride as u128) < span {
                return Err(TextureError::Stride { stride, least: span as usize });
            }
            span += stride as u128 * u128::from(count - 1);
            if self.offset as u128 + span > MAX_BYTES.into() {
                return Err(TextureError::TooManyBytes);
            }
        }
        Ok(self.offset + span as usize)
    }
}
