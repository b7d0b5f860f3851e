//! Taking floats and doubles apart.

use crate::ssa::{Builder, Ty, Value};

/// The word of a float or double that holds its sign and exponent.
struct Top {
    word: Value,
    /// The other word of a double.
    low: Option<Value>,
    shift: u32,
    bias: i32,
}

impl Top {
    fn of(b: &Builder, x: Value) -> Self {
        match b.ty(x) {
            Ty::B64 => Self { word: b.high(x), low: Some(b.low(x)), shift: 20, bias: 1023 },
            _ => Self { word: x, low: None, shift: 23, bias: 127 },
        }
    }

    fn replaced(&self, b: &Builder, word: Value) -> Value {
        self.low.map_or(word, |low| b.pack(low, word))
    }
}

pub fn copy_sign(b: &Builder, magnitude: Value, sign: Value) -> Value {
    let top = Top::of(b, magnitude);
    top.replaced(b, b.or(b.and(top.word, i32::MAX), b.and(Top::of(b, sign).word, i32::MIN)))
}

pub fn modf_fraction(b: &Builder, x: Value) -> Value {
    let whole = b.trunc(x);
    copy_sign(b, b.select(b.feq(x, whole), 0.0, b.fsub(x, whole)), x)
}

pub fn frexp(b: &Builder, x: Value) -> (Value, Value) {
    let top = Top::of(b, x);
    let field = (2 * top.bias + 1) << top.shift;
    let significand = top.replaced(b, b.or(b.and(top.word, !field), (top.bias - 1) << top.shift));
    let exponent = b.sub(b.shr(b.and(top.word, field), top.shift), top.bias - 1);
    let is_zero = b.feq(x, 0.0);
    (b.select(is_zero, b.fmul(x, 0.0), significand), b.select(is_zero, 0, exponent))
}

pub fn ldexp(b: &Builder, x: Value, exponent: Value) -> Value {
    let top = Top { low: Top::of(b, x).low.map(|_| Value::ZERO), ..Top::of(b, x) };
    // Three steps, each within the range of a normal number, reach from the smallest to beyond the largest.
    let step = |(x, left): (Value, Value), _| {
        let part = b.min(b.max(left, 1 - top.bias), top.bias);
        (b.fmul(x, top.replaced(b, b.shl(b.add(part, top.bias), top.shift))), b.sub(left, part))
    };
    (0..3).fold((x, exponent), step).0
}
