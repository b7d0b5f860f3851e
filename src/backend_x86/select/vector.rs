//! Arithmetic on words and wide values.

use super::Selector;
use super::labels::is_maskable;
use crate::backend_x86::isa::Isa;
use crate::backend_x86::opcodes::{Fixed, FloatPredicate, Modifiers, Pattern, V, X86};
use crate::codegen::interleave::{Row, Template};
use crate::codegen::machine::Class;
use crate::ssa::{Inst, Op, Ty, Value};

/// For `vfixupimm`, a digit for each kind of source: quiet and signalling NaN, zero, one, -inf, +inf, negative, positive.
/// 0 keeps the destination, 1 takes the source, 3 gives NaN, 4 gives -inf and 5 gives +inf.
const KEEP_UNLESS_NUMBER: u32 = 0x1111_1100;
const LOGARITHM_EDGES: u32 = 0x0353_0433;
/// For `vroundps`: raises no exception when the result is inexact.
const ROUND_QUIETLY: u32 = 8;

/// The instruction that does an operation by itself.
fn instruction_for(op: Op) -> Option<V> {
    Some(match op {
        Op::FAdd => V::Addps,
        Op::FSub => V::Subps,
        Op::FMul => V::Mulps,
        Op::FDiv => V::Divps,
        Op::FSqrt => V::Sqrtps,
        Op::Scale => V::Scalefps,
        Op::FLesser => V::Minps,
        Op::FGreater => V::Maxps,
        Op::FRoundEven | Op::FFloor | Op::FCeil | Op::FTrunc => V::Roundps,
        Op::FToInt => V::Cvttps2dq,
        Op::FRoundToInt => V::Cvtps2dq,
        Op::IntToFloat => V::Cvtdq2ps,
        Op::Add => V::Paddd,
        Op::Sub => V::Psubd,
        Op::Mul => V::Pmulld,
        Op::Abs => V::Pabsd,
        Op::Min => V::Pminsd,
        Op::Max => V::Pmaxsd,
        Op::MinUnsigned => V::Pminud,
        Op::MaxUnsigned => V::Pmaxud,
        Op::ShiftLeft => V::Psllvd,
        Op::ShiftRight => V::Psrlvd,
        Op::ShiftRightSigned => V::Psravd,
        Op::Add16 => V::Paddw,
        Op::Sub16 => V::Psubw,
        Op::MulRound16 => V::Pmulhrsw,
        Op::ShiftRight16 => V::Psrlw,
        Op::QuadShuffle => V::Permilps,
        _ => return None,
    })
}

impl Selector<'_> {
    /// A word in a vector.
    pub(super) fn word(&mut self, value: Value) -> Row {
        let inst = self.function[value];
        let [a, b, c, _] = inst.args;
        match inst.op {
            Op::Low | Op::High => {
                let parts = [0, 1].map(|part| self.part(a, part));
                self.in_registers(V::Shufps, &parts, if inst.op == Op::Low { 0x88 } else { 0xdd })
            }
            Op::DoubleToFloat => self.narrow(V::Cvtpd2ps, a),
            Op::FToInt if self.function[a].ty == Ty::B64 => self.narrow(V::Cvttpd2dq, a),
            Op::And | Op::Or | Op::Xor | Op::Not => self.bitwise(&inst),
            Op::Select => self.select(a, b, c),
            Op::LogEdges => {
                let sources = [self.vector(a), self.vector(b), self.constant(Fixed::Word(LOGARITHM_EDGES))];
                self.op(V::Fixupimmps, &sources, 0)
            }
            // `vscalefps` saturates.
            Op::ClampExponent => self.vector(a),
            Op::WidenBytes => {
                let sources = [self.vector(a), self.constant(Fixed::Word(0x0040_0040 << (8 * inst.immediate())))];
                self.op(V::Pmaddubsw, &sources, 0)
            }
            Op::MulHighSigned => self.multiply_high(V::Pmuldq, a, b),
            Op::MulHighUnsigned => self.multiply_high(V::Pmuludq, a, b),
            Op::ShuffleBytes => {
                let sources = [self.vector(a), self.constant(Fixed::Pattern(Pattern::Bytes(inst.immediate())))];
                self.op(V::Pshufb, &sources, 0)
            }
            Op::FirstLane => {
                let source = self.vector(a);
                self.in_registers(V::Broadcastss, &[source], 0)
            }
            Op::Permute => {
                let sources = [b, a].map(|operand| self.vector(operand));
                self.op(V::Permd, &sources, 0)
            }
            Op::SwapPairs => {
                let source = self.vector(a);
                self.op(V::Permq, &[source], 0xd8)
            }
            _ => self.arithmetic(&inst, 0),
        }
    }

    pub(super) fn wide(&mut self, value: Value) -> [Row; 2] {
        let inst = self.function[value];
        let [a, b, ..] = inst.args;
        match inst.op {
            Op::InvariantLoad | Op::Load => self.load_wide(&inst),
            Op::Pack => {
                let halves = [self.vector(a), self.vector(b)];
                [V::Unpcklps, V::Unpckhps].map(|op| self.op(op, &halves, 0))
            }
            Op::FloatToDouble | Op::IntToDouble => [0, 1].map(|part| {
                let sources = [self.constant(Fixed::Pattern(Pattern::ToWide(part))), self.vector(a)];
                let half = self.op(V::Permd, &sources, 0);
                self.in_registers(if inst.op == Op::IntToDouble { V::Cvtdq2pd } else { V::Cvtps2pd }, &[half], 0)
            }),
            _ => [0, 1].map(|part| self.arithmetic(&inst, part)),
        }
    }

    fn narrow(&mut self, conversion: V, value: Value) -> Row {
        let halves = [0, 1].map(|part| {
            let source = self.part(value, part);
            self.in_registers(conversion, &[source], 0)
        });
        let joined =
            self.in_registers(if self.isa == Isa::Avx512 { V::Insertf64x4 } else { V::Insertf128 }, &halves, 1);
        let order = self.constant(Fixed::Pattern(Pattern::FromWide));
        self.op(V::Permd, &[order, joined], 0)
    }

    /// One register's worth of an operation whose operands have its own type.
    fn arithmetic(&mut self, inst: &Inst, part: usize) -> Row {
        let wide = inst.ty == Ty::B64;
        let template = match inst.op {
            Op::Copy | Op::Vary => return self.part(inst.args[0], part),
            Op::FNeg | Op::FAbs => {
                let (op, mask) = if inst.op == Op::FNeg { (V::Pxor, 1u64 << 63) } else { (V::Pand, !(1 << 63)) };
                let mask = self.constant(if wide { Fixed::Wide(mask) } else { Fixed::Word((mask >> 32) as u32) });
                let source = self.part(inst.args[0], part);
                self.template(op, wide, &[source, mask], 0)
            }
            Op::FMin | Op::FMax => self.extreme(inst, part),
            _ => self.single(inst, part),
        };
        self.push(template, Class::Vector)
    }

    fn single(&mut self, inst: &Inst, part: usize) -> Template<X86> {
        if inst.op == Op::Fma {
            return self.fma(inst, part);
        }
        let op = instruction_for(inst.op).unwrap_or_else(|| unreachable!("{:?} is selected elsewhere", inst.op));
        let first = self.part(inst.args[0], part);
        let (op, immediate) = match (inst.op, self.function.constant(inst.args[1])) {
            (Op::FRoundEven, _) => (op, ROUND_QUIETLY),
            (Op::FFloor, _) => (op, ROUND_QUIETLY | 1),
            (Op::FCeil, _) => (op, ROUND_QUIETLY | 2),
            (Op::FTrunc, _) => (op, ROUND_QUIETLY | 3),
            (Op::ShiftLeft, Some(count)) => (V::Pslld, count.min(32) as u32),
            (Op::ShiftRight, Some(count)) => (V::Psrld, count.min(32) as u32),
            (Op::ShiftRightSigned, Some(count)) => (V::Psrad, count.min(32) as u32),
            _ if inst.op.arity() == 1 => (op, inst.immediate()),
            _ => {
                let second = self.part(inst.args[1], part);
                return self.template(op, inst.ty == Ty::B64, &[first, second], 0);
            }
        };
        self.template(op, inst.ty == Ty::B64, &[first], immediate)
    }

    fn fma(&mut self, inst: &Inst, part: usize) -> Template<X86> {
        let mut modifiers = if inst.ty == Ty::B64 { Modifiers::WIDE } else { Modifiers::empty() };
        let signs = [Modifiers::NEGATE_PRODUCT, Modifiers::NEGATE_PRODUCT, Modifiers::NEGATE_ADDEND];
        let sources = [0, 1, 2].map(|n| match self.function[inst.args[n]] {
            Inst { op: Op::FNeg, args: [negated, ..], .. } => {
                modifiers ^= signs[n];
                self.part(negated, part)
            }
            _ => self.part(inst.args[n], part),
        });
        Template::new(X86::Vector(V::Fmadd132ps, modifiers), &sources).foldable(0b111).tied(0b111)
    }

    /// The instruction gives its second operand when either is NaN, so a NaN result is replaced by the first.
    fn extreme(&mut self, inst: &Inst, part: usize) -> Template<X86> {
        let (wide, [a, b]) = (inst.ty == Ty::B64, [0, 1].map(|n| self.part(inst.args[n], part)));
        let op = if inst.op == Op::FMin { V::Minps } else { V::Maxps };
        let plain = self.push(self.template(op, wide, &[a, b], 0), Class::Vector);
        if self.isa == Isa::Avx512 {
            let table = self.constant(if wide {
                Fixed::Wide(KEEP_UNLESS_NUMBER.into())
            } else {
                Fixed::Word(KEEP_UNLESS_NUMBER)
            });
            return self.template(V::Fixupimmps, wide, &[a, plain, table], 0);
        }
        let is_nan = self.push(self.template(V::Cmpps, wide, &[b, b], FloatPredicate::Unordered as u32), Class::Vector);
        self.template(V::Blendvps, false, &[plain, a, is_nan], 0)
    }

    fn multiply_high(&mut self, op: V, a: Value, b: Value) -> Row {
        let even = [self.vector(a), self.vector(b)];
        let odd = even.map(|row| {
            if self.stream.as_fixed(row).is_some() && !row.varies() { row } else { self.op(V::Permilps, &[row], 0xf5) }
        });
        let products = [even, odd].map(|sources| self.op(op, &sources, 0));
        let high_words = self.op(V::Shufps, &products, 0xdd);
        self.op(V::Permilps, &[high_words], 0xd8)
    }

    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Row {
        let (mask, kept) = (self.mask(condition), self.vector(otherwise));
        let inner = self.function[then];
        if self.labels[then].is_absorbed && is_maskable(self.function, &inner) {
            let mut template = self.single(&inner, 0);
            template.operands[3] = mask;
            let own = template.operands[..3].iter().position(|&row| row == kept);
            match (inner.op, own, &mut template.op) {
                (Op::Fma, Some(n), _) => {
                    return self.push(template.tied(1 << n).foldable(0b111 & !(1 << n)), Class::Vector);
                }
                (Op::Fma, None, _) => {}
                (_, _, X86::Vector(_, modifiers)) if otherwise == Value::ZERO => {
                    *modifiers |= Modifiers::ZEROING;
                    return self.push(template, Class::Vector);
                }
                _ => {
                    template.operands[2] = kept;
                    return self.push(template.tied(0b100), Class::Vector);
                }
            }
        }
        let chosen = self.vector(then);
        match self.isa {
            Isa::Avx512 => self.op(V::Blendmps, &[kept, chosen, Row::NONE, mask], 0),
            Isa::Avx2 if otherwise == Value::ZERO => self.op(V::Pand, &[mask, chosen], 0),
            Isa::Avx2 if then == Value::ZERO => self.op(V::Pandn, &[mask, kept], 0),
            Isa::Avx2 => self.op(V::Blendvps, &[kept, chosen, mask], 0),
        }
    }
}
