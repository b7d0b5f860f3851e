//! Which way up images are.

use glslc_rs::Program;
use image::RgbaImage;

/// Where row 0 of a target or a texture is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    LowerLeft,
    UpperLeft,
}

impl Origin {
    /// A Shadertoy shader keeps Shadertoy's origin in either dialect.
    pub fn of(program: &Program) -> Self {
        let reflection = program.reflection();
        if reflection.is_vulkan && !reflection.is_shadertoy { Self::UpperLeft } else { Self::LowerLeft }
    }

    /// Converts between a file's order of rows, which starts at the top, and that in memory.
    pub fn reorder_rows(self, image: &mut RgbaImage) {
        if self == Self::LowerLeft {
            image::imageops::flip_vertical_in_place(image);
        }
    }

    pub fn get_row_from_top(self, y: u32, height: u32) -> u32 {
        if self == Self::LowerLeft { height - 1 - y } else { y }
    }
}
