//! The syntax tree, and the parser that makes it.
//!
//! Parsing always gives a tree. Where the source is broken the tree has an `Error` node, and a diagnostic has been
//! reported. Nodes are `Copy` and live in flat vectors: `ast[id]` is a node, `ast[list]` a slice.
//!
//! The parser checks what belongs to single tokens: which words are keywords, types or reserved in the file's
//! dialect, and the suffixes and ranges of literals. A word that the dialect lacks is an ordinary name. Everything
//! else (operators, arrays, initializer lists, the order and position of qualifiers) parses in every version, for
//! lowering to check. The parser does not know which names are structs.
//!
//! No path from an item to a leaf is longer than `limits::MAX_NESTING`, with two exceptions that a walk must follow
//! in a loop: the left operand of a `Binary` that is itself a `Binary`, and an `else` that is itself an `If`.

mod arena;
mod declaration;
mod expression;
mod parser;
mod print;
mod relocate;
mod statement;
mod walk;

pub use arena::{Id, List};
pub use declaration::*;
pub use expression::*;
pub use print::print;
pub use statement::*;
pub use walk::Node;

use crate::diagnostics::{Context, Span};
use crate::language::Symbol;
use crate::preprocess::{Includes, Preprocessed, Source, SourceOptions, preprocess};

/// A name where it is written.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

arena::pools! {
    expressions: Expr,
    expression_lists: ExprId,
    statements: Stmt,
    statement_lists: StmtId,
    declarations: Declaration,
    declarators: Declarator,
    types: TypeSpecifier,
    structs: Struct,
    members: Variables,
    parameters: Parameter,
    qualifiers: Qualifier,
    layouts: LayoutItem,
    array_sizes: ArraySize,
    names: Name,
}

/// One parsed file.
#[derive(Debug)]
pub struct Unit {
    pub ast: Ast,
    /// Its dialect, stage, pragmas and tokens.
    pub preprocessed: Preprocessed,
}

/// Preprocesses and parses `source`.
pub fn parse(source: Source<'_>, options: &SourceOptions, includes: &dyn Includes, context: &mut Context) -> Unit {
    let mut preprocessed = preprocess(source, options, includes, context);
    let ast = parser::parse_tokens(&mut preprocessed, context);
    Unit { ast, preprocessed }
}
