//! Sweeps.

use std::f64::consts::PI;

use glslc_rs::Target;

use crate::{evaluate, is_same, targets};

/// The error that is allowed. These are within the specifications' bounds: GLSL's, or Vulkan's where it has none.
#[derive(Clone, Copy)]
enum Bound {
    Ulps(f64),
    Absolute(f64),
    /// Whichever is larger.
    Either(f64, f64),
    /// In ULP, from the operands.
    Growing(fn(f64, f64) -> f64),
}
use Bound::*;

type Domain = [f32; 2];
type Sweep = (&'static str, Domain, Domain, fn(f64, f64) -> f64, Bound);

const NONE: Domain = [0.0, 0.0];
const ALL: Domain = [f32::MIN, f32::MAX];
const POSITIVE: Domain = [f32::MIN_POSITIVE, f32::MAX];
const UNIT: Domain = [-1.0, 1.0];
const TURN: Domain = [-PI as f32, PI as f32];
const WIDE: Domain = [-1e5, 1e5];
const HUGE: Domain = [-1e18, 1e18];
const EXACT: Bound = Ulps(0.0);
const ROUNDED: Bound = Ulps(0.5);
const LOG_NEAR_ONE: Bound = Absolute(1.0 / (1 << 21) as f64);
const EXPONENTIAL: Bound = Growing(|x, _| 3.0 + 2.0 * x.abs());

#[rustfmt::skip]
const SWEEPS: &[Sweep] = &[
    ("x + y", HUGE, HUGE, |x, y| x + y, ROUNDED),
    ("x * y", HUGE, HUGE, |x, y| x * y, ROUNDED),
    ("x / y", HUGE, [1e-18, 1e18], |x, y| x / y, ROUNDED),
    ("fma(x, y, x)", HUGE, HUGE, |x, y| x.mul_add(y, x), ROUNDED),
    ("sqrt(x)", POSITIVE, NONE, |x, _| x.sqrt(), ROUNDED),
    ("inversesqrt(x)", POSITIVE, NONE, |x, _| 1.0 / x.sqrt(), Ulps(2.0)),
    ("exp2(x)", [-126.0, 127.99], NONE, |x, _| x.exp2(), Ulps(3.0)),
    ("exp(x)", [-87.0, 88.7], NONE, |x, _| x.exp(), EXPONENTIAL),
    ("log2(x)", [0.5, 2.0], NONE, |x, _| x.log2(), LOG_NEAR_ONE),
    ("log2(x)", [f32::MIN_POSITIVE, 0.5], NONE, |x, _| x.log2(), Ulps(3.0)),
    ("log2(x)", [2.0, f32::MAX], NONE, |x, _| x.log2(), Ulps(3.0)),
    ("log(x)", [0.5, 2.0], NONE, |x, _| x.ln(), LOG_NEAR_ONE),
    ("log(x)", [f32::MIN_POSITIVE, 0.5], NONE, |x, _| x.ln(), Ulps(3.0)),
    ("log(x)", [2.0, f32::MAX], NONE, |x, _| x.ln(), Ulps(3.0)),
    ("pow(x, y)", [1e-3, 1e3], [-8.0, 8.0], f64::powf, Growing(|x, y| 3.0 + y.abs() * (5.0 + 4.0 * x.log2().abs()))),
    ("pow(x, 2.2)", [1e-3, 1.0], NONE, |x, _| x.powf(2.2f32.into()), Growing(|x, _| 14.0 + 9.0 * x.log2().abs())),
    ("pow(x, 32.0)", [0.1, 10.0], NONE, |x, _| x.powi(32), Ulps(32.0)),
    ("sin(x)", TURN, NONE, |x, _| x.sin(), Absolute(1e-6)),
    ("sin(x)", WIDE, NONE, |x, _| x.sin(), Absolute(1e-6)),
    ("cos(x)", TURN, NONE, |x, _| x.cos(), Absolute(1e-6)),
    ("cos(x)", WIDE, NONE, |x, _| x.cos(), Absolute(1e-6)),
    ("tan(x)", [-1.57, 1.57], NONE, |x, _| x.tan(), Ulps(16.0)),
    ("asin(x)", UNIT, NONE, |x, _| x.asin(), Ulps(16.0)),
    ("acos(x)", UNIT, NONE, |x, _| x.acos(), Ulps(16.0)),
    ("atan(x)", ALL, NONE, |x, _| x.atan(), Ulps(32.0)),
    ("atan(x, y)", HUGE, [1e-18, 1e18], f64::atan2, Ulps(32.0)),
    ("atan(x, y)", HUGE, [-1e18, -1e-18], f64::atan2, Ulps(32.0)),
    ("sinh(x)", [-88.0, 88.0], NONE, |x, _| x.sinh(), Either(180.0, 5e-7)),
    ("cosh(x)", [-88.0, 88.0], NONE, |x, _| x.cosh(), EXPONENTIAL),
    ("tanh(x)", ALL, NONE, |x, _| x.tanh(), Absolute(5e-7)),
    ("asinh(x)", HUGE, NONE, |x, _| x.asinh(), Either(4.0, 5e-7)),
    ("acosh(x)", [1.0, 1e18], NONE, |x, _| x.acosh(), Either(4.0, 5e-7)),
    ("atanh(x)", [-0.9999, 0.9999], NONE, |x, _| x.atanh(), Either(4.0, 5e-7)),
    ("radians(x)", HUGE, NONE, |x, _| x.to_radians(), Ulps(1.5)),
    ("degrees(x)", HUGE, NONE, |x, _| x.to_degrees(), Ulps(1.5)),
    ("floor(x)", ALL, NONE, |x, _| x.floor(), EXACT),
    ("ceil(x)", ALL, NONE, |x, _| x.ceil(), EXACT),
    ("trunc(x)", ALL, NONE, |x, _| x.trunc(), EXACT),
    ("round(x)", WIDE, NONE, |x, _| x.round_ties_even(), EXACT),
    ("roundEven(x)", WIDE, NONE, |x, _| x.round_ties_even(), EXACT),
    ("abs(x) * sign(y)", ALL, [-1.0, -1e-30], |x, _| -x.abs(), EXACT),
    ("clamp(x, -1.0, y)", WIDE, [-1.0, 1e5], |x, y| x.clamp(-1.0, y), EXACT),
    ("step(x, y)", UNIT, UNIT, |x, y| f64::from(x <= y), EXACT),
    ("modf(x, whole)", ALL, NONE, |x, _| x.fract(), EXACT),
    ("ldexp(frexp(x, exponent), exponent)", ALL, NONE, |x, _| x, EXACT),
    ("fract(x)", ALL, NONE, |x, _| x - x.floor(), ROUNDED),
    ("mod(x, y)", [0.0, 1e3], [0.1, 10.0], |x, y| (x - y * f64::from((x as f32 / y as f32).floor())).max(0.0), ROUNDED),
    ("mix(x, 1.0, y)", [0.0, 1e5], [0.0, 1.0], |x, y| x * (1.0 - y) + y, Ulps(2.0)),
    ("smoothstep(0.0, y, x)", UNIT, [0.01, 1.0], |x, y| smooth((x / y).clamp(0.0, 1.0)), Absolute(5e-7)),
    ("length(vec2(x, y))", HUGE, [1e-14, 1e18], f64::hypot, Ulps(2.0)),
    ("distance(vec2(x, 1), vec2(y, 0))", WIDE, WIDE, |x, y| (x - y).hypot(1.0), Ulps(3.0)),
    ("normalize(vec2(x, y)).x", HUGE, [1e-14, 1e18], |x, y| x / x.hypot(y), Ulps(4.0)),
    ("dot(vec2(x, y), vec2(y, 1))", [0.0, 1e5], [1e-20, 1e5], |x, y| x * y + y, Ulps(1.5)),
    ("cross(vec3(x, y, 1), vec3(y, 1, x)).z", UNIT, UNIT, |x, y| x - y * y, Absolute(2e-7)),
    ("reflect(vec2(x, y), vec2(0.6, 0.8)).x", UNIT, UNIT, |x, y| x - 1.2 * (0.6 * x + 0.8 * y), Absolute(5e-7)),
    ("refract(vec2(0, x), vec2(0, 1), y).y", UNIT, [0.0, 0.9], |x, y| -(1.0 - y * y * (1.0 - x * x)).sqrt(), Absolute(5e-7)),
    ("determinant(mat2(x, y, y, 1))", UNIT, UNIT, |x, y| x - y * y, Absolute(2e-7)),
    ("inverse(mat2(2, x, y, 2))[0][1]", UNIT, UNIT, |x, y| -x / (4.0 - x * y), Ulps(4.0)),
    ("double(x) / double(y)", ALL, POSITIVE, |x, y| x / y, EXACT),
    ("sqrt(double(x))", POSITIVE, NONE, |x, _| x.sqrt(), EXACT),
    ("inversesqrt(double(x))", POSITIVE, NONE, |x, _| 1.0 / x.sqrt(), EXACT),
];

#[rustfmt::skip]
const SPECIAL: [f32; 16] = [
    0.0, 1e-40, f32::MIN_POSITIVE, 1e-20, 0.5, 0.99999994, 1.0, 1.0000001, 2.0, 2.5, 128.0, 8388609.0, 2147483648.0,
    f32::MAX, f32::INFINITY, f32::NAN,
];

fn smooth(t: f64) -> f64 {
    t * t * (3.0 - 2.0 * t)
}

fn signed_specials() -> impl Iterator<Item = f32> + Clone {
    SPECIAL.into_iter().flat_map(|x| [x, -x])
}

/// Evenly spread by value, or over the floats, or a special value or an end. Never a denormal.
fn sample(random: &mut fastrand::Rng, [low, high]: Domain) -> f32 {
    let rank = |x: f32| if x < 0.0 { -((-x).to_bits() as i32) } else { x.to_bits() as i32 };
    let x = match random.u32(..64) {
        0 => signed_specials().nth(random.usize(..2 * SPECIAL.len())).unwrap().max(low).min(high),
        1..32 => (f64::from(low) + (f64::from(high) - f64::from(low)) * random.f64()) as f32,
        _ => {
            let rank = random.i32(rank(low)..=rank(high));
            f32::from_bits(rank.unsigned_abs()).copysign(rank as f32)
        }
    };
    if x.is_subnormal() { 0.0 } else { x }
}

/// The distance between the floats around a number.
fn ulp(x: f64) -> f64 {
    f64::from_bits(x.abs().max(f32::MIN_POSITIVE.into()).to_bits() & 0x7ff << 52) * f64::from(f32::EPSILON)
}

fn describe(domain: Domain) -> String {
    if domain == NONE { String::new() } else { format!("{:.3e} to {:.3e}", domain[0], domain[1]) }
}

#[test]
fn errors_are_within_bounds() {
    let samples = std::env::var("SAMPLES").map_or(20_000, |count| count.parse().unwrap());
    let (mut random, mut failures) = (fastrand::Rng::with_seed(1), Vec::new());
    for &(expression, xs, ys, reference, bound) in SWEEPS {
        let operands: Vec<_> = (0..samples).map(|_| [xs, ys].map(|domain| sample(&mut random, domain))).collect();
        let (mut max_ulps, mut max_absolute, mut failure) = (0.0f64, 0.0f64, None);
        for (operands, found) in operands.iter().zip(evaluate(expression, Target::Auto, &operands)) {
            let [x, y] = operands.map(f64::from);
            let expected = reference(x, y);
            // What is this small may be flushed to zero, on the way or at the end.
            let is_flushed = expected.abs().max(found.abs()) < 1e-36;
            let (error, ulp) = (if is_flushed { 0.0 } else { (found - expected).abs() }, ulp(expected));
            let allowed = match bound {
                Ulps(ulps) => ulps * ulp,
                Absolute(absolute) => absolute,
                Either(ulps, absolute) => absolute.max(ulps * ulp),
                Growing(ulps) => ulps(x, y) * ulp,
            };
            if error > allowed || error.is_nan() {
                failure = Some(format!("{expression} gives {found:e} for {expected:e} at {operands:?}"));
            }
            match bound {
                Absolute(_) => max_absolute = max_absolute.max(error),
                Either(_, absolute) if allowed == absolute => max_absolute = max_absolute.max(error),
                _ => max_ulps = max_ulps.max(error / ulp),
            }
        }
        let error = match bound {
            Absolute(_) => format!("{max_absolute:.1e}"),
            Either(..) => format!("{max_ulps:.1} ULP or {max_absolute:.1e}"),
            Ulps(_) | Growing(_) => format!("{max_ulps:.1} ULP"),
        };
        println!("| `{expression}` | {} | {} | {error} |", describe(xs), describe(ys));
        failures.extend(failure);
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn targets_give_the_same_bits_for_special_values() {
    let operands: Vec<_> = signed_specials().flat_map(|x| signed_specials().map(move |y| [x, y])).collect();
    let targets: Vec<_> = targets().collect();
    for (expression, ..) in SWEEPS {
        let expected = evaluate(expression, Target::Interp, &operands);
        for &target in &targets {
            for (n, found) in evaluate(expression, target, &operands).into_iter().enumerate() {
                let (expected, at) = (expected[n], operands[n]);
                assert!(
                    is_same(found, expected),
                    "{expression} on {target} gives {found:e} for {expected:e} at {at:?}"
                );
            }
        }
    }
}

#[test]
fn sines_of_any_finite_angle_stay_within_one() {
    let mut random = fastrand::Rng::with_seed(2);
    let angles: Vec<_> = (0..50_000).map(|_| [sample(&mut random, ALL), 0.0]).collect();
    for expression in ["sin(x)", "cos(x)"] {
        for (angle, found) in angles.iter().zip(evaluate(expression, Target::Auto, &angles)) {
            assert!(found.abs() <= 1.0, "{expression} is {found} at {angle:?}");
        }
    }
}
