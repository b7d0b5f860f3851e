//! The depth and stencil tests (OpenGL 4.6 §17.3.3 and §17.3.4).

use super::abi::{DEPTH_SURFACE, STENCIL_SURFACE};
use super::pixels::{Pixels, Write};
use crate::ssa::{Builder, Components, Value};
use crate::state::{Comparison, Format, Pipeline, StencilFace, StencilOperation};

const DEPTH_24_BITS: u32 = 0xff_ffff;

/// What the tests look at.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub covered: Value,
    pub depth: Value,
    pub front_facing: Value,
    /// For front faces and for back faces.
    pub references: [Value; 2],
}

pub struct Verdict {
    pub passed: Value,
    /// For the lanes that passed or, with a stencil test, for all that were covered.
    pub writes: Vec<Write>,
}

pub fn test(b: &Builder, pipeline: &Pipeline, pixels: &Pixels, candidate: Candidate) -> Verdict {
    let write = |surface, format, word| Write { surface, format, words: Components::from([word]) };
    let mut writes = Vec::new();
    let (mut depth_passes, mut old_word, mut new_word) = (Value::TRUE, Value::ZERO, Value::ZERO);
    if let Some(state) = pipeline.depth {
        let is_packed = state.format == Format::Depth24;
        if is_packed || pipeline.stencil.is_some() || !matches!(state.compare, Comparison::Always | Comparison::Never) {
            old_word = pixels.load(DEPTH_SURFACE, state.format)[0];
        }
        (depth_passes, new_word) = compare_depth(b, state.format, state.compare, candidate.depth, old_word);
    }
    let written = pipeline.depth.filter(|state| state.write);
    let Some(stencil) = pipeline.stencil else {
        writes.extend(written.map(|state| write(DEPTH_SURFACE, state.format, new_word)));
        return Verdict { passed: b.and(candidate.covered, depth_passes), writes };
    };

    let old =
        if pipeline.packs_stencil() { b.shr(old_word, 24) } else { pixels.load(STENCIL_SURFACE, Format::R8Ui)[0] };
    let [front_reference, back_reference] = candidate.references;
    let reference = b.select(candidate.front_facing, front_reference, back_reference);
    let [front, back] = [stencil.front, stencil.back].map(|face| test_face(b, face, reference, old, depth_passes));
    let [passes, new] = [0, 1].map(|n| b.select(candidate.front_facing, front[n], back[n]));
    let depth_word = if written.is_some() { b.select(passes, new_word, old_word) } else { old_word };
    if pipeline.packs_stencil() {
        writes.push(write(DEPTH_SURFACE, Format::Depth24, b.or(b.and(depth_word, DEPTH_24_BITS), b.shl(new, 24))));
    } else {
        writes.extend(written.map(|state| write(DEPTH_SURFACE, state.format, depth_word)));
        writes.extend((new != old).then(|| write(STENCIL_SURFACE, Format::R8Ui, new)));
    }
    Verdict { passed: b.and(candidate.covered, passes), writes }
}

/// Whether the fragment passes, and the word that would record its depth.
fn compare_depth(b: &Builder, format: Format, compare: Comparison, depth: Value, old: Value) -> (Value, Value) {
    match format {
        Format::Depth16 => {
            let new = format.encode(b, [depth; 4])[0];
            (compare.unsigned(b, new, old), new)
        }
        Format::Depth24 => {
            let new = format.encode(b, [depth; 4])[0];
            (compare.unsigned(b, new, b.and(old, DEPTH_24_BITS)), b.or(new, b.and(old, !DEPTH_24_BITS)))
        }
        _ => {
            let new = b.fclamp(depth, 0.0, 1.0);
            (compare.floats(b, new, old), new)
        }
    }
}

/// Whether both tests pass, and the new stencil value.
fn test_face(b: &Builder, face: StencilFace, reference: Value, old: Value, depth_passes: Value) -> [Value; 2] {
    let (read_mask, write_mask) = (u32::from(face.read_mask), u32::from(face.write_mask));
    let passes = face.compare.unsigned(b, b.and(reference, read_mask), b.and(old, read_mask));
    let apply = |operation| match operation {
        StencilOperation::Keep => old,
        StencilOperation::Zero => Value::ZERO,
        StencilOperation::Replace => reference,
        StencilOperation::Invert => b.not(old),
        StencilOperation::Increment => b.min(b.add(old, 1), 255),
        StencilOperation::Decrement => b.max(b.sub(old, 1), 0),
        StencilOperation::IncrementWrap => b.add(old, 1),
        StencilOperation::DecrementWrap => b.sub(old, 1),
    };
    let after_depth = b.select(depth_passes, apply(face.on_pass), apply(face.on_depth_fail));
    let new = b.select(passes, after_depth, apply(face.on_stencil_fail));
    [b.and(passes, depth_passes), b.xor(old, b.and(b.xor(old, new), write_mask))]
}
