//! What the names of one file mean, for the language server.

#![cfg_attr(not(feature = "lsp"), allow(dead_code))]

use super::{FunctionId, StructId, Type, VariableId};
use crate::diagnostics::Span;
use crate::language::Symbol;

#[derive(Clone, Debug, Default)]
pub struct Index {
    /// Every name that was understood, where it is declared and where it is used.
    pub references: Vec<Reference>,
    /// The names that scopes hold, in the order of their declaration.
    pub declarations: Vec<Declared>,
    /// The type of each expression, inner ones first.
    pub types: Vec<(Span, Type)>,
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub span: Span,
    pub target: Target,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Declaration,
    Use,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A built-in one has `Flags::PREDECLARED`.
    Variable(VariableId),
    /// A subroutine type is a function too.
    Function(FunctionId),
    /// A struct, or the name of a block.
    Struct(StructId),
    Field(StructId, u32),
    /// With the signature of the overload that was chosen, if one was.
    BuiltinFunction(&'static str, Option<String>),
}

#[derive(Clone, Debug)]
pub struct Declared {
    pub name: Symbol,
    pub target: Target,
    pub span: Span,
    /// The statement or function to whose end the name is visible. `None` for a global name.
    pub scope: Option<Span>,
}
