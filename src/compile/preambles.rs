//! Where each kernel's preamble stores its results.

use std::ops::Range;

use crate::runtime::kernel::ALIGNMENT;
use crate::stages::Entry;

/// Divides the end of a linked program's context among its entries.
///
/// A program has one kernel for each entry, so the kernels of an entry share a region. Regions never overlap or move,
/// so any cached kernels of different entries can run on one context.
#[derive(Debug)]
pub struct PreambleAllocator {
    end: usize,
    /// Indexed by `Entry`: its latest region.
    regions: [Option<Range<usize>>; Entry::ALL.len()],
}

impl PreambleAllocator {
    /// The uniforms and descriptors take the first `input_bytes` of the context.
    pub fn new(input_bytes: usize) -> Self {
        Self { end: input_bytes, regions: Default::default() }
    }

    /// Returns a region of at least `size` bytes for a kernel of `entry`.
    pub fn allocate_region(&mut self, entry: Entry, size: usize) -> Range<usize> {
        let latest = &mut self.regions[entry as usize];
        let capacity = match latest {
            Some(region) if region.len() >= size => return region.clone(),
            // Doubling keeps an entry's regions together under four times its largest request.
            Some(region) => size.max(2 * region.len()),
            None => size,
        };
        let start = self.end.next_multiple_of(ALIGNMENT);
        self.end = start + capacity.next_multiple_of(ALIGNMENT);
        latest.insert(start..self.end).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regions_of_different_entries_never_overlap_and_stay_bounded() {
        const MAX_SIZE: usize = 5000;
        let mut random = fastrand::Rng::with_seed(1);
        let mut allocator = PreambleAllocator::new(100);
        let mut regions: Vec<(Entry, Range<usize>)> = Vec::new();
        for limit in (1..MAX_SIZE).step_by(10) {
            let entry = Entry::ALL[random.usize(..Entry::ALL.len())];
            let size = random.usize(..limit);
            let region = allocator.allocate_region(entry, size);
            assert!(region.start >= 100 && region.start.is_multiple_of(ALIGNMENT) && region.len() >= size);
            for (_, other) in regions.iter().filter(|(other_entry, _)| *other_entry != entry) {
                assert!(other.end <= region.start || region.end <= other.start, "{other:?} overlaps {region:?}");
            }
            regions.push((entry, region));
        }
        assert!(allocator.end < 4 * MAX_SIZE * Entry::ALL.len());
    }
}
