//! Declaring names and resolving them.

mod functions;
mod indexer;
mod overload;
mod scope;
mod unknown;

pub use self::functions::FunctionTable;
pub use self::indexer::Indexer;
pub use self::overload::Callee;
pub use self::scope::{Binding, Entry, ScopeKind, Scopes};
pub use self::unknown::NameKind;
use super::Lowerer;
use super::builtins::{BuiltinFunction, Setup};
use super::reporter::Reporter;
use crate::ast::{Ast, Name};
use crate::diagnostics::Span;
use crate::hir::{Module, Role, Storage, StructId, Target, Type, VulkanType};
use crate::language::Symbol;

/// Binds and looks up names, and chooses among overloads.
pub struct NameResolver<'l, 'a> {
    ast: &'a Ast,
    setup: &'a Setup,
    module: &'l mut Module,
    reporter: &'l mut Reporter<'a>,
    scopes: &'l mut Scopes,
    functions: &'l FunctionTable,
    indexer: &'l mut Indexer<'a>,
}

impl<'a> Lowerer<'a> {
    #[inline]
    pub fn name_resolver(&mut self) -> NameResolver<'_, 'a> {
        let Self { ast, setup, builder, reporter, scopes, functions, indexer, .. } = self;
        NameResolver { ast, setup, module: builder.module, reporter, scopes, functions, indexer }
    }
}

impl NameResolver<'_, '_> {
    pub fn declare(&mut self, name: Name, binding: Binding) {
        self.reporter.check_not_reserved(name);
        if let Some(earlier) = self.scopes.find_in_current(name.symbol) {
            self.reporter.report_redeclared(name, earlier.span);
        }
        self.bind(name, binding);
    }

    pub fn bind(&mut self, name: Name, binding: Binding) {
        self.scopes.bind(name.symbol, binding, name.span);
        if self.indexer.is_enabled()
            && let Some(target) = self.find_target(binding)
        {
            self.record_declaration(name, target);
        }
    }

    /// A block's name is reserved at global scope, but each kind of interface may use it once.
    pub fn declare_block_name(&mut self, name: Name, id: StructId, storage: Storage) {
        self.reporter.check_not_reserved(name);
        let clashes = |binding| !matches!(binding, Binding::Block(_, other) if other != storage);
        let earlier = self.scopes.find_all(name.symbol).find(|entry| clashes(entry.binding)).map(|entry| entry.span);
        if let Some(earlier) = earlier {
            self.reporter.report_redeclared(name, earlier);
        }
        self.bind(name, Binding::Block(id, storage));
    }

    /// In GLSL 1.10, where functions are in no scope, a struct still cannot share the name of one.
    pub fn check_no_function_named(&mut self, name: Name) {
        if let Some(function) = self.scopes.latest_function(name.symbol).filter(|_| self.scopes.is_global()) {
            self.reporter.report_redeclared(name, self.module.functions[function].span);
        }
    }

    pub fn record_declaration(&mut self, name: Name, target: Target) {
        self.indexer.record_declaration(name, target, self.scopes.span());
    }

    /// Records in the index that the name at `span` refers to `binding`.
    #[inline]
    pub fn record_use(&mut self, span: Span, binding: Binding) {
        if self.indexer.is_enabled() {
            let target = self.find_target(binding);
            self.indexer.record(span, Role::Use, || target);
        }
    }

    fn find_target(&self, binding: Binding) -> Option<Target> {
        match binding {
            Binding::Variable(variable) => Some(Target::Variable(variable)),
            Binding::Member(variable, field) => {
                Some(Target::Field(self.module.types.block(self.module.variables[variable].ty)?, field))
            }
            Binding::Type(Type::Struct(id) | Type::Vulkan(VulkanType::Reference(id))) | Binding::Block(id, _) => {
                Some(Target::Struct(id))
            }
            Binding::Type(Type::Subroutine(name)) => self.functions.dispatcher(name).map(Target::Function),
            Binding::Type(_) | Binding::Function => None,
        }
    }

    pub fn find_builtin(&mut self, name: Symbol) -> Option<&'static BuiltinFunction> {
        self.scopes.find_builtin(name, self.reporter.names())
    }

    pub fn find_available_builtin(&mut self, name: Symbol) -> Option<&'static BuiltinFunction> {
        self.find_builtin(name).filter(|builtin| builtin.availability.find_missing(self.setup).is_none())
    }
}
