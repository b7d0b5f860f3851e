//! Recording what each name resolves to, for the language server.

use crate::ast::Name;
use crate::diagnostics::Span;
use crate::hir::{Declared, Index, Reference, Role, Target, Type};

/// Does nothing without an index.
pub struct Indexer<'a> {
    index: Option<&'a mut Index>,
}

impl<'a> Indexer<'a> {
    pub fn new(index: Option<&'a mut Index>) -> Self {
        Self { index }
    }

    pub fn is_enabled(&self) -> bool {
        self.index.is_some()
    }

    /// Records what the name at `span` refers to.
    #[inline]
    pub fn record(&mut self, span: Span, role: Role, find_target: impl FnOnce() -> Option<Target>) {
        if let Some(index) = &mut self.index
            && let Some(target) = find_target()
        {
            index.references.push(Reference { span, target, role });
        }
    }

    /// `scope` is `None` for a global name.
    pub fn record_declaration(&mut self, name: Name, target: Target, scope: Option<Span>) {
        if let Some(index) = &mut self.index {
            index.references.push(Reference { span: name.span, target: target.clone(), role: Role::Declaration });
            index.declarations.push(Declared { name: name.symbol, target, span: name.span, scope });
        }
    }

    #[inline]
    pub fn record_type(&mut self, span: Span, ty: Type) {
        if let Some(index) = &mut self.index {
            index.types.push((span, ty));
        }
    }
}
