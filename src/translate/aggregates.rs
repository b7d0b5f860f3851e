//! How a module uses its arrays and structs, which decides where they are stored.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::hir::{
    ConstantRange, Direction, ExprId, ExprKind, Instruction, InstructionKind, Module, Storage, Type, VariableId,
};

#[derive(Clone, Copy, Default)]
enum Writes {
    #[default]
    None,
    /// Only its initializer, which is this constant.
    Initializer(ConstantRange),
    Other,
}

#[derive(Default)]
pub struct Aggregates {
    is_indexed: SecondaryMap<VariableId, bool>,
    writes: SecondaryMap<VariableId, Writes>,
    /// For each parameter, the variables that calls pass to it, whole or in part.
    arguments: FxHashMap<VariableId, Vec<VariableId>>,
}

/// The variable that an lvalue is part of.
pub fn find_root(module: &Module, mut lvalue: ExprId) -> Option<VariableId> {
    loop {
        match module.expressions[lvalue].kind {
            ExprKind::Variable(variable) => return Some(variable),
            ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => lvalue = base,
            _ => return None,
        }
    }
}

pub fn is_aggregate(ty: Type) -> bool {
    matches!(ty, Type::Array(_) | Type::Struct(_))
}

impl Aggregates {
    pub fn analyze(module: &Module) -> Self {
        let mut aggregates = Self::default();
        let mut indexed = Vec::new();
        for expression in module.expressions.values() {
            if let ExprKind::Index(base, index) = expression.kind
                && matches!(module.expressions[base].ty, Type::Array(_))
                && !matches!(module.expressions[index].kind, ExprKind::Constant(_))
            {
                indexed.extend(find_root(module, base));
            }
        }
        // Without such an index, every component folds by itself.
        if indexed.is_empty() {
            return aggregates;
        }
        aggregates.visit_list(module, &module.globals, true);
        for body in module.functions.values().filter_map(|function| function.body.as_deref()) {
            aggregates.visit_list(module, body, false);
        }
        // An argument is stored as its parameter needs, so that it can go by reference.
        while let Some(variable) = indexed.pop() {
            aggregates.is_indexed[variable] = true;
            indexed.extend(aggregates.arguments.remove(&variable).unwrap_or_default());
        }
        aggregates
    }

    /// Whether some array in the variable, or in a parameter that it is passed to, has an index that is not constant.
    pub fn is_indexed(&self, variable: VariableId) -> bool {
        self.is_indexed[variable]
    }

    /// The value of a variable that could have been declared `const`.
    pub fn get_constant(&self, variable: VariableId) -> Option<ConstantRange> {
        if let Writes::Initializer(range) = self.writes[variable] { Some(range) } else { None }
    }

    fn visit_list(&mut self, module: &Module, list: &[Instruction], is_global_scope: bool) {
        let mut last_declared = None;
        for instruction in list {
            let declared = last_declared.take();
            match &instruction.kind {
                &InstructionKind::Declare(variable) => last_declared = Some(variable),
                &InstructionKind::Assign { lvalue, value } => {
                    let Some(root) = find_root(module, lvalue) else { continue };
                    let variable = &module.variables[root];
                    let is_first = declared == Some(root) || (is_global_scope && variable.storage == Storage::Global);
                    let is_whole = matches!(module.expressions[lvalue].kind, ExprKind::Variable(_));
                    let initializes = is_first && is_whole && is_aggregate(variable.ty);
                    self.writes[root] = match (self.writes[root], module.expressions[value].kind) {
                        (Writes::None, ExprKind::Constant(range)) if initializes => Writes::Initializer(range),
                        _ => Writes::Other,
                    };
                }
                &InstructionKind::Call { function, arguments, .. } => {
                    for (&parameter, &argument) in
                        module.functions[function].parameters.iter().zip(module.list(arguments))
                    {
                        self.visit_argument(module, parameter, argument);
                    }
                }
                InstructionKind::If { then: first, otherwise: second, .. }
                | InstructionKind::Loop { body: first, step: second } => {
                    self.visit_list(module, first, false);
                    self.visit_list(module, second, false);
                }
                _ => {}
            }
        }
    }

    fn visit_argument(&mut self, module: &Module, parameter: VariableId, argument: ExprId) {
        let Some(root) = find_root(module, argument) else { return };
        if module.variables[parameter].storage != Storage::Parameter(Direction::In) {
            self.writes[root] = Writes::Other;
        }
        if is_aggregate(module.variables[parameter].ty) {
            self.arguments.entry(parameter).or_default().push(root);
        }
    }
}
