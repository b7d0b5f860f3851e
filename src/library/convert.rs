//! Constructors, and conversions between scalar types.

use super::{Argument, Components, ty_of};
use crate::ops::{Scalar, Shape};
use crate::ssa::{Builder, Value};

const TWO_TO_31: f64 = 2147483648.0;
/// The high word of 2^52: a double whose low word counts in ones.
const COUNTS_IN_ONES: u32 = 0x4330_0000;

pub fn convert(b: &Builder, x: Value, from: Scalar, to: Scalar) -> Value {
    use Scalar::*;
    match (from, to) {
        (Bool, Bool) | (Int | Uint, Int | Uint) | (Float, Float) | (Double, Double) => x,
        (Bool, Int | Uint) => b.select(x, 1, 0),
        (Bool, Float | Double) => b.select(x, b.float(ty_of(to), 1.0), 0.0),
        (Int | Uint, Bool) => b.ne(x, 0),
        (Float | Double, Bool) => b.fne(x, 0.0),
        (Int, Float) => b.int_to_float(x),
        (Int, Double) => b.int_to_double(x),
        (Uint, Float) => b.fma(b.int_to_float(b.shr(x, 16)), 65536.0, b.int_to_float(b.and(x, 0xffff))),
        (Uint, Double) => b.fsub(b.pack(x, COUNTS_IN_ONES), b.pack(0, COUNTS_IN_ONES)),
        (Float | Double, Int) => b.float_to_int(x),
        (Float | Double, Uint) => {
            let upper_half = b.xor(b.float_to_int(b.fsub(x, TWO_TO_31)), i32::MIN);
            b.select(b.flt(x, TWO_TO_31), b.float_to_int(x), upper_half)
        }
        (Float, Double) => b.float_to_double(x),
        (Double, Float) => b.double_to_float(x),
    }
}

pub(super) fn construct(b: &Builder, arguments: &[Argument], result: Shape) -> Components {
    let converted =
        |argument: &Argument, n: usize| convert(b, argument.values[n], argument.shape.scalar, result.scalar);
    let rows = usize::from(result.rows);
    let cells = (0..result.components()).map(|n| (n / rows, n % rows));
    let number = |value| b.float(ty_of(result.scalar), value);
    match arguments {
        [only] if only.values.len() == 1 => {
            let value = converted(only, 0);
            cells.map(|(column, row)| if result.is_matrix() && column != row { number(0.0) } else { value }).collect()
        }
        [only] if only.shape.is_matrix() && result.is_matrix() => {
            let (columns, rows) = (usize::from(only.shape.columns), usize::from(only.shape.rows));
            let cell = |(column, row)| match column < columns && row < rows {
                true => converted(only, column * rows + row),
                false => number(f64::from(column == row)),
            };
            cells.map(cell).collect()
        }
        _ => {
            let all = arguments.iter().flat_map(|argument| (0..argument.values.len()).map(move |n| (argument, n)));
            all.take(result.components()).map(|(argument, n)| converted(argument, n)).collect()
        }
    }
}
