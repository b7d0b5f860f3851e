//! The table of edge cases in docs/numerics.md.

use crate::{evaluate, is_same, targets};

const NAN: f32 = f32::NAN;
const INFINITY: f32 = f32::INFINITY;

#[rustfmt::skip]
const EDGES: &[(&str, [f32; 2], f32)] = &[
    ("min(x, y)", [NAN, 2.0], 2.0), ("min(x, y)", [2.0, NAN], 2.0),
    ("max(x, y)", [NAN, 2.0], 2.0), ("max(x, y)", [2.0, NAN], 2.0),
    ("min(x, y)", [-0.0, 0.0], 0.0), ("max(x, y)", [0.0, -0.0], -0.0),
    ("clamp(x, y, 3.0)", [NAN, 2.0], 2.0), ("clamp(x, y, 3.0)", [0.0, 5.0], 3.0),
    ("x * y", [1e-20, 1e-20], 0.0), ("x * y", [1e-40, 1e30], 0.0),
    ("x / y", [1.0, -0.0], -INFINITY), ("x / y", [0.0, 0.0], NAN),
    ("sqrt(x)", [-1.0, 0.0], NAN), ("inversesqrt(x)", [0.0, 0.0], INFINITY),
    ("log(x)", [0.0, 0.0], -INFINITY), ("log(x)", [-1.0, 0.0], NAN), ("log2(x)", [INFINITY, 0.0], INFINITY),
    ("log2(x)", [1024.0, 0.0], 10.0), ("exp2(x)", [10.0, 0.0], 1024.0),
    ("exp(x)", [-INFINITY, 0.0], 0.0), ("exp(x)", [89.0, 0.0], INFINITY), ("exp(x)", [NAN, 0.0], NAN),
    ("pow(x, y)", [0.0, 2.0], 0.0), ("pow(x, y)", [-2.0, 2.5], NAN), ("pow(x, y)", [0.0, 0.0], NAN),
    ("pow(x, 2.0)", [-2.0, 0.0], 4.0), ("(y = 2.0, pow(x, y))", [-2.0, 0.0], 4.0),
    ("(y = -3.0, pow(x, y))", [-2.0, 0.0], -0.125), ("pow(x, 101.0)", [-1.0, 0.0], -1.0),
    ("mod(x, y)", [0.5, 0.1], 0.0), ("mod(x, y)", [-0.5, -0.1], 0.0), ("mod(x, y)", [-1.0, 4.0], 3.0),
    ("sin(x)", [0.0, 0.0], 0.0), ("cos(x)", [0.0, 0.0], 1.0), ("sin(x)", [INFINITY, 0.0], NAN),
    ("asin(x)", [1.5, 0.0], NAN), ("acos(x)", [1.5, 0.0], NAN), ("acos(x)", [1.0, 0.0], 0.0),
    ("atan(x, y)", [0.0, 0.0], 0.0), ("atan(x)", [INFINITY, 0.0], std::f32::consts::FRAC_PI_2),
    ("tanh(x)", [INFINITY, 0.0], 1.0), ("tanh(x)", [-INFINITY, 0.0], -1.0), ("atanh(x)", [1.0, 0.0], INFINITY),
    ("sign(x)", [NAN, 0.0], 0.0), ("round(x)", [2.5, 0.0], 2.0), ("fract(x)", [-1e-20, 0.0], 1.0),
    ("mod(x, y)", [1.0, 0.0], NAN), ("normalize(vec2(x, y)).x", [0.0, 0.0], NAN),
    ("smoothstep(1.0, y, x)", [0.25, 0.0], 0.84375),
    ("int(x)", [NAN, 0.0], -2147483648.0), ("int(x)", [3e9, 0.0], -2147483648.0), ("int(uint(x))", [-2.0, 0.0], -2.0),
    ("int(x) / int(y)", [7.0, 0.0], -1.0), ("int(uint(x) / uint(y))", [7.0, 0.0], -1.0),
    ("int(x) / int(y)", [-2147483648.0, -1.0], -2147483648.0),
    ("int(x) % int(y)", [7.0, 0.0], 7.0), ("int(x) % int(y)", [-7.0, 2.0], -1.0),
    ("int(x) << int(y)", [1.0, 33.0], 2.0), ("int(x) >> int(y)", [4.0, 33.0], 2.0),
];

#[test]
fn edge_cases_are_as_documented_whether_run_or_folded() {
    let (targets, mut failures): (Vec<_>, _) = (targets().collect(), Vec::new());
    for &(expression, operands, expected) in EDGES {
        let [x, y] = operands.map(f32::to_bits);
        let folded = format!("(x = uintBitsToFloat({x}u), y = uintBitsToFloat({y}u), {expression})");
        for (expression, target) in targets.iter().flat_map(|&target| [(expression, target), (&folded, target)]) {
            let found = evaluate(expression, target, &[operands])[0];
            if !is_same(found, expected.into()) {
                failures.push(format!("{expression} on {target} gives {found:?} for {expected:?} at {operands:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
