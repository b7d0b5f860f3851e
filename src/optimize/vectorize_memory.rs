//! Replaces a load or store for each lane by one vector access, where a test at run time allows.
//!
//! Clamping hides from the compiler that the lanes of `data[first + gl_LocalInvocationIndex]` are neighbours, and so does
//! arithmetic on floats for the texels of an image that is drawn upright. This comes after code motion, which moves only
//! pure values and so could not move the branch.

use crate::ssa::{Components, Emitter, Function, Inst, LanePattern, Op, Rewriter, Ty, Uniformity, Value};

/// The rows of pixels to come mostly read the rows of texels to come. So many ahead hides the latency of main memory.
const PREFETCH_ROW_COUNT: u32 = 4;
/// Further samples mostly read what the first have fetched, or are bound by arithmetic.
const MAX_PREFETCHED_SQUARES: u32 = 4;

fn has_hint(inst: &Inst) -> bool {
    matches!(inst.access.pattern, LanePattern::LikelyContiguous | LanePattern::LikelyNear)
}

pub fn run(function: Function) -> Function {
    if !function.contains(|inst| inst.op == Op::LoadSquare || has_hint(inst)) {
        return function;
    }
    let mut rewriter = Rewriter::with_capacities(&function, 2 * function.insts.len(), 128);
    let mut square_count = 0;
    for (value, inst) in &function.insts {
        if inst.op == Op::LoadSquare {
            square_count += 1;
            let square = rewriter.map_inst(value);
            let words = expand_square(&mut rewriter.out, &square, square_count <= MAX_PREFETCHED_SQUARES);
            rewriter.replace_tuple(value, words);
        } else if has_hint(inst) {
            let access = rewriter.map_inst(value);
            if let [word] = expand_access(&mut rewriter.out, access)[..] {
                rewriter.replace(value, word);
            }
        } else {
            rewriter.copy(value);
        }
    }
    rewriter.finish()
}

/// Gives the word of a load, or nothing for a store.
fn expand_access(out: &mut Emitter, inst: Inst) -> Components {
    let emit_with = |out: &mut Emitter, pattern| {
        let access = out.function.push(inst.with_pattern(pattern));
        Components::from_iter((inst.op == Op::Load).then_some(access))
    };
    let Some(offset) = find_lane_offset(out, inst.args[0]) else { return emit_with(out, LanePattern::Gather) };
    let distance = subtract_first_lane(out, offset);
    if inst.access.pattern == LanePattern::LikelyNear {
        let is_too_far = exceeds_vector(out, distance);
        let permute = |out: &mut Emitter| {
            let operands = [emit_with(out, LanePattern::Vector)[0], out.with_constant(Op::ShiftRight, distance, 2)];
            [out.function.push(Inst::new(Op::Permute, Ty::B32, &operands))].into()
        };
        return choose_path(out, is_too_far, permute, |out| emit_with(out, LanePattern::Gather));
    }
    let lane = out.op(Op::LaneIndex, Ty::B32, &[]);
    let lane_bytes = out.with_constant(Op::ShiftLeft, lane, 2);
    let expected = subtract_first_lane(out, lane_bytes);
    let mut differs = out.op(Op::NotEqual, Ty::Bool, &[distance, expected]);
    // A vector load reads for inactive lanes too, and only their own addresses are known to be readable.
    if inst.op == Op::Store {
        differs = keep_active(out, differs);
    }
    choose_path(out, differs, |out| emit_with(out, LanePattern::Vector), |out| emit_with(out, LanePattern::Gather))
}

fn expand_square(out: &mut Emitter, square: &Inst, prefetches: bool) -> Components {
    let [first, second, limit, stride] = square.args;
    let rows = [first, second];
    let [Some(first_offset), Some(second_offset)] = rows.map(|row| find_lane_offset(out, row)) else {
        return load_pairs(out, rows);
    };
    let offsets = [first_offset, second_offset];
    let prefetch_rows = |out: &mut Emitter, half| {
        for row in rows.into_iter().filter(|_| prefetches) {
            prefetch(out, row, stride, half);
        }
    };
    prefetch_rows(out, 0);
    let distances = offsets.map(|offset| find_divergent_term(out, offset)).map(|term| subtract_first_lane(out, term));
    let max_distance = out.op(Op::MaxUnsigned, Ty::B32, &distances);
    let max_offset = out.op(Op::MaxUnsigned, Ty::B32, &offsets);
    let is_too_far = exceeds_vector(out, max_distance);
    // The window starts at the first lane's address, even if that lane is inactive.
    let exceeds_limit = out.op(Op::LessEqualUnsigned, Ty::Bool, &[limit, max_offset]);
    let needs_gather = out.op(Op::Or, Ty::Bool, &[is_too_far, exceeds_limit]);
    let permute = |out: &mut Emitter| {
        let indices = distances.map(|distance| out.with_constant(Op::ShiftRight, distance, 2));
        let create_window = |(row, displacement): (usize, u32)| {
            Inst::new(Op::Window, Ty::B32, &[rows[row], indices[row]]).with_immediate(displacement)
        };
        [(0, 0), (0, 4), (1, 0), (1, 4)].map(|word| out.function.push(create_window(word))).into()
    };
    choose_path(out, needs_gather, permute, |out| {
        prefetch_rows(out, 1);
        load_pairs(out, rows)
    })
}

/// The part of an address that differs by lane, if some does.
fn find_lane_offset(out: &Emitter, address: Value) -> Option<Value> {
    let Inst { op, args: [base, offset, ..], uniformity, .. } = out.function[address];
    let has_uniform_base = op == Op::Offset && out.function[base].uniformity < Uniformity::Lane;
    (has_uniform_base && uniformity == Uniformity::Lane).then_some(offset)
}

/// An offset without the term that all lanes share, so that two rows have the same distances from their first lanes.
fn find_divergent_term(out: &Emitter, offset: Value) -> Value {
    let Inst { op, args: [a, b, ..], .. } = out.function[offset];
    match (op, [a, b].map(|term| out.function[term].uniformity == Uniformity::Lane)) {
        (Op::Add, [true, false]) => a,
        (Op::Add, [false, true]) => b,
        _ => offset,
    }
}

fn subtract_first_lane(out: &mut Emitter, offset: Value) -> Value {
    let first = out.op(Op::FirstLane, Ty::B32, &[offset]);
    out.op(Op::Sub, Ty::B32, &[offset, first])
}

fn keep_active(out: &mut Emitter, condition: Value) -> Value {
    let active = out.op(Op::Active, Ty::Bool, &[]);
    out.op(Op::And, Ty::Bool, &[condition, active])
}

/// The active lanes whose distance from the first is beyond one vector of memory.
fn exceeds_vector(out: &mut Emitter, distance: Value) -> Value {
    let vector_bytes = out.op(Op::VectorBytes, Ty::B32, &[]);
    let exceeds = out.op(Op::LessEqualUnsigned, Ty::Bool, &[vector_bytes, distance]);
    keep_active(out, exceeds)
}

/// Runs `fast`, or `slow` if the condition holds in any lane, and joins their words.
fn choose_path(
    out: &mut Emitter,
    needs_slow: Value,
    fast: impl FnOnce(&mut Emitter) -> Components,
    slow: impl FnOnce(&mut Emitter) -> Components,
) -> Components {
    let condition = out.op(Op::AnyLane, Ty::Bool, &[needs_slow]);
    out.marker(Op::If, &[condition]);
    let slow_words = slow(out);
    out.marker(Op::Else, &[]);
    let fast_words = fast(out);
    out.marker(Op::EndIf, &[]);
    let join = |(slow, fast)| out.function.push(Inst::new(Op::Phi, Ty::B32, &[slow, fast, condition]));
    slow_words.into_iter().zip(fast_words).map(join).collect()
}

fn prefetch(out: &mut Emitter, row: Value, stride: Value, half: u32) {
    let [base, offset, ..] = out.function[row].args;
    let bytes_ahead = out.with_constant(Op::Mul, stride, PREFETCH_ROW_COUNT);
    let later_base = out.number(Inst::new(Op::Offset, Ty::Pointer, &[base, bytes_ahead]));
    let address = out.number(Inst::new(Op::Offset, Ty::Pointer, &[later_base, offset]));
    out.function.push(Inst::new(Op::Prefetch, Ty::None, &[address]).with_immediate(half));
}

fn load_pairs(out: &mut Emitter, rows: [Value; 2]) -> Components {
    let pairs = rows.map(|row| out.function.push(Inst::new(Op::InvariantLoad, Ty::B64, &[row])));
    let halves = pairs.into_iter().flat_map(|pair| [Op::Low, Op::High].map(|half| Inst::new(half, Ty::B32, &[pair])));
    halves.map(|half| out.function.push(half)).collect()
}
