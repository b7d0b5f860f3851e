//! Finds the variables that code reachable from `main` uses.

use cranelift_entity::EntitySet;

use crate::hir::{ExprId, ExprKind, FunctionId, Instruction, InstructionKind, Module, Type, VariableId};
use crate::ops::Operation;

struct Walker<'a> {
    module: &'a Module,
    pending_functions: Vec<FunctionId>,
    pending_expressions: Vec<ExprId>,
}

/// Lowering has already dropped the branches whose condition is a false constant.
pub fn find_live_variables(module: &Module) -> EntitySet<VariableId> {
    let mut walker = Walker { module, pending_functions: Vec::from_iter(module.main), pending_expressions: Vec::new() };
    walker.visit_instructions(&module.globals);
    let mut visited_functions = EntitySet::new();
    while let Some(function) = walker.pending_functions.pop() {
        if visited_functions.insert(function) {
            walker.visit_instructions(module.functions[function].body.as_deref().unwrap_or_default());
        }
    }
    let mut live_variables = EntitySet::new();
    let mut visited_expressions = EntitySet::new();
    while let Some(expression) = walker.pending_expressions.pop() {
        match module.expressions[expression].kind {
            ExprKind::Variable(variable) => _ = live_variables.insert(variable),
            _ if module.expressions[expression].ty == Type::BOOL && walker.evaluate_condition(expression).is_some() => {
            }
            kind if visited_expressions.insert(expression) => walker.push_operands(kind),
            _ => {}
        }
    }
    live_variables
}

impl Walker<'_> {
    /// Returns whether control can reach the end of `instructions`.
    fn visit_instructions(&mut self, instructions: &[Instruction]) -> bool {
        instructions.iter().all(|instruction| self.visit_instruction(&instruction.kind))
    }

    fn visit_instruction(&mut self, kind: &InstructionKind) -> bool {
        match *kind {
            InstructionKind::Declare(_) => {}
            InstructionKind::Assign { lvalue, value } => self.pending_expressions.extend([lvalue, value]),
            InstructionKind::Call { function, arguments, .. } => {
                self.pending_functions.push(function);
                self.pending_expressions.extend(self.module.list(arguments));
            }
            InstructionKind::Intrinsic { arguments, .. } => {
                self.pending_expressions.extend(self.module.list(arguments))
            }
            InstructionKind::If { condition, ref then, ref otherwise } => {
                return match self.visit_condition(condition) {
                    Some(true) => self.visit_instructions(then),
                    Some(false) => self.visit_instructions(otherwise),
                    None => self.visit_instructions(then) | self.visit_instructions(otherwise),
                };
            }
            InstructionKind::Loop { ref body, ref step } => {
                self.visit_instructions(body);
                self.visit_instructions(step);
            }
            InstructionKind::Return(value) => {
                self.pending_expressions.extend(value);
                return false;
            }
            InstructionKind::Break | InstructionKind::Continue | InstructionKind::Discard => return false,
        }
        true
    }

    /// Returns the value of `condition` if it is a constant.
    fn visit_condition(&mut self, condition: ExprId) -> Option<bool> {
        self.pending_expressions.push(condition);
        self.evaluate_condition(condition)
    }

    /// The value of a constant, or of an `&&` or `||` that its constant left operand decides.
    fn evaluate_condition(&self, condition: ExprId) -> Option<bool> {
        match self.module.expressions[condition].kind {
            ExprKind::Constant(range) => Some(self.module.constant(range) != [0]),
            ExprKind::Operation(operation @ (Operation::And | Operation::Or), operands) => {
                let left = self.evaluate_condition(self.module.list(operands)[0]);
                left.filter(|&value| value == (operation == Operation::Or))
            }
            _ => None,
        }
    }

    fn push_operands(&mut self, kind: ExprKind) {
        match kind {
            ExprKind::Poison | ExprKind::Constant(_) | ExprKind::Variable(_) => {}
            ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) | ExprKind::RuntimeLength(base) => {
                self.pending_expressions.push(base)
            }
            ExprKind::Index(left, right) | ExprKind::Equal(left, right) => {
                self.pending_expressions.extend([left, right])
            }
            ExprKind::Operation(_, list) | ExprKind::Aggregate(list) => {
                self.pending_expressions.extend(self.module.list(list))
            }
            ExprKind::Select { condition, then, otherwise } => match self.visit_condition(condition) {
                Some(value) => self.pending_expressions.push(if value { then } else { otherwise }),
                None => self.pending_expressions.extend([then, otherwise]),
            },
            ExprKind::Texture(id) => {
                let call = self.module.textures[id];
                let operands = [Some(call.sampler), call.coordinate, call.reference, call.level, call.offset];
                self.pending_expressions.extend(operands.into_iter().flatten());
                self.pending_expressions.extend(call.gradients.into_iter().flatten());
            }
        }
    }
}
