//! Operators, constructors and built-in functions whose result depends on their arguments alone.

/// An operation on scalars, vectors and matrices. Unless its comment says otherwise it is the GLSL operator or function
/// of that name, and works component by component, a scalar argument standing for each component. Implicit conversions
/// have been made, so arguments have the scalar types of the chosen overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// A scalar, vector or matrix constructor with any arguments that GLSL allows, and so also every conversion.
    Construct,
    Negate,
    /// `!`, `~` and `not`.
    Not,
    Add,
    Subtract,
    /// `*`: the product of linear algebra when one argument is a matrix and the other is not a scalar.
    Multiply,
    Divide,
    /// `%`.
    Remainder,
    ShiftLeft,
    ShiftRight,
    /// `&`, and `&&` when its right side has no effects.
    And,
    /// `|`, and `||` when its right side has no effects.
    Or,
    /// `^` and `^^`.
    Xor,
    /// `<` and `lessThan`; likewise the next three.
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// `equal`.
    Equal,
    /// `notEqual`.
    NotEqual,
    Any,
    All,

    Radians,
    Degrees,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    /// With one argument or two.
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Pow,
    Exp,
    Log,
    Exp2,
    Log2,
    Sqrt,
    InverseSqrt,

    Abs,
    Sign,
    Floor,
    Trunc,
    /// `round` and `roundEven`.
    Round,
    Ceil,
    Fract,
    Mod,
    /// What `modf` returns. Its `out` argument gets `Trunc`.
    ModfFraction,
    Min,
    Max,
    Clamp,
    /// Blends, or selects when the third argument is Boolean.
    Mix,
    Step,
    Smoothstep,
    IsNan,
    IsInf,
    /// `floatBitsToInt` and its three relatives.
    Bitcast,
    Fma,
    /// What `frexp` returns.
    FrexpSignificand,
    /// What the `out` argument of `frexp` gets; it takes the first argument alone.
    FrexpExponent,
    Ldexp,

    /// `packUnorm2x16` and `packUnorm4x8`: the length of the vector tells which, here and in the next three.
    PackUnorm,
    PackSnorm,
    UnpackUnorm,
    UnpackSnorm,
    PackHalf,
    UnpackHalf,
    PackDouble,
    UnpackDouble,

    Length,
    Distance,
    Dot,
    Cross,
    Normalize,
    FaceForward,
    Reflect,
    Refract,

    MatrixCompMult,
    OuterProduct,
    Transpose,
    Determinant,
    Inverse,

    /// What the `out` argument of `uaddCarry` gets.
    Carry,
    /// What the `out` argument of `usubBorrow` gets.
    Borrow,
    /// The upper half of `umulExtended` and `imulExtended`.
    MultiplyHigh,
    BitfieldExtract,
    BitfieldInsert,
    BitfieldReverse,
    BitCount,
    FindLsb,
    FindMsb,
}
