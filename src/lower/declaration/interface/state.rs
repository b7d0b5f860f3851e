//! What later declarations inherit from earlier ones.

use rustc_hash::FxHashMap;

use crate::diagnostics::Span;
use crate::hir::{Storage, maximum};
use crate::lower::declaration::layout::{Key, Layout};

/// The defaults of uniform blocks, or of storage blocks.
#[derive(Clone, Copy, Default)]
pub(super) struct BlockDefaults {
    pub packing: Option<u32>,
    pub row_major: bool,
}

/// The state of the inputs, or of the outputs.
#[derive(Default)]
pub(super) struct DirectionState {
    /// The length and span of the first per-vertex array that had a size.
    first_sized_array: Option<(u32, Span)>,
    /// Where `gl_PerVertex` was redeclared.
    pub per_vertex: Option<Span>,
}

#[derive(Default)]
pub struct LayoutDefaults {
    uniform_blocks: BlockDefaults,
    storage_blocks: BlockDefaults,
    inputs: DirectionState,
    pub(super) outputs: DirectionState,
    /// `#pragma STDGL invariant(all)`.
    pub(super) invariant: bool,
    pub(super) feedback_buffer: u32,
    pub(super) stream: u32,
    pub(super) counter_offsets: [u32; maximum::COUNTER_BINDINGS as usize],
    pub(super) push_constants: Option<Span>,
    /// The declaration of each `constant_id`, and its value if that is an integer.
    pub(super) constant_ids: FxHashMap<u32, (Span, Option<u64>)>,
    pub(super) local_size: Option<[u32; 3]>,
    pub(super) local_size_ids: [Option<u32>; 3],
    /// Whether `gl_WorkGroupSize` has been folded into an expression.
    pub(super) is_local_size_read: bool,
}

impl LayoutDefaults {
    /// `invariant_all` is the span of `#pragma STDGL invariant(all)`.
    pub fn new(invariant_all: Option<Span>) -> Self {
        Self { invariant: invariant_all.is_some(), ..Self::default() }
    }

    pub(super) fn block_layout(&self, storage: Storage) -> BlockDefaults {
        if storage == Storage::Buffer { self.storage_blocks } else { self.uniform_blocks }
    }

    pub(super) fn set_block_layout(&mut self, storage: Storage, layout: &Layout) {
        let defaults = if storage == Storage::Buffer { &mut self.storage_blocks } else { &mut self.uniform_blocks };
        defaults.packing = layout.value(Key::Packing).or(defaults.packing);
        defaults.row_major = layout.value(Key::RowMajor).map_or(defaults.row_major, |value| value != 0);
    }

    pub(super) fn direction_mut(&mut self, storage: Storage) -> &mut DirectionState {
        if storage == Storage::Output { &mut self.outputs } else { &mut self.inputs }
    }

    /// Records the `size` of a per-vertex array, and returns that of the first one that had a size.
    pub(super) fn record_vertex_array(&mut self, storage: Storage, size: Option<(u32, Span)>) -> Option<(u32, Span)> {
        let first = &mut self.direction_mut(storage).first_sized_array;
        *first = first.or(size);
        *first
    }
}
