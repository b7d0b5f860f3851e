//! What is known along the way through a function, and the warnings that follow from it.
//!
//! The analysis is optimistic, to avoid false warnings: a write to part of a
//! variable counts for all of it, a loop is taken to run, and a read under a new condition may depend on the old one.

use super::reporter::Reporter;
use super::symbols::{Binding, Entry};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{ExprId, Module, Storage, VariableId};

/// What holds at one point. The sets have a bit for each tracked variable.
#[derive(Clone, Copy, Default)]
pub struct Point {
    pub is_reachable: bool,
    unset_on_some_path: u64,
    unset_on_every_path: u64,
}

impl Point {
    const START: Self = Self { is_reachable: true, unset_on_some_path: 0, unset_on_every_path: 0 };

    pub fn join(self, other: Self) -> Self {
        match (self.is_reachable, other.is_reachable) {
            (_, false) => self,
            (false, _) => other,
            _ => Self {
                is_reachable: true,
                unset_on_some_path: self.unset_on_some_path | other.unset_on_some_path,
                unset_on_every_path: self.unset_on_every_path & other.unset_on_every_path,
            },
        }
    }
}

struct Read {
    expression: ExprId,
    variable: VariableId,
    span: Span,
    conditions: u32,
    is_certain: bool,
    is_suppressed: bool,
    /// `Flow::write_count` at the end of the innermost loop around it, once that has ended.
    inner_loop_end: Option<u32>,
}

/// The state at the start of a loop or a `switch`.
pub struct Region {
    first_read: usize,
    written_before: u64,
    conditions: u32,
}

/// A variable in scope that had no initializer.
struct Tracked {
    variable: VariableId,
    /// `Flow::conditions` at its declaration.
    conditions: u32,
    /// `Flow::write_count` after its latest write.
    last_write: u32,
}

#[derive(Default)]
pub struct Flow {
    point: Point,
    /// How many conditions guard the current point.
    conditions: u32,
    /// By ascending id.
    tracked: Vec<Tracked>,
    write_count: u32,
    /// The tracked variables that anything has written.
    written: u64,
    /// Reads of variables that may have no value, by ascending expression.
    reads: Vec<Read>,
    unused: Vec<VariableId>,
}

impl Flow {
    /// Starts the body of a function.
    pub fn begin_function(&mut self) {
        self.point = Point::START;
    }

    pub fn point(&self) -> Point {
        self.point
    }

    pub fn set_point(&mut self, point: Point) {
        self.point = point;
    }

    /// Adds the paths that reach `other` to those that reach the current point.
    pub fn join(&mut self, other: Point) {
        self.point = self.point.join(other);
    }

    pub fn is_reachable(&self) -> bool {
        self.point.is_reachable
    }

    pub fn mark_unreachable(&mut self) {
        self.point.is_reachable = false;
    }

    /// Whether any condition guards the current point.
    pub fn is_conditional(&self) -> bool {
        self.conditions > 0
    }

    pub fn enter_condition(&mut self) {
        self.conditions += 1;
    }

    pub fn leave_condition(&mut self) {
        self.conditions -= 1;
    }

    /// Notes the local variables among `entries` that were never used.
    pub fn collect_unused(&mut self, entries: &[Entry], module: &Module) {
        for entry in entries {
            if let Binding::Variable(id) = entry.binding
                && module.variables[id].usage.first_use.is_none()
                && module.variables[id].storage == Storage::Local
            {
                self.unused.push(id);
            }
        }
    }

    /// Drops the pending warnings of a function in which an error hides some uses of variables.
    pub fn discard_warnings(&mut self) {
        self.reads.clear();
        self.unused.clear();
    }

    /// Warns about the variables of the function that has just ended.
    pub fn report_warnings(&mut self, module: &Module, reporter: &mut Reporter<'_>) {
        self.reads.retain(|read| !read.is_suppressed);
        self.reads.sort_by_key(|read| read.variable.as_u32());
        self.reads.dedup_by_key(|read| read.variable);
        for Read { variable, span, is_certain, .. } in self.reads.drain(..) {
            let variable = &module.variables[variable];
            let verb = if is_certain { "is" } else { "may be" };
            let message = format!("`{}` {verb} read before it has a value", reporter.variable_name(variable));
            let diagnostic = Diagnostic::new(Code::UNINITIALIZED, span, message);
            reporter.report(diagnostic.with_label(variable.span, "declared here without one"));
        }
        for id in self.unused.drain(..) {
            let variable = &module.variables[id];
            let name = reporter.variable_name(variable);
            if !name.starts_with('_') && !variable.span.is_expanded() {
                reporter.error(Code::UNUSED_VARIABLE, variable.span, format!("`{name}` is never used"));
            }
        }
    }

    /// Starts to track a variable that has no initializer, if fewer than 64 are tracked.
    pub fn track(&mut self, variable: VariableId) {
        if let Some(bit) = 1u64.checked_shl(self.tracked.len() as u32) {
            self.tracked.push(Tracked { variable, conditions: self.conditions, last_write: 0 });
            self.point.unset_on_some_path |= bit;
            self.point.unset_on_every_path |= bit;
            self.written &= !bit;
        }
    }

    pub fn tracked_count(&self) -> usize {
        self.tracked.len()
    }

    pub fn stop_tracking(&mut self, kept: usize) {
        self.tracked.truncate(kept);
    }

    fn find_slot(&self, variable: VariableId) -> Option<usize> {
        self.tracked.binary_search_by_key(&variable.as_u32(), |tracked| tracked.variable.as_u32()).ok()
    }

    #[inline]
    pub fn record_read(&mut self, variable: VariableId, expression: ExprId, span: Span) {
        if self.point.unset_on_some_path != 0
            && let Some(slot) = self.find_slot(variable).filter(|slot| self.point.unset_on_some_path >> slot & 1 != 0)
        {
            let is_certain = self.point.unset_on_every_path >> slot & 1 != 0;
            let is_suppressed =
                !self.point.is_reachable || !is_certain && self.conditions > self.tracked[slot].conditions;
            self.reads.push(Read {
                expression,
                variable,
                span,
                conditions: self.conditions,
                is_certain,
                is_suppressed,
                inner_loop_end: None,
            });
        }
    }

    pub fn forget_read(&mut self, expression: ExprId) {
        if let Ok(index) = self.reads.binary_search_by_key(&expression.as_u32(), |read| read.expression.as_u32()) {
            self.reads[index].is_suppressed = true;
        }
    }

    pub fn record_write(&mut self, variable: VariableId) {
        if let Some(slot) = self.find_slot(variable) {
            self.write_count += 1;
            self.tracked[slot].last_write = self.write_count;
            self.written |= 1 << slot;
            self.assume_written(1 << slot);
        }
    }

    fn assume_written(&mut self, set: u64) {
        self.point.unset_on_some_path &= !set;
        self.point.unset_on_every_path &= !set;
    }

    /// Starts a loop or a `switch`. Its end must follow with what this returns.
    pub fn begin_region(&mut self) -> Region {
        let written_before = std::mem::take(&mut self.written);
        Region { first_read: self.reads.len(), written_before, conditions: self.conditions }
    }

    /// Counts all that the region wrote as written.
    pub fn end_region(&mut self, region: Region) {
        self.assume_written(self.written);
        self.written |= region.written_before;
    }

    /// Notes a `continue`, which guards the rest of its loop as a condition does.
    pub fn guard_rest_of_loop(&mut self) {
        self.conditions += 1;
    }

    /// Ends a loop. A read that the first iteration may skip can see the write of an earlier iteration.
    pub fn end_loop(&mut self, region: Region) {
        self.conditions = region.conditions;
        for index in region.first_read..self.reads.len() {
            let slot = self.find_slot(self.reads[index].variable).filter(|slot| self.written >> slot & 1 != 0);
            let read = &mut self.reads[index];
            if let Some(slot) = slot {
                // An inner loop may run zero times before a write that follows it.
                let precedes_write = read.inner_loop_end.is_some_and(|end| self.tracked[slot].last_write > end);
                read.is_suppressed |= read.conditions > self.conditions || !read.is_certain || precedes_write;
            }
            read.inner_loop_end.get_or_insert(self.write_count);
        }
        self.end_region(region);
    }
}
