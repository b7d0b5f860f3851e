//! `switch` (§6.2).
//!
//! Without fall-through it is a chain of alternatives. With it, each section is guarded by a flag that its own labels
//! or the section before set. A `break` at the end of a section needs no instruction; if there is any other, the whole
//! goes inside a loop that runs once, and a `continue` leaves that loop with a flag set.

use super::Builder;
use super::control::{Arm, Arms};
use crate::diagnostics::Span;
use crate::hir::{ExprId, Instruction, InstructionKind, Type, VariableId};
use crate::ops::Operation;

/// A run of labels with the statements after it.
#[derive(Default)]
pub struct Section {
    pub values: Vec<u64>,
    pub is_default: bool,
    pub body: Vec<Instruction>,
    pub falls_through: bool,
    pub span: Span,
}

impl Builder<'_> {
    pub fn emit_switch(&mut self, sections: Vec<Section>, selector: ExprId, group: usize) {
        if sections.iter().any(|section| section.falls_through) {
            return self.emit_switch_with_flags(sections, selector);
        }
        let mut arms = Arms::new();
        let mut otherwise = Vec::new();
        for Section { values, is_default, body, span, .. } in sections {
            match is_default {
                true => otherwise = body,
                false => arms.push(Arm {
                    effects: Vec::new(),
                    condition: self.create_membership_test(selector, &values, span),
                    body,
                    span,
                }),
            }
        }
        // The tests exclude one another, so without a default no group need know whether an earlier one was taken.
        if otherwise.is_empty() && arms.len() > group {
            let mut arms = arms.into_iter();
            while arms.len() > 0 {
                self.emit_chain(arms.by_ref().take(group).collect(), Vec::new(), group);
            }
            return;
        }
        self.emit_chain(arms, otherwise, group);
    }

    fn emit_switch_with_flags(&mut self, sections: Vec<Section>, selector: ExprId) {
        let others = sections.iter().filter(|section| !section.is_default);
        let others: Vec<u64> = others.flat_map(|section| section.values.iter().copied()).collect();
        let mut falling = None;
        for Section { values, is_default, body, falls_through, span } in sections {
            let mut condition = self.create_membership_test(selector, if is_default { &others } else { &values }, span);
            if is_default {
                condition = self.create_not(condition);
            }
            if let Some(previous) = falling.take() {
                condition = self.create_operation(Operation::Or, &[previous, condition], Type::BOOL, span);
            }
            if falls_through {
                self.materialize(condition);
                falling = Some(condition);
            }
            self.emit(InstructionKind::If { condition, then: body, otherwise: Vec::new() }, span);
        }
    }

    /// Whether the selector is one of `values`, as a balanced tree.
    fn create_membership_test(&mut self, selector: ExprId, values: &[u64], span: Span) -> ExprId {
        let (operation, operands) = match *values {
            [] => return self.create_bool(false, span),
            [value] => (Operation::Equal, [selector, self.create_constant(self.ty(selector), &[value], span)]),
            _ => {
                let (low, high) = values.split_at(values.len() / 2);
                (Operation::Or, [low, high].map(|half| self.create_membership_test(selector, half, span)))
            }
        };
        self.create_operation(operation, &operands, Type::BOOL, span)
    }

    pub fn emit_single_iteration_loop(&mut self, mut body: Vec<Instruction>, continue_count: u32, span: Span) {
        let flag = (continue_count > 0).then(|| self.declare_temporary(Type::BOOL, span));
        if let Some(flag) = flag {
            self.replace_continues(&mut body, flag);
        }
        body.push(Instruction { kind: InstructionKind::Break, span });
        self.emit(InstructionKind::Loop { body, step: Vec::new() }, span);
        if let Some(flag) = flag {
            let condition = self.read_variable(flag, span);
            let then = vec![Instruction { kind: InstructionKind::Continue, span }];
            self.emit(InstructionKind::If { condition, then, otherwise: Vec::new() }, span);
        }
    }

    fn replace_continues(&mut self, instructions: &mut Vec<Instruction>, flag: VariableId) {
        for mut instruction in std::mem::take(instructions) {
            match &mut instruction.kind {
                InstructionKind::If { then, otherwise, .. } => {
                    self.replace_continues(then, flag);
                    self.replace_continues(otherwise, flag);
                }
                kind @ InstructionKind::Continue => {
                    *kind = InstructionKind::Break;
                    let yes = self.create_bool(true, instruction.span);
                    instructions.push(self.create_assignment(flag, yes));
                }
                _ => {}
            }
            instructions.push(instruction);
        }
    }
}
