//! The geometry of one mip level.

use crate::LevelLayout;

#[derive(Clone, Copy)]
pub struct MipLevel {
    pub size: [u32; 3],
    /// Its offset is 0: each level comes with a slice that starts at its first texel.
    pub layout: LevelLayout,
}

impl MipLevel {
    pub fn new(size: [u32; 3], layout: LevelLayout) -> Self {
        Self { size, layout: LevelLayout { offset: 0, ..layout } }
    }

    /// The `y` and `z` of each row.
    pub fn rows(self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.size[2]).flat_map(move |z| (0..self.size[1]).map(move |y| (y, z)))
    }
}
