//! The HIR builder: expressions, instruction lists and temporaries. It checks no rules of the language.

mod constant;
mod control;
pub mod fold;
mod lvalue;
mod order;
mod switch;

pub use self::control::{Arm, Arms};
pub use self::lvalue::Root;
pub use self::order::{Operands, Values, collect_values};
pub use self::switch::Section;
use crate::diagnostics::Span;
use crate::hir::{
    Expr, ExprId, ExprKind, Instruction, InstructionKind, Module, Storage, Type, Variable, VariableId, VulkanType,
};
use crate::library::Folder;

/// The levels that operator runs and `else if` chains may add to the source's own nesting. Beyond it they go through
/// temporaries, so that the later phases can recurse.
const MAX_ADDED_DEPTH: usize = 96;

pub struct Builder<'a> {
    pub module: &'a mut Module,
    folder: Folder,
    /// The lists that are being built, one after the other, innermost last.
    instructions: Vec<Instruction>,
    /// How many instructions so far may have changed a variable that the source can name.
    writes: u32,
    /// How deep the operator runs and `else if` chains that are being built will nest.
    depth: usize,
    /// Whether the current function contains poison.
    has_poison: bool,
}

/// What [`Builder::leave_function`] restores.
pub struct EnclosingState {
    has_poison: bool,
}

impl<'a> Builder<'a> {
    pub fn new(module: &'a mut Module) -> Self {
        Self {
            module,
            folder: Folder::default(),
            instructions: Vec::with_capacity(64),
            writes: 0,
            depth: 0,
            has_poison: false,
        }
    }
}

impl Builder<'_> {
    /// Moves the instructions outside any function to the module's global initializers.
    pub fn finish(mut self) {
        self.module.globals.append(&mut self.instructions);
    }

    pub fn enter_function(&mut self) -> EnclosingState {
        EnclosingState { has_poison: std::mem::take(&mut self.has_poison) }
    }

    pub fn leave_function(&mut self, outer: EnclosingState) {
        self.has_poison = outer.has_poison;
    }

    pub fn has_poison(&self) -> bool {
        self.has_poison
    }

    /// The index of the next instruction.
    pub fn position(&self) -> usize {
        self.instructions.len()
    }

    /// Removes and returns the instructions from `position` on.
    pub fn take_from(&mut self, position: usize) -> Vec<Instruction> {
        self.instructions.drain(position..).collect()
    }

    pub fn append(&mut self, instructions: Vec<Instruction>) {
        self.instructions.extend(instructions);
    }

    /// How many more levels may nest before [`MAX_ADDED_DEPTH`] is exceeded.
    pub fn remaining_depth(&self) -> usize {
        MAX_ADDED_DEPTH.saturating_sub(self.depth)
    }

    pub fn increase_depth(&mut self, levels: usize) {
        self.depth += levels;
    }

    pub fn decrease_depth(&mut self, levels: usize) {
        self.depth -= levels;
    }

    #[inline]
    pub fn push(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        self.module.expressions.push(Expr { kind, ty, span })
    }

    pub fn create_poison(&mut self, span: Span) -> ExprId {
        self.has_poison = true;
        self.push(ExprKind::Poison, Type::Poison, span)
    }

    /// The value of a call that has none.
    pub fn create_void(&mut self, span: Span) -> ExprId {
        self.push(ExprKind::Poison, Type::Void, span)
    }

    #[inline]
    pub fn ty(&self, expression: ExprId) -> Type {
        self.module.expressions[expression].ty
    }

    #[inline]
    pub fn span(&self, expression: ExprId) -> Span {
        self.module.expressions[expression].span
    }

    #[inline]
    pub fn kind(&self, expression: ExprId) -> ExprKind {
        self.module.expressions[expression].kind
    }

    pub fn any_poison(&self, expressions: &[ExprId]) -> bool {
        expressions.iter().any(|&expression| self.ty(expression).is_poison())
    }

    #[inline]
    pub fn emit(&mut self, kind: InstructionKind, span: Span) {
        self.instructions.push(Instruction { kind, span });
    }

    /// Moves the declarations among `instructions` to the current list, so that the variables outlive them.
    pub fn hoist_declarations(&mut self, instructions: &mut Vec<Instruction>) {
        let is_declaration = |instruction: &mut Instruction| match instruction.kind {
            InstructionKind::Declare(id) => self.module.variables[id].name.is_some(),
            _ => false,
        };
        self.instructions.extend(instructions.extract_if(.., is_declaration));
    }

    pub fn declare_temporary(&mut self, ty: Type, span: Span) -> VariableId {
        let variable = self.module.variables.push(Variable::new(None, ty, Storage::Local, span));
        self.emit(InstructionKind::Declare(variable), span);
        variable
    }

    pub fn read_variable(&mut self, variable: VariableId, span: Span) -> ExprId {
        self.push(ExprKind::Variable(variable), self.module.variables[variable].ty, span)
    }

    pub fn read_result(&mut self, variable: Option<VariableId>, span: Span) -> ExprId {
        match variable {
            Some(variable) => self.read_variable(variable, span),
            None => self.create_void(span),
        }
    }

    pub fn create_assignment(&mut self, variable: VariableId, value: ExprId) -> Instruction {
        let span = self.span(value);
        Instruction { kind: InstructionKind::Assign { lvalue: self.read_variable(variable, span), value }, span }
    }

    pub fn assign_variable(&mut self, variable: VariableId, value: ExprId) {
        let assignment = self.create_assignment(variable, value);
        self.instructions.push(assignment);
    }

    /// The value in a temporary, even if it is constant: an expression with an effect is never a constant expression.
    pub fn copy_to_temporary(&mut self, value: ExprId) -> ExprId {
        let ty = self.ty(value);
        let span = self.span(value);
        let temporary = self.declare_temporary(ty, span);
        self.assign_variable(temporary, value);
        self.read_variable(temporary, span)
    }

    pub fn store(&mut self, lvalue: ExprId, value: ExprId, span: Span) {
        self.record_write();
        self.emit(InstructionKind::Assign { lvalue, value }, span);
    }

    #[inline]
    pub fn mark_if_unsupported(&mut self, ty: Type, span: Span) {
        match ty {
            Type::Vulkan(VulkanType::Sized(_)) => {
                self.module.mark_unsupported(span, "a type with 8-bit, 16-bit or 64-bit integer components")
            }
            Type::Vulkan(VulkanType::Reference(_)) => self.module.mark_unsupported(span, "a buffer reference"),
            Type::Vulkan(VulkanType::SubpassInput(_)) => self.module.mark_unsupported(span, "a subpass input"),
            _ => {}
        }
    }
}
