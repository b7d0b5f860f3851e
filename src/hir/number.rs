//! Scalars, vectors and matrices as the checks see them: those that run, and Vulkan's other sizes, alike.

use super::{Contents, Type, VulkanType};
use crate::language::ScalarType;
use crate::ops::{Scalar, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub scalar: ScalarType,
    pub columns: u8,
    pub rows: u8,
}

impl Number {
    pub const fn vector(scalar: ScalarType, rows: u8) -> Self {
        Self { scalar, columns: 1, rows }
    }

    pub fn with_scalar(self, scalar: ScalarType) -> Self {
        Self { scalar, ..self }
    }

    pub fn components(self) -> usize {
        self.columns as usize * self.rows as usize
    }

    pub fn is_scalar(self) -> bool {
        self.rows == 1
    }

    pub fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub fn has_size_of(self, other: Self) -> bool {
        self.columns == other.columns && self.rows == other.rows
    }

    pub fn is_bool(self) -> bool {
        self.scalar == ScalarType::Bool
    }

    pub fn is_floating(self) -> bool {
        matches!(self.scalar, ScalarType::Float | ScalarType::Double | ScalarType::Float16)
    }

    pub fn is_integer(self) -> bool {
        !self.is_bool() && !self.is_floating()
    }

    /// The size of one component in memory.
    pub fn scalar_bytes(self) -> u32 {
        match self.scalar {
            ScalarType::Int8 | ScalarType::Uint8 => 1,
            ScalarType::Int16 | ScalarType::Uint16 | ScalarType::Float16 => 2,
            ScalarType::Bool | ScalarType::Int | ScalarType::Uint | ScalarType::Float => 4,
            ScalarType::Double | ScalarType::Int64 | ScalarType::Uint64 => 8,
        }
    }

    /// The nearest shape that runs. A constant of fewer than 32 bits is held as this.
    pub fn stand_in(self) -> Shape {
        let scalar = match self.scalar {
            ScalarType::Bool => Scalar::Bool,
            ScalarType::Int | ScalarType::Int8 | ScalarType::Int16 | ScalarType::Int64 => Scalar::Int,
            ScalarType::Uint | ScalarType::Uint8 | ScalarType::Uint16 | ScalarType::Uint64 => Scalar::Uint,
            ScalarType::Float | ScalarType::Float16 => Scalar::Float,
            ScalarType::Double => Scalar::Double,
        };
        Shape { scalar, columns: self.columns, rows: self.rows }
    }

    pub(super) fn contents(self) -> Contents {
        match self.scalar {
            ScalarType::Bool => Contents::BOOL,
            ScalarType::Double => Contents::DOUBLE,
            ScalarType::Float | ScalarType::Float16 => Contents::empty(),
            _ => Contents::INTEGER,
        }
    }
}

impl From<Shape> for Number {
    #[inline]
    fn from(Shape { scalar, columns, rows }: Shape) -> Self {
        let scalar = match scalar {
            Scalar::Bool => ScalarType::Bool,
            Scalar::Int => ScalarType::Int,
            Scalar::Uint => ScalarType::Uint,
            Scalar::Float => ScalarType::Float,
            Scalar::Double => ScalarType::Double,
        };
        Self { scalar, columns, rows }
    }
}

impl From<Number> for Type {
    #[inline]
    fn from(number: Number) -> Self {
        let shape = number.stand_in();
        if Number::from(shape) == number { Self::Numeric(shape) } else { Self::Vulkan(VulkanType::Sized(number)) }
    }
}

impl Type {
    #[inline]
    pub fn number(self) -> Option<Number> {
        match self {
            Self::Numeric(shape) => Some(shape.into()),
            Self::Vulkan(VulkanType::Sized(number)) => Some(number),
            _ => None,
        }
    }
}
