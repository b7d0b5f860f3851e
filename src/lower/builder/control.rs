//! Chains of alternatives of any length, with a bounded depth of nesting.

use smallvec::SmallVec;

use super::Builder;
use crate::diagnostics::Span;
use crate::hir::{ExprId, Instruction, InstructionKind, Type};

/// One alternative of a chain.
pub struct Arm {
    /// What its test needs, which runs only if no earlier arm was taken.
    pub effects: Vec<Instruction>,
    pub condition: ExprId,
    pub body: Vec<Instruction>,
    pub span: Span,
}

pub type Arms = SmallVec<Arm, 2>;

impl Builder<'_> {
    /// How many arms of a chain of `arms` may nest inside one another here.
    pub fn choose_group_size(&self, arms: usize) -> usize {
        arms.min(32).min(self.remaining_depth()).max(1)
    }

    /// Emits the first arm whose condition holds, or else `otherwise`. After every `group` arms the nesting
    /// restarts, under a flag that says that none has been taken.
    pub fn emit_chain(&mut self, arms: Arms, otherwise: Vec<Instruction>, group: usize) {
        let mut arms = arms.into_iter();
        let mut otherwise = Some(otherwise);
        let mut undecided = None;
        while let Some(span) = arms.as_slice().first().map(|arm| arm.span) {
            let guard = undecided.take().map(|flag| self.read_variable(flag, span));
            let tail = if arms.len() > group {
                let flag = self.declare_temporary(Type::BOOL, span);
                let yes = self.create_bool(true, span);
                undecided = Some(flag);
                vec![self.create_assignment(flag, yes)]
            } else {
                otherwise.take().unwrap_or_default()
            };
            let nest = arms.by_ref().take(group).collect::<Arms>().into_iter().rev().fold(tail, |otherwise, arm| {
                let Arm { mut effects, condition, body, span } = arm;
                effects.push(Instruction { kind: InstructionKind::If { condition, then: body, otherwise }, span });
                effects
            });
            match guard {
                Some(condition) => {
                    self.emit(InstructionKind::If { condition, then: nest, otherwise: Vec::new() }, span)
                }
                None => self.instructions.extend(nest),
            }
        }
        self.instructions.extend(otherwise.into_iter().flatten());
    }
}
