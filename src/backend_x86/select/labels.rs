//! Decides, before anything is selected, where each value lives and which values their users absorb.

use cranelift_entity::SecondaryMap;

use crate::backend_x86::isa::Isa;
use crate::ssa::{Function, Inst, Op, Ty, Uniformity, Value, Width};

type Labels = SecondaryMap<Value, Label>;

/// An operation moves no further than this to the instruction that absorbs it, since its operands must wait too.
const REACH: u32 = 12;

#[derive(Clone, Copy, Default)]
pub struct Label {
    /// Saturates.
    uses: u8,
    is_needed: bool,
    /// Some user does integer work on it in a general register.
    is_counted_with: bool,
    pub is_general: bool,
    /// It is made only on demand, which usually never comes.
    pub is_absorbed: bool,
}

impl Label {
    pub fn is_selected_in_order(self) -> bool {
        self.is_needed && !self.is_absorbed
    }
}

fn has_general_form(function: &Function, inst: &Inst) -> bool {
    use Op::*;
    inst.uniformity < Uniformity::Lane
        && match inst.op {
            Add | Sub | Mul | And | Or | Xor | Not | Min | Max | MinUnsigned | MaxUnsigned | Offset => true,
            ShiftLeft | ShiftRight | ShiftRightSigned => {
                function.constant(inst.args[1]).is_some_and(|count| count < 32)
            }
            op => op.is_integer_comparison(),
        }
}

/// Whether AVX-512 can do it in one instruction, and so under a mask.
pub fn is_maskable(function: &Function, inst: &Inst) -> bool {
    use Op::*;
    let is_narrow = inst.ty == Ty::B32 && function[inst.args[0]].ty == Ty::B32 && inst.uniformity == Uniformity::Lane;
    is_narrow && matches!(inst.op, FAdd | FSub | FMul | FDiv | FSqrt | FLesser | FGreater | Fma | Add | Sub | Min | Max)
}

fn is_logic(inst: &Inst) -> bool {
    matches!(inst.op, Op::And | Op::Or | Op::Xor) && inst.ty == Ty::B32 && inst.uniformity == Uniformity::Lane
}

/// Also gives, for each marker that starts an arm or a loop, the one that ends it.
pub fn label(function: &Function, isa: Isa) -> (Labels, SecondaryMap<Value, Value>) {
    let mut labels = function.create_map(Label::default());
    let mut ends = function.create_map(Value::ZERO);
    let note_uses = |labels: &mut Labels, value: Value| {
        let counts = has_general_form(function, &function[value]);
        for &operand in function.operands(value) {
            let label = &mut labels[operand];
            (label.uses, label.is_counted_with) = (label.uses.saturating_add(1), label.is_counted_with | counts);
        }
    };
    let mut open = Vec::new();
    for value in function.values().rev() {
        let op = function[value].op;
        if op.starts_scope() {
            ends[value] = open.pop().unwrap_or(value);
        }
        if op.ends_scope() {
            open.push(value);
        } else if op == Op::LoopPhi {
            // It reads a value that comes later.
            note_uses(&mut labels, value);
        }
    }
    for value in function.values().rev() {
        let op = function[value].op;
        if op != Op::LoopPhi && (labels[value].uses > 0 || !op.is_pure()) {
            labels[value].is_needed = !op.is_phi();
            note_uses(&mut labels, value);
        }
    }
    let mut segment = Value::ZERO;
    for (value, inst) in &function.insts {
        labels[value].is_general = is_general(function, &labels, value);
        labels[value].is_absorbed = is_made_on_demand(inst, labels[value]);
        if inst.op.is_marker() {
            segment = value;
        } else if isa == Isa::Avx512 && labels[value].is_needed {
            let is_near =
                |&operand: &Value| labels[operand].uses == 1 && operand > segment && operand.plus(REACH) > value;
            if let Some(operand) = absorbed_by(function, &labels, inst).into_iter().flatten().find(is_near) {
                labels[operand].is_absorbed = true;
            }
        }
    }
    (labels, ends)
}

fn is_general(function: &Function, labels: &Labels, value: Value) -> bool {
    let inst = &function[value];
    let operands = function.operands(value);
    let is_available = |&operand: &Value| labels[operand].is_general || is_fixed(&function[operand]);
    match inst.op {
        _ if inst.uniformity == Uniformity::Lane || inst.ty == Ty::B64 => false,
        _ if inst.ty == Ty::Pointer => true,
        Op::Any => true,
        Op::InvariantLoad | Op::Load => inst.access.width != Width::Full || labels[value].is_counted_with,
        Op::LoopPhi => matches!(function[inst.args[1]].op, Op::Add | Op::Sub),
        Op::Phi => operands[..2].iter().any(|&operand| labels[operand].is_general),
        Op::ExitPhi => operands.iter().any(|&operand| labels[operand].is_general),
        Op::Select => labels[value].is_counted_with && operands.iter().all(is_available),
        _ => has_general_form(function, inst) && operands.iter().all(is_available),
    }
}

fn is_fixed(inst: &Inst) -> bool {
    use Op::*;
    inst.uniformity == Uniformity::Constant
        || matches!(inst.op, Hoisted | LaneCount | VectorBytes | LaneIndex | Context | Job | Private | Table)
}

fn is_made_on_demand(inst: &Inst, label: Label) -> bool {
    match inst.op {
        Op::FNeg | Op::Not | Op::Any => true,
        Op::Offset => inst.uniformity == Uniformity::Lane,
        op if op.is_comparison() => label.is_general,
        _ => is_fixed(inst),
    }
}

/// The operands that an AVX-512 instruction could take in, best first.
fn absorbed_by(function: &Function, labels: &Labels, inst: &Inst) -> [Option<Value>; 2] {
    let [a, b, c, _] = inst.args;
    match inst.op {
        Op::Select if inst.ty == Ty::B32 => {
            // A fused multiply-add can only keep one of its own operands.
            let keeps = |then: &Inst| then.op != Op::Fma || then.args[..3].contains(&c);
            [Some(b).filter(|&b| is_maskable(function, &function[b]) && keeps(&function[b])), None]
        }
        Op::And if inst.ty == Ty::Bool && inst.uniformity == Uniformity::Lane => [b, a].map(|operand| {
            let inner = &function[operand];
            let test = if inner.op == Op::Not { inner.args[0] } else { operand };
            let is_test = function[test].op.is_comparison();
            let fits = function[test].uniformity == Uniformity::Lane && function[function[test].args[0]].ty == Ty::B32;
            (is_test && fits && labels[operand].uses == 1).then_some(test)
        }),
        _ if is_logic(inst) => [b, a].map(|operand| {
            let inner = &function[operand];
            let is_nested = |&each: &Value| is_logic(&function[each]) && labels[each].is_absorbed;
            (is_logic(inner) && !inner.args[..2].iter().any(is_nested)).then_some(operand)
        }),
        _ => [None; 2],
    }
}
