//! Instruction lists and branches.
//!
//! SSA can leave a loop only from its top level, and has no other jump. So `break`, `continue` and `return` set flags;
//! the rest of each list that they leave runs under a guard; and a loop breaks once control is back at its top level.
//! In the usual `if (c) break;` the flag folds to `c`.

use super::lvalue::{Lvalue, StorageClass};
use super::{Result, Shader};
use crate::hir::{ExprId, ExprKind, Instruction, InstructionKind};
use crate::ssa::{Builder, Components, Value, Variable};

/// Guards nest this deep in one list, and then follow one another, which costs more phis.
const MAX_NESTED_GUARDS: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Main,
    /// The body or the step of a loop that is a loop in SSA too.
    LoopLevel,
    Nested,
}

/// The flags of the function that is being inlined.
#[derive(Clone, Copy)]
pub struct Jumps {
    pub returned: Variable,
    result: Variable,
    components: usize,
    /// Those of the innermost loop: broke, which a return also sets, and continued.
    pub in_loop: Option<(Variable, Variable)>,
}

impl Jumps {
    pub fn new(b: &Builder, result: &[Value]) -> Self {
        Self { returned: b.variable(false), result: b.variables(result), components: result.len(), in_loop: None }
    }

    pub fn result_variables(self) -> impl Iterator<Item = Variable> {
        (0..self.components).map(move |n| self.result.plus(n))
    }

    /// The lanes that have returned, and their values.
    pub fn result(self, b: &Builder) -> (Value, Components) {
        (b.get(self.returned), self.result_variables().map(|variable| b.get(variable)).collect())
    }

    pub fn forget(self, b: &Builder) {
        b.forget_from(self.returned);
    }

    /// The lanes that skip the rest of the current list.
    fn skipping(self, b: &Builder) -> Value {
        self.in_loop.map_or_else(|| b.get(self.returned), |(broke, continued)| b.or(b.get(broke), b.get(continued)))
    }

    /// Says that no active lane has broken or returned.
    pub fn clear_exits(self, b: &Builder) {
        self.in_loop.iter().for_each(|&(broke, _)| b.set(broke, Value::FALSE));
        if b.get(self.returned) != Value::FALSE {
            b.set(self.returned, Value::FALSE);
            self.result_variables().for_each(|variable| b.set(variable, b.undefined(b.ty(b.get(variable)))));
        }
    }

    pub fn clear_continue(self, b: &Builder) {
        self.in_loop.iter().for_each(|&(_, continued)| b.set(continued, Value::FALSE));
    }

    fn take_break(self, b: &Builder) {
        self.in_loop.iter().for_each(|&(broke, _)| b.break_if(b.get(broke)));
        self.clear_exits(b);
    }
}

/// Whether every path through the list returns.
fn always_returns(list: &[Instruction]) -> bool {
    list.last().is_some_and(|last| match &last.kind {
        InstructionKind::Return(_) => true,
        InstructionKind::If { then, otherwise, .. } => always_returns(then) && always_returns(otherwise),
        _ => false,
    })
}

impl Shader<'_> {
    pub(super) fn list(&mut self, list: &[Instruction], position: Position) -> Result {
        let (b, jumps) = (self.b, self.jumps);
        let first_local = b.variables(&[]);
        let mut guards = 0;
        for (index, instruction) in list.iter().enumerate() {
            let (rest, discarded) = (&list[index + 1..], b.get(self.discarded));
            match instruction.kind {
                InstructionKind::Declare(_) if guards == MAX_NESTED_GUARDS => continue,
                _ if let Some((_, context)) = self.tracing => self.traced(instruction, context)?,
                _ => self.instruction(instruction)?,
            }
            self.check_size(instruction.span)?;
            if matches!(instruction.kind, InstructionKind::Declare(_) | InstructionKind::Assign { .. }) {
                continue;
            } else if position == Position::LoopLevel && guards == 0 {
                jumps.take_break(b);
            }
            let may_all_be_discarded = position == Position::Main && b.get(self.discarded) != discarded;
            match jumps.skipping(b) {
                skipping if skipping == Value::TRUE || rest.is_empty() => break,
                Value::FALSE if !may_all_be_discarded => {}
                _ => guards = self.open_guard(guards, rest, may_all_be_discarded),
            }
        }
        b.forget_from(first_local);
        (0..guards).for_each(|_| b.end_if());
        if position == Position::LoopLevel {
            jumps.take_break(b);
        } else if jumps.in_loop.is_none() && always_returns(list) {
            b.set(jumps.returned, Value::TRUE);
        }
        Ok(())
    }

    /// Gives the number of guards that are open afterwards.
    fn open_guard(&mut self, open: usize, rest: &[Instruction], may_all_be_discarded: bool) -> usize {
        let (b, jumps) = (self.b, self.jumps);
        if open == MAX_NESTED_GUARDS {
            b.end_if();
        } else if open + 1 == MAX_NESTED_GUARDS {
            // The variables of the rest must outlive the guards that come and go from here on.
            for instruction in rest {
                if let InstructionKind::Declare(variable) = instruction.kind {
                    self.declare(variable, None);
                }
            }
        }
        let any_alive = if may_all_be_discarded { b.any(self.alive()) } else { Value::TRUE };
        b.begin_if(b.and(b.not(jumps.skipping(b)), any_alive));
        jumps.clear_exits(b);
        jumps.clear_continue(b);
        MAX_NESTED_GUARDS.min(open + 1)
    }

    pub(super) fn instruction(&mut self, instruction: &Instruction) -> Result {
        let (b, module, jumps) = (self.b, self.module, self.jumps);
        self.work += 1;
        match &instruction.kind {
            &InstructionKind::Declare(variable) => self.declare(variable, None),
            &InstructionKind::Assign { lvalue, value } => self.assign(lvalue, value),
            &InstructionKind::Call { function, arguments, result } => {
                self.call(function, module.list(arguments), result)?
            }
            &InstructionKind::Intrinsic { intrinsic, arguments, result } => {
                let values = self.intrinsic(intrinsic, module.list(arguments), instruction.span)?;
                result.into_iter().for_each(|result| self.write(result, &values));
            }
            InstructionKind::If { condition, then, otherwise } => match self.scalar(*condition) {
                Value::TRUE => self.list(then, Position::Nested)?,
                Value::FALSE => self.list(otherwise, Position::Nested)?,
                condition if self.try_flatten_chain(instruction, condition)? => {}
                condition => {
                    b.begin_if(condition);
                    self.list(then, Position::Nested)?;
                    b.begin_else();
                    self.list(otherwise, Position::Nested)?;
                    b.end_if();
                }
            },
            InstructionKind::Loop { body, step } => self.repeat(body, step, None)?,
            InstructionKind::Break => jumps.in_loop.iter().for_each(|&(broke, _)| b.set(broke, Value::TRUE)),
            InstructionKind::Continue => jumps.in_loop.iter().for_each(|&(_, continued)| b.set(continued, Value::TRUE)),
            InstructionKind::Return(value) => {
                let values = value.map(|value| self.value(value)).unwrap_or_default();
                jumps.result_variables().zip(values).for_each(|(variable, value)| b.set(variable, value));
                b.set(jumps.returned, Value::TRUE);
                jumps.in_loop.iter().for_each(|&(broke, _)| b.set(broke, Value::TRUE));
            }
            InstructionKind::Discard => b.set(self.discarded, Value::TRUE),
        }
        Ok(())
    }

    pub(super) fn assign(&mut self, lvalue: ExprId, value: ExprId) {
        if let ExprKind::Variable(variable) = self.module.expressions[lvalue].kind
            && self.summaries.aggregates.get_constant(variable).is_some()
        {
            return;
        }
        let values = self.value(value);
        if let ExprKind::Variable(variable) = self.module.expressions[lvalue].kind
            && let Some(Lvalue { storage_class: StorageClass::Registers(first), .. }) = self.lvalues[variable]
        {
            return values.iter().enumerate().for_each(|(n, &value)| self.b.set(first.plus(n), value));
        }
        let lvalue = self.resolve_lvalue(lvalue);
        self.store(&lvalue, &values);
    }
}
