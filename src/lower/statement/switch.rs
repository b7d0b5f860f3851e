//! The labels and sections of a `switch` (§6.2).

use rustc_hash::FxHashMap;

use super::state::JumpTarget;
use crate::ast::{self, StmtId, StmtKind};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{ExprId, InstructionKind, Type};
use crate::lower::Lowerer;
use crate::lower::builder::{Section, fold};
use crate::lower::symbols::ScopeKind;

/// The span of each label so far, by its value; `default` has none.
type Labels = FxHashMap<Option<u64>, Span>;

impl Lowerer<'_> {
    pub(super) fn lower_switch(&mut self, selector: ast::ExprId, statements: &[StmtId], span: Span) {
        let mut selector = self.lower_expression(selector);
        let ty = self.builder.ty(selector);
        if !ty.is_poison() && !ty.number().is_some_and(|number| number.is_integer() && number.is_scalar()) {
            let message = format!("`switch` needs an integer, but this is {}", self.quote_type(ty));
            selector = self.fail(Code::TYPE_MISMATCH, self.builder.span(selector), message);
        }
        self.builder.materialize(selector);
        let before = self.flow.point();
        let region = self.flow.begin_region();
        let group = self.builder.choose_group_size(statements.len());
        self.builder.increase_depth(group);
        self.function.enter(JumpTarget::Switch);
        let mut sections = self.lower_in_scope(span, ScopeKind::Nested, |this| {
            this.lower_conditionally(|this| this.lower_sections(statements, selector))
        });
        let mut exits = self.function.leave();
        self.builder.decrease_depth(group);
        self.flow.join(exits.at_break);
        if !sections.iter().any(|section| section.is_default) {
            self.flow.join(before);
        }
        self.flow.end_region(region);
        for section in &mut sections {
            self.builder.hoist_declarations(&mut section.body);
            exits.break_count -=
                u32::from(section.body.pop_if(|last| matches!(last.kind, InstructionKind::Break)).is_some());
        }
        let (body, ()) = self.lower_to_list(|this| this.builder.emit_switch(sections, selector, group));
        if exits.break_count == 0 {
            self.builder.append(body)
        } else {
            self.builder.emit_single_iteration_loop(body, exits.continue_count, span)
        }
    }

    fn lower_sections(&mut self, mut statements: &[StmtId], selector: ExprId) -> Vec<Section> {
        let ast = self.ast;
        let is_label = |id: &StmtId| matches!(ast[*id].kind, StmtKind::Case(_) | StmtKind::Default);
        let before = self.flow.point();
        let mut labels = Labels::default();
        let mut sections = Vec::new();
        while let Some(&first) = statements.first() {
            let (heads, rest) = statements.split_at(statements.iter().take_while(|id| is_label(id)).count());
            let (body, rest) = rest.split_at(rest.iter().take_while(|id| !is_label(id)).count());
            statements = rest;
            let mut section = Section { span: ast[first].span, ..Section::default() };
            for &label in heads {
                self.lower_label(label, selector, &mut section, &mut labels);
            }
            match heads.last() {
                None if matches!(ast[first].kind, StmtKind::Error) => {}
                None => self.reporter.error(Code::BAD_SWITCH, section.span, "a `switch` must start with a label"),
                Some(&last) if body.is_empty() => {
                    let message = "the last label of a `switch` needs a statement";
                    let diagnostic = Diagnostic::new(Code::BAD_SWITCH, ast[last].span, message);
                    self.reporter.report_tolerable(diagnostic.with_fix(
                        "add `break;`",
                        ast[last].span.after(),
                        " break;",
                    ));
                }
                Some(_) => {}
            }
            self.flow.set_point(before.join(self.flow.point()));
            section.body = self.lower_to_list(|this| this.lower_statements(body)).0;
            section.falls_through = !statements.is_empty() && (self.flow.is_reachable() || !before.is_reachable);
            sections.push(section);
        }
        sections
    }

    fn lower_label(&mut self, label: StmtId, selector: ExprId, section: &mut Section, labels: &mut Labels) {
        let span = self.ast[label].span;
        let value = match self.ast[label].kind {
            StmtKind::Case(value) => match self.lower_case_value(value, self.builder.ty(selector)) {
                None => return,
                value => value,
            },
            _ => None,
        };
        section.values.extend(value);
        section.is_default |= value.is_none();
        if let Some(earlier) = labels.insert(value, span) {
            let diagnostic = Diagnostic::new(Code::BAD_SWITCH, span, "the `switch` already has this label");
            self.reporter.report(diagnostic.with_label(earlier, "first used here"));
        }
    }

    fn lower_case_value(&mut self, id: ast::ExprId, selector: Type) -> Option<u64> {
        let (value, is_constant) = self.lower_maybe_constant(|this| this.lower_expression(id));
        let ty = self.builder.ty(value);
        let span = self.ast[id].span;
        let bits = self.builder.as_integer(value).and_then(|_| {
            let number = ty.number()?;
            let range = self.builder.as_constant(value)?;
            let label = fold::decode_integer(number, self.builder.module.constant(range)[0]);
            let wider = selector.number().filter(|own| own.is_integer() && own.scalar_bytes() > number.scalar_bytes());
            Some(fold::encode_integer(wider.unwrap_or(number), label))
        });
        if !is_constant {
            self.reporter.error(Code::NOT_CONSTANT, span, "a label must be a constant expression");
        } else if !self.builder.any_poison(&[value])
            && !selector.is_poison()
            && (bits.is_none()
                || self.setup.find_conversion(ty, selector).or(self.setup.find_conversion(selector, ty)).is_none())
        {
            let message =
                format!("the `switch` is on {}, but this is {}", self.quote_type(selector), self.quote_type(ty));
            self.reporter.error(Code::TYPE_MISMATCH, span, message);
        }
        bits
    }
}
