//! What a function needs from outside, for when it is translated apart from its callers.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::hir::{ExprId, ExprKind, FunctionId, Instruction, InstructionKind, Module, Storage, VariableId};
use crate::ops::Operation;

/// A function that uses more global variables than this is always inlined, which keeps the analysis linear.
const MAX_GLOBALS: usize = 128;

/// Of a function and those that it calls.
#[derive(Default)]
pub struct Footprint {
    /// The global variables, inputs and outputs that it reads or writes.
    pub globals: Vec<VariableId>,
    /// It has a `pow` whose result depends on whether its exponent turns out to be a constant.
    pub has_variable_exponent: bool,
}

#[derive(Default)]
pub struct Footprints(FxHashMap<FunctionId, Option<Rc<Footprint>>>);

impl Footprints {
    /// Gives `None` for a function that reaches other invocations: by an intrinsic, a `discard`, a buffer or a shared
    /// variable.
    pub fn get(&mut self, module: &Module, function: FunctionId) -> Option<Rc<Footprint>> {
        if let Some(known) = self.0.get(&function) {
            return known.clone();
        }
        let mut visitor = Visitor { module, footprints: self, footprint: Footprint::default() };
        let body = module.functions[function].body.as_deref().unwrap_or_default();
        let footprint = visitor.visit_list(body).map(|()| Rc::new(visitor.footprint));
        self.0.insert(function, footprint.clone());
        footprint
    }
}

struct Visitor<'a> {
    module: &'a Module,
    footprints: &'a mut Footprints,
    footprint: Footprint,
}

impl Visitor<'_> {
    fn add_global(&mut self, variable: VariableId) -> Option<()> {
        let globals = &mut self.footprint.globals;
        if !globals.contains(&variable) {
            globals.push(variable);
        }
        (globals.len() <= MAX_GLOBALS).then_some(())
    }

    fn visit_list(&mut self, list: &[Instruction]) -> Option<()> {
        list.iter().try_for_each(|instruction| match &instruction.kind {
            InstructionKind::Declare(_) | InstructionKind::Break | InstructionKind::Continue => Some(()),
            InstructionKind::Intrinsic { .. } | InstructionKind::Discard => None,
            &InstructionKind::Assign { lvalue, value } => self.visit_expressions(&[lvalue, value]),
            InstructionKind::Return(value) => self.visit_expressions(value.as_slice()),
            &InstructionKind::Call { function, arguments, .. } => {
                let callee = self.footprints.get(self.module, function)?;
                self.footprint.has_variable_exponent |= callee.has_variable_exponent;
                callee.globals.iter().try_for_each(|&variable| self.add_global(variable))?;
                self.visit_expressions(self.module.list(arguments))
            }
            InstructionKind::If { condition, then, otherwise } => {
                self.visit_expressions(&[*condition])?;
                self.visit_list(then)?;
                self.visit_list(otherwise)
            }
            InstructionKind::Loop { body, step } => {
                self.visit_list(body)?;
                self.visit_list(step)
            }
        })
    }

    fn visit_expressions(&mut self, expressions: &[ExprId]) -> Option<()> {
        let module = self.module;
        for &id in expressions {
            match module.expressions[id].kind {
                ExprKind::Variable(variable) => match module.variables[variable].storage {
                    Storage::Local | Storage::Parameter(_) | Storage::Constant | Storage::Uniform => {}
                    Storage::Global | Storage::Input | Storage::Output => self.add_global(variable)?,
                    Storage::Buffer | Storage::Shared => return None,
                },
                ExprKind::Operation(Operation::Pow, arguments) => {
                    let exponent = module.expressions[module.list(arguments)[1]];
                    self.footprint.has_variable_exponent |= !matches!(exponent.kind, ExprKind::Constant(_));
                }
                _ => {}
            }
            self.visit_expressions(&module.list_operands(id))?;
        }
        Some(())
    }
}
