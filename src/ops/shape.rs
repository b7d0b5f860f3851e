//! Scalars, vectors and matrices.

/// The type of one component. A constant component is a `u64` that holds the value's bits, zero-extended; `true` is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
    Double,
}

impl Scalar {
    pub fn is_floating(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// How many 32-bit words a component takes in memory.
    pub fn words(self) -> u32 {
        if self == Self::Double { 2 } else { 1 }
    }
}

/// A scalar (1 by 1), a vector (one column) or a matrix. Components are ordered by columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Shape {
    pub scalar: Scalar,
    /// 1 for a scalar or a vector.
    pub columns: u8,
    pub rows: u8,
}

impl Shape {
    pub const fn vector(scalar: Scalar, rows: u8) -> Self {
        Self { scalar, columns: 1, rows }
    }

    pub const fn components(self) -> usize {
        self.columns as usize * self.rows as usize
    }

    pub const fn is_matrix(self) -> bool {
        self.columns > 1
    }
}
