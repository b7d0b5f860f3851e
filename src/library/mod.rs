//! GLSL's operators, constructors and built-in functions, sampling included, each written once against the builder.

mod bits;
pub mod convert;
pub mod integer;
mod linear;
pub mod packing;
pub mod sampling;
pub mod transcendental;

use smallvec::SmallVec;

use crate::ops::{Operation, Scalar, Shape};
use crate::ssa::{Builder, Components, Ty, Value};

pub use linear::dot;

#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub shape: Shape,
    pub values: &'a [Value],
}

impl Argument<'_> {
    /// A scalar stands for every component.
    #[inline]
    pub fn at(&self, component: usize) -> Value {
        self.values[component.min(self.values.len() - 1)]
    }
}

pub fn ty_of(scalar: Scalar) -> Ty {
    match scalar {
        Scalar::Bool => Ty::Bool,
        Scalar::Double => Ty::B64,
        Scalar::Int | Scalar::Uint | Scalar::Float => Ty::B32,
    }
}

/// Whether `*` on these shapes is the product of linear algebra.
pub fn is_linear_product(left: Shape, right: Shape) -> bool {
    (left.is_matrix() || right.is_matrix()) && left.components() > 1 && right.components() > 1
}

pub fn apply(b: &Builder, operation: Operation, arguments: &[Argument], result: Shape) -> Components {
    use Operation::*;
    let (first, second) = (arguments[0], arguments[arguments.len().min(2) - 1]);
    let x = first.values;
    match operation {
        Construct => convert::construct(b, arguments, result),
        Multiply if is_linear_product(first.shape, second.shape) => linear::product(b, first, second),
        Any => [x.iter().fold(Value::FALSE, |any, &each| b.or(any, each))].into(),
        All => [x.iter().fold(Value::TRUE, |all, &each| b.and(all, each))].into(),
        PackUnorm | PackSnorm => [packing::pack_normalized(b, x, operation == PackSnorm)].into(),
        UnpackUnorm | UnpackSnorm => packing::unpack_normalized(b, x[0], result.rows.into(), operation == UnpackSnorm),
        PackHalf => [b.or(packing::float_to_half(b, x[0]), b.shl(packing::float_to_half(b, x[1]), 16))].into(),
        UnpackHalf => [packing::half_to_float(b, x[0]), packing::half_to_float(b, b.shr(x[0], 16))].into(),
        PackDouble => [b.pack(x[0], x[1])].into(),
        UnpackDouble => [b.low(x[0]), b.high(x[0])].into(),
        Length | Distance | Dot | Cross | Normalize | FaceForward | Reflect | Refract => {
            linear::geometric(b, operation, arguments)
        }
        OuterProduct => second.values.iter().flat_map(|&row| x.iter().map(move |&each| b.fmul(each, row))).collect(),
        Transpose => linear::transpose(first),
        Determinant => [linear::determinant(b, x, first.shape.rows.into())].into(),
        Inverse => linear::inverse(b, x, first.shape.rows.into()),
        _ => (0..result.components()).map(|component| componentwise(b, operation, arguments, component)).collect(),
    }
}

fn componentwise(b: &Builder, operation: Operation, arguments: &[Argument], component: usize) -> Value {
    use Operation::*;
    let mut operands = [Value::ZERO; 4];
    for (operand, argument) in operands.iter_mut().zip(arguments) {
        *operand = argument.at(component);
    }
    let [x, y, z, _] = operands;
    let scalar = arguments[0].shape.scalar;
    match operation {
        Bitcast => x,
        Equal => equal(b, scalar, x, y),
        NotEqual if scalar.is_floating() => b.fne(x, y),
        NotEqual => b.not(equal(b, scalar, x, y)),
        Mix if arguments[2].shape.scalar == Scalar::Bool => b.select(z, y, x),
        Atan if arguments.len() == 2 => transcendental::atan2(b, x, y),
        _ if scalar.is_floating() => floating(b, operation, [x, y, z]),
        _ => integer::componentwise(b, operation, scalar == Scalar::Int, operands),
    }
}

pub fn equal(b: &Builder, scalar: Scalar, x: Value, y: Value) -> Value {
    match scalar {
        Scalar::Bool => b.not(b.xor(x, y)),
        Scalar::Int | Scalar::Uint => b.eq(x, y),
        Scalar::Float | Scalar::Double => b.feq(x, y),
    }
}

/// Exact at both ends.
pub fn mix(b: &Builder, from: Value, to: Value, amount: Value) -> Value {
    b.fma(to, amount, b.fma(b.fneg(amount), from, from))
}

/// Between zero and `y`, which the formula alone leaves when the quotient rounds up to a whole number.
fn modulo(b: &Builder, x: Value, y: Value) -> Value {
    let remainder = b.fma(b.floor(b.fdiv(x, y)), b.fneg(y), x);
    // With the remainder as the second operand, a NaN stays one.
    b.flesser(b.fgreater(y, 0.0), b.fgreater(b.flesser(y, 0.0), remainder))
}

fn floating(b: &Builder, operation: Operation, [x, y, z]: [Value; 3]) -> Value {
    use Operation::*;
    let number = |value| b.float(b.ty(x), value);
    match operation {
        Negate => b.fneg(x),
        Add => b.fadd(x, y),
        Subtract => b.fsub(x, y),
        Multiply | MatrixCompMult => b.fmul(x, y),
        Divide => b.fdiv(x, y),
        Less => b.flt(x, y),
        LessEqual => b.fle(x, y),
        Greater => b.flt(y, x),
        GreaterEqual => b.fle(y, x),
        Radians => b.fmul(x, 1f64.to_radians()),
        Degrees => b.fmul(x, 1f64.to_degrees()),
        Sqrt => b.fsqrt(x),
        InverseSqrt => b.fdiv(1.0, b.fsqrt(x)),
        Abs => b.fabs(x),
        Sign => b.select(b.flt(0.0, x), number(1.0), b.select(b.flt(x, 0.0), number(-1.0), 0.0)),
        Floor => b.floor(x),
        Trunc => b.trunc(x),
        Round => b.round(x),
        Ceil => b.ceil(x),
        Fract => b.fsub(x, b.floor(x)),
        Mod => modulo(b, x, y),
        ModfFraction => bits::modf_fraction(b, x),
        Min => b.fmin(x, y),
        Max => b.fmax(x, y),
        Clamp => b.fclamp(x, y, z),
        Mix => mix(b, x, y, z),
        Step => b.select(b.fle(x, y), number(1.0), 0.0),
        Smoothstep => {
            // The reciprocal is usually the same for a whole draw.
            let t = b.fclamp(b.fmul(b.fsub(z, x), b.fdiv(1.0, b.fsub(y, x))), 0.0, 1.0);
            b.fmul(b.fmul(t, t), b.fma(t, -2.0, 3.0))
        }
        IsNan => b.is_nan(x),
        IsInf => b.feq(b.fabs(x), f64::INFINITY),
        Fma => b.fma(x, y, z),
        FrexpSignificand => bits::frexp(b, x).0,
        FrexpExponent => bits::frexp(b, x).1,
        Ldexp => bits::ldexp(b, x, y),
        _ => transcendental::apply(b, operation, x, y),
    }
}

/// Evaluates constant expressions for the front end, by the same definitions that run.
#[derive(Default)]
pub struct Folder {
    builder: Option<Builder>,
    result: Vec<u64>,
}

impl Folder {
    pub fn fold(&mut self, operation: Operation, arguments: &[(Shape, &[u64])], result: Shape) -> &[u64] {
        const CAPACITY: usize = 128;
        let b = &*self.builder.get_or_insert_with(|| Builder::with_capacity(CAPACITY));
        if b.size() > CAPACITY / 2 {
            b.clear();
        }
        let values: SmallVec<Components, 4> = arguments
            .iter()
            .map(|(shape, bits)| bits.iter().map(|&bits| b.constant(ty_of(shape.scalar), bits)).collect())
            .collect();
        let arguments: SmallVec<Argument, 4> =
            arguments.iter().zip(&values).map(|(&(shape, _), values)| Argument { shape, values }).collect();
        let significant = if result.scalar == Scalar::Bool { 1 } else { u64::MAX };
        let bits = |value| b.as_constant(value).expect("an operation on constants folds") & significant;
        self.result.clear();
        self.result.extend(apply(b, operation, &arguments, result).into_iter().map(bits));
        &self.result
    }
}
