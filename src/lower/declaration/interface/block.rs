//! The qualifiers and layouts of blocks and their members (§4.3.9, §4.4.5).

use super::{InterfaceChecker, inherit_interface};
use crate::ast::{Name, QualifierWord::*};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{Flags, OutputName, Packing, Qualifiers, Storage, StructId, StructType, Type, maximum};
use crate::lower::builtins::{Missing, Stages};
use crate::lower::declaration::layout::{Key, packing};
use crate::lower::declaration::qualifier::{Words, Written};
use crate::lower::features;

/// What the members of a block inherit from it.
pub struct BlockHeader {
    name: Name,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    pub is_per_vertex: bool,
    feedback_buffer: u32,
    /// Where the next member is captured, if the block has an `xfb_offset`.
    feedback_offset: Option<(u32, Span)>,
    stream: u32,
}

impl InterfaceChecker<'_, '_> {
    pub fn check_block_header(&mut self, written: &mut Written, name: Name) -> Option<BlockHeader> {
        let kinds =
            [(Uniform, Storage::Uniform), (Buffer, Storage::Buffer), (In, Storage::Input), (Out, Storage::Output)];
        let Some((_, storage)) = kinds.into_iter().find(|kind| written.has(kind.0)).filter(|_| self.scopes.is_global())
        else {
            let message = "a block must be global, and `in`, `out`, `uniform` or `buffer`";
            self.reporter.error(Code::BAD_BLOCK, name.span, message);
            return None;
        };
        written.reject_precision(self.reporter, "a block");
        let qualifiers = match storage {
            Storage::Input | Storage::Output => self.check_varying_block(written, storage, name.span),
            _ => self.check_memory_block(written, storage, name.span),
        };
        self.reporter.check_below(written.layout.get(Key::Stream), 1, maximum::STREAMS, "stream");
        Some(BlockHeader {
            name,
            storage,
            qualifiers,
            is_per_vertex: self.reporter.text(name.symbol) == "gl_PerVertex"
                && matches!(storage, Storage::Input | Storage::Output),
            feedback_buffer: self.resolve_feedback_buffer(written, None),
            feedback_offset: written.layout.get(Key::FeedbackOffset),
            stream: written.layout.value(Key::Stream).unwrap_or(self.defaults.stream),
        })
    }

    fn check_varying_block(&mut self, written: &mut Written, storage: Storage, span: Span) -> Qualifiers {
        self.reporter.require(features::IO_BLOCKS, span, "an input or output block");
        self.reporter.require_stage(!Stages::COMPUTE, span, "an input or output");
        if !self.setup.is_varying(storage) {
            let message = format!("{} cannot be a block", self.setup.describe_storage(storage));
            self.reporter.error(Code::BAD_BLOCK, span, message);
        }
        let (words, mut keys) = self.setup.list_interface_qualifiers(storage);
        keys.retain(|&key| key != Key::Component);
        let words = if self.setup.dialect.vulkan {
            words
        } else {
            words.without(Words::INTERPOLATION.and(Words::of(&[Invariant, Centroid, Sample])))
        };
        written.restrict(self.reporter, words, &keys, "this block as a whole");
        if let Some((_, span)) = written.layout.get(Key::Location) {
            self.reporter.require(features::VARYING_LOCATIONS, span, "`location` on a block");
        }
        Qualifiers {
            invariant: written.has(Invariant) || self.defaults.invariant && storage == Storage::Output,
            ..written.qualifiers()
        }
    }

    fn check_memory_block(&mut self, written: &mut Written, storage: Storage, span: Span) -> Qualifiers {
        const KEYS: [Key; 5] = [Key::Packing, Key::RowMajor, Key::Binding, Key::Set, Key::Align];
        let is_buffer = storage == Storage::Buffer;
        let (needs, what, words, own_key) = match is_buffer {
            true => (
                features::STORAGE_BLOCKS,
                "a storage block",
                Words::MEMORY.and(Words::of(&[Buffer])),
                Key::BufferReference,
            ),
            false => (features::UNIFORM_BLOCKS, "a uniform block", Words::of(&[Uniform]), Key::PushConstant),
        };
        self.reporter.require(needs, span, what);
        written.restrict(self.reporter, words, &[&KEYS[..], &[own_key]].concat(), what);
        let mut qualifiers = written.qualifiers();
        let is_push_constant = written.layout.get(Key::PushConstant).is_some();
        if is_push_constant {
            qualifiers.flags |= Flags::PUSH_CONSTANT;
            written.restrict(
                self.reporter,
                words,
                &[Key::Packing, Key::RowMajor, Key::Align, Key::PushConstant],
                "push constants",
            );
            if let Some(earlier) = self.defaults.push_constants.replace(span) {
                self.reporter.report(
                    Diagnostic::new(Code::BAD_BLOCK, span, "a stage has only one block of push constants")
                        .with_label(earlier, "the first"),
                );
            }
        }
        self.check_packing(written, if is_push_constant { Storage::Buffer } else { storage });
        let inherited = self.defaults.block_layout(storage).packing.filter(|_| !is_push_constant);
        let standard = if is_buffer || is_push_constant { packing::STD430 } else { packing::STD140 };
        let own_choice =
            if is_buffer && !self.setup.dialect.std140_buffers { Packing::Std430 } else { Packing::Std140 };
        let fallback = if self.setup.dialect.vulkan { standard } else { packing::SHARED };
        let (packing, flag) = match written.layout.value(Key::Packing).or(inherited).unwrap_or(fallback) {
            packing::SHARED => (own_choice, Flags::SHARED_LAYOUT),
            packing::PACKED => (own_choice, Flags::PACKED_LAYOUT),
            packing::STD140 => (Packing::Std140, Flags::empty()),
            packing::STD430 => (Packing::Std430, Flags::empty()),
            _ => (Packing::Std430, Flags::SCALAR_LAYOUT),
        };
        let row_major = written
            .layout
            .value(Key::RowMajor)
            .map_or(self.defaults.block_layout(storage).row_major, |value| value != 0);
        qualifiers = Qualifiers { packing, row_major, flags: qualifiers.flags | flag, ..qualifiers };
        self.check_explicit_placement(written, &qualifiers);
        qualifiers
    }

    /// §4.4.5. `storage` is `Buffer` for the blocks that may be `std430`, which include push constants.
    pub(super) fn check_packing(&mut self, written: &Written, storage: Storage) {
        match written.layout.get(Key::Packing) {
            Some((packing::STD430, span))
                if storage != Storage::Buffer && !self.setup.meets(features::SCALAR_LAYOUT) =>
            {
                self.reporter.report_misplaced("std430", span, "a uniform block");
            }
            Some((packing::SHARED | packing::PACKED, span)) if self.setup.dialect.vulkan => {
                self.reporter.report(self.reporter.describe_unavailable(
                    Missing::NotInVulkan("std140"),
                    span,
                    &"this layout",
                ));
            }
            Some((packing::SCALAR, span)) => self.module.mark_unsupported(span, "the `scalar` layout"),
            _ => {}
        }
    }

    /// Checks `offset` and `align` on a block or a member of one.
    fn check_explicit_placement(&mut self, written: &Written, block: &Qualifiers) {
        for item in written.layout.items().iter().filter(|item| matches!(item.key, Key::Offset | Key::Align)) {
            let word = if item.key == Key::Offset { "offset" } else { "align" };
            let span = item.name.span;
            self.reporter.require(features::ENHANCED_LAYOUTS, span, format_args!("`{word}` in a block"));
            if block.flags.intersects(Flags::SHARED_LAYOUT | Flags::PACKED_LAYOUT) {
                self.reporter.report_misplaced(word, span, "a block that is not `std140`, `std430` or `scalar`");
            } else if item.key == Key::Align && !item.value.is_power_of_two() {
                self.reporter.error(Code::BAD_LAYOUT, span, "`align` must be a power of two");
            }
        }
    }

    pub fn check_member_qualifiers(&mut self, written: &mut Written, header: &BlockHeader) -> Qualifiers {
        const MEMORY_KEYS: &[Key] = &[Key::RowMajor, Key::Offset, Key::Align];
        let block = &header.qualifiers;
        if let Storage::Input | Storage::Output = header.storage {
            let (words, keys) = self.setup.list_interface_qualifiers(header.storage);
            written.restrict(self.reporter, words, &keys, "a member of this block");
            if let Some((_, span)) = written.layout.get(Key::Location) {
                self.reporter.require(features::MEMBER_LOCATIONS, span, "`location` on a member");
            }
            if let Some((_, span)) = written.layout.get(Key::Stream).filter(|stream| stream.0 != header.stream) {
                let message = format!("the block of this member is in stream {}", header.stream);
                self.reporter.error(Code::CONFLICTING_LAYOUT, span, message);
            }
            self.resolve_feedback_buffer(written, Some(header.feedback_buffer));
            let mut qualifiers = written.qualifiers();
            inherit_interface(&mut qualifiers, block);
            return qualifiers;
        }
        let words = if header.storage == Storage::Buffer {
            Words::MEMORY.and(Words::of(&[Buffer, Precise]))
        } else {
            Words::of(&[Uniform])
        };
        written.restrict(self.reporter, words, MEMORY_KEYS, "a member of this block");
        self.check_explicit_placement(written, block);
        let own = written.qualifiers();
        Qualifiers {
            row_major: written.layout.value(Key::RowMajor).map_or(block.row_major, |value| value != 0),
            align: own.align.or(block.align).filter(|align| align.is_power_of_two()),
            flags: own.flags | block.flags & Flags::MEMORY,
            ..own
        }
    }

    /// Checks the `component` of a member, and records its transform feedback capture.
    pub fn check_member_layout(
        &mut self,
        name: Name,
        written: &Written,
        ty: Type,
        qualifiers: &Qualifiers,
        header: &mut BlockHeader,
    ) {
        self.check_component(written, ty, qualifiers.location.or(header.qualifiers.location));
        let offset = written.layout.get(Key::FeedbackOffset).or(self.align_feedback_offset(header.feedback_offset, ty));
        let output = OutputName { block: Some(header.name.symbol), name: name.symbol };
        let next_offset = self.record_capture(output, header.feedback_buffer, offset, ty);
        header.feedback_offset = header.feedback_offset.and(next_offset);
    }

    /// §4.4.1.
    pub fn check_member_locations(&mut self, id: StructId, header: &BlockHeader) {
        let StructType { fields, span, .. } = &self.module.types.structs[id];
        let Some(bare) = fields
            .iter()
            .find(|field| field.qualifiers.location.is_none())
            .filter(|_| header.qualifiers.location.is_none())
        else {
            return;
        };
        if fields.iter().any(|field| field.qualifiers.location.is_some()) {
            let message = "in a block without a `location`, all members or none have one";
            self.reporter.error(Code::MISSING_QUALIFIER, bare.span, message);
        } else if self.setup.dialect.vulkan && !self.setup.dialect.auto_map_locations && !header.is_per_vertex {
            let message = "in Vulkan GLSL, an input or output needs a `location`";
            self.reporter.report_tolerable(Diagnostic::new(Code::MISSING_QUALIFIER, *span, message));
        }
    }

    pub fn check_offsets(&mut self, id: StructId, block: &Qualifiers) {
        let types = &self.module.types;
        let fields = &types.structs[id].fields;
        if block.flags.contains(Flags::SCALAR_LAYOUT) || fields.iter().all(|field| field.qualifiers.offset.is_none()) {
            return;
        }
        let mut end = 0;
        let mut errors = Vec::new();
        for (field, (start, extent)) in fields.iter().zip(types.placed_fields(id, block.packing, block.row_major)) {
            match field.qualifiers.offset {
                Some(offset) if !offset.is_multiple_of(extent.alignment) => {
                    errors.push((
                        field.span,
                        format!("the offset of this member must be a multiple of {}", extent.alignment),
                    ));
                }
                // Vulkan lets members come in any order.
                Some(offset) if offset < end && !self.setup.dialect.vulkan => {
                    errors.push((
                        field.span,
                        format!("offset {offset} lies before the end of the previous member, at {end}"),
                    ));
                }
                _ => {}
            }
            end = start.saturating_add(extent.size);
        }
        for (span, message) in errors {
            self.reporter.error(Code::BAD_LAYOUT, span, message);
        }
    }
}
