//! Algebraic rewrites. Each keeps every bit of the result, NaN payloads and the flushing of denormals aside.

use super::emitter::Emitter;
use super::ir::{Inst, Value};
use super::memory::MemoryAccess;
use super::operation::Op;
use super::types::{Ty, Uniformity};

impl Emitter {
    /// A simpler way to get the instruction's value. A constant operand of a commuting operation is the second.
    #[inline]
    pub(super) fn simplify(&mut self, inst: &Inst) -> Option<Value> {
        use Op::*;
        let [a, b, c, _] = inst.args;
        let first = self.function[a];
        match inst.op {
            // A Boolean that went through a number, as one from `step` or from memory does.
            op if op.is_comparison() && self.chooses_constants(a) && self.function[b].op == Const => {
                let arms = [first.args[1], first.args[2]].map(|arm| self.op(inst.op, Ty::Bool, &[arm, b]));
                Some(self.op(Select, Ty::Bool, &[first.args[0], arms[0], arms[1]]))
            }
            FAdd | FSub | FMul | FDiv | Fma | FNeg | FAbs | FMin | FMax | FLesser | FGreater => {
                self.simplify_float(inst)
            }
            op if op.is_rounding() => {
                (first.op.is_rounding() || matches!(first.op, IntToFloat | IntToDouble)).then_some(a)
            }
            op if op.is_integer_comparison() && a == b => {
                Some(self.constant(Ty::Bool, matches!(op, Equal | LessEqual | LessEqualUnsigned).into()))
            }
            Add | Sub | Mul | ShiftLeft | ShiftRight | ShiftRightSigned | MinUnsigned | MaxUnsigned => {
                self.simplify_integer(inst)
            }
            And | Or | Xor | Not => self.simplify_logic(inst),
            Select => self.simplify_select(inst.ty, a, b, c),
            Copy => Some(a),
            Vary if first.uniformity == Uniformity::Lane => Some(a),
            Low if first.op == Pack => Some(first.args[0]),
            High if first.op == Pack => Some(first.args[1]),
            Pack if first.op == Low && self.operand_of(High, b) == Some(first.args[0]) => Some(first.args[0]),
            QuadShuffle | SwapPairs if first.uniformity <= Uniformity::Draw => Some(a),
            SwapPairs => self.operand_of(SwapPairs, a),
            Offset if b == Value::ZERO => Some(a),
            // An address that differs by lane must stay one step from its base.
            Offset
                if first.op == Offset && self.function.constant(b).is_none() && first.uniformity > Uniformity::Draw =>
            {
                let sum = self.op(Add, Ty::B32, &[first.args[1], b]);
                Some(self.op(Offset, Ty::Pointer, &[first.args[0], sum]))
            }
            Lookup if self.function[b].uniformity <= Uniformity::Draw => Some(self.lookup_as_load(inst)),
            InvariantLoad if first.op == Table && inst.ty == Ty::B32 && inst.access == MemoryAccess::CONSTANT => {
                let bits = *self.function.tables.get((first.immediate() + inst.immediate() / 4) as usize)?;
                Some(self.word(bits))
            }
            _ => None,
        }
    }

    /// A `Lookup` as a plain load, which is better when all lanes have the same index.
    pub fn lookup_as_load(&mut self, lookup: &Inst) -> Value {
        let bytes = self.with_constant(Op::ShiftLeft, lookup.args[1], 2);
        let address = self.op(Op::Offset, Ty::Pointer, &[lookup.args[0], bytes]);
        self.emit(Inst::new(Op::InvariantLoad, Ty::B32, &[address]).with_immediate(lookup.immediate()))
    }

    fn chooses_constants(&self, value: Value) -> bool {
        let Inst { op, args, .. } = self.function[value];
        op == Op::Select && args[1..3].iter().all(|&arm| self.function[arm].op == Op::Const)
    }

    fn operand_of(&self, op: Op, value: Value) -> Option<Value> {
        let inst = &self.function[value];
        (inst.op == op).then_some(inst.args[0])
    }

    pub fn with_constant(&mut self, op: Op, value: Value, bits: u32) -> Value {
        let constant = self.word(bits);
        self.op(op, Ty::B32, &[value, constant])
    }

    pub fn float(&mut self, ty: Ty, value: f64) -> Value {
        self.constant(ty, if ty == Ty::B64 { value.to_bits() } else { (value as f32).to_bits().into() })
    }

    #[inline]
    pub fn float_constant(&self, value: Value) -> Option<f64> {
        let bits = self.function.constant(value)?;
        Some(if self.function[value].ty == Ty::B64 { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() })
    }

    fn simplify_float(&mut self, inst: &Inst) -> Option<Value> {
        use Op::*;
        let ([a, b, c, _], ty) = (inst.args, inst.ty);
        let (first, second) = (self.function[a], self.function[b]);
        let is_negative_zero = |x: f64| x == 0.0 && x.is_sign_negative();
        Some(match (inst.op, self.float_constant(b)) {
            (FAdd, Some(x)) if is_negative_zero(x) => a,
            (FSub, Some(x)) => {
                let negated = self.float(ty, -x);
                self.op(FAdd, ty, &[a, negated])
            }
            (FAdd, _) if second.op == FNeg => self.op(FSub, ty, &[a, second.args[0]]),
            (FAdd, _) if first.op == FNeg => self.op(FSub, ty, &[b, first.args[0]]),
            (FSub, _) if second.op == FNeg => self.op(FAdd, ty, &[a, second.args[0]]),
            (FMul, Some(1.0)) => a,
            (FMul, Some(-1.0)) => self.op(FNeg, ty, &[a]),
            (FMul, Some(2.0)) => self.op(FAdd, ty, &[a, a]),
            (FMul | FDiv, _) if first.op == FNeg && (second.uniformity <= Uniformity::Draw || second.op == FNeg) => {
                let negated = self.op(FNeg, ty, &[b]);
                self.op(inst.op, ty, &[first.args[0], negated])
            }
            (FMul, _) if a == b && first.op == FAbs => self.op(FMul, ty, &[first.args[0], first.args[0]]),
            (FDiv, Some(x)) if x.to_bits() << 12 == 0 && (1e-30..1e30).contains(&x.abs()) => {
                let reciprocal = self.float(ty, 1.0 / x);
                self.op(FMul, ty, &[a, reciprocal])
            }
            (Fma, Some(1.0)) => self.op(FAdd, ty, &[a, c]),
            (Fma, Some(-1.0)) => self.op(FSub, ty, &[c, a]),
            (Fma, _) if self.float_constant(c).is_some_and(is_negative_zero) => self.op(FMul, ty, &[a, b]),
            (Fma, Some(y)) if ty == Ty::B32 => {
                // Two floats multiply exactly as doubles.
                let x = self.float_constant(a).filter(|x| (*x as f32).is_normal() || *x == 0.0)?;
                let product = (x * y) as f32;
                if f64::from(product) != x * y || product.is_subnormal() || (y as f32).is_subnormal() {
                    return None;
                }
                let product = self.word(product.to_bits());
                self.op(FAdd, ty, &[c, product])
            }
            (FNeg, _) if first.op == FNeg => first.args[0],
            (FAbs, _) if matches!(first.op, FNeg | FAbs) => self.op(FAbs, ty, &[first.args[0]]),
            (FGreater, Some(low)) if self.clamped_range(a).is_some_and(|[min, _]| min.total_cmp(&low).is_ge()) => a,
            (FLesser, Some(high)) if self.clamped_range(a).is_some_and(|[_, max]| max <= high && high != 0.0) => a,
            (FMin | FMax, _) => {
                let plain = if inst.op == FMin { FLesser } else { FGreater };
                if self.is_never_nan(b, 3) {
                    self.op(plain, ty, &[a, b])
                } else if self.float_constant(a).is_some_and(f64::is_normal) {
                    self.op(plain, ty, &[b, a])
                } else {
                    return None;
                }
            }
            _ => return None,
        })
    }

    /// The bounds of a value that has been clamped to constants, or that chooses between two.
    fn clamped_range(&self, value: Value) -> Option<[f64; 2]> {
        let Inst { op, args: [a, b, c, _], .. } = self.function[value];
        let bounds = match op {
            Op::FLesser if self.function[a].op == Op::FGreater => [self.function[a].args[1], b],
            Op::Select => [c, b],
            _ => return None,
        };
        let [min, max] = [self.float_constant(bounds[0])?, self.float_constant(bounds[1])?];
        let is_plain = |x: f64| x.to_bits() == 0 || (x as f32).is_normal();
        (min < max && is_plain(min) && is_plain(max)).then_some([min, max])
    }

    fn is_never_nan(&self, value: Value, depth: u32) -> bool {
        let Inst { op, args: [a, b, c, _], .. } = self.function[value];
        let never = |operand| depth > 0 && self.is_never_nan(operand, depth - 1);
        match op {
            Op::IntToFloat | Op::IntToDouble => true,
            Op::FLesser | Op::FGreater => never(b),
            Op::FMin | Op::FMax => never(a) || never(b),
            Op::FNeg | Op::FAbs => never(a),
            _ if op.is_rounding() => never(a),
            Op::Select => never(b) && never(c),
            _ => self.float_constant(value).is_some_and(|x| !x.is_nan()),
        }
    }

    /// A bound on a word, taken as unsigned.
    fn find_upper_bound(&self, value: Value, depth: u32) -> u32 {
        let inst @ Inst { op, args: [a, b, ..], .. } = self.function[value];
        let bound_of = |operand| if depth == 0 { u32::MAX } else { self.find_upper_bound(operand, depth - 1) };
        match op {
            Op::Const => inst.immediate(),
            Op::And | Op::MinUnsigned => bound_of(a).min(bound_of(b)),
            Op::ShiftRight if self.function[b].op == Op::Const => {
                bound_of(a).unbounded_shr(self.function[b].immediate())
            }
            _ => u32::MAX,
        }
    }

    fn simplify_integer(&mut self, inst: &Inst) -> Option<Value> {
        use Op::*;
        let [a, b, ..] = inst.args;
        let first = self.function[a];
        let inner = self.function.constant(first.args[1]).filter(|_| first.op == inst.op).map(|bits| bits as u32);
        Some(match (inst.op, self.function.constant(b).map(|bits| bits as u32)) {
            (Add | ShiftLeft | ShiftRight | ShiftRightSigned, Some(0)) | (Mul, Some(1)) => a,
            (Mul, Some(0)) => b,
            (Add, Some(n)) => self.with_constant(Add, first.args[0], n.wrapping_add(inner?)),
            (Sub, Some(n)) => self.with_constant(Add, a, n.wrapping_neg()),
            (Sub, _) if a == b => Value::ZERO,
            (MaxUnsigned, _) if a == b => a,
            (Mul, Some(n)) if n.is_power_of_two() => self.with_constant(ShiftLeft, a, n.trailing_zeros()),
            (ShiftLeft | ShiftRight, Some(n)) => self.with_constant(inst.op, first.args[0], n.saturating_add(inner?)),
            (MinUnsigned, Some(n)) if self.find_upper_bound(a, 2) <= n => a,
            _ => return None,
        })
    }

    fn simplify_logic(&mut self, inst: &Inst) -> Option<Value> {
        use Op::*;
        let ([a, b, ..], ty) = (inst.args, inst.ty);
        let first = self.function[a];
        let opposed = |this: &Self| this.operand_of(Not, a) == Some(b) || this.operand_of(Not, b) == Some(a);
        Some(match (inst.op, self.function.constant(b).map(|bits| bits as u32)) {
            (Not, _) if first.op == Not => first.args[0],
            (Not, _) => self.op(first.op.negate_and_swap()?, ty, &[first.args[1], first.args[0]]),
            (And, Some(0)) | (Or, Some(u32::MAX)) => b,
            (And, Some(u32::MAX)) | (Or | Xor, Some(0)) => a,
            (Xor, Some(u32::MAX)) => self.op(Not, ty, &[a]),
            (And, Some(n)) if n.wrapping_add(1).is_power_of_two() && self.find_upper_bound(a, 2) <= n => a,
            (And | Or, _) if a == b => a,
            (Xor, _) if a == b => self.constant(ty, 0),
            (And, _) if opposed(self) => self.constant(ty, 0),
            (Or, _) if opposed(self) => self.constant(ty, u32::MAX.into()),
            _ => return None,
        })
    }

    fn simplify_select(&mut self, ty: Ty, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        use Op::*;
        let (first, second) = (self.function[then], self.function[otherwise]);
        Some(if condition == Value::TRUE || then == otherwise || second.op == Undefined {
            then
        } else if condition == Value::FALSE || first.op == Undefined {
            otherwise
        } else if let Some(opposite) = self.operand_of(Not, condition) {
            self.op(Select, ty, &[opposite, otherwise, then])
        } else if first.op == Select && first.args[0] == condition {
            self.op(Select, ty, &[condition, first.args[1], otherwise])
        } else if second.op == Select && second.args[0] == condition {
            self.op(Select, ty, &[condition, then, second.args[2]])
        } else if ty == Ty::Bool {
            self.select_booleans(condition, then, otherwise)
        } else if ty == Ty::B64 {
            let halves = [Low, High].map(|half| {
                let [then, otherwise] = [then, otherwise].map(|arm| self.op(half, Ty::B32, &[arm]));
                self.op(Select, Ty::B32, &[condition, then, otherwise])
            });
            self.op(Pack, ty, &halves)
        } else {
            return None;
        })
    }

    fn select_booleans(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let mut logic = |op, operands: &[Value]| self.op(op, Ty::Bool, operands);
        let opposite = logic(Op::Not, &[condition]);
        if then == Value::TRUE || then == condition {
            logic(Op::Or, &[condition, otherwise])
        } else if otherwise == Value::TRUE || otherwise == opposite {
            logic(Op::Or, &[opposite, then])
        } else {
            let arms = [logic(Op::And, &[condition, then]), logic(Op::And, &[opposite, otherwise])];
            logic(Op::Or, &arms)
        }
    }
}
