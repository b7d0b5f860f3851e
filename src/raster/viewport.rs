//! From clip space to the window.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, i32x16, u32x16};

use super::{Cull, DrawCall, TILE, Winding, lanes};
use crate::{Framebuffer, Rect};

/// Vertices snap to this fraction of a pixel.
pub const SUBPIXELS: f32 = 256.0;
/// Triangles are clipped only where they leave this band of window coordinates. It holds the largest framebuffer, and
/// is narrow enough for a float to hold a snapped coordinate, and for an edge's values on a tile to fit 32 bits.
pub const GUARD_BAND: [f32; 2] = [-8000.0, 24384.0];

/// A vertex in the window: x, y, depth, and the reciprocal of w.
pub type WindowPosition = [f32; 4];

/// The first column and row of pixels at or after a vertex, then the negated last ones at or before it. The least of
/// three vertices' is their triangle's bounding box.
pub type Bounds = [i32; 4];
/// Among the first three bounds of a vertex that may need clipping.
pub const OUTSIDE: i32 = i32::MIN;

#[derive(Debug)]
pub struct Window {
    /// In x, y and depth, and a last lane that does not matter.
    pub scale: [f32; 4],
    pub offset: [f32; 4],
    /// The pixels that may be drawn.
    pub scissor: Rect,
    /// The framebuffer's first tile, and its width in tiles.
    pub first_tile: [u32; 2],
    pub columns: u32,
    /// With row 0 at the bottom.
    pub is_front_clockwise: bool,
    /// The least z in clip space, divided by w.
    pub near_plane: f32,
    /// Whether counter-clockwise and clockwise triangles are drawn.
    pub draws_winding: [bool; 2],
}

impl Window {
    pub fn new(call: &DrawCall<'_>, framebuffer: &Framebuffer<'_>, is_vulkan: bool) -> Self {
        let (region, [width, height]) = (framebuffer.region(), framebuffer.size());
        let viewport = call.viewport.unwrap_or(Rect { x: 0, y: 0, width, height }.into());
        let near_plane = if is_vulkan { 0.0 } else { -1.0 };
        let depth_scale = (viewport.far - viewport.near) / (1.0 - near_plane);
        let scale = [viewport.width / 2.0, viewport.height / 2.0, depth_scale, 0.0];
        let offset = [viewport.x + scale[0], viewport.y + scale[1], viewport.near - near_plane * depth_scale, 0.0];
        let pixel = |axis: usize, side: f32| (offset[axis] + side * scale[axis].abs() - 0.5).ceil() as u32;
        let (x, y) = (pixel(0, -1.0), pixel(1, -1.0));
        let inside = Rect { x, y, width: pixel(0, 1.0).saturating_sub(x), height: pixel(1, 1.0).saturating_sub(y) };
        // Vulkan shows row 0 at the top, which reverses the winding.
        let is_front_clockwise = (call.front == Winding::Clockwise) != is_vulkan;
        let draws =
            |is_clockwise| call.cull != if is_clockwise == is_front_clockwise { Cull::Front } else { Cull::Back };
        Self {
            scale,
            offset,
            scissor: region.intersection(inside).intersection(call.scissor.unwrap_or(region)),
            first_tile: [region.x / TILE, region.y / TILE],
            columns: region.right().div_ceil(TILE) - region.x / TILE,
            is_front_clockwise,
            near_plane,
            draws_winding: [false, true].map(draws),
        }
    }

    /// The window positions and the bounds of four positions.
    #[inline(always)]
    pub fn project<S: Simd>(&self, simd: S, positions: f32x16<S>, may_be_outside: bool) -> (f32x16<S>, i32x16<S>) {
        let each = |lanes: [f32; 4]| f32x16::block_splat(f32x4::simd_from(simd, lanes));
        let is_word = |word: u32| u32x16::from_fn(simd, |lane| lane as u32 % 4).simd_eq(word);
        let w = lanes::shuffle(simd, positions, [3; 4]);
        let inverse_w = f32x16::splat(simd, 1.0) / w;
        let window = positions * inverse_w * each(self.scale) + each(self.offset);
        let limited = window.max_precise(GUARD_BAND[0]).min_precise(GUARD_BAND[1]);
        let is_within_depth = positions.simd_ge(w * self.near_plane) & positions.simd_le(w);
        let is_inside = window.simd_eq(limited) & (is_within_depth | !is_word(2));

        let snapped = (limited * SUBPIXELS).round_ties_even() * (1.0 / SUBPIXELS);
        let bounds = lanes::shuffle(simd, snapped - 0.5, [0, 1, 0, 1]) * each([1.0, 1.0, -1.0, -1.0]);
        let bounds: i32x16<S> = bounds.ceil().to_int();
        let projected = is_word(3).select(inverse_w, is_word(2).select(limited, snapped));
        (projected, if may_be_outside { is_inside.select(bounds, i32x16::splat(simd, OUTSIDE)) } else { bounds })
    }

    /// Tiles are numbered row by row, from the first of the framebuffer's region.
    #[inline(always)]
    pub fn tile_number(&self, column: u32, row: u32) -> u32 {
        (row - self.first_tile[1]) * self.columns + column - self.first_tile[0]
    }

    /// The scissor, in the form of a bounding box.
    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        let scissor = self.scissor;
        [scissor.x as i32, scissor.y as i32, 1 - scissor.right() as i32, 1 - scissor.top() as i32]
    }
}
