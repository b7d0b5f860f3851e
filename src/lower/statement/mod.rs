//! Statements: the dispatch, blocks and jumps (§6.4).

mod branch;
mod loops;
mod state;
mod switch;

pub use self::state::FunctionState;
use super::builtins::{Missing, Stages};
use super::symbols::ScopeKind;
use super::{Lowerer, features};
use crate::ast::{self, StmtId, StmtKind};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{InstructionKind, Type};

impl Lowerer<'_> {
    pub fn lower_statements(&mut self, statements: &[StmtId]) {
        let mut is_reported = !self.flow.is_reachable();
        for &id in statements {
            let ast::Stmt { kind, span } = self.ast[id];
            // A jump that cannot be reached is usually there to satisfy a compiler, or for symmetry.
            let is_formality =
                matches!(kind, StmtKind::Empty | StmtKind::Break | StmtKind::Return(_) | StmtKind::Error);
            if !self.flow.is_reachable() && !is_reported && !is_formality && !self.has_errors_in_function() {
                self.reporter.error(Code::UNREACHABLE, span, "this statement can never run");
                is_reported = true;
            }
            self.lower_statement(id);
        }
    }

    pub fn lower_statement(&mut self, id: StmtId) {
        let span = self.ast[id].span;
        match self.ast[id].kind {
            StmtKind::Expression(expression) => self.lower_effect(expression),
            StmtKind::Declaration(declaration) => self.lower_declaration(&self.ast[declaration]),
            StmtKind::Block(list) => {
                self.lower_in_scope(span, ScopeKind::Nested, |this| this.lower_statements(&this.ast[list]))
            }
            StmtKind::If { .. } => self.lower_if(id),
            StmtKind::Switch { selector, body } => self.lower_switch(selector, &self.ast[body], span),
            StmtKind::While { condition, body } => self
                .lower_in_scope(span, ScopeKind::Nested, |this| this.lower_for_loop(Some(condition), None, body, span)),
            StmtKind::For { init, condition, step, body } => self.lower_in_scope(span, ScopeKind::Nested, |this| {
                this.lower_statement(init);
                this.lower_for_loop(condition, step, body, span);
            }),
            StmtKind::DoWhile { body, condition } => self.lower_do_loop(body, condition, span),
            StmtKind::Break => self.lower_break(span),
            StmtKind::Continue => self.lower_continue(span),
            StmtKind::Return(value) => self.lower_return(value, span),
            StmtKind::Discard => self.lower_discard(span),
            StmtKind::Case(_) | StmtKind::Default => {
                self.reporter.error(Code::BAD_SWITCH, span, "a label must stand directly inside a `switch`")
            }
            StmtKind::Error => self.reporter.skip_unparsed(span),
            StmtKind::Empty => {}
        }
    }

    /// Lowers a statement that has a scope of its own even without braces.
    fn lower_substatement(&mut self, id: StmtId, scope: ScopeKind) {
        self.lower_in_scope(self.ast[id].span, scope, |this| match this.ast[id].kind {
            StmtKind::Block(list) => this.lower_statements(&this.ast[list]),
            _ => this.lower_statement(id),
        });
    }

    fn emit_jump(&mut self, kind: InstructionKind, span: Span) {
        self.builder.emit(kind, span);
        self.flow.mark_unreachable();
    }

    fn lower_break(&mut self, span: Span) {
        if !self.function.record_break(self.flow.point()) {
            return self.reporter.error(Code::MISPLACED_JUMP, span, "`break` must be inside a loop or a `switch`");
        }
        self.emit_jump(InstructionKind::Break, span);
    }

    fn lower_continue(&mut self, span: Span) {
        if !self.function.record_continue(self.flow.point()) {
            return self.reporter.error(Code::MISPLACED_JUMP, span, "`continue` must be inside a loop");
        }
        self.flow.guard_rest_of_loop();
        self.emit_jump(InstructionKind::Continue, span);
    }

    fn lower_discard(&mut self, span: Span) {
        self.reporter.require_stage(Stages::FRAGMENT, span, "`discard`");
        self.emit_jump(InstructionKind::Discard, span);
    }

    fn lower_return(&mut self, value: Option<ast::ExprId>, span: Span) {
        let (result, result_span) = self.function.result();
        let create_error = |span, message: String| {
            Diagnostic::new(Code::BAD_RETURN, span, message).with_label(result_span, "the return type")
        };
        self.function.record_return();
        let value = value.map(|value| self.lower_expression(value));
        let value = match (value, result) {
            (None, Type::Void | Type::Poison) => None,
            (None, _) => Some(self.fail_with(create_error(
                span,
                format!("this `return` needs a value of type {}", self.quote_type(result)),
            ))),
            (Some(value), Type::Void) => Some(self.fail_with(create_error(
                self.builder.span(value),
                "a `void` function cannot return a value".to_owned(),
            ))),
            (Some(value), _) => {
                let (found, span) = (self.builder.ty(value), self.builder.span(value));
                if found != result
                    && self.setup.find_conversion(found, result).is_some()
                    && self.setup.meets(features::TO_FLOAT)
                    && !self.setup.meets(features::PACK_420)
                {
                    let what = format!("returning {} as {}", self.quote_type(found), self.quote_type(result));
                    self.reporter.report_tolerable(self.reporter.describe_unavailable(
                        Missing::Feature(features::PACK_420),
                        span,
                        &what,
                    ));
                }
                Some(self.type_checker().coerce(value, result, "the return type"))
            }
        };
        self.emit_jump(InstructionKind::Return(value), span);
    }

    pub fn is_at_top_of_main(&self) -> bool {
        self.function.id().is_some_and(|id| self.builder.module.main == Some(id))
            && !self.function.has_return()
            && !self.function.is_in_loop_or_switch()
            && !self.flow.is_conditional()
    }
}
