//! Memory in which a stray access kills the test process.

use memmap2::MmapMut;

/// A multiple of any page size.
const GUARD: usize = 1 << 17;

/// Memory between pages that can be neither read nor written.
pub struct Guarded(*mut u8, #[expect(dead_code, reason = "it keeps the pages mapped")] MmapMut);

#[allow(unsafe_code)]
impl Guarded {
    pub fn new() -> Self {
        let mut pages = MmapMut::map_anon(3 * GUARD).unwrap();
        pages.fill(0xff);
        let start = pages.as_mut_ptr();
        for guard in [start, start.wrapping_add(2 * GUARD)] {
            // SAFETY: the pages are this mapping's, and nothing refers to them.
            assert_eq!(unsafe { libc::mprotect(guard.cast(), GUARD, libc::PROT_NONE) }, 0);
        }
        Self(start.wrapping_add(GUARD), pages)
    }

    /// So many bytes against the first guard, or against the second.
    pub fn bytes(&mut self, count: usize, at_end: bool) -> &mut [u8] {
        // SAFETY: the middle pages are mapped and writable, and `self` is borrowed exclusively.
        let middle = unsafe { std::slice::from_raw_parts_mut(self.0, GUARD) };
        if at_end { &mut middle[GUARD - count..] } else { &mut middle[..count] }
    }
}
