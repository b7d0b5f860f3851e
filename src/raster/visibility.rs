//! Finding the nearest triangle at each pixel of a tile before anything is shaded.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u8x64, u32x16};

use super::TILE;
use super::edges::{BLOCKS, Group, LANE_X, LANE_Y, Visit, block_origin};
use crate::{Comparison, Program, Quad, Rect, Stage};

const NONE: u32 = u32::MAX;

/// A depth test under which only the nearest fragment of a pixel leaves a trace.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    /// The largest depth of a fixed-point format.
    scale: Option<f32>,
    /// All bits, if greater depths are nearer.
    flip: i32,
    /// One, if a later fragment wins a tie.
    slack: i32,
}

impl Order {
    /// `None` if hidden fragments matter to the program.
    pub fn of(program: &Program) -> Option<Self> {
        let (pipeline, shader) = (program.pipeline(), program.reflection());
        let depth = pipeline.depth.filter(|depth| depth.write && pipeline.stencil.is_none())?;
        let (flip, slack) = match depth.compare {
            Comparison::Less => (0, 0),
            Comparison::LessEqual => (0, 1),
            Comparison::Greater => (-1, 0),
            Comparison::GreaterEqual => (-1, 1),
            _ => return None,
        };
        let scale = depth.format.is_normalized().then(|| ((1u32 << depth.format.channel_bits(0)) - 1) as f32);
        let shows_hidden = pipeline.colors.iter().any(|color| color.blend.is_some())
            || shader.writes_depth
            || shader.side_effects.contains(&Stage::Fragment)
            || (shader.discards && shader.early_fragment_tests);
        (!shows_hidden).then_some(Self { scale, flip, slack })
    }

    /// A number that is less for nearer depths, and the same for those that the target cannot tell apart.
    #[inline(always)]
    fn key<S: Simd>(self, depths: f32x16<S>) -> i32x16<S> {
        let positive = depths.simd_gt(0.0).select(depths, f32x16::splat(depths.simd, 0.0));
        let clamped = positive.min(1.0);
        let stored = match self.scale {
            Some(scale) => (clamped * scale).round_ties_even(),
            None => clamped,
        };
        stored.bitcast::<i32x16<S>>() ^ self.flip
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Block {
    keys: [i32; 16],
    /// The nearest triangle's index in the tile's list.
    triangles: [u32; 16],
}

const EMPTY: Block = Block { keys: [i32::MAX; 16], triangles: [NONE; 16] };

/// From the lowest bit up: the coverage, the quad's column and row in the tile, and the triangle's index in the list.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct PackedQuad(u32);

impl PackedQuad {
    const COORDINATE_BITS: u32 = (TILE / 2).trailing_zeros();
    const COLUMN: u32 = 4;
    const ROW: u32 = Self::COLUMN + Self::COORDINATE_BITS;
    const TRIANGLE: u32 = Self::ROW + Self::COORDINATE_BITS;

    /// Of the quad at an even pixel.
    const fn pack_position([x, y]: [i32; 2]) -> u32 {
        ((x as u32 / 2) << Self::COLUMN) | (y as u32 / 2) << Self::ROW
    }

    #[inline(always)]
    pub fn triangle(self) -> usize {
        (self.0 >> Self::TRIANGLE) as usize
    }

    #[inline(always)]
    pub fn unpack(self, tile: Rect, primitive: u32) -> Quad {
        let pixel = |shift: u32| self.0 >> (shift - 1) & (TILE - 2);
        Quad { x: tile.x + pixel(Self::COLUMN), y: tile.y + pixel(Self::ROW), coverage: self.0 & 0b1111, primitive }
    }
}

/// Between tiles every block is empty.
#[derive(Debug)]
pub struct Visibility {
    blocks: Box<[Block; BLOCKS]>,
    touched: [u8; BLOCKS],
    /// Quads that one triangle covers, whose pixels can be stored together; then the others.
    lists: Box<[[u32; 16 * BLOCKS]; 2]>,
}

impl Default for Visibility {
    fn default() -> Self {
        Self { blocks: Box::new([EMPTY; _]), touched: [0; _], lists: Box::new([[0; _]; _]) }
    }
}

impl Visibility {
    /// `first` is the index of the group's first triangle in the tile's list.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        order: Order,
        group: &Group,
        first: u32,
        visits: impl Iterator<Item = Visit>,
    ) {
        let (blocks, farthest) = (&mut *self.blocks, i32x16::simd_from(simd, EMPTY.keys));
        for visit in visits {
            let block = &mut blocks[visit.block()];
            let (covered, keys) = (group.coverage(simd, visit), order.key(group.depths(simd, visit)));
            let nearest = i32x16::simd_from(simd, block.keys);
            let wins = covered & (keys - order.slack).simd_lt(nearest);
            // Unlike a masked store, a whole one can be forwarded to the next triangle's load.
            block.keys = nearest.min(covered.select(keys, farthest)).to_array();
            let triangle = u32x16::splat(simd, first + visit.triangle() as u32);
            block.triangles = wins.select(triangle, u32x16::simd_from(simd, block.triangles)).to_array();
            self.touched[visit.block()] = 1;
        }
    }

    /// Empties the blocks, and gives the visible quads.
    #[inline(always)]
    pub fn take_quads<S: Simd>(&mut self, simd: S) -> [&[PackedQuad]; 2] {
        let ([whole, partial], mut whole_count, mut partial_count) = (&mut *self.lists, 0, 0);
        let positions = u32x16::from_fn(simd, |lane| PackedQuad::pack_position([LANE_X[lane], LANE_Y[lane]]));
        for (quarter, flags) in self.touched.as_chunks_mut::<64>().0.iter_mut().enumerate() {
            let mut touched = u8x64::simd_from(simd, std::mem::replace(flags, [0; 64])).simd_eq(1).to_bitmask();
            while touched != 0 {
                let number = (64 * quarter + touched.trailing_zeros() as usize) % BLOCKS;
                touched &= touched - 1;
                let triangles = u32x16::simd_from(simd, std::mem::replace(&mut self.blocks[number], EMPTY).triangles);
                let (coverages, are_first) = share_quads(triangles);
                let quads = triangles << PackedQuad::TRIANGLE
                    | positions
                    | PackedQuad::pack_position(block_origin(number))
                    | coverages;
                let (are_whole, are_partial) =
                    (are_first & coverages.simd_eq(0b1111), are_first & coverages.simd_ne(0b1111));
                quads.compress(are_whole).store_slice(&mut whole[whole_count..][..16]);
                quads.compress(are_partial).store_slice(&mut partial[partial_count..][..16]);
                whole_count += are_whole.to_bitmask().count_ones() as usize;
                partial_count += are_partial.to_bitmask().count_ones() as usize;
            }
        }
        [bytemuck::cast_slice(&whole[..whole_count]), bytemuck::cast_slice(&partial[..partial_count])]
    }
}

/// For each lane, the lanes of its quad that show the same triangle; and the first lane of each such set.
#[inline(always)]
fn share_quads<S: Simd>(triangles: u32x16<S>) -> (u32x16<S>, mask32x16<S>) {
    let simd = triangles.simd;
    let bit_of = |step: usize| u32x16::from_fn(simd, |lane| 1 << ((lane + step) % 4));
    let if_same = |others: u32x16<S>, step| triangles.simd_eq(others).select(bit_of(step), u32x16::splat(simd, 0));
    let coverages = bit_of(0)
        | if_same(triangles.slide_within_blocks::<1>(triangles), 1)
        | if_same(triangles.slide_within_blocks::<2>(triangles), 2)
        | if_same(triangles.slide_within_blocks::<3>(triangles), 3);
    let are_first = (coverages & (bit_of(0) - 1)).simd_eq(0) & triangles.simd_ne(NONE);
    (coverages, are_first)
}
