//! Texels that come from a function of the caller's.

use super::Extent;
use crate::interpreter::Callee;

/// The most lanes that a batch has.
const MAX_LANES: usize = 64;

/// A texel that a shader asks for. It is always inside the texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct TexelPosition {
    /// The column.
    pub x: u32,
    /// The row.
    pub y: u32,
    /// The slice, layer or face.
    pub z: u32,
    /// The mip level.
    pub level: u32,
}

pub(super) type Fetch<'a> = dyn Fn(&[TexelPosition], &mut [[u32; 4]]) + Send + Sync + 'a;

#[derive(Clone)]
pub(super) struct Callback<'a> {
    pub fetch: std::sync::Arc<Fetch<'a>>,
    pub extent: Extent,
    pub first_level: u32,
    pub levels: u32,
}

impl Callback<'_> {
    /// The values of a descriptor's `texels` and `callback`.
    pub fn addresses(&self) -> (u64, u64) {
        let function: Callee = enter;
        (std::ptr::from_ref(self).expose_provenance() as u64, function as usize as u64)
    }

    fn answer(&self, rows: &mut [u32]) {
        let lanes = rows.len() / 4;
        // Inactive lanes hold anything.
        let positions: [TexelPosition; MAX_LANES] = std::array::from_fn(|lane| {
            let asked = |row: usize, count: u32| if lane < lanes { rows[row * lanes + lane].min(count - 1) } else { 0 };
            let level = self.first_level + asked(3, self.levels);
            let [width, height, layers] = self.extent.size(level);
            TexelPosition { x: asked(0, width), y: asked(1, height), z: asked(2, layers), level }
        });
        let mut texels = [[0; 4]; MAX_LANES];
        (self.fetch)(&positions[..lanes], &mut texels[..lanes]);
        for (channel, row) in rows.chunks_mut(lanes).enumerate() {
            row.iter_mut().zip(&texels).for_each(|(word, texel)| *word = texel[channel]);
        }
    }
}

macro_rules! define_enter {
    ($convention:literal) => {
        /// # Safety
        /// `callback` is a live descriptor's `texels`, and `rows` is `4 * lanes` words that nothing else uses meanwhile.
        #[allow(unsafe_code)]
        unsafe extern $convention fn enter(callback: *mut u8, rows: *mut u8, lanes: u32) {
            let rows = std::ptr::slice_from_raw_parts_mut(rows.cast::<u32>(), 4 * lanes as usize);
            // SAFETY: a draw borrows the texture that its descriptor came from, and passes its own scratch memory.
            unsafe { (*callback.cast::<Callback>()).answer(&mut *rows) }
        }
    };
}

#[cfg(target_arch = "x86_64")]
define_enter!("sysv64");
#[cfg(not(target_arch = "x86_64"))]
define_enter!("C");
