//! Work in general registers and on the flags.

use super::Selector;
use crate::backend_x86::isa::Isa;
use crate::backend_x86::opcodes::{Alu, Condition, Fixed, Shift, V, X86};
use crate::codegen::interleave::{Row, Template};
use crate::codegen::machine::Class;
use crate::ssa::{Op, Value};

impl Selector<'_> {
    pub(super) fn general_operation(&mut self, value: Value) -> Row {
        let inst = self.function[value];
        let [a, b, c, _] = inst.args;
        let constant = self.function.constant(b).map(|bits| bits as u32);
        let template = match inst.op {
            op if op == Op::Any || op.is_comparison() => Template::new(X86::Set(self.condition(value)), &[]),
            Op::Select => {
                let operands = [self.general(c), self.general(b)];
                Template::new(X86::Choose(self.condition(a)), &operands).tied(1)
            }
            Op::Min | Op::Max | Op::MinUnsigned | Op::MaxUnsigned => {
                let operands = [self.general(a), self.general(b)];
                self.compare_general(operands);
                let less = if matches!(inst.op, Op::Min | Op::Max) { Condition::LESS } else { Condition::BELOW };
                let takes_second = if matches!(inst.op, Op::Max | Op::MaxUnsigned) { less } else { less.negated() };
                Template::new(X86::Choose(takes_second), &operands).tied(1)
            }
            Op::Offset => match constant {
                Some(bytes) => Template::new(X86::Address, &[self.general(a)]).immediate(bytes),
                None => Template::new(X86::Address, &[self.general(a), self.general(b)]),
            },
            Op::ShiftLeft | Op::ShiftRight | Op::ShiftRightSigned => {
                let direction = match inst.op {
                    Op::ShiftLeft => Shift::Left,
                    Op::ShiftRight => Shift::Right,
                    _ => Shift::SignedRight,
                };
                Template::new(X86::Shift(direction), &[self.general(a)]).tied(1).immediate(constant.unwrap_or(0))
            }
            op => {
                let (op, second) = match op {
                    Op::Add => (X86::General(Alu::Add), b),
                    Op::Sub => (X86::General(Alu::Sub), b),
                    Op::And => (X86::General(Alu::And), b),
                    Op::Or => (X86::General(Alu::Or), b),
                    Op::Xor => (X86::General(Alu::Xor), b),
                    Op::Not => (X86::General(Alu::Xor), Value::TRUE),
                    _ => (X86::Multiply, b),
                };
                Template::new(op, &[self.general(a), self.general(second)]).tied(1).foldable(0b10)
            }
        };
        self.push(template, Class::General)
    }

    fn compare_general(&mut self, operands: [Row; 2]) {
        self.stream.push(Template::new(X86::General(Alu::Cmp), &operands).foldable(0b10), None);
    }

    /// Sets the flags from a Boolean that is the same in all lanes. What reads them must be the next instruction.
    pub(super) fn condition(&mut self, value: Value) -> Condition {
        let inst = self.function[value];
        let [a, b, ..] = inst.args;
        match inst.op {
            Op::Not => return self.condition(a).negated(),
            Op::Any => self.test_lanes(a),
            op if op.is_comparison() && self.labels[value].is_general => {
                let condition = match op {
                    Op::Equal => Condition::EQUAL,
                    Op::NotEqual => Condition::NOT_EQUAL,
                    Op::Less => Condition::LESS,
                    Op::LessEqual => Condition::LESS_EQUAL,
                    Op::LessUnsigned => Condition::BELOW,
                    _ => Condition::BELOW_EQUAL,
                };
                let operands = [self.general(a), self.general(b)];
                let swaps = self.function[a].is_unpinned();
                self.compare_general(if swaps { [operands[1], operands[0]] } else { operands });
                return if swaps { condition.swapped() } else { condition };
            }
            _ if self.labels[value].is_general || inst.is_unpinned() => {
                let operands = [self.general(value), self.stream.fixed(Class::General, false, |_| Fixed::Word(0))];
                self.compare_general(operands);
            }
            _ => self.test_lanes(value),
        }
        Condition::NOT_EQUAL
    }

    fn test_lanes(&mut self, lanes: Value) {
        let mask = self.mask(lanes);
        let count = if mask.varies() { self.stream.vectors() } else { 1 };
        let mut parts: smallvec::SmallVec<Row, 4> = (0..count).map(|vector| mask.part(vector)).collect();
        while parts.len() > if self.isa == Isa::Avx512 { 2 } else { 1 } {
            let sources = [parts.remove(0), parts.remove(0)];
            parts.push(match self.isa {
                Isa::Avx512 => self.push(Template::new(X86::Mask(V::Korw), &sources), Class::Mask),
                Isa::Avx2 => self.op(V::Por, &sources, 0),
            });
        }
        self.stream.push(Template::new(X86::TestLanes, &[parts[0], parts[parts.len() - 1]]), None);
    }
}
