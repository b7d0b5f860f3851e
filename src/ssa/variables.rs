//! The builder's mutable variables, with a log of what each open arm or loop has assigned.

use super::ir::Value;

/// Holds a value that changes. It is forgotten when the arm or loop that made it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable(pub(super) u32);

impl Variable {
    /// The variable made `count` after this one.
    pub fn plus(self, count: usize) -> Self {
        Self(self.0 + count as u32)
    }
}

#[derive(Default)]
pub(super) struct Control {
    pub values: Vec<Value>,
    /// Each assignment inside an open construct, with the value that it replaced.
    log: Vec<(Variable, Value)>,
    pub open: Vec<Construct>,
    /// How many values the open loops hold in `at_breaks`.
    pub pending_exits: usize,
}

pub(super) struct Construct {
    /// The marker that began the current arm or the loop.
    pub start: Value,
    log_start: usize,
    first_local: Variable,
    pub kind: Kind,
}

pub(super) enum Kind {
    If {
        condition: Value,
        then_values: Option<Vec<(Variable, Value)>>,
    },
    /// `at_breaks` holds the value of each carried variable at each break.
    Loop {
        carried: Vec<Variable>,
        at_breaks: Vec<Value>,
    },
}

impl Control {
    pub fn set(&mut self, variable: Variable, value: Value) {
        let old = std::mem::replace(&mut self.values[variable.0 as usize], value);
        if old != value && self.open.last().is_some_and(|construct| variable < construct.first_local) {
            self.log.push((variable, old));
        }
    }

    pub fn begin(&mut self, start: Value, kind: Kind) {
        let first_local = Variable(self.values.len() as u32);
        self.open.push(Construct { start, log_start: self.log.len(), first_local, kind });
    }

    pub fn list_assignments(&self) -> &[(Variable, Value)] {
        &self.log[self.open.last().map_or(0, |construct| construct.log_start)..]
    }

    /// Ends the innermost arm or loop and undoes its assignments. Gives the values that it left, sorted by variable.
    pub fn end(&mut self) -> (Construct, Vec<(Variable, Value)>) {
        let construct = self.open.pop().expect("a construct is open");
        self.values.truncate(construct.first_local.0 as usize);
        let mut left = Vec::with_capacity(self.log.len() - construct.log_start);
        for (variable, old) in self.log.drain(construct.log_start..).rev() {
            if let Some(value) = self.values.get_mut(variable.0 as usize) {
                left.push((variable, std::mem::replace(value, old)));
            }
        }
        left.sort_by_key(|&(variable, _)| variable);
        left.dedup_by_key(|&mut (variable, _)| variable);
        (construct, left)
    }
}
