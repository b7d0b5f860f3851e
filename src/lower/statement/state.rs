//! The state of the function body that is being lowered.

use crate::diagnostics::Span;
use crate::hir::{FunctionId, Type};
use crate::lower::flow::Point;

#[derive(Clone, Copy, PartialEq)]
pub enum JumpTarget {
    Loop,
    Switch,
}

/// The jumps out of a loop or a `switch`.
#[derive(Clone, Copy, Default)]
pub struct Exits {
    pub break_count: u32,
    /// For a `switch`, those that pass through it.
    pub continue_count: u32,
    pub at_break: Point,
    pub at_continue: Point,
}

/// The default is the state of the global scope.
#[derive(Default)]
pub struct FunctionState {
    id: Option<FunctionId>,
    /// The return type, with its span.
    result: Option<(Type, Span)>,
    has_return: bool,
    writes_globals: bool,
    /// How many constant conditions exclude the current point.
    dead_code_depth: u32,
    /// Each function that it calls, with the first call.
    calls: Vec<(FunctionId, Span)>,
    /// The loops and switches around the current point, innermost last.
    targets: Vec<(JumpTarget, Exits)>,
}

impl FunctionState {
    pub fn new(id: FunctionId, result: Type, result_span: Span) -> Self {
        Self { id: Some(id), result: Some((result, result_span)), ..Self::default() }
    }

    /// `None` for the global scope.
    pub fn id(&self) -> Option<FunctionId> {
        self.id
    }

    pub fn result(&self) -> (Type, Span) {
        self.result.unwrap_or((Type::Void, Span::default()))
    }

    pub fn has_return(&self) -> bool {
        self.has_return
    }

    pub fn writes_globals(&self) -> bool {
        self.writes_globals
    }

    pub fn is_in_dead_code(&self) -> bool {
        self.dead_code_depth > 0
    }

    pub fn record_global_write(&mut self) {
        self.writes_globals = true;
    }

    pub fn record_call(&mut self, function: FunctionId, span: Span) {
        self.calls.push((function, span));
    }

    pub fn into_calls(self) -> Vec<(FunctionId, Span)> {
        self.calls
    }

    pub(super) fn is_in_loop_or_switch(&self) -> bool {
        !self.targets.is_empty()
    }

    pub(super) fn enter_dead_code(&mut self) {
        self.dead_code_depth += 1;
    }

    pub(super) fn leave_dead_code(&mut self) {
        self.dead_code_depth -= 1;
    }

    pub(super) fn enter(&mut self, target: JumpTarget) {
        self.targets.push((target, Exits::default()));
    }

    /// Ends the innermost loop or `switch`.
    pub(super) fn leave(&mut self) -> Exits {
        self.targets.pop().map(|(_, exits)| exits).unwrap_or_default()
    }

    pub(super) fn record_return(&mut self) {
        self.has_return = true;
    }

    /// Returns whether a `break` at `point` has a target.
    pub(super) fn record_break(&mut self, point: Point) -> bool {
        let Some((_, exits)) = self.targets.last_mut() else { return false };
        exits.break_count += 1;
        exits.at_break = exits.at_break.join(point);
        true
    }

    /// Returns whether a `continue` at `point` has a target.
    pub(super) fn record_continue(&mut self, point: Point) -> bool {
        let Some(index) = self.targets.iter().rposition(|&(target, _)| target == JumpTarget::Loop) else {
            return false;
        };
        for (_, exits) in &mut self.targets[index..] {
            exits.continue_count += 1;
            exits.at_continue = exits.at_continue.join(point);
        }
        true
    }
}
