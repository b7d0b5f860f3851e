//! Which implicit conversions exist, and how they rank (§4.1.10, §6.1).

use super::builtins::Setup;
use super::features;
use crate::hir::{Number, Type};
use crate::language::{ScalarType, ScalarType::*};

/// How far a conversion goes, for choosing among overloads (§6.1).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conversion {
    Exact,
    /// To a wider type of the same kind, such as `float` to `double`, by so many bytes.
    Promotion(u32),
    IntegerToFloat,
    IntegerToDouble,
    Other,
}

impl Conversion {
    /// The specification does not rank `int` to `uint` against the other changes of kind.
    pub fn is_better_than(self, other: Self) -> bool {
        self < other && !(self >= Self::IntegerToFloat && other == Self::Other)
    }
}

fn is_unsigned(scalar: ScalarType) -> bool {
    matches!(scalar, Uint | Uint8 | Uint16 | Uint64)
}

impl Setup {
    /// From integers to `float` there is always one here, so that a version without it gets an error that says so.
    fn find_scalar_conversion(&self, from: ScalarType, to: ScalarType) -> Option<Conversion> {
        let (source, target) = (Number::vector(from, 1), Number::vector(to, 1));
        let growth = target.scalar_bytes().checked_sub(source.scalar_bytes())?;
        match (from, to) {
            _ if from == to => Some(Conversion::Exact),
            (Bool, _) | (_, Bool) => None,
            (Int, Uint) => self.meets(features::TO_UNSIGNED).then_some(Conversion::Other),
            _ if source.is_floating() => target.is_floating().then_some(Conversion::Promotion(growth)),
            (_, Double) => Some(Conversion::IntegerToDouble),
            (_, Float | Float16) => Some(Conversion::IntegerToFloat),
            _ if is_unsigned(from) == is_unsigned(to) => Some(Conversion::Promotion(growth)),
            _ => (is_unsigned(to) || growth > 0).then_some(Conversion::Other),
        }
    }

    pub fn find_conversion(&self, from: Type, to: Type) -> Option<Conversion> {
        if from == to {
            return Some(Conversion::Exact);
        }
        let (from, to) = (from.number()?, to.number()?);
        self.find_scalar_conversion(from.scalar, to.scalar).filter(|_| from.has_size_of(to))
    }

    /// The scalar type to which the operands of a binary operator are brought.
    #[inline]
    pub fn find_common_scalar(&self, left: ScalarType, right: ScalarType) -> Option<ScalarType> {
        if left == right || self.find_scalar_conversion(right, left).is_some() {
            return Some(left);
        }
        self.find_scalar_conversion(left, right).map(|_| right)
    }
}
