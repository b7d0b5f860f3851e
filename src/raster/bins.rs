//! Sorting triangles by the tiles that their bounding boxes touch.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};

use super::TILE;
use super::viewport::Window;

/// The triangles of one chunk that may touch one tile.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub tile: u32,
    pub chunk: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Debug, Default)]
struct Bin {
    /// The first `length` count. It has room for a whole vector after them.
    triangles: Vec<u32>,
    length: usize,
}

#[derive(Debug, Default)]
pub struct Bins {
    bins: Vec<Bin>,
    /// The bins that are not empty.
    touched: Vec<u32>,
}

impl Bins {
    /// Adds triangles `first..first + count`, whose bounding boxes are in the lanes of `bounds`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, window: &Window, bounds: [i32x16<S>; 4], first: u32, count: usize) {
        let (simd, scissor) = (bounds[0].simd, window.bounds());
        let (left, bottom) = (bounds[0].max(scissor[0]), bounds[1].max(scissor[1]));
        let (right, top) = (-bounds[2].max(scissor[2]), -bounds[3].max(scissor[3]));
        let mut remaining = (left.simd_le(right) & bottom.simd_le(top)).to_bitmask() & ((1 << count) - 1);
        let (all, shift) = (remaining, TILE.trailing_zeros());
        let [left, bottom, right, top] = [left >> shift, bottom >> shift, right >> shift, top >> shift];
        let numbers = u32x16::from_fn(simd, |lane| lane as u32) + first;

        // Neighbours in a mesh mostly share their tiles. Each tile is served once, for all the triangles that touch it,
        // when the first of them has its turn.
        while remaining != 0 {
            let n = remaining.trailing_zeros() as usize % 16;
            for row in bottom[n]..top[n] + 1 {
                for column in left[n]..right[n] + 1 {
                    let touches = left.simd_le(column) & right.simd_ge(column) & bottom.simd_le(row) & top.simd_ge(row);
                    let touching = touches.to_bitmask() & all;
                    if touching.trailing_zeros() as usize == n {
                        let bin = self.bin(window.tile_number(column as u32, row as u32));
                        let chosen = numbers.compress(SimdMask::from_bitmask(simd, touching));
                        chosen.store_slice(&mut bin.triangles[bin.length..][..16]);
                        bin.length += touching.count_ones() as usize;
                    }
                }
            }
            let within =
                left.simd_ge(left[n]) & right.simd_le(right[n]) & bottom.simd_ge(bottom[n]) & top.simd_le(top[n]);
            remaining &= !within.to_bitmask();
        }
    }

    #[inline(always)]
    fn bin(&mut self, tile: u32) -> &mut Bin {
        if self.bins.get(tile as usize).is_none_or(|bin| bin.length == 0 || bin.triangles.len() < bin.length + 16) {
            self.make_room(tile);
        }
        &mut self.bins[tile as usize]
    }

    #[cold]
    fn make_room(&mut self, tile: u32) {
        self.bins.resize_with(self.bins.len().max(tile as usize + 1), Bin::default);
        let bin = &mut self.bins[tile as usize];
        if bin.triangles.len() < bin.length + 16 {
            bin.triangles.resize(2 * bin.length + 16, 0);
        }
        self.touched.extend((bin.length == 0).then_some(tile));
    }

    /// Empties the bins into a chunk's lists.
    pub fn move_to(&mut self, chunk: u32, triangles: &mut Vec<u16>, runs: &mut Vec<Run>) {
        triangles.clear();
        runs.clear();
        for tile in self.touched.drain(..) {
            let (bin, start) = (&mut self.bins[tile as usize], triangles.len() as u32);
            triangles.extend(bin.triangles[..std::mem::take(&mut bin.length)].iter().map(|&triangle| triangle as u16));
            runs.push(Run { tile, chunk, start, end: triangles.len() as u32 });
        }
    }
}
