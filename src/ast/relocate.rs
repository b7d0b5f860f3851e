//! Copies a parsed file into another context, so that it can be linked with other files without being parsed again.

use super::{
    ArraySize, Ast, Declaration, DeclarationKind, Declarator, Expr, ExprKind, LayoutItem, Literal, Name, Parameter,
    Qualifier, Stmt, Struct, TypeName, TypeSpecifier, Unit,
};
use crate::diagnostics::{Relocation, Span};
use crate::language::Symbol;
use crate::preprocess::Preprocessed;

impl Unit {
    /// A copy with all that lowering reads. It has no tokens and no record of macros.
    pub fn to_relocated(&self, relocation: &Relocation) -> Self {
        let mut ast = self.ast.clone();
        ast.relocate(relocation);
        let mut preprocessed = Preprocessed::default();
        preprocessed.dialect = self.preprocessed.dialect;
        preprocessed.stage = self.preprocessed.stage;
        preprocessed.is_shadertoy = self.preprocessed.is_shadertoy;
        preprocessed.has_version = self.preprocessed.has_version;
        preprocessed.start = self.preprocessed.start;
        preprocessed.start.relocate(relocation);
        preprocessed.invariant_all = self.preprocessed.invariant_all;
        preprocessed.invariant_all.relocate(relocation);
        preprocessed.unknown_extensions.clone_from(&self.preprocessed.unknown_extensions);
        preprocessed.unknown_extensions.relocate(relocation);
        Self { ast, preprocessed }
    }
}

/// Rewrites the spans and symbols that a node holds itself. Its children are rewritten with their own pools.
trait Relocate {
    fn relocate(&mut self, relocation: &Relocation);
}

impl Relocate for Span {
    fn relocate(&mut self, relocation: &Relocation) {
        relocation.relocate_span(self);
    }
}

impl Relocate for Symbol {
    fn relocate(&mut self, relocation: &Relocation) {
        relocation.relocate_symbol(self);
    }
}

impl<T: Relocate> Relocate for Option<T> {
    fn relocate(&mut self, relocation: &Relocation) {
        if let Some(node) = self {
            node.relocate(relocation);
        }
    }
}

impl<T: Relocate> Relocate for Vec<T> {
    fn relocate(&mut self, relocation: &Relocation) {
        for node in self {
            node.relocate(relocation);
        }
    }
}

/// The patterns have no `..`, so a new field or pool does not compile until it is listed on one side of the `;`.
macro_rules! relocate_fields {
    ($($node:ident { $($field:ident),+ ; $($unchanged:ident),* })*) => {$(
        impl Relocate for $node {
            fn relocate(&mut self, relocation: &Relocation) {
                let Self { $($field,)+ $($unchanged: _,)* } = self;
                $($field.relocate(relocation);)+
            }
        }
    )*};
}

relocate_fields! {
    Ast {
        items, expressions, statements, declarations, declarators, types, structs, parameters, qualifiers, layouts,
        array_sizes, names;
        expression_lists, statement_lists, members
    }
    ArraySize { span; size }
    Declaration { kind, span; }
    Declarator { name; array, initializer }
    Expr { kind, span; }
    LayoutItem { name; value }
    Name { symbol, span; }
    Parameter { name, span; qualifiers, ty, array }
    Qualifier { span; kind }
    Stmt { span; kind }
    Struct { name; members }
    TypeSpecifier { name, span; array }
}

impl Relocate for DeclarationKind {
    fn relocate(&mut self, relocation: &Relocation) {
        match self {
            Self::Function(function) => function.name.relocate(relocation),
            Self::Block(block) => block.name.relocate(relocation),
            Self::Error | Self::Variables(_) | Self::Precision { .. } | Self::Defaults(_) | Self::Requalify { .. } => {}
        }
    }
}

impl Relocate for ExprKind {
    fn relocate(&mut self, relocation: &Relocation) {
        match self {
            Self::Name(symbol) | Self::Literal(Literal::String(symbol)) => symbol.relocate(relocation),
            Self::Field { field, .. } => field.relocate(relocation),
            Self::Error
            | Self::Literal(_)
            | Self::Unary(..)
            | Self::Binary(..)
            | Self::Assign { .. }
            | Self::Conditional { .. }
            | Self::Sequence(_)
            | Self::Index { .. }
            | Self::Call { .. }
            | Self::Method { .. }
            | Self::InitializerList(_) => {}
        }
    }
}

impl Relocate for TypeName {
    fn relocate(&mut self, relocation: &Relocation) {
        match self {
            Self::Named(symbol) => symbol.relocate(relocation),
            Self::Builtin(_) | Self::Struct(_) => {}
        }
    }
}
