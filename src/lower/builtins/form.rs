//! Generic signatures, as the specification writes them with `genFType` and the like.

use std::ops::RangeInclusive;

use super::availability::scalar_set;
use super::{Availability, BuiltinFunction, Meaning, Setup, Signature, Visitor};
use crate::hir::{Number, Type};
use crate::language::Requirement;
use crate::language::ScalarType::{self, *};

/// In the order in which overloads are tried and listed.
const SCALARS: [ScalarType; 12] = [Float, Int, Uint, Bool, Double, Float16, Int8, Uint8, Int16, Uint16, Int64, Uint64];

pub const FLOAT: u16 = scalar_set(&[Float, Float16]);
pub const REAL: u16 = FLOAT | scalar_set(&[Double]);
pub const SIGNED: u16 = scalar_set(&[Int, Int8, Int16, Int64]);
pub const INTEGER: u16 = SIGNED | scalar_set(&[Uint, Uint8, Uint16, Uint64]);
pub const BOOLEAN: u16 = scalar_set(&[Bool]);
pub const ANY: u16 = REAL | INTEGER | BOOLEAN;

pub const fn just(scalar: ScalarType) -> u16 {
    scalar_set(&[scalar])
}

/// The type of a parameter or result, in terms of a form's scalar type and size.
#[derive(Clone, Copy)]
pub enum Pattern {
    /// The form's scalar type, at the form's size.
    Generic,
    /// The form's scalar type, with this many components.
    Length(u8),
    /// This scalar type, at the form's size.
    Of(ScalarType),
    Fixed(Type),
    Exactly(ScalarType, u8),
    Transposed,
    Column,
    Row,
}

pub const G: Pattern = Pattern::Generic;
pub const S: Pattern = Pattern::Length(1);
pub const VOID: Pattern = Pattern::Fixed(Type::Void);
pub const BOOL: Pattern = Pattern::Fixed(Type::BOOL);
pub const INT: Pattern = Pattern::Fixed(Type::INT);
pub const UINT: Pattern = Pattern::Fixed(Type::UINT);

impl Pattern {
    #[inline]
    fn instance(self, generic: Number) -> Type {
        let Number { scalar, columns, rows } = generic;
        match self {
            Self::Fixed(ty) => return ty,
            Self::Generic => generic,
            Self::Length(length) => Number::vector(scalar, length),
            Self::Of(scalar) => generic.with_scalar(scalar),
            Self::Exactly(scalar, length) => Number::vector(scalar, length),
            Self::Transposed => Number { scalar, columns: rows, rows: columns },
            Self::Column => Number::vector(scalar, rows),
            Self::Row => Number::vector(scalar, columns),
        }
        .into()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sizes {
    Scalar,
    ScalarOrVector,
    Vector,
    Matrix,
    Square,
}

impl Sizes {
    fn columns_and_rows(self) -> [RangeInclusive<u8>; 2] {
        match self {
            Self::Scalar => [1..=1, 1..=1],
            Self::ScalarOrVector => [1..=1, 1..=4],
            Self::Vector => [1..=1, 2..=4],
            Self::Matrix | Self::Square => [2..=4, 2..=4],
        }
    }
}

/// Stands for one overload at each of its scalar types and sizes.
#[derive(Clone, Copy)]
pub struct Form {
    scalars: u16,
    sizes: Sizes,
    result: Pattern,
    parameters: &'static [Pattern],
    outputs: u8,
    needs: &'static Requirement,
}

/// A form over scalars and vectors.
pub const fn form(scalars: u16, result: Pattern, parameters: &'static [Pattern]) -> Form {
    Form { scalars, sizes: Sizes::ScalarOrVector, result, parameters, outputs: 0, needs: &Requirement::ALWAYS }
}

/// A single overload.
pub const fn fixed(result: Pattern, parameters: &'static [Pattern]) -> Form {
    form(just(Float), result, parameters).over(Sizes::Scalar)
}

pub const fn function(
    name: &'static str,
    meaning: Meaning,
    availability: Availability,
    forms: &'static [Form],
) -> BuiltinFunction {
    BuiltinFunction { name, meaning, availability, constant_argument: None, forms }
}

impl Form {
    pub const fn over(self, sizes: Sizes) -> Self {
        Self { sizes, ..self }
    }

    pub const fn vectors(self) -> Self {
        self.over(Sizes::Vector)
    }

    pub const fn needs(self, needs: &'static Requirement) -> Self {
        Self { needs, ..self }
    }

    /// Makes the last parameters `out`.
    pub const fn outputs(self, outputs: u8) -> Self {
        Self { outputs, ..self }
    }

    /// Returns whether the visitor stopped.
    pub fn visit_overloads(&self, setup: &Setup, arguments: Option<&[Type]>, visit: &mut Visitor<'_>) -> bool {
        if arguments.is_some_and(|arguments| arguments.len() != self.parameters.len()) {
            return false;
        }
        let [all_columns, all_rows] = self.sizes.columns_and_rows();
        for columns in all_columns {
            for rows in all_rows.clone().filter(|&rows| self.sizes != Sizes::Square || rows == columns) {
                let size = Number { scalar: Float, columns, rows };
                if arguments.is_none_or(|arguments| self.fits(size, arguments)) && self.visit_size(size, setup, visit) {
                    return true;
                }
            }
        }
        false
    }

    /// No conversion changes a size, so only one size of a form can take the arguments.
    fn fits(&self, size: Number, arguments: &[Type]) -> bool {
        self.parameters.iter().zip(arguments).all(|(parameter, &argument)| {
            let parameter = parameter.instance(size);
            match (parameter.number(), argument.number()) {
                (Some(parameter), Some(argument)) => parameter.has_size_of(argument),
                _ => parameter == argument,
            }
        })
    }

    fn visit_size(&self, size: Number, setup: &Setup, visit: &mut Visitor<'_>) -> bool {
        let missing = setup.check_requirement(*self.needs);
        SCALARS.into_iter().filter(|&scalar| self.scalars & setup.scalars & just(scalar) != 0).any(|scalar| {
            let generic = size.with_scalar(scalar);
            let mut signature = Signature {
                result: self.result.instance(generic),
                parameters: Default::default(),
                outputs: self.outputs.into(),
            };
            for parameter in self.parameters {
                signature.parameters.push(parameter.instance(generic));
            }
            visit(&signature, missing)
        })
    }
}
