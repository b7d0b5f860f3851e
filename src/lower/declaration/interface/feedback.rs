//! Transform feedback qualifiers (§4.4.2.1). The linker checks how the captures of a buffer fit together.

use super::InterfaceChecker;
use crate::diagnostics::{Code, Span};
use crate::hir::{Capture, Contents, OutputName, Setting, Type, Types, maximum};
use crate::lower::declaration::layout::Key;
use crate::lower::declaration::qualifier::Written;

fn get_captured_size(types: &Types, ty: Type) -> u32 {
    let bytes = match types.innermost(ty) {
        Type::Struct(id) => {
            let end = types.structs[id].fields.iter().fold(0u32, |end, field| {
                end.next_multiple_of(get_alignment(types, field.ty))
                    .saturating_add(get_captured_size(types, field.ty))
                    .min(1 << 30)
            });
            end.next_multiple_of(get_alignment(types, ty))
        }
        element => element.number().map_or(0, |number| number.scalar_bytes() * number.components() as u32),
    };
    bytes.saturating_mul(types.element_count(ty))
}

fn get_alignment(types: &Types, ty: Type) -> u32 {
    if types.contents(ty).contains(Contents::DOUBLE) { 8 } else { 4 }
}

impl InterfaceChecker<'_, '_> {
    /// The buffer that an output, a block or a member of one with `block_buffer` goes to. Takes note of its stride.
    pub(super) fn resolve_feedback_buffer(&mut self, written: &Written, block_buffer: Option<u32>) -> u32 {
        let stated = written.layout.get(Key::FeedbackBuffer);
        self.reporter.check_below(stated, 1, maximum::FEEDBACK_BUFFERS, "feedback buffer");
        if let Some(((_, span), block)) = stated.zip(block_buffer).filter(|((own, _), block)| own != block) {
            let message = format!("the block of this member goes to buffer {block}");
            self.reporter.error(Code::CONFLICTING_LAYOUT, span, message);
        }
        let buffer = stated.map(|(buffer, _)| buffer).or(block_buffer).unwrap_or(self.defaults.feedback_buffer);
        if let Some((stride, span)) = written.layout.get(Key::FeedbackStride) {
            self.declare_setting(Setting::Stride(buffer as u8), stride, span);
        }
        buffer
    }

    /// Records an output that has an offset, and returns the offset after it.
    pub(super) fn record_capture(
        &mut self,
        output: OutputName,
        buffer: u32,
        offset: Option<(u32, Span)>,
        ty: Type,
    ) -> Option<(u32, Span)> {
        let (offset, span) = offset?;
        let size = get_captured_size(&self.module.types, ty);
        let alignment = get_alignment(&self.module.types, ty);
        if self.module.types.contents(ty).contains(Contents::UNSIZED) {
            self.reporter.report_misplaced("xfb_offset", span, "an array without a size");
        }
        self.check_feedback_alignment(offset, ty, span);
        self.shader.captures.push(Capture { output, buffer, offset, size, has_double: alignment == 8, span });
        Some((offset.saturating_add(size).min(1 << 30), span))
    }

    pub fn check_feedback_alignment(&mut self, offset: u32, ty: Type, span: Span) {
        let alignment = get_alignment(&self.module.types, ty);
        if !offset.is_multiple_of(alignment) {
            self.reporter.error(Code::BAD_LAYOUT, span, format!("this `xfb_offset` must be a multiple of {alignment}"));
        }
    }

    /// The offset of a member that follows on at `next`.
    pub(super) fn align_feedback_offset(&self, next: Option<(u32, Span)>, ty: Type) -> Option<(u32, Span)> {
        next.map(|(offset, span)| (offset.next_multiple_of(get_alignment(&self.module.types, ty)), span))
    }
}
