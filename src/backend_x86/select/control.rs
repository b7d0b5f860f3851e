//! Markers become labels and jumps, and phis their arguments.

use super::{Selector, View};
use crate::backend_x86::opcodes::X86;
use crate::codegen::interleave::Row;
use crate::codegen::machine::{Class, Role};
use crate::ssa::{Op, Ty, Uniformity, Value};

/// A label, with one entry for each register row of its phis.
pub(super) struct Target {
    label: u32,
    phis: Vec<(Value, View, Row)>,
}

pub(super) struct Open {
    end: Target,
    /// The second arm, if both have instructions, or the start of the loop.
    other: Option<Target>,
    /// The branch into an `If` has already served this arm, which is empty.
    skipped: Option<usize>,
    breaks: usize,
    on_demand: usize,
}

impl Selector<'_> {
    fn target(&mut self, marker: Option<Value>) -> Target {
        let (function, mut phis) = (self.function, Vec::new());
        for phi in marker.into_iter().flat_map(|marker| function.phis_after(marker)) {
            let class = match function[phi].ty {
                _ if self.labels[phi].is_general => Class::General,
                Ty::Bool => self.mask_class(),
                _ => Class::Vector,
            };
            let second = (function[phi].ty == Ty::B64).then_some(View::SecondVector);
            for view in [self.view_of(class)].into_iter().chain(second) {
                let row = self.stream.row(class, function[phi].uniformity == Uniformity::Lane);
                self.rows[phi][view as usize] = row;
                phis.push((phi, view, row));
            }
        }
        let rows: Vec<Row> = phis.iter().map(|&(.., row)| row).collect();
        Target {
            label: self.stream.new_label(&rows, marker.is_some_and(|marker| function[marker].op == Op::Loop)),
            phis,
        }
    }

    /// Jumps with operand `n` of each phi: always, or when a Boolean has the given value.
    fn jump(&mut self, target: &Target, n: usize, when: Option<(Value, bool)>) {
        let argument = |&(phi, view, row): &(Value, View, Row)| {
            let value = self.function.operands(phi)[n];
            (row, if self.function[value].op == Op::Undefined { Row::NONE } else { self.get(value, view) })
        };
        let arguments: Vec<(Row, Row)> = target.phis.iter().map(argument).collect();
        let (op, role) = when.map_or((X86::Jump, Role::Jump), |(value, holds)| {
            let condition = self.condition(value);
            (X86::Branch(if holds { condition } else { condition.negated() }), Role::Branch)
        });
        self.stream.jump(op, role, target.label, &arguments);
    }

    fn forget_since(&mut self, mark: usize) {
        self.on_demand.drain(mark..).for_each(|(value, view)| self.rows[value][view as usize] = Row::NONE);
    }

    pub(super) fn marker(&mut self, marker: Value) {
        let (op, condition, end) = (self.function[marker].op, self.function[marker].args[0], self.ends[marker]);
        match op {
            Op::If => return self.begin_if(marker, condition),
            Op::Loop => {
                let (start, end) = (self.target(Some(marker)), self.target(Some(end)));
                self.jump(&start, 0, None);
                self.stream.bind_label(X86::Label, start.label);
                return self.open.push(Open {
                    end,
                    other: Some(start),
                    skipped: None,
                    breaks: 0,
                    on_demand: self.on_demand.len(),
                });
            }
            _ => {}
        }
        let mut open = self.open.pop().expect("the verifier has checked the nesting");
        match (op, &open.other) {
            (Op::Break, _) => {
                self.jump(&open.end, open.breaks, Some((condition, true)));
                open.breaks += 1;
                return self.open.push(open);
            }
            (Op::EndLoop, Some(start)) => self.jump(start, 1, None),
            _ => {
                let arm = usize::from(op == Op::EndIf);
                if open.skipped != Some(arm) {
                    self.jump(&open.end, arm, None);
                }
            }
        }
        self.forget_since(open.on_demand);
        if op == Op::Else {
            open.other.iter().for_each(|second| self.stream.bind_label(X86::Label, second.label));
            self.open.push(open);
        } else {
            self.stream.bind_label(X86::Label, open.end.label);
        }
    }

    fn begin_if(&mut self, marker: Value, condition: Value) {
        let middle = self.ends[marker];
        let end = self.target(Some(self.ends[middle]));
        let is_empty =
            |start: Value| start.plus(1).up_to(self.ends[start]).all(|value| self.function[value].is_unpinned());
        let skipped = [1, 0].into_iter().find(|&arm| is_empty([marker, middle][arm]));
        let other = skipped.is_none().then(|| self.target(None));
        self.jump(other.as_ref().unwrap_or(&end), skipped.unwrap_or(1), Some((condition, skipped == Some(0))));
        self.open.push(Open { end, other, skipped, breaks: 0, on_demand: self.on_demand.len() });
    }
}
