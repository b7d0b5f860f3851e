//! Trigonometric and exponential functions on floats, as short minimax polynomials.

use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, LN_2, LOG2_E, PI};

use super::bits::copy_sign;
use crate::ops::Operation;
use crate::ssa::{Builder, Value};

/// Adding this rounds a float below 2^22 to an integer, which then stands in the sum's low bits.
const ROUNDER: f32 = 12582912.0;

pub(super) fn apply(b: &Builder, operation: Operation, x: Value, y: Value) -> Value {
    use Operation::*;
    let exp = |x| exp2(b, b.fmul(x, LOG2_E));
    let log = |x| b.fmul(log2(b, x), LN_2);
    let half_exp = |x| exp2(b, b.fma(x, LOG2_E, -1.0));
    // Near zero the formulas cancel, while these odd functions are their argument to within rounding.
    let odd = |formula| b.select(b.flt(b.fabs(x), 1.0 / 1024.0), x, formula);
    match operation {
        Sin => HalfTurns::of(b, x).sine(b),
        Cos => HalfTurns::of(b, x).cosine(b),
        Tan => {
            let angle = HalfTurns::of(b, x);
            // Near a pole, the cosine keeps its relative accuracy only as the sine of what is left of the quarter turn.
            const QUARTER_REST: f32 = (std::f64::consts::FRAC_PI_2 - FRAC_PI_2 as f64) as f32;
            let rest = b.fadd(b.fsub(FRAC_PI_2, b.fabs(angle.rest)), QUARTER_REST);
            b.fdiv(angle.sine_of_rest(b), HalfTurns { rest, square: b.fmul(rest, rest), ..angle }.sine_of_rest(b))
        }
        Asin => asin(b, x),
        Acos => acos(b, x),
        Atan => atan2(b, x, b.value(1.0)),
        Sinh => odd(b.fsub(half_exp(x), half_exp(b.fneg(x)))),
        Cosh => b.fadd(half_exp(x), half_exp(b.fneg(x))),
        Tanh => {
            let power = exp2(b, b.flesser(30.0, b.fmul(x, 2.0 * LOG2_E)));
            odd(b.fdiv(b.fsub(power, 1.0), b.fadd(power, 1.0)))
        }
        Asinh => odd(copy_sign(b, log(b.fadd(b.fabs(x), b.fsqrt(b.fma(x, x, 1.0)))), x)),
        Acosh => log(b.fadd(x, b.fsqrt(b.fma(x, x, -1.0)))),
        Atanh => odd(b.fmul(log2(b, b.fdiv(b.fadd(x, 1.0), b.fsub(1.0, x))), 0.5 * LN_2)),
        Pow => pow(b, x, y),
        Exp => exp(x),
        Log => log(x),
        Exp2 => exp2(b, x),
        Log2 => log2(b, x),
        _ => unreachable!("{operation:?} has no floating-point overload"),
    }
}

/// The constant term comes first.
pub fn polynomial(b: &Builder, x: Value, coefficients: &[f32]) -> Value {
    let highest_first = coefficients.iter().rev().map(|&coefficient| b.value(coefficient));
    highest_first.reduce(|sum, coefficient| b.fma(sum, x, coefficient)).unwrap_or(Value::ZERO)
}

/// `x + x^3 * polynomial(x^2)`.
fn odd_polynomial(b: &Builder, x: Value, square: Value, coefficients: &[f32]) -> Value {
    b.fma(b.fmul(x, square), polynomial(b, square, coefficients), x)
}

/// An angle as a whole number of half turns and a rest within a quarter turn. Sine and cosine share it.
struct HalfTurns {
    /// The sign bit, when the number is odd.
    sign: Value,
    rest: Value,
    /// Of the rest.
    square: Value,
}

impl HalfTurns {
    const LARGEST_REST: f32 = FRAC_PI_2 + 0.003;

    fn of(b: &Builder, x: Value) -> Self {
        const PI_REST: f32 = (std::f64::consts::PI - PI as f64) as f32;
        let shifted = b.fma(x, FRAC_1_PI, ROUNDER);
        let count = b.fsub(shifted, ROUNDER);
        let rest = b.fma(count, -PI_REST, b.fma(count, -PI, x));
        Self { sign: b.shl(shifted, 31), rest, square: b.fmul(rest, rest) }
    }

    fn sine_of_rest(&self, b: &Builder) -> Value {
        odd_polynomial(b, self.rest, self.square, &[-0.1666666, 0.008333063, -0.00019809358, 2.6052091e-6])
    }

    /// The square is bounded, which keeps the result within [-1, 1] where the angle is too large to reduce.
    fn cosine_of_rest(&self, b: &Builder) -> Value {
        let square = b.flesser(Self::LARGEST_REST * Self::LARGEST_REST * 1.01, self.square);
        polynomial(b, square, &[1.0, -0.4999993, 0.04166396, -0.001385568, 2.318843e-5])
    }

    fn sine(&self, b: &Builder) -> Value {
        b.xor(b.flesser(1.0, b.fgreater(-1.0, self.sine_of_rest(b))), self.sign)
    }

    fn cosine(&self, b: &Builder) -> Value {
        b.xor(self.cosine_of_rest(b), self.sign)
    }
}

fn asin(b: &Builder, x: Value) -> Value {
    // Above a half, asin(x) is pi/2 - 2 asin(sqrt((1 - x) / 2)).
    let magnitude = b.fabs(x);
    let is_small = b.fle(magnitude, 0.5);
    let square = b.select(is_small, b.fmul(x, x), b.fma(magnitude, -0.5, 0.5));
    let reduced = b.select(is_small, magnitude, b.fsqrt(square));
    let angle = odd_polynomial(b, reduced, square, &[0.16665563, 0.07540936, 0.040007174, 0.050010875]);
    copy_sign(b, b.select(is_small, angle, b.fma(angle, -2.0, FRAC_PI_2)), x)
}

fn acos(b: &Builder, x: Value) -> Value {
    const RATIO: [f32; 7] = [FRAC_PI_2, -0.21458527, 0.08875567, -0.04880261, 0.026900098, -0.011146355, 0.0022960128];
    let magnitude = b.fabs(x);
    let angle = b.fmul(b.fsqrt(b.fsub(1.0, magnitude)), polynomial(b, magnitude, &RATIO));
    b.select(b.flt(x, 0.0), b.fsub(PI, angle), angle)
}

/// Gives zero at the origin.
pub(super) fn atan2(b: &Builder, y: Value, x: Value) -> Value {
    const TERMS: [f32; 6] = [-0.3332849, 0.19897874, -0.13544576, 0.08484103, -0.03779671, 0.008106364];
    let (across, up) = (b.fabs(x), b.fabs(y));
    let ratio = b.fdiv(b.flesser(across, up), b.fgreater(f32::MIN_POSITIVE, b.fgreater(up, across)));
    let octant = odd_polynomial(b, ratio, b.fmul(ratio, ratio), &TERMS);
    let quadrant = b.select(b.flt(across, up), b.fsub(FRAC_PI_2, octant), octant);
    b.or(b.select(b.flt(x, 0.0), b.fsub(PI, quadrant), quadrant), b.and(y, i32::MIN))
}

pub fn exp2(b: &Builder, x: Value) -> Value {
    let x = b.clamp_exponent(x);
    let (whole, terms) = (b.floor(x), [1.0, 0.6931513, 0.24016444, 0.055799913, 0.009017031, 0.00186713]);
    b.scale(polynomial(b, b.fsub(x, whole), &terms), whole)
}

pub fn log2(b: &Builder, x: Value) -> Value {
    const TERMS: [f32; 8] =
        [1.4426948, -0.72135717, 0.48093945, -0.36008722, 0.28670746, -0.25006905, 0.23689036, -0.14574444];
    // Splits x so that the significand lies between sqrt(1/2) and sqrt(2).
    let shifted = b.sub(x, FRAC_1_SQRT_2.to_bits());
    let excess = b.fsub(b.add(b.and(shifted, 0x7f_ffff), FRAC_1_SQRT_2.to_bits()), 1.0);
    b.log_edges(b.fma(polynomial(b, excess, &TERMS), excess, b.int_to_float(b.sar(shifted, 23))), x)
}

/// GLSL leaves a negative base undefined, but shaders rely on it when the exponent is a whole constant. Any other base
/// gives the same bits whether or not the exponent is known.
pub fn pow(b: &Builder, x: Value, y: Value) -> Value {
    let power = |base| exp2(b, b.fmul(log2(b, base), y));
    match b.as_float(y).map(|exponent| exponent.abs() % 2.0) {
        Some(0.0) => power(b.fabs(x)),
        Some(1.0) => {
            let magnitude = power(b.fabs(x));
            b.select(b.flt(x, 0.0), b.fneg(magnitude), magnitude)
        }
        _ => power(x),
    }
}

/// `pow` by multiplications or a root, where the exponent allows. It rounds differently, so it is an inexact rewrite.
pub fn pow_by_constant(b: &Builder, x: Value, exponent: f64) -> Option<Value> {
    let count = exponent as u32;
    if exponent == 0.5 {
        return Some(b.fsqrt(x));
    } else if f64::from(count) != exponent || !(1..=64).contains(&count) {
        return None;
    }
    let square_and_multiply = |power, bit| {
        let square = b.fmul(power, power);
        if count >> bit & 1u32 == 1 { b.fmul(square, x) } else { square }
    };
    Some((0..count.ilog2()).rev().fold(x, square_and_multiply))
}
