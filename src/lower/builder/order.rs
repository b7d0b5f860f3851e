//! Keeping operands in their order of evaluation, from left to right.

use smallvec::SmallVec;

use super::Builder;
use crate::hir::{Expr, ExprId, ExprKind, Storage};

/// A value, with the point in the instruction list at which the source had evaluated it.
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: ExprId,
    position: usize,
    writes: u32,
}

pub type Operands = SmallVec<Operand, 4>;
pub type Values = SmallVec<ExprId, 4>;

pub fn collect_values(operands: &[Operand]) -> Values {
    operands.iter().map(|operand| operand.value).collect()
}

impl Builder<'_> {
    /// Notes that the latest instruction may change a variable that the source can name.
    pub fn record_write(&mut self) {
        self.writes += 1;
    }

    /// Marks a value that has just been lowered.
    #[inline]
    pub fn mark_operand(&self, value: ExprId) -> Operand {
        Operand { value, position: self.instructions.len(), writes: self.writes }
    }

    /// Materializes each operand that a later write could change, before that write.
    #[inline]
    pub fn preserve_order(&mut self, operands: &[Operand], is_lvalue: impl Fn(usize) -> bool) {
        if operands.first().is_some_and(|first| first.writes != self.writes) {
            self.materialize_before_writes(operands, &is_lvalue);
        }
    }

    fn materialize_before_writes(&mut self, operands: &[Operand], is_lvalue: &dyn Fn(usize) -> bool) {
        let mut position = operands[0].position;
        let mut later = self.instructions.split_off(position).into_iter();
        let writes = self.writes;
        for (index, operand) in operands.iter().enumerate().take_while(|(_, operand)| operand.writes != writes) {
            self.instructions.extend(later.by_ref().take(operand.position - position));
            position = operand.position;
            match is_lvalue(index) || self.module.types.is_opaque(self.ty(operand.value)) {
                true => self.materialize_indices(operand.value),
                false => self.materialize(operand.value),
            }
        }
        self.instructions.extend(later);
    }

    /// Whether no later instruction can change the value.
    fn is_immutable(&self, expression: ExprId) -> bool {
        match self.kind(expression) {
            ExprKind::Poison | ExprKind::Constant(_) => true,
            ExprKind::Variable(id) => {
                self.module.variables[id].name.is_none() && self.module.variables[id].storage == Storage::Local
            }
            _ => false,
        }
    }

    /// Evaluates the expression here. It then stands for that value, and may have several users.
    pub fn materialize(&mut self, expression: ExprId) {
        let Expr { kind, ty, span } = self.module.expressions[expression];
        if !self.is_immutable(expression) {
            let temporary = self.declare_temporary(ty, span);
            let value = self.push(kind, ty, span);
            self.assign_variable(temporary, value);
            self.module.expressions[expression].kind = ExprKind::Variable(temporary);
        }
    }

    /// Evaluates the indices of an lvalue here, so that it goes on naming the same components.
    pub fn materialize_indices(&mut self, lvalue: ExprId) {
        match self.kind(lvalue) {
            ExprKind::Variable(_) => {}
            ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) => self.materialize_indices(base),
            ExprKind::Index(base, index) => {
                self.materialize_indices(base);
                self.materialize(index);
            }
            _ => self.materialize(lvalue),
        }
    }
}
