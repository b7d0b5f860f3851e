//! The kind and size of a texture.

use crate::ops::{Dimension, TextureKind};

/// The kind of a texture, and the size of its first level in texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields' names say it all")]
pub enum Extent {
    /// For `sampler1D`.
    D1 { width: u32 },
    /// For `sampler1DArray`.
    D1Array { width: u32, layers: u32 },
    /// For `sampler2D` and `sampler2DRect`. The first row is at t = 0.
    D2 { width: u32, height: u32 },
    /// For `sampler2DArray`.
    D2Array { width: u32, height: u32, layers: u32 },
    /// For `sampler3D`.
    D3 { width: u32, height: u32, depth: u32 },
    /// For `samplerCube`: six layers, in the order +x, -x, +y, -y, +z, -z.
    Cube { size: u32 },
    /// For `samplerCubeArray`: six layers for each cube.
    CubeArray { size: u32, cubes: u32 },
    /// For `samplerBuffer`.
    Buffer { length: u32 },
}

impl Extent {
    /// The width, the height, and the number of slices, layers or faces of a level.
    pub fn size(self, level: u32) -> [u32; 3] {
        match self.at_level(level) {
            Self::D1 { width } | Self::Buffer { length: width } => [width, 1, 1],
            Self::D1Array { width, layers } => [width, 1, layers],
            Self::D2 { width, height } => [width, height, 1],
            Self::D2Array { width, height, layers: depth } | Self::D3 { width, height, depth } => {
                [width, height, depth]
            }
            Self::Cube { size } => [size, size, 6],
            Self::CubeArray { size, cubes } => [size, size, cubes.saturating_mul(6)],
        }
    }

    pub(super) fn at_level(mut self, level: u32) -> Self {
        let shrink = |size: &mut u32| *size = size.unbounded_shr(level).max((*size).min(1));
        match &mut self {
            Self::D1 { width } | Self::D1Array { width, .. } => shrink(width),
            Self::D2 { width, height } | Self::D2Array { width, height, .. } => {
                [width, height].into_iter().for_each(shrink)
            }
            Self::D3 { width, height, depth } => [width, height, depth].into_iter().for_each(shrink),
            Self::Cube { size } | Self::CubeArray { size, .. } => shrink(size),
            Self::Buffer { .. } => {}
        }
        self
    }

    /// The number of levels in a whole mip chain.
    pub fn max_levels(self) -> u32 {
        1 + (0..).take_while(|&level| self.at_level(level) != self.at_level(level + 1)).count() as u32
    }

    pub(super) fn suits(self, kind: TextureKind) -> bool {
        let dimension = if kind.dimension == Dimension::Rectangle { Dimension::D2 } else { kind.dimension };
        (dimension, kind.arrayed)
            == match self {
                Self::D1 { .. } => (Dimension::D1, false),
                Self::D1Array { .. } => (Dimension::D1, true),
                Self::D2 { .. } => (Dimension::D2, false),
                Self::D2Array { .. } => (Dimension::D2, true),
                Self::D3 { .. } => (Dimension::D3, false),
                Self::Cube { .. } => (Dimension::Cube, false),
                Self::CubeArray { .. } => (Dimension::Cube, true),
                Self::Buffer { .. } => (Dimension::Buffer, false),
            }
    }
}
