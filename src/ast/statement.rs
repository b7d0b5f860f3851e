use super::{Declaration, ExprId, Id, List, Variables};
use crate::diagnostics::Span;

pub type StmtId = Id<Stmt>;

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// Attributes such as `[[unroll]]` are only hints, and leave no node.
#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    /// Source that did not parse. It may have declared, used or assigned anything.
    Error,
    /// A lone `;`.
    Empty,
    Expression(ExprId),
    /// Of any kind but a function definition.
    Declaration(Id<Declaration>),
    Block(List<StmtId>),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    /// Labels are statements of `body`.
    Switch {
        selector: ExprId,
        body: List<StmtId>,
    },
    /// `case value:`. Labels parse wherever a statement does.
    Case(ExprId),
    Default,
    While {
        condition: Condition,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        condition: ExprId,
    },
    /// `init` is `Empty`, `Expression`, `Declaration` or `Error`.
    For {
        init: StmtId,
        condition: Option<Condition>,
        step: Option<ExprId>,
        body: StmtId,
    },
    Break,
    Continue,
    Discard,
    Return(Option<ExprId>),
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Expression(ExprId),
    /// `while (bool more = next())`: one declarator, which has an initializer and no array sizes.
    Declaration(Id<Variables>),
}
