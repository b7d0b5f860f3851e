//! Lists of quads.

use super::{Error, Result};
use crate::limits::MAX_BUFFER_BYTES;
use crate::stages::abi::{DISCARDED_SHIFT, MAX_LANES, Quad};

/// The most quads that are shaded at once.
const GROUP: usize = MAX_LANES / 4;
/// Blocks this many apart, in both directions, are taken for the same when looking for overlaps.
const PERIOD: u32 = 16;
const COVERAGE: u32 = 0b1111;

/// Quads to shade, from any number of primitives, for [`Draw::shade_quads`](crate::Draw::shade_quads).
///
/// A few hundred at a time keep the lanes full and the list in the cache.
#[derive(Clone, Debug)]
pub struct Quads {
    list: Vec<Quad>,
    /// For each block, the last group that may have a quad of it, above the pixels that the group may cover.
    seen: Box<[u32; (PERIOD * PERIOD) as usize]>,
    /// Numbers the list's first group, so that `seen` need not be cleared with the list.
    first_group: u32,
}

impl Default for Quads {
    fn default() -> Self {
        Self { list: Vec::new(), seen: Box::new([0; _]), first_group: 0 }
    }
}

impl Quads {
    /// Adds a quad. Where it overlaps earlier ones, it is tested and blended after them.
    #[inline]
    pub fn push(&mut self, Quad { x, y, coverage, primitive }: Quad) {
        self.push_block(x, y, ((coverage & COVERAGE) << (2 * (x & 2) + 4 * (y & 2))) as u16, primitive);
    }

    /// Adds the covered quads of the block of 4x4 pixels that holds the pixel (x, y). Each four bits of `coverage` are
    /// those of a quad, and the quads lie in the block as pixels do in a quad.
    #[inline]
    pub fn push_block(&mut self, x: u32, y: u32, coverage: u16, primitive: u32) {
        let (place, coverage) = ((y / 4 % PERIOD * PERIOD + x / 4 % PERIOD) as usize, u32::from(coverage));
        let difference = self.seen[place] ^ self.group();
        let covered = if difference <= u16::MAX.into() { difference } else { 0 };
        if covered & coverage != 0 {
            self.fill_group();
        }
        // Without branches, since the coverage of an edge cannot be predicted.
        let (start, mut count) = (self.list.len(), 0);
        self.list.extend_from_slice(&[Quad::default(); 4]);
        let slots = &mut self.list[start..start + 4];
        for n in 0..4 {
            let coverage = coverage >> (4 * n) & COVERAGE;
            slots[count % 4] = Quad { x: (x & !3) | (n & 1) << 1, y: (y & !3) | (n & 2), coverage, primitive };
            count += usize::from(coverage != 0);
        }
        self.list.truncate(start + count);
        self.seen[place] = self.group() | coverage | if covered & coverage == 0 { covered } else { 0 };
    }

    /// Adds quads faster, on the promise that no other quad of the list covers their pixels. If one does, it is not
    /// defined which comes first.
    #[inline]
    pub fn extend_disjoint(&mut self, quads: impl IntoIterator<Item = Quad>) {
        self.list.extend(quads);
    }

    /// The length of the list, with the gaps that keep overlapping quads apart.
    #[inline]
    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Whether there is nothing to shade.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Empties the list, and keeps its memory.
    #[inline]
    pub fn clear(&mut self) {
        self.first_group = self.first_group.wrapping_add((self.list.len() / GROUP + 1) as u32);
        self.list.clear();
    }

    /// After shading: the quads in which the shader discarded pixels, each with those pixels as its coverage.
    pub fn discarded(&self) -> impl Iterator<Item = Quad> {
        let discarded =
            self.list.iter().map(|&quad| Quad { coverage: quad.coverage >> DISCARDED_SHIFT & COVERAGE, ..quad });
        discarded.filter(|quad| quad.coverage != 0)
    }

    #[inline]
    fn group(&self) -> u32 {
        self.first_group.wrapping_add((self.list.len() / GROUP) as u32) << u16::BITS
    }

    fn fill_group(&mut self) {
        let gap = Quad { coverage: 0, ..self.list.last().copied().unwrap_or_default() };
        self.list.resize(self.list.len().next_multiple_of(GROUP), gap);
    }

    /// The list in whole groups, and its length before that.
    #[inline]
    pub(super) fn padded(&mut self) -> Result<(&mut [Quad], u32)> {
        let count = self.list.len();
        if count > MAX_BUFFER_BYTES / size_of::<Quad>() - GROUP {
            return Err(Error::OutOfRange(format!("the quads exceed the limit of {MAX_BUFFER_BYTES} bytes")));
        }
        self.fill_group();
        Ok((&mut self.list, count as u32))
    }
}
