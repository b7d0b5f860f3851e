//! Comparisons, masks and bitwise operations.

use super::Selector;
use crate::backend_x86::isa::Isa;
use crate::backend_x86::opcodes::{Fixed, FloatPredicate, IntegerPredicate, NEGATE_PREDICATE, V, X86};
use crate::codegen::interleave::{Row, Template};
use crate::codegen::machine::Class;
use crate::ssa::{Inst, Op, Ty, Uniformity, Value};

/// The truth tables of `vpternlog`'s three operands themselves.
const COLUMNS: [u32; 3] = [0xf0, 0xcc, 0xaa];

fn apply(op: Op, a: u32, b: u32) -> u32 {
    match op {
        Op::And => a & b,
        Op::Or => a | b,
        _ => a ^ b,
    }
}

/// The instruction for a comparison, with its predicate for the operands in their order and for them swapped.
fn find_predicates(op: Op) -> (V, [u32; 2]) {
    use {FloatPredicate as F, IntegerPredicate as I};
    let of_floats = |predicates: [F; 2]| (V::Cmpps, predicates.map(|predicate| predicate as u32));
    let of_integers = |instruction, predicates: [I; 2]| (instruction, predicates.map(|predicate| predicate as u32));
    match op {
        Op::FEqual => of_floats([F::Equal; 2]),
        Op::FNotEqual => of_floats([F::NotEqual; 2]),
        Op::FLess => of_floats([F::Less, F::Greater]),
        Op::FLessEqual => of_floats([F::LessEqual, F::GreaterEqual]),
        Op::FUnordered => of_floats([F::Unordered; 2]),
        Op::Equal => of_integers(V::Pcmpd, [I::Equal; 2]),
        Op::NotEqual => of_integers(V::Pcmpd, [I::NotEqual; 2]),
        Op::Less => of_integers(V::Pcmpd, [I::Less, I::Greater]),
        Op::LessEqual => of_integers(V::Pcmpd, [I::LessEqual, I::GreaterEqual]),
        Op::LessUnsigned => of_integers(V::Pcmpud, [I::Less, I::Greater]),
        _ => of_integers(V::Pcmpud, [I::LessEqual, I::GreaterEqual]),
    }
}

impl Selector<'_> {
    /// A value without any `Not` around it, and whether there was one.
    pub(super) fn unnegated(&self, value: Value) -> (Value, bool) {
        let inst = &self.function[value];
        if inst.op == Op::Not { (inst.args[0], true) } else { (value, false) }
    }

    /// A Boolean for each lane.
    pub(super) fn boolean(&mut self, value: Value) -> Row {
        let inst = self.function[value];
        match inst.op {
            op if op.is_comparison() => self.compare(&inst, false, Row::NONE),
            Op::Copy | Op::Vary => self.mask(inst.args[0]),
            _ if self.isa == Isa::Avx2 => self.bitwise(&inst),
            _ => self.mask_logic(&inst),
        }
    }

    /// On AVX-512 the result is false outside `within`, if that is given.
    fn compare(&mut self, inst: &Inst, negated: bool, within: Row) -> Row {
        let [mut a, mut b, ..] = inst.args;
        // Only the second operand can be in memory.
        let swaps = self.function[a].is_unpinned() && self.function[b].uniformity == Uniformity::Lane;
        if inst.op.is_integer_comparison() && self.isa == Isa::Avx2 {
            return self.compare_integers(inst.op, a, b);
        }
        let (op, [test, swapped_test]) = find_predicates(inst.op);
        if swaps {
            (a, b) = (b, a);
        }
        let test = if swaps { swapped_test } else { test } ^ if negated { NEGATE_PREDICATE } else { 0 };
        let (class, wide) = (self.mask_class(), self.function[a].ty == Ty::B64);
        let mut compare = |part| {
            let sources = [self.part(a, part), self.part(b, part), Row::NONE, within];
            self.push(self.template(op, wide, &sources, test), class)
        };
        if !wide {
            return compare(0);
        }
        let mut parts = [0, 1].map(compare);
        if class == Class::Mask {
            parts = parts.map(|mask| self.push(self.template(V::Pmovm2d, true, &[mask], 0).foldable(0), Class::Vector));
        }
        // Whoever wants a mask register converts this.
        self.op(V::Shufps, &parts, 0x88)
    }

    /// AVX2 has only "equal" and "greater".
    fn compare_integers(&mut self, test: Op, a: Value, b: Value) -> Row {
        let [a, b] = [a, b].map(|operand| self.vector(operand));
        let (op, sources, negated) = match test {
            Op::Equal => (V::Pcmpeqd, [a, b], false),
            Op::NotEqual => (V::Pcmpeqd, [a, b], true),
            Op::Less => (V::Pcmpgtd, [b, a], false),
            Op::LessEqual => (V::Pcmpgtd, [a, b], true),
            Op::LessUnsigned => (V::Pcmpeqd, [a, self.op(V::Pmaxud, &[a, b], 0)], true),
            _ => (V::Pcmpeqd, [a, self.op(V::Pminud, &[a, b], 0)], false),
        };
        let result = self.op(op, &sources, 0);
        if negated { self.invert(result) } else { result }
    }

    fn invert(&mut self, row: Row) -> Row {
        let ones = self.constant(Fixed::Word(!0));
        self.op(V::Pxor, &[row, ones], 0)
    }

    /// The instruction for a logical operation from `[and, and_not, or, xor]`, and its sources.
    fn logic_form(&self, inst: &Inst, [and, and_not, or, xor]: [V; 4]) -> (V, [Value; 2]) {
        let [a, b, ..] = inst.args;
        match (inst.op, self.unnegated(a), self.unnegated(b)) {
            (Op::And, _, (negated, true)) => (and_not, [negated, a]),
            (Op::And, (negated, true), _) => (and_not, [negated, b]),
            (Op::And, ..) => (and, [a, b]),
            (Op::Or, ..) => (or, [a, b]),
            _ => (xor, [a, b]),
        }
    }

    fn mask_logic(&mut self, inst: &Inst) -> Row {
        let [a, b, ..] = inst.args;
        if inst.op == Op::Not {
            let source = self.mask(a);
            return self.push(Template::new(X86::Mask(V::Knotw), &[source]), Class::Mask);
        }
        for (operand, other) in [(b, a), (a, b)] {
            let (test, negated) = self.unnegated(operand);
            let (label, compare) = (self.labels[test], self.function[test]);
            let is_test = compare.op.is_comparison();
            if inst.op == Op::And && is_test && label.is_absorbed && !label.is_general {
                let within = self.mask(other);
                return self.compare(&compare, negated, within);
            }
        }
        let (op, sources) = self.logic_form(inst, [V::Kandw, V::Kandnw, V::Korw, V::Kxorw]);
        let sources = sources.map(|source| self.mask(source));
        self.push(Template::new(X86::Mask(op), &sources), Class::Mask)
    }

    pub(super) fn bitwise(&mut self, inst: &Inst) -> Row {
        let [a, b, ..] = inst.args;
        if inst.op == Op::Not {
            let source = self.vector(a);
            return self.invert(source);
        }
        for (operand, other) in [(b, a), (a, b)] {
            let inner = self.function[operand];
            if matches!(inner.op, Op::And | Op::Or | Op::Xor) && self.labels[operand].is_absorbed {
                let leaves = [inner.args[0], inner.args[1], other].map(|leaf| self.unnegated(leaf));
                let [x, y, z] = [0, 1, 2].map(|n| if leaves[n].1 { !COLUMNS[n] } else { COLUMNS[n] });
                let sources = leaves.map(|(leaf, _)| self.vector(leaf));
                let template =
                    self.template(V::Pternlogd, false, &sources, apply(inst.op, apply(inner.op, x, y), z) & 0xff);
                return self.push(template.tied(0b111).foldable(0b111), Class::Vector);
            }
        }
        let (op, sources) = self.logic_form(inst, [V::Pand, V::Pandn, V::Por, V::Pxor]);
        let sources = sources.map(|source| self.vector(source));
        self.op(op, &sources, 0)
    }
}
