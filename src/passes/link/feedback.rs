//! The outputs that one transform feedback buffer captures must fit in its stride, and not overlap (§4.4.2.1).

use super::StageFiles;
use super::locations::overlaps;
use crate::diagnostics::{Code, Context, Diagnostic};
use crate::hir::{Capture, Setting, Settings, Shader, maximum};

pub fn check(files: &StageFiles, settings: &Settings, context: &mut Context) {
    const LARGEST_STRIDE: u32 = maximum::FEEDBACK_COMPONENTS * 4;
    for buffer in 0..maximum::FEEDBACK_BUFFERS {
        let of_buffer = |shader: &'_ Shader| {
            shader.captures.iter().filter(|capture| capture.buffer == buffer).copied().collect::<Vec<Capture>>()
        };
        let captures: Vec<Capture> = files.shaders.iter().flat_map(of_buffer).collect();
        let stride = settings.get(Setting::Stride(buffer as u8));
        let alignment = if captures.iter().any(|capture| capture.has_double) { 8 } else { 4 };
        if let Some((_, span)) =
            stride.filter(|&(stride, _)| stride > LARGEST_STRIDE || !stride.is_multiple_of(alignment))
        {
            let message = format!("`xfb_stride` must be a multiple of {alignment}, and at most {LARGEST_STRIDE}");
            context.report(Diagnostic::new(Code::BAD_LAYOUT, span, message));
        }
        let room = stride.map_or(LARGEST_STRIDE, |(stride, _)| stride);
        if let Some(capture) = captures.iter().find(|capture| capture.offset.saturating_add(capture.size) > room) {
            context.report(Diagnostic::new(
                Code::BAD_LAYOUT,
                capture.span,
                format!("this output does not fit in a stride of {room} bytes"),
            ));
        }
        // Several files may declare the same output, so each is checked alone.
        for shader in &files.shaders {
            let ranges =
                of_buffer(shader).into_iter().map(|capture| (capture.offset, capture.size, capture.span)).collect();
            overlaps(ranges, "bytes of a feedback buffer", context);
        }
    }
}
