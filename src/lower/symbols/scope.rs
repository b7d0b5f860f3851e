//! What each name means at the current point (§4.2).

use crate::diagnostics::Span;
use crate::hir::{FunctionId, Storage, StructId, Type, VariableId};
use crate::language::{Interner, Symbol};
use crate::lower::builtins::BuiltinFunction;

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Variable(VariableId),
    /// A member of a block that has no instance name.
    Member(VariableId, u32),
    Type(Type),
    /// The overloads are in [`Scopes::latest_function`].
    Function,
    Block(StructId, Storage),
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub name: Symbol,
    pub binding: Binding,
    pub span: Span,
    /// The entry that this one hides, counted from 1.
    hidden: u32,
}

/// What is known of a name, whatever the scope.
#[derive(Clone, Copy, Default)]
struct SymbolInfo {
    /// The visible entry, counted from 1.
    entry: u32,
    latest_function: Option<FunctionId>,
    predeclared: Option<VariableId>,
    /// Set once the table has been searched.
    builtin: Option<Option<&'static BuiltinFunction>>,
}

/// Whether a new scope may hide the names of the enclosing one.
#[derive(Clone, Copy)]
pub enum ScopeKind {
    Nested,
    /// The body of a `for` or `while`, which cannot hide the names of the loop's header.
    LoopBody,
}

pub struct Scopes {
    symbols: Vec<SymbolInfo>,
    entries: Vec<Entry>,
    current: Scope,
}

impl Scopes {
    pub fn new(name_count: usize) -> Self {
        Self {
            symbols: vec![SymbolInfo::default(); name_count],
            entries: Vec::with_capacity(64),
            current: Scope::default(),
        }
    }

    #[inline]
    fn info_mut(&mut self, name: Symbol) -> &mut SymbolInfo {
        if name.index() >= self.symbols.len() {
            self.symbols.resize(name.index() + 1, SymbolInfo::default());
        }
        &mut self.symbols[name.index()]
    }

    /// The latest function of this name, which links to the earlier overloads.
    pub fn latest_function(&self, name: Symbol) -> Option<FunctionId> {
        self.symbols.get(name.index())?.latest_function
    }

    /// Returns the previous overload.
    pub fn replace_latest_function(&mut self, name: Symbol, function: FunctionId) -> Option<FunctionId> {
        self.info_mut(name).latest_function.replace(function)
    }

    /// The built-in variable of this name, if the shader has already named it.
    pub fn predeclared_variable(&self, name: Symbol) -> Option<VariableId> {
        self.symbols.get(name.index())?.predeclared
    }

    pub fn set_predeclared_variable(&mut self, name: Symbol, variable: VariableId) {
        self.info_mut(name).predeclared = Some(variable);
    }

    /// Searches the built-in tables once for each name.
    pub fn find_builtin(&mut self, name: Symbol, names: &Interner) -> Option<&'static BuiltinFunction> {
        *self.info_mut(name).builtin.get_or_insert_with(|| BuiltinFunction::find(names.text(name)))
    }

    pub fn is_global(&self) -> bool {
        self.current.span.is_none()
    }

    pub fn span(&self) -> Option<Span> {
        self.current.span
    }

    /// Returns the enclosing scope, to pass to [`Self::close`].
    pub fn open(&mut self, span: Span, kind: ScopeKind) -> Scope {
        let first_entry = self.entries.len();
        let first_exclusive = match kind {
            ScopeKind::Nested => first_entry,
            ScopeKind::LoopBody => self.current.first_exclusive,
        };
        std::mem::replace(&mut self.current, Scope { first_entry, first_exclusive, span: Some(span) })
    }

    pub fn close(&mut self, outer: Scope) {
        for entry in self.entries.drain(self.current.first_entry..).rev() {
            self.symbols[entry.name.index()].entry = entry.hidden;
        }
        self.current = outer;
    }

    /// The entries of the current scope.
    pub fn own_entries(&self) -> &[Entry] {
        &self.entries[self.current.first_entry..]
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    #[inline]
    pub fn find(&self, name: Symbol) -> Option<&Entry> {
        self.entries.get((self.symbols.get(name.index())?.entry as usize).checked_sub(1)?)
    }

    /// The entry that a new declaration of `name` would clash with.
    pub fn find_in_current(&self, name: Symbol) -> Option<Entry> {
        let entry = self.find(name)?;
        (self.symbols[name.index()].entry as usize > self.current.first_exclusive).then_some(*entry)
    }

    /// The entries of one name, from the visible one outwards.
    pub fn find_all(&self, name: Symbol) -> impl Iterator<Item = &Entry> {
        std::iter::successors(self.find(name), |entry| self.entries.get((entry.hidden as usize).checked_sub(1)?))
    }

    pub fn bind(&mut self, name: Symbol, binding: Binding, span: Span) {
        let entry = self.entries.len() as u32 + 1;
        let hidden = std::mem::replace(&mut self.info_mut(name).entry, entry);
        self.entries.push(Entry { name, binding, span, hidden });
    }
}

#[derive(Clone, Copy, Default)]
pub struct Scope {
    first_entry: usize,
    /// Names from this entry on cannot be declared again.
    first_exclusive: usize,
    /// `None` for the global scope.
    span: Option<Span>,
}
