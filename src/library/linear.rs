//! Geometric and matrix functions.

use super::{Argument, Components};
use crate::ops::Operation;
use crate::ssa::{Builder, Value};

fn sum_of_products(b: &Builder, mut pairs: impl Iterator<Item = (Value, Value)>) -> Value {
    let first = pairs.next().map_or(Value::ZERO, |(x, y)| b.fmul(x, y));
    pairs.fold(first, |sum, (x, y)| b.fma(x, y, sum))
}

pub fn dot(b: &Builder, x: &[Value], y: &[Value]) -> Value {
    sum_of_products(b, x.iter().copied().zip(y.iter().copied()))
}

fn length(b: &Builder, x: &[Value]) -> Value {
    if let [only] = x { b.fabs(*only) } else { b.fsqrt(dot(b, x, x)) }
}

pub fn geometric(b: &Builder, operation: Operation, arguments: &[Argument]) -> Components {
    use Operation::*;
    let [x, y, z] = [0, 1, 2].map(|n| arguments.get(n).map_or(&[][..], |argument| argument.values));
    let each = |component: &dyn Fn(usize) -> Value| (0..x.len()).map(component).collect::<Components>();
    match operation {
        Length => [length(b, x)].into(),
        Distance => [length(b, &each(&|n| b.fsub(x[n], y[n])))].into(),
        Dot => [dot(b, x, y)].into(),
        // Not fused, so that parallel vectors give zero.
        Cross => each(&|n| b.fsub(b.fmul(x[(n + 1) % 3], y[(n + 2) % 3]), b.fmul(x[(n + 2) % 3], y[(n + 1) % 3]))),
        Normalize if x.len() == 1 => [b.fdiv(x[0], b.fabs(x[0]))].into(),
        Normalize => {
            let scale = b.fdiv(1.0, length(b, x));
            each(&|n| b.fmul(x[n], scale))
        }
        FaceForward => {
            let faces = b.flt(dot(b, z, y), 0.0);
            each(&|n| b.select(faces, x[n], b.fneg(x[n])))
        }
        Reflect => {
            let scale = b.fmul(dot(b, y, x), -2.0);
            each(&|n| b.fma(scale, y[n], x[n]))
        }
        _ => refract(b, x, y, z[0]),
    }
}

fn refract(b: &Builder, incident: &[Value], normal: &[Value], ratio: Value) -> Components {
    // The double overload takes a float ratio before GLSL 4.60.
    let ratio = if b.ty(ratio) == b.ty(incident[0]) { ratio } else { b.float_to_double(ratio) };
    let cosine = dot(b, normal, incident);
    let k = b.fma(b.fmul(ratio, ratio), b.fma(cosine, cosine, -1.0), 1.0);
    let (scale, reflects) = (b.fneg(b.fma(ratio, cosine, b.fsqrt(k))), b.flt(k, 0.0));
    incident.iter().zip(normal).map(|(&i, &n)| b.select(reflects, 0.0, b.fma(scale, n, b.fmul(ratio, i)))).collect()
}

/// A vector on the left is a row, and one on the right a column.
pub fn product(b: &Builder, left: Argument, right: Argument) -> Components {
    let inner = usize::from(right.shape.rows);
    let rows = left.values.len() / inner;
    let cell = |n: usize| {
        let pairs = (0..inner).map(|k| (left.values[k * rows + n % rows], right.values[n / rows * inner + k]));
        sum_of_products(b, pairs)
    };
    (0..rows * usize::from(right.shape.columns)).map(cell).collect()
}

pub fn transpose(matrix: Argument) -> Components {
    let (columns, rows) = (usize::from(matrix.shape.columns), usize::from(matrix.shape.rows));
    (0..columns * rows).map(|n| matrix.values[n % columns * rows + n / columns]).collect()
}

/// The signed determinant of the matrix without one column and one row.
fn cofactor(b: &Builder, matrix: &[Value], size: usize, column: usize, row: usize) -> Value {
    let minor: Components =
        (0..size * size).filter(|n| n / size != column && n % size != row).map(|n| matrix[n]).collect();
    let determinant = determinant(b, &minor, size - 1);
    if (column + row).is_multiple_of(2) { determinant } else { b.fneg(determinant) }
}

pub fn determinant(b: &Builder, matrix: &[Value], size: usize) -> Value {
    match size {
        1 => matrix[0],
        2 => b.fsub(b.fmul(matrix[0], matrix[3]), b.fmul(matrix[1], matrix[2])),
        _ => sum_of_products(b, (0..size).map(|row| (matrix[row], cofactor(b, matrix, size, 0, row)))),
    }
}

pub fn inverse(b: &Builder, matrix: &[Value], size: usize) -> Components {
    let scale = b.fdiv(1.0, determinant(b, matrix, size));
    (0..size * size).map(|n| b.fmul(cofactor(b, matrix, size, n % size, n / size), scale)).collect()
}
