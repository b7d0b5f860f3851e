//! The syntax tree to HIR: names, types, overloads, qualifiers and versions.
//!
//! Lowering an expression appends its effects to the current instruction list and returns a pure expression. It never
//! stops at an error: an invalid expression or type becomes poison, which causes no further errors. Section numbers are
//! those of the GLSL 4.60 specification unless a comment names another.
//!
//! [`Lowerer`] only walks the tree, in `declaration`, `statement` and `expression`, which call each other as the
//! grammar's rules do. State belongs to its components. Rules that need no recursion into the tree belong to
//! `NameResolver`, `TypeChecker` and `InterfaceChecker`, which borrow only the components that they use.

mod builder;
pub mod builtins;
mod conversion;
mod declaration;
mod expression;
mod features;
mod flow;
mod reporter;
mod statement;
mod symbols;

use self::builder::Builder;
use self::builtins::Setup;
use self::declaration::{LayoutDefaults, Precisions};
use self::expression::ExpressionState;
use self::flow::Flow;
use self::reporter::{Reporter, SuppressionCauses};
use self::statement::FunctionState;
use self::symbols::{FunctionTable, Indexer, ScopeKind, Scopes};
use crate::ast::{Ast, Unit};
use crate::diagnostics::{Context, Diagnostic, Span};
use crate::hir::{Index, Instruction, Module, Shader, Type};

#[cfg(feature = "lsp")]
pub use self::declaration::layout_names;

/// Adds one file to `module`, which may hold other files of the same stage. A file of no known stage is a header:
/// errors about what its includer may supply are suppressed.
pub fn lower(unit: &Unit, module: &mut Module, context: &mut Context, index: Option<&mut Index>) -> Shader {
    let preprocessed = &unit.preprocessed;
    let setup = Setup::new(preprocessed.dialect, preprocessed.stage).with_stage(module.stage);
    // Code with suppressed errors cannot be compiled, so outside the editor another error must have been reported.
    let may_suppress = || index.is_some() || context.diagnostics.iter().any(Diagnostic::is_error);
    let mut causes = SuppressionCauses::empty();
    causes.set(SuppressionCauses::HEADER, setup.is_header);
    causes.set(SuppressionCauses::UNKNOWN_EXTENSION, !preprocessed.unknown_extensions.is_empty() && may_suppress());
    let mut lowerer = Lowerer {
        ast: &unit.ast,
        setup: &setup,
        shader: Shader { dialect: setup.dialect, start: preprocessed.start, ..Shader::default() },
        scopes: Scopes::new(context.names.count()),
        reporter: Reporter::new(context, &setup, causes),
        builder: Builder::new(module),
        indexer: Indexer::new(index),
        functions: FunctionTable::default(),
        flow: Flow::default(),
        defaults: LayoutDefaults::new(preprocessed.invariant_all),
        precisions: Precisions::default(),
        function: FunctionState::default(),
        expressions: ExpressionState::default(),
    };
    lowerer.interface_checker().check_stage(preprocessed.invariant_all);
    for item in &unit.ast.items {
        lowerer.lower_declaration(item);
    }
    lowerer.report_write_only_reads();
    lowerer.builder.finish();
    Shader { global_calls: lowerer.function.into_calls(), ..lowerer.shader }
}

struct Lowerer<'a> {
    ast: &'a Ast,
    setup: &'a Setup,
    /// The result.
    shader: Shader,
    reporter: Reporter<'a>,
    builder: Builder<'a>,
    scopes: Scopes,
    functions: FunctionTable,
    indexer: Indexer<'a>,
    flow: Flow,
    defaults: LayoutDefaults,
    precisions: Precisions,
    function: FunctionState,
    expressions: ExpressionState,
}

impl Lowerer<'_> {
    /// Returns the instructions that `lower` emits as a separate list, with its result.
    fn lower_to_list<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Vec<Instruction>, T) {
        let start = self.builder.position();
        let result = lower(self);
        (self.builder.take_from(start), result)
    }

    /// Lowers something that a condition guards.
    fn lower_conditionally<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.flow.enter_condition();
        let result = lower(self);
        self.flow.leave_condition();
        result
    }

    /// Runs `lower` in a new scope, which ends with `span`.
    fn lower_in_scope<T>(&mut self, span: Span, kind: ScopeKind, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scopes.open(span, kind);
        let precision_count = self.precisions.statement_count();
        let tracked_count = self.flow.tracked_count();
        let result = lower(self);
        self.flow.collect_unused(self.scopes.own_entries(), self.builder.module);
        self.flow.stop_tracking(tracked_count);
        self.precisions.restore(precision_count);
        self.scopes.close(outer);
        result
    }

    /// Whether an error hides part of the current function, so that warnings about it would be unreliable.
    fn has_errors_in_function(&self) -> bool {
        self.reporter.has_errors_in_function() || self.builder.has_poison()
    }

    fn quote_type(&self, ty: Type) -> String {
        self.reporter.quote_type(&self.builder.module.types, ty)
    }
}
