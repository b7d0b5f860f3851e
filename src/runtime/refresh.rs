//! Draws whose textures and blocks may change between runs, as a C caller's may.
//!
//! A preamble may read them, such as for a sample at a fixed point. In Rust the borrow keeps its results valid. Here
//! each run repeats such a preamble, on a copy of the context, because threads share the draw.

#![allow(unsafe_code)]

use std::mem::offset_of;
use std::sync::atomic::{AtomicU64, Ordering};

use super::scratch::Aligned;
use super::texture::padding::copy_with_padding;
use super::{Draw, Scratch};
use crate::library::sampling::Descriptor;
use crate::stages::Entry;

/// Whether the contents of textures and blocks may change between the runs of a draw.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mutability {
    Mutable,
    Immutable,
}

/// A copy of a draw's context, for one thread.
#[derive(Default)]
pub struct ContextCopy {
    /// The draw that was copied last, or zero.
    draw_id: u64,
    context: Aligned,
    /// A padded copy for each texture that needs one.
    padded_texels: Vec<Vec<u8>>,
}

pub struct RefreshableDraw<'a> {
    draw: Draw<'a>,
    /// Unique in the process, since a thread's copy can outlive the draw and its address.
    id: u64,
    /// Indexed by `Entry`: whether each run must repeat the preamble.
    needs_refresh: [bool; Entry::ALL.len()],
    /// Replaces the draw's context if memory is immutable from now on, but may have changed since it was padded.
    fixed_copy: Option<ContextCopy>,
}

impl<'a> RefreshableDraw<'a> {
    pub fn new(draw: Draw<'a>, mutability: Mutability) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let has_padded_texture = !draw.bindings.unpadded_texels.is_empty();
        let is_stale = |entry| has_padded_texture || draw.program().0.memory_preambles.contains(&entry);
        let needs_refresh = Entry::ALL.map(|entry| mutability == Mutability::Mutable && is_stale(entry));
        let fixed_copy = (mutability == Mutability::Immutable && has_padded_texture).then(|| {
            let mut copy = ContextCopy::default();
            copy.update(draw, id, &Entry::ALL, &mut Scratch::default());
            copy
        });
        Self { draw, id, needs_refresh, fixed_copy }
    }

    /// A draw for one run of `entry`, which sees the memory as it is now. It must not run any other entry.
    #[inline]
    pub fn refresh<'r>(&'r self, entry: Entry, copy: &'r mut ContextCopy, scratch: &mut Scratch) -> Draw<'r> {
        let context = if self.needs_refresh[entry as usize] {
            copy.update(self.draw, self.id, &[entry], scratch);
            &copy.context
        } else {
            self.fixed_copy.as_ref().map_or(self.draw.context, |fixed| &fixed.context)
        };
        Draw { bindings: self.draw.bindings, context }
    }
}

impl ContextCopy {
    /// Makes the copy valid for runs of `entries`.
    fn update(&mut self, draw: Draw<'_>, draw_id: u64, entries: &[Entry], scratch: &mut Scratch) {
        if self.draw_id != draw_id {
            let source: &[u8] = draw.context.as_ref();
            self.context.at_least(source.len())[..source.len()].copy_from_slice(source);
            self.padded_texels.resize_with(draw.bindings.unpadded_texels.len(), Vec::new);
            self.draw_id = draw_id;
        }
        for ((&descriptor, texels), copy) in draw.bindings.unpadded_texels.iter().zip(&mut self.padded_texels) {
            copy_with_padding(texels, copy);
            let index = (descriptor as usize + offset_of!(Descriptor, texels)) / size_of::<u64>();
            self.context.as_mut::<u64>()[index] = copy.as_ptr().expose_provenance() as u64;
        }
        for kernel in entries.iter().filter_map(|&entry| draw.program().0.kernels[entry as usize].as_ref()) {
            let frame = scratch.frames.at_least(kernel.scratch_bytes()).as_mut_ptr();
            // SAFETY: the context is a copy of a checked one, and is borrowed exclusively. Its descriptors point to
            // memory that the draw borrows, or to padded copies of the same layout.
            unsafe { kernel.prepare(self.context.as_mut::<u8>().as_mut_ptr(), frame) };
        }
    }
}
