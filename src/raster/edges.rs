//! Triangle set-up, sixteen at a time, and the coverage of a tile's blocks of 4x4 pixels.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u16x16, u32x16};

use super::viewport::{SUBPIXELS, Window, WindowPosition};
use super::{TILE, lanes};
use crate::{Plane, Rect};

/// How many triangles are set up at once.
pub const GROUP: usize = 16;
/// Blocks along a tile's side.
pub const SIDE: usize = TILE as usize / 4;
pub const BLOCKS: usize = SIDE * SIDE;

/// Where a block's sixteen lanes lie: four quads.
pub const LANE_X: [i32; 16] = [0, 1, 0, 1, 2, 3, 2, 3, 0, 1, 0, 1, 2, 3, 2, 3];
pub const LANE_Y: [i32; 16] = [0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 3, 3, 2, 2, 3, 3];

#[repr(align(64))]
struct Aligned<T>(T);

/// The x of each lane in each column of blocks, and the y in each row.
static PIXELS: Aligned<[[[i32; 16]; SIDE]; 2]> = {
    let mut pixels = [[[0; 16]; SIDE]; 2];
    let mut n = 0;
    while n < 16 * SIDE {
        let (block, lane) = (n / 16, n % 16);
        (pixels[0][block][lane], pixels[1][block][lane]) =
            (4 * block as i32 + LANE_X[lane], 4 * block as i32 + LANE_Y[lane]);
        n += 1;
    }
    Aligned(pixels)
};

/// The blocks of a box of up to four by four, by its height and width less one.
const BOXES: [[[u16; 16]; 4]; 4] = {
    let mut boxes = [[[0; 16]; 4]; 4];
    let mut n = 0;
    while n < 4 * 4 * 16 {
        let (width, lane) = (n / 16 % 4 + 1, n % 16);
        boxes[n / 64][width - 1][lane] = (lane / width * SIDE + lane % width) as u16;
        n += 1;
    }
    boxes
};

/// A triangle of a group, above a block that it may touch.
#[derive(Clone, Copy)]
pub struct Visit(u16);

impl Visit {
    #[inline(always)]
    pub fn triangle(self) -> usize {
        usize::from(self.0) / BLOCKS % GROUP
    }

    #[inline(always)]
    pub fn block(self) -> usize {
        usize::from(self.0) % BLOCKS
    }
}

/// A convex set of a tile's cells of 8x8 pixels, which is the shape of the largest batch. Each byte is a row.
#[derive(Clone, Copy, Default)]
pub struct Cells(u64);

impl Cells {
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    pub fn contains(self, block: usize) -> bool {
        self.0 >> (block / SIDE / 2 * 8 + block % SIDE / 2) & 1 == 1
    }

    /// Gives each run of equal rows as a rectangle.
    pub fn try_for_each<E>(self, tile: Rect, mut visit: impl FnMut(Rect) -> Result<(), E>) -> Result<(), E> {
        let mut y = tile.y;
        self.0.to_le_bytes().chunk_by(u8::eq).try_for_each(|rows| {
            let (x, width, height) =
                (tile.x + 8 * rows[0].trailing_zeros(), 8 * rows[0].count_ones(), 8 * rows.len() as u32);
            y += height;
            if width == 0 { Ok(()) } else { visit(Rect { x, y: y - height, width, height }) }
        })
    }
}

/// A block's first pixel, from the tile's.
#[inline(always)]
pub fn block_origin(block: usize) -> [i32; 2] {
    [(block % SIDE * 4) as i32, (block / SIDE * 4) as i32]
}

type Lanes<T> = [T; GROUP];

/// A pixel of the tile is inside where `at_origin + x * dx + y * dy` is not negative.
#[derive(Debug, Default)]
struct Edges {
    at_origin: Lanes<i32>,
    dx: Lanes<i32>,
    dy: Lanes<i32>,
}

/// A group of triangles, set up for one tile.
#[derive(Debug, Default)]
#[repr(align(64))]
pub struct Group {
    edges: [Edges; 3],
    /// The depth plane: its value, its two steps, and its origin less half a pixel, from the tile's first pixel.
    depth: [Lanes<f32>; 5],
    /// In blocks: the first, and the width and height less one.
    boxes: [Lanes<i32>; 3],
    /// The triangles that may cover a pixel.
    drawn: u32,
}

/// Twice the signed area, exactly. It is positive for a counter-clockwise triangle.
#[inline(always)]
pub fn area([[x0, y0], [x1, y1], [x2, y2]]: [[f32; 2]; 3]) -> f64 {
    f64::from(x1 - x0) * f64::from(y2 - y0) - f64::from(x2 - x0) * f64::from(y1 - y0)
}

/// A whole number below 2^31. Unlike a cast, which must saturate, this vectorizes.
#[inline(always)]
fn whole(value: f64) -> i32 {
    (value + 1.5 * (1u64 << 52) as f64).to_bits() as i32
}

/// The x, y and depth of sixteen vertices.
#[inline(always)]
fn transpose<S: Simd>(simd: S, positions: &Lanes<WindowPosition>) -> [Lanes<f32>; 3] {
    let rows: &[Lanes<u32>; 4] = bytemuck::cast_ref(positions);
    let row = |n: usize| u32x16::simd_from(simd, rows[n]);
    let [x, y, z, _] = lanes::transpose([row(0), row(1), row(2), row(3)]);
    [bytemuck::cast(x.to_array()), bytemuck::cast(y.to_array()), bytemuck::cast(z.to_array())]
}

impl Group {
    /// `positions[k][n]` is vertex `k` of triangle `n`. `region` is the part of `tile` that may be drawn.
    #[inline(always)]
    pub fn set_up<S: Simd>(
        &mut self,
        simd: S,
        window: &Window,
        tile: Rect,
        region: Rect,
        positions: [&Lanes<WindowPosition>; 3],
        count: usize,
    ) {
        let positions = [transpose(simd, positions[0]), transpose(simd, positions[1]), transpose(simd, positions[2])];
        let centre = [tile.x as f32 + 0.5, tile.y as f32 + 0.5];
        let mut areas = [0.0f32; GROUP];
        for n in 0..GROUP {
            let point = |k: usize| [positions[k][0][n] - centre[0], positions[k][1][n] - centre[1]];
            let points = [point(0), point(1), point(2)];
            areas[n] = area(points) as f32;
            for (k, edges) in self.edges.iter_mut().enumerate() {
                [edges.at_origin[n], edges.dx[n], edges.dy[n]] = edge(points[k], points[(k + 1) % 3], areas[n]);
            }
            let plane = Plane::through(points, [positions[0][2][n], positions[1][2][n], positions[2][2][n]]);
            let [value, dx, dy, x, y] = &mut self.depth;
            [value[n], dx[n], dy[n], x[n], y[n]] = [plane.value, plane.dx, plane.dy, points[0][0], points[0][1]];
        }

        let (left, right) =
            span(simd, [positions[0][0], positions[1][0], positions[2][0]], centre[0], region.x - tile.x, region.width);
        let (bottom, top) = span(
            simd,
            [positions[0][1], positions[1][1], positions[2][1]],
            centre[1],
            region.y - tile.y,
            region.height,
        );
        let boxes = [(bottom >> 2) * SIDE as i32 + (left >> 2), (right >> 2) - (left >> 2), (top >> 2) - (bottom >> 2)];
        self.boxes = [boxes[0].to_array(), boxes[1].to_array(), boxes[2].to_array()];
        let areas = f32x16::simd_from(simd, areas);
        let if_drawn =
            |winding: usize, mask: mask32x16<S>| mask.to_bitmask() * u64::from(window.draws_winding[winding]);
        let faces = if_drawn(0, areas.simd_gt(0.0)) | if_drawn(1, areas.simd_lt(0.0));
        self.drawn = (faces & (left.simd_le(right) & bottom.simd_le(top)).to_bitmask() & ((1 << count) - 1)) as u32;
    }

    /// Lists the blocks of each triangle in turn. One loop over such a list has no branches to mispredict.
    #[inline(always)]
    pub fn visits<S: Simd>(&self, simd: S, list: &mut [u16; GROUP * BLOCKS + 16]) -> impl Iterator<Item = Visit> {
        let (mut length, mut remaining) = (0, self.drawn);
        let mut append = |blocks: [u16; 16], first: usize, count: usize| {
            (u16x16::simd_from(simd, blocks) + first as u16).store_slice(&mut list[length..][..16]);
            length += count;
        };
        while remaining != 0 {
            let n = remaining.trailing_zeros() as usize % GROUP;
            remaining &= remaining - 1;
            let [first, wider, higher] =
                [self.boxes[0][n] as usize, self.boxes[1][n] as usize, self.boxes[2][n] as usize];
            if wider | higher < 4 {
                append(BOXES[higher][wider], n * BLOCKS + first, (wider + 1) * (higher + 1));
                continue;
            }
            let columns = ((2 << wider) - 1) << (first % SIDE);
            for row in first / SIDE..first / SIDE + higher + 1 {
                // The blocks that no edge excludes lie side by side.
                let touched = self.touched_in_row(simd, n, row) & columns;
                let first = n * BLOCKS + row * SIDE + touched.trailing_zeros() as usize;
                append([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], first, touched.count_ones() as usize);
            }
        }
        list[..length].iter().map(|&visit| Visit(visit))
    }

    #[inline(always)]
    fn touched_in_row<S: Simd>(&self, simd: S, n: usize, row: usize) -> u64 {
        let columns = i32x16::from_fn(simd, |column| 4 * column as i32);
        let mut any_negative = i32x16::splat(simd, 0);
        for edges in &self.edges {
            let (dx, dy) = (edges.dx[n], edges.dy[n]);
            any_negative |= columns * dx + (edges.at_origin[n] + 4 * row as i32 * dy + 3 * dx.max(0) + 3 * dy.max(0));
        }
        any_negative.simd_ge(0).to_bitmask()
    }

    /// The cells of 8x8 pixels that a triangle covers whole, if it is large enough to cover several.
    #[inline(always)]
    pub fn interior<S: Simd>(&self, simd: S, n: usize) -> Cells {
        if self.boxes[1][n].min(self.boxes[2][n]) < 4 {
            return Cells(0);
        }
        let (x, y) =
            (i32x16::from_fn(simd, |lane| lane as i32 % 8 * 8), i32x16::from_fn(simd, |lane| lane as i32 / 8 * 8));
        let mut cells = 0;
        for quarter in 0..4 {
            let mut any_negative = i32x16::splat(simd, 0);
            for edges in &self.edges {
                let (dx, dy) = (edges.dx[n], edges.dy[n]);
                any_negative |=
                    x * dx + y * dy + (edges.at_origin[n] + 16 * quarter * dy + 7 * (dx.min(0) + dy.min(0)));
            }
            cells |= any_negative.simd_ge(0).to_bitmask() << (16 * quarter);
        }
        Cells(cells)
    }

    #[inline(always)]
    pub fn coverage<S: Simd>(&self, simd: S, visit: Visit) -> mask32x16<S> {
        let (n, [x, y]) = (visit.triangle(), pixels(simd, visit));
        let mut any_negative = i32x16::splat(simd, 0);
        for edges in &self.edges {
            any_negative |= x * edges.dx[n] + y * edges.dy[n] + edges.at_origin[n];
        }
        any_negative.simd_ge(0)
    }

    /// The depths that the generated code will find, to the bit.
    #[inline(always)]
    pub fn depths<S: Simd>(&self, simd: S, visit: Visit) -> f32x16<S> {
        let (n, [x, y], [value, dx, dy, origin_x, origin_y]) = (visit.triangle(), pixels(simd, visit), &self.depth);
        let (x, y) = (x.to_float::<f32x16<S>>() - origin_x[n], y.to_float::<f32x16<S>>() - origin_y[n]);
        x.mul_add_precise(dx[n], y.mul_add_precise(dy[n], value[n]))
    }
}

#[inline(always)]
fn pixels<S: Simd>(simd: S, visit: Visit) -> [i32x16<S>; 2] {
    [
        i32x16::simd_from(simd, PIXELS.0[0][visit.block() % SIDE]),
        i32x16::simd_from(simd, PIXELS.0[1][visit.block() / SIDE]),
    ]
}

/// The first and last pixel, along one axis of the tile, that each triangle may cover.
#[inline(always)]
fn span<S: Simd>(simd: S, [a, b, c]: [Lanes<f32>; 3], centre: f32, start: u32, length: u32) -> (i32x16<S>, i32x16<S>) {
    let a = f32x16::simd_from(simd, a);
    let (first, last) = ((a.min(b).min(c) - centre).ceil(), (a.max(b).max(c) - centre).floor());
    (first.to_int::<i32x16<S>>().max(start as i32), last.to_int::<i32x16<S>>().min((start + length) as i32 - 1))
}

/// The terms of an edge, whose ends are measured from the centre of the tile's first pixel.
///
/// In subpixels squared, the value at that centre is a whole number, and from one pixel to the next it changes by a
/// multiple of `SUBPIXELS`. So dividing by that and rounding down keeps every pixel's sign.
#[inline(always)]
fn edge([x0, y0]: [f32; 2], [x1, y1]: [f32; 2], area: f32) -> [i32; 3] {
    /// An edge this far away keeps its sign across the tile.
    const FAR: f64 = (1 << 30) as f64;
    let scale = SUBPIXELS.copysign(area);
    let (dx, dy) = (f64::from((y0 - y1) * scale), f64::from((x1 - x0) * scale));
    // The top-left rule, where the top is the first row: only left edges and lower edges own the pixels on them.
    let owns_pixels = (dx > 0.0) | ((dx == 0.0) & (dy > 0.0));
    let bias = if owns_pixels { 0.0 } else { 1.0 / f64::from(SUBPIXELS) };
    let at_origin = (-(dx * f64::from(x0) + dy * f64::from(y0)) - bias).floor();
    [whole(at_origin.clamp(-FAR, FAR)), whole(dx), whole(dy)]
}
