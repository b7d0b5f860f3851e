//! Loops (§6.3).

use super::state::{Exits, JumpTarget};
use crate::ast::{self, Condition, StmtId};
use crate::diagnostics::Span;
use crate::hir::{ExprId, Instruction, InstructionKind};
use crate::lower::Lowerer;
use crate::lower::flow::Point;
use crate::lower::symbols::ScopeKind;

impl Lowerer<'_> {
    pub(super) fn lower_for_loop(
        &mut self,
        condition: Option<Condition>,
        step: Option<ast::ExprId>,
        body: StmtId,
        span: Span,
    ) {
        let region = self.flow.begin_region();
        let (mut instructions, test) =
            self.lower_to_list(|this| condition.map(|condition| this.lower_loop_condition(condition)));
        if let Some(Condition::Declaration(_)) = condition {
            // The step can name the variable of the condition.
            self.builder.hoist_declarations(&mut instructions);
        }
        let at_test = self.append_exit_test(test, &mut instructions);
        let (statements, exits) = self.lower_loop_body(body, ScopeKind::LoopBody);
        instructions.extend(statements);
        let (step, ()) = self.lower_to_list(|this| {
            if let Some(step) = step {
                this.lower_effect(step);
            }
        });
        self.flow.set_point(at_test.join(exits.at_break));
        self.flow.end_loop(region);
        self.builder.emit(InstructionKind::Loop { body: instructions, step }, span);
    }

    pub(super) fn lower_do_loop(&mut self, body: StmtId, condition: ast::ExprId, span: Span) {
        let region = self.flow.begin_region();
        let (body, exits) = self.lower_loop_body(body, ScopeKind::Nested);
        let (mut step, test) = self.lower_to_list(|this| this.lower_condition(condition, "`while`"));
        let at_test = self.append_exit_test(Some(test), &mut step);
        self.flow.set_point(at_test.join(exits.at_break));
        self.flow.end_loop(region);
        self.builder.emit(InstructionKind::Loop { body, step }, span);
    }

    fn lower_loop_condition(&mut self, condition: Condition) -> ExprId {
        let value = match condition {
            Condition::Expression(expression) => self.lower_expression(expression),
            Condition::Declaration(declaration) => match self.lower_variables(&self.ast[declaration]) {
                Some(variable) => self.use_variable(variable, self.builder.module.variables[variable].span),
                None => self.builder.create_poison(Span::default()),
            },
        };
        self.type_checker().expect_bool(value, "a loop's test")
    }

    /// Appends `if (!test) break;`, and returns the point where that leaves the loop.
    fn append_exit_test(&mut self, test: Option<ExprId>, instructions: &mut Vec<Instruction>) -> Point {
        let Some(test) = test.filter(|&test| self.builder.as_bool(test) != Some(true)) else { return Point::default() };
        let span = self.builder.span(test);
        let condition = self.builder.create_not(test);
        let then = vec![Instruction { kind: InstructionKind::Break, span }];
        instructions.push(Instruction { kind: InstructionKind::If { condition, then, otherwise: Vec::new() }, span });
        self.flow.point()
    }

    fn lower_loop_body(&mut self, body: StmtId, scope: ScopeKind) -> (Vec<Instruction>, Exits) {
        self.function.enter(JumpTarget::Loop);
        let (instructions, ()) = self.lower_to_list(|this| this.lower_substatement(body, scope));
        let exits = self.function.leave();
        self.flow.join(exits.at_continue);
        (instructions, exits)
    }
}
