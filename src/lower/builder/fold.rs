//! Constant folding. The types that run fold through the SSA builder, and the other sizes of integer here.

use smallvec::SmallVec;

use crate::hir::Number;
use crate::language::ScalarType;
use crate::library::Folder;
use crate::ops::{Operation, Scalar, Shape};

pub type Bits = SmallVec<u64, 4>;

fn is_sized_integer(number: Number) -> bool {
    number.is_integer() && number.scalar_bytes() != 4
}

fn is_signed(number: Number) -> bool {
    number.stand_in().scalar == Scalar::Int
}

/// The value of one component of an integer or Boolean constant.
pub fn decode_integer(number: Number, bits: u64) -> i128 {
    let unused_bits = 64 - 8 * number.scalar_bytes();
    match is_signed(number) {
        true => ((bits << unused_bits) as i64 >> unused_bits).into(),
        false => (bits << unused_bits >> unused_bits).into(),
    }
}

/// Wraps a value to the type's range. One of fewer than 32 bits is held as the `int` or `uint` of the same value.
pub fn encode_integer(number: Number, value: i128) -> u64 {
    match number.scalar_bytes() {
        _ if number.is_bool() => u64::from(value != 0),
        8 => value as u64,
        _ => (decode_integer(number, value as u64) as u32).into(),
    }
}

/// The components of the result, unless the operation has no constant value on these types.
pub fn fold(folder: &mut Folder, operation: Operation, operands: &[(Number, &[u64])], result: Number) -> Option<Bits> {
    if !is_sized_integer(result) && !operands.iter().any(|&(number, _)| is_sized_integer(number)) {
        let operands: SmallVec<(Shape, &[u64]), 4> =
            operands.iter().map(|&(number, bits)| (number.stand_in(), bits)).collect();
        let bits = Bits::from(folder.fold(operation, &operands, result.stand_in()));
        return Some(bits.into_iter().map(|component| round_if_half(folder, result, component)).collect());
    }
    if operation == Operation::Construct {
        return construct(folder, operands, result);
    }
    let fold_component = |component: usize| {
        let mut values = [0; 3];
        for (value, &(number, bits)) in values.iter_mut().zip(operands) {
            *value = decode_integer(number, bits[component.min(bits.len() - 1)]);
        }
        let value = apply_to_integers(operation, values, 8 * operands[0].0.scalar_bytes())?;
        Some(encode_integer(result, value))
    };
    (0..result.components()).map(fold_component).collect()
}

/// A half float is held as the `float` of the same value.
pub fn round_if_half(folder: &mut Folder, number: Number, bits: u64) -> u64 {
    if number.scalar != ScalarType::Float16 {
        return bits;
    }
    let (pair, word) = (Shape::vector(Scalar::Float, 2), Shape::vector(Scalar::Uint, 1));
    let packed = folder.fold(Operation::PackHalf, &[(pair, &[bits, 0])], word)[0];
    folder.fold(Operation::UnpackHalf, &[(word, &[packed])], pair)[0]
}

/// Converts each operand to the result's scalar type, so that only arranging the components is left.
fn construct(folder: &mut Folder, operands: &[(Number, &[u64])], result: Number) -> Option<Bits> {
    let converted: Vec<Bits> = operands
        .iter()
        .map(|&(number, bits)| bits.iter().map(|&bits| convert(number, bits, result)).collect())
        .collect();
    if result.is_floating() {
        let shapes = operands.iter().map(|&(number, _)| number.with_scalar(result.scalar));
        let operands: Vec<(Number, &[u64])> =
            shapes.zip(&converted).map(|(number, bits)| (number, &bits[..])).collect();
        return fold(folder, Operation::Construct, &operands, result);
    }
    // A lone scalar fills the vector.
    Some(converted.iter().flatten().copied().cycle().take(result.components()).collect())
}

fn convert(from: Number, bits: u64, to: Number) -> u64 {
    if !from.is_floating() {
        let value = decode_integer(from, bits);
        return match to.stand_in().scalar {
            Scalar::Double => (value as f64).to_bits(),
            Scalar::Float => (value as f32).to_bits().into(),
            _ => encode_integer(to, value),
        };
    }
    let value =
        if from.scalar == ScalarType::Double { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() };
    match to.stand_in().scalar {
        Scalar::Double => value.to_bits(),
        Scalar::Float => (value as f32).to_bits().into(),
        Scalar::Bool => u64::from(value != 0.0),
        _ => encode_integer(to, value as i128),
    }
}

/// The undefined cases give what they give on 32 bits.
fn apply_to_integers(operation: Operation, [x, y, z]: [i128; 3], bit_count: u32) -> Option<i128> {
    use Operation::*;
    let shift_count = y as u32 % bit_count;
    Some(match operation {
        Negate => -x,
        Not => !x,
        Add => x + y,
        Subtract => x - y,
        Multiply => x.wrapping_mul(y),
        Divide => x.checked_div(y).unwrap_or(-1),
        Remainder => x.checked_rem(y).unwrap_or(x),
        ShiftLeft => x << shift_count,
        ShiftRight => x >> shift_count,
        And => x & y,
        Or => x | y,
        Xor => x ^ y,
        Less => (x < y).into(),
        LessEqual => (x <= y).into(),
        Greater => (x > y).into(),
        GreaterEqual => (x >= y).into(),
        Equal => (x == y).into(),
        NotEqual => (x != y).into(),
        Abs => x.abs(),
        Sign => x.signum(),
        Min => x.min(y),
        Max => x.max(y),
        Clamp => x.max(y).min(z),
        Mix if z == 0 => x,
        Mix => y,
        _ => return None,
    })
}
