use super::{Id, List, Name, TypeSpecifier};
use crate::diagnostics::Span;
use crate::language::Symbol;

pub type ExprId = Id<Expr>;

/// Parentheses leave no node; a parenthesized name or literal keeps its own span.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Error,
    Literal(Literal),
    Name(Symbol),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// `target = value`, or with `op`, `target op= value`.
    Assign {
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
    },
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// Two or more expressions joined by the comma operator.
    Sequence(List<ExprId>),
    Index {
        base: ExprId,
        index: ExprId,
    },
    /// A member or a swizzle.
    Field {
        base: ExprId,
        field: Name,
    },
    /// A function call or a constructor; `f(void)` has no arguments. A `Named` callee is a function, a struct or a
    /// subroutine uniform. With array sizes it is an array constructor (`S[2](a, b)`) or an element of an array of
    /// subroutine uniforms (`table[i](x)`). The callee is never a `Struct`.
    Call {
        callee: Id<TypeSpecifier>,
        arguments: List<ExprId>,
    },
    /// `base.method(arguments)`, of which only `length()` is valid.
    Method {
        base: ExprId,
        method: Id<Name>,
        arguments: List<ExprId>,
    },
    /// `{a, b}`: only as a declarator's or condition's initializer, or inside another list. Never empty.
    InitializerList(List<ExprId>),
}

/// A literal has no sign: `-1` is `Negate` of `1`. `Int` holds the bits, so `2147483648` is `i32::MIN`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
    Double(f64),
    Int16(i16),
    Uint16(u16),
    Int64(i64),
    Uint64(u64),
    Float16(f32),
    /// Only under `GL_EXT_debug_printf`; the text includes its quotes.
    String(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    BitNot,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

impl UnaryOp {
    pub fn text(self) -> &'static str {
        ["+", "-", "!", "~", "++", "--", "++", "--"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Xor,
    Or,
}

impl BinaryOp {
    pub fn text(self) -> &'static str {
        ["*", "/", "%", "+", "-", "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|", "&&", "^^", "||"]
            [self as usize]
    }
}
