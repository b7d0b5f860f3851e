//! The types of generated variables.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Int,
    Uint,
    Bool,
    Float,
    Double,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Type {
    /// A scalar is a vector of one.
    Vector(Scalar, usize),
    Matrix(Scalar, usize),
    Array(Box<Type>, usize),
    /// The one struct, whose fields each program chooses.
    Record,
}

pub const INT: Type = Type::Vector(Scalar::Int, 1);
pub const UINT: Type = Type::Vector(Scalar::Uint, 1);
pub const BOOL: Type = Type::Vector(Scalar::Bool, 1);

impl Type {
    /// What indexing gives, and the number of indices.
    pub fn element(&self) -> Option<(Type, usize)> {
        match *self {
            Type::Vector(_, 1) | Type::Record => None,
            Type::Vector(scalar, size) => Some((Type::Vector(scalar, 1), size)),
            Type::Matrix(scalar, size) => Some((Type::Vector(scalar, size), size)),
            Type::Array(ref element, length) => Some(((**element).clone(), length)),
        }
    }

    /// Too long to write as a constructor.
    pub fn is_large(&self) -> bool {
        matches!(self, Type::Array(element, length) if *length > 5 || !matches!(**element, Type::Vector(..)))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = |scalar| ["i", "u", "b", "", "d"][scalar as usize];
        match *self {
            Type::Vector(scalar, 1) => f.write_str(["int", "uint", "bool", "float", "double"][scalar as usize]),
            Type::Vector(scalar, size) => write!(f, "{}vec{size}", prefix(scalar)),
            Type::Matrix(scalar, size) => write!(f, "{}mat{size}", prefix(scalar)),
            Type::Array(ref element, length) => {
                let element = element.to_string();
                let (name, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                write!(f, "{name}[{length}]{inner}")
            }
            Type::Record => f.write_str("Record"),
        }
    }
}
