//! Normalized integers and half floats.

use super::Components;
use crate::ssa::{Builder, Value};

/// The integer of `bits` bits (at most 24) that stands for `x`. NaN gives the least.
pub fn float_to_normalized(b: &Builder, x: Value, bits: u32, signed: bool) -> Value {
    let clamped = b.fclamp(x, if signed { -1.0 } else { 0.0 }, 1.0);
    b.round_to_int(b.fmul(clamped, f64::from((1u32 << (bits - u32::from(signed))) - 1)))
}

/// Packs two or four floats into a word, the first lowest.
pub fn pack_normalized(b: &Builder, values: &[Value], signed: bool) -> Value {
    let bits = 32 / values.len() as u32;
    values.iter().zip(0..).fold(Value::ZERO, |word, (&x, n)| {
        let field = float_to_normalized(b, x, bits, signed);
        let field = if signed { b.and(field, (1u32 << bits) - 1) } else { field };
        b.or(word, b.shl(field, n * bits))
    })
}

pub fn unpack_normalized(b: &Builder, word: Value, count: u32, signed: bool) -> Components {
    let bits = 32 / count;
    let largest = (1u32 << (bits - u32::from(signed))) - 1;
    let scaled = |field| b.fdiv(b.int_to_float(field), f64::from(largest));
    let component = |n: u32| match signed {
        true => b.fmax(scaled(b.sar(b.shl(word, 32 - bits - n * bits), 32 - bits)), -1.0),
        false => scaled(b.and(b.shr(word, n * bits), largest)),
    };
    (0..count).map(component).collect()
}

/// What separates the exponent fields of a half and a float, at a float's bit position.
const REBIAS: u32 = (127 - 15) << 23;

/// The magnitude of `x` as a float with 5 exponent bits and `mantissa_bits` more, rounded to even. The result is not
/// limited to that format's range, and means nothing for a NaN.
fn round_magnitude(b: &Builder, x: Value, mantissa_bits: u32) -> Value {
    let dropped_bits = 23 - mantissa_bits;
    let magnitude = b.fabs(x);
    let below_half = (1u32 << (dropped_bits - 1)) - 1;
    let rounded = b.add(b.add(magnitude, below_half.wrapping_sub(REBIAS)), b.and(b.shr(magnitude, dropped_bits), 1));
    let denormal = b.round_to_int(b.fmul(magnitude, 2f64.powi(14 + mantissa_bits as i32)));
    b.select(b.flt(magnitude, 2f64.powi(-14)), denormal, b.shr(rounded, dropped_bits))
}

/// Rounds to even, and overflows to infinity. The result's upper half is clear.
pub fn float_to_half(b: &Builder, x: Value) -> Value {
    let finite = b.umin(round_magnitude(b, x, 10), 0x7c00);
    b.or(b.select(b.is_nan(x), 0x7e00, finite), b.and(b.shr(x, 16), 0x8000))
}

/// A channel of 16 bits with a sign, or of 11 or 10 without one (OpenGL 4.6 §2.3.4). A finite value stays finite.
pub fn float_to_small_float(b: &Builder, x: Value, bits: u32) -> Value {
    let is_signed = bits == 16;
    let mantissa_bits = bits - 5 - u32::from(is_signed);
    let infinity = 31u32 << mantissa_bits;
    let x = if is_signed { x } else { b.fgreater(0.0, x) };
    let finite = b.umin(round_magnitude(b, x, mantissa_bits), infinity - 1);
    let not_finite = b.select(b.is_nan(x), infinity | 1 << (mantissa_bits - 1), infinity);
    let magnitude = b.select(b.flt(b.fabs(x), f32::INFINITY), finite, not_finite);
    if is_signed { b.or(magnitude, b.and(b.shr(x, 16), 0x8000)) } else { magnitude }
}

/// Reads the word's lower half.
pub fn half_to_float(b: &Builder, word: Value) -> Value {
    let magnitude = b.and(word, 0x7fff);
    let normal = b.add(b.shl(magnitude, 13), b.select(b.lt(magnitude, 0x7c00), REBIAS, 2 * REBIAS));
    let tiny = b.fmul(b.int_to_float(magnitude), 2f64.powi(-24));
    b.or(b.select(b.lt(magnitude, 0x400), tiny, normal), b.and(b.shl(word, 16), i32::MIN))
}
