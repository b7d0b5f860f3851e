//! `if` and `else if` (§6.2).

use crate::ast::{StmtId, StmtKind};
use crate::hir::Instruction;
use crate::lower::Lowerer;
use crate::lower::builder::{Arm, Arms};
use crate::lower::flow::Point;
use crate::lower::symbols::ScopeKind;

impl Lowerer<'_> {
    pub(super) fn lower_if(&mut self, first: StmtId) {
        let ast = self.ast;
        let next = |&id: &StmtId| if let StmtKind::If { otherwise, .. } = ast[id].kind { otherwise } else { None };
        let chain = || std::iter::successors(Some(first), next);
        let group =
            self.builder.choose_group_size(chain().filter(|&id| matches!(ast[id].kind, StmtKind::If { .. })).count());
        let mut arms = Arms::new();
        let mut otherwise = None;
        let mut after = Point::default();
        let mut is_decided = false;
        self.builder.increase_depth(group - 1);
        for id in chain() {
            let StmtKind::If { condition, then, .. } = ast[id].kind else {
                otherwise = Some(if is_decided { self.check_dead_arm(id) } else { self.lower_arm(id) });
                break;
            };
            let lower_test = |this: &mut Self| this.lower_to_list(|this| this.lower_condition(condition, "`if`"));
            // The earlier tests guard that of an `else if`.
            let (effects, condition) =
                if arms.is_empty() { lower_test(self) } else { self.lower_conditionally(lower_test) };
            let before = self.flow.point();
            let known = self.builder.as_bool(condition);
            let body =
                if is_decided || known == Some(false) { self.check_dead_arm(then) } else { self.lower_arm(then) };
            arms.push(Arm { effects, condition, body, span: ast[id].span });
            is_decided |= known == Some(true);
            after = after.join(self.flow.point());
            self.flow.set_point(before);
        }
        self.builder.decrease_depth(group - 1);
        // Several tests without an `else` are taken to cover all the cases that occur, as those of a `switch` are.
        let is_exhaustive = otherwise.is_none() && arms.len() > 1 && after.is_reachable;
        self.flow.set_point(if is_exhaustive { after } else { self.flow.point().join(after) });
        self.builder.emit_chain(arms, otherwise.unwrap_or_default(), group);
    }

    fn lower_arm(&mut self, id: StmtId) -> Vec<Instruction> {
        self.lower_conditionally(|this| this.lower_to_list(|this| this.lower_substatement(id, ScopeKind::Nested))).0
    }

    /// Checks an arm that a constant condition excludes, and drops its instructions.
    fn check_dead_arm(&mut self, id: StmtId) -> Vec<Instruction> {
        self.function.enter_dead_code();
        self.lower_arm(id);
        self.function.leave_dead_code();
        Vec::new()
    }
}
