//! The maths built-ins against `f64`, and the results that GLSL leaves undefined.
//!
//! `SAMPLES=16000000 cargo test --release --test numerics -- --nocapture` prints the table in docs/numerics.md.

mod accuracy;
mod edges;

use glslc_rs::*;

fn targets() -> impl Iterator<Item = Target> {
    Target::ALL.into_iter().filter(|target| {
        if !target.is_available() {
            eprintln!("skipped {target}: this CPU lacks it");
        }
        target.is_available()
    })
}

#[test]
fn a_precise_variable_leaves_other_expressions_fused() {
    // The square of the factor needs 25 bits, and rounds to the subtrahend.
    let residual = "factor * factor - 1.00048828125";
    let statements = format!("float factor = 1.000244140625 + float(n); precise float exact = {residual};");
    let evaluate = |expression| evaluate_after(&statements, expression, Target::Interp, &[[0.0; 2]])[0];
    assert_eq!((evaluate("exact"), evaluate(residual)), (0.0, 2f64.powi(-24)));
}

/// The value of an expression for each `x` and `y`.
fn evaluate(expression: &str, target: Target, operands: &[[f32; 2]]) -> Vec<f64> {
    evaluate_after("", expression, target, operands)
}

fn evaluate_after(statements: &str, expression: &str, target: Target, operands: &[[f32; 2]]) -> Vec<f64> {
    let text = &format!(
        "#version 460
        layout(local_size_x = 64) in;
        layout(std430) buffer Data {{ double data[]; }};
        void main() {{
            uint n = gl_GlobalInvocationID.x;
            vec2 operands = uintBitsToFloat(unpackDouble2x32(data[n]));
            float x = operands.x, y = operands.y, whole;
            int exponent;
            {statements}
            data[n] = double({expression});
        }}"
    );
    let options = Options { target, ..Options::default() };
    let program = Program::compile(&[Source { name: "maths.comp", text }], &options, &NoIncludes);
    let program = program.unwrap_or_else(|error| panic!("{error}"));
    let (mut data, groups) = (bytemuck::pod_collect_to_vec(operands), operands.len().div_ceil(64) as u32);
    let mut bindings = program.bindings();
    bindings.set_storage_block("Data", share(&mut data)).unwrap();
    bindings.bind().unwrap().dispatch(&mut Scratch::default(), [groups, 1, 1], 0..groups.into()).unwrap();
    data
}

/// Tells the zeros apart, but not the NaNs.
fn is_same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}
