//! Expands the operations that a target lacks into simpler ones with the same bits.

use std::borrow::Cow;

use crate::ssa::{
    EXPONENT_BIASER, EXPONENTS, Emitter, Function, Inst, LanePattern, Op, Rewriter, Ty, Uniformity, Value,
};

/// A back end must select every other instruction itself.
#[inline]
fn has_expansion(inst: &Inst) -> bool {
    matches!(inst.op, Op::ClampExponent | Op::Scale | Op::LogEdges) || inst.access.pattern == LanePattern::QuadRows
}

/// `lane_count` is that of one vector.
pub fn legalize(function: &Function, lane_count: u32, is_legal: impl Fn(&Inst) -> bool) -> Cow<'_, Function> {
    let is_legal = |inst: &Inst| !has_expansion(inst) || is_legal(inst);
    if !function.contains(|inst| !is_legal(inst)) {
        return Cow::Borrowed(function);
    }
    let mut rewriter = Rewriter::with_capacities(function, function.insts.len() * 5 / 4 + 16, 128);
    for (value, inst) in &function.insts {
        if is_legal(inst) {
            rewriter.copy(value);
        } else {
            let inst = rewriter.map_inst(value);
            let expanded = expand(&mut rewriter.out, inst, lane_count);
            rewriter.replace(value, expanded);
        }
    }
    Cow::Owned(rewriter.finish())
}

fn expand(out: &mut Emitter, inst: Inst, lane_count: u32) -> Value {
    let [a, b, ..] = inst.args;
    match inst.op {
        Op::ClampExponent => {
            let [least, greatest] = EXPONENTS.map(|bound| out.word(bound.to_bits()));
            let raised = out.op(Op::FGreater, Ty::B32, &[least, a]);
            out.op(Op::FLesser, Ty::B32, &[greatest, raised])
        }
        Op::Scale => {
            let biased = out.with_constant(Op::FAdd, b, EXPONENT_BIASER.to_bits());
            let power = out.with_constant(Op::ShiftLeft, biased, 23);
            out.op(Op::FMul, Ty::B32, &[a, power])
        }
        Op::LogEdges => expand_log_edges(out, a, b),
        _ if lane_count >= 8 => expand_quad_rows(out, inst),
        _ => out.function.push(inst.with_pattern(LanePattern::Pairs)),
    }
}

fn expand_log_edges(out: &mut Emitter, logarithm: Value, argument: Value) -> Value {
    let [infinity, negative_infinity, nan] =
        [f32::INFINITY, f32::NEG_INFINITY, -f32::NAN].map(|x| out.word(x.to_bits()));
    let is_infinite = out.op(Op::FEqual, Ty::Bool, &[argument, infinity]);
    let result = out.op(Op::Select, Ty::B32, &[is_infinite, infinity, logarithm]);
    let is_zero = out.op(Op::FEqual, Ty::Bool, &[argument, Value::ZERO]);
    let result = out.op(Op::Select, Ty::B32, &[is_zero, negative_infinity, result]);
    let is_in_domain = out.op(Op::FLessEqual, Ty::Bool, &[Value::ZERO, argument]);
    out.op(Op::Select, Ty::B32, &[is_in_domain, result, nan])
}

/// Two quads side by side become two rows of four.
fn expand_quad_rows(out: &mut Emitter, mut inst: Inst) -> Value {
    let swap_pairs = |out: &mut Emitter, word: Value| match out.function[word].uniformity {
        Uniformity::Lane => out.op(Op::SwapPairs, Ty::B32, &[word]),
        _ => word,
    };
    let [base, offset, ..] = out.function[inst.args[0]].args;
    let offset = swap_pairs(out, offset);
    inst.args[0] = out.number(Inst::new(Op::Offset, Ty::Pointer, &[base, offset]));
    inst.access.pattern = LanePattern::Fours;
    if inst.op == Op::Store {
        inst.args[1] = swap_pairs(out, inst.args[1]);
        return out.function.push(inst);
    }
    let rows = out.function.push(inst);
    swap_pairs(out, rows)
}
