//! Operations on integers and Booleans.

use super::convert::convert;
use crate::ops::{Operation, Scalar};
use crate::ssa::{Builder, Value};

pub(super) fn componentwise(b: &Builder, operation: Operation, signed: bool, [x, y, z, w]: [Value; 4]) -> Value {
    use Operation::*;
    let less = |x, y| if signed { b.lt(x, y) } else { b.ult(x, y) };
    let less_equal = |x, y| if signed { b.le(x, y) } else { b.ule(x, y) };
    let min = |x, y| if signed { b.min(x, y) } else { b.umin(x, y) };
    let max = |x, y| if signed { b.max(x, y) } else { b.umax(x, y) };
    let shift_right = |x, count| if signed { b.sar(x, count) } else { b.shr(x, count) };
    match operation {
        Negate => b.sub(0, x),
        Not => b.not(x),
        Add => b.add(x, y),
        Subtract => b.sub(x, y),
        Multiply => b.mul(x, y),
        Divide => divide(b, x, y, signed),
        Remainder => remainder(b, x, y, signed),
        ShiftLeft => b.shl(x, b.and(y, 31)),
        ShiftRight => shift_right(x, b.and(y, 31)),
        And => b.and(x, y),
        Or => b.or(x, y),
        Xor => b.xor(x, y),
        Less => less(x, y),
        LessEqual => less_equal(x, y),
        Greater => less(y, x),
        GreaterEqual => less_equal(y, x),
        Abs => b.abs(x),
        Sign => b.min(b.max(x, -1), 1),
        Min => min(x, y),
        Max => max(x, y),
        Clamp => min(max(x, y), z),
        Carry => b.select(b.ult(b.add(x, y), x), 1, 0),
        Borrow => b.select(b.ult(x, y), 1, 0),
        MultiplyHigh if signed => b.mul_high_signed(x, y),
        MultiplyHigh => b.mul_high_unsigned(x, y),
        BitfieldExtract => shift_right(b.shl(b.shr(x, y), b.sub(32, z)), b.sub(32, z)),
        BitfieldInsert => {
            let field = b.shl(b.not(b.shl(-1, w)), z);
            b.xor(x, b.and(b.xor(x, b.shl(y, z)), field))
        }
        BitfieldReverse => {
            let swap = |x, (count, mask): (u32, u32)| b.or(b.and(b.shr(x, count), mask), b.shl(b.and(x, mask), count));
            let bytes = b.shuffle_bytes(x, [3, 2, 1, 0].map(Some));
            [(4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)].into_iter().fold(bytes, swap)
        }
        BitCount => {
            let twos = b.sub(x, b.and(b.shr(x, 1), 0x5555_5555));
            let fours = b.add(b.and(twos, 0x3333_3333), b.and(b.shr(twos, 2), 0x3333_3333));
            b.shr(b.mul(b.and(b.add(fours, b.shr(fours, 4)), 0x0f0f_0f0f), 0x0101_0101), 24)
        }
        FindLsb => highest_bit(b, b.and(x, b.sub(0, x))),
        FindMsb if signed => highest_bit(b, b.xor(x, b.sar(x, 31))),
        FindMsb => highest_bit(b, x),
        _ => unreachable!("{operation:?} has no integer overload"),
    }
}

/// Gives -1 for zero.
fn highest_bit(b: &Builder, x: Value) -> Value {
    // Without neighbouring ones, the conversion cannot round up to the next power of two.
    let sparse = b.and(x, b.not(b.shr(x, 1)));
    b.select(b.lt(x, 0), 31, b.max(b.sub(b.shr(b.int_to_float(sparse), 23), 127), -1))
}

/// Truncates. Division by zero sets every bit.
pub fn divide(b: &Builder, x: Value, y: Value, signed: bool) -> Value {
    match b.as_constant(y).map(|bits| bits as u32) {
        Some(divisor @ 1..) if signed => {
            let magnitude = divide_by_constant(b, b.abs(x), (divisor as i32).unsigned_abs());
            let sign = b.sar(b.xor(x, divisor & 1 << 31), 31);
            b.sub(b.xor(magnitude, sign), sign)
        }
        Some(divisor @ 1..) => divide_by_constant(b, x, divisor),
        _ => {
            // A double holds the quotient closely enough that truncating it is exact.
            let scalar = if signed { Scalar::Int } else { Scalar::Uint };
            let [dividend, divisor] = [x, y].map(|each| convert(b, each, scalar, Scalar::Double));
            b.select(b.eq(y, 0), -1, convert(b, b.fdiv(dividend, divisor), Scalar::Double, scalar))
        }
    }
}

/// Has the sign of `x`, and is `x` when `y` is zero.
pub fn remainder(b: &Builder, x: Value, y: Value, signed: bool) -> Value {
    match b.as_constant(y) {
        Some(divisor) if !signed && divisor.is_power_of_two() => b.and(x, divisor as u32 - 1),
        _ => b.sub(x, b.mul(divide(b, x, y, signed), y)),
    }
}

/// Granlund and Montgomery, "Division by invariant integers using multiplication", with a 33-bit multiplier.
fn divide_by_constant(b: &Builder, x: Value, divisor: u32) -> Value {
    if divisor.is_power_of_two() {
        return b.shr(x, divisor.trailing_zeros());
    }
    let bits = divisor.ilog2() + 1;
    let multiplier = (((1u64 << bits) - u64::from(divisor)) << 32) / u64::from(divisor) + 1;
    let estimate = b.mul_high_unsigned(x, multiplier as u32);
    b.shr(b.add(b.shr(b.sub(x, estimate), 1), estimate), bits - 1)
}
