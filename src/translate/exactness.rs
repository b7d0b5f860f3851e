//! Which expressions feed a `precise` or `invariant` variable, and so allow no inexact rewrite.
//!
//! The analysis ignores the order of statements, and counts every condition as feeding every variable.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::aggregates::find_root;
use crate::hir::{
    Direction, ExprId, ExprKind, FunctionId, Instruction, InstructionKind, Module, Qualifiers, Storage, VariableId,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Expression(ExprId),
    Variable(VariableId),
    Result(FunctionId),
    ControlFlow,
}

/// For each node, those that flow into it.
struct FlowGraph<'a> {
    module: &'a Module,
    sources: FxHashMap<Node, Vec<Node>>,
}

fn is_exact(qualifiers: &Qualifiers) -> bool {
    qualifiers.precise || qualifiers.invariant
}

pub fn find_exact_expressions(module: &Module) -> EntitySet<ExprId> {
    let mut exact = EntitySet::new();
    let mut fields = module.types.structs.values().flat_map(|definition| &definition.fields);
    let has_exact_field = fields.any(|field| is_exact(&field.qualifiers));
    // Any aggregate may hold such a field.
    let roots = module.variables.iter().filter(|(_, variable)| {
        is_exact(&variable.qualifiers) || (has_exact_field && super::aggregates::is_aggregate(variable.ty))
    });
    let mut pending: Vec<Node> = roots.map(|(id, _)| Node::Variable(id)).collect();
    if pending.is_empty() {
        return exact;
    }
    pending.push(Node::ControlFlow);
    let mut graph = FlowGraph { module, sources: FxHashMap::default() };
    graph.add_list(&module.globals, None);
    for (id, function) in &module.functions {
        graph.add_list(function.body.as_deref().unwrap_or_default(), Some(id));
    }
    while let Some(node) = pending.pop() {
        match node {
            Node::Expression(id) if let ExprKind::Variable(variable) = module.expressions[id].kind => {
                pending.push(Node::Variable(variable));
            }
            Node::Expression(id) if exact.insert(id) => {
                pending.extend(module.list_operands(id).into_iter().map(Node::Expression));
            }
            _ => pending.extend(graph.sources.remove(&node).unwrap_or_default()),
        }
    }
    exact
}

impl FlowGraph<'_> {
    fn add_edge(&mut self, destination: Node, source: Node) {
        self.sources.entry(destination).or_default().push(source);
    }

    /// The lvalue's indices flow into its variable too.
    fn add_write(&mut self, lvalue: ExprId, source: Node) {
        if let Some(root) = find_root(self.module, lvalue) {
            self.add_edge(Node::Variable(root), source);
            self.add_edge(Node::Variable(root), Node::Expression(lvalue));
        }
    }

    fn add_list(&mut self, list: &[Instruction], owner: Option<FunctionId>) {
        let module = self.module;
        for instruction in list {
            match &instruction.kind {
                &InstructionKind::Assign { lvalue, value } => self.add_write(lvalue, Node::Expression(value)),
                &InstructionKind::Call { function, arguments, result } => {
                    for (&parameter, &argument) in
                        module.functions[function].parameters.iter().zip(module.list(arguments))
                    {
                        self.add_edge(Node::Variable(parameter), Node::Expression(argument));
                        if module.variables[parameter].storage != Storage::Parameter(Direction::In) {
                            self.add_write(argument, Node::Variable(parameter));
                        }
                    }
                    if let Some(result) = result {
                        self.add_edge(Node::Variable(result), Node::Result(function));
                    }
                }
                &InstructionKind::Intrinsic { arguments, result, .. } => {
                    // Without a result, its arguments may reach anything through memory.
                    let destination = result.map_or(Node::ControlFlow, Node::Variable);
                    for &argument in module.list(arguments) {
                        self.add_edge(destination, Node::Expression(argument));
                    }
                }
                &InstructionKind::Return(Some(value)) if let Some(owner) = owner => {
                    self.add_edge(Node::Result(owner), Node::Expression(value));
                }
                InstructionKind::If { condition, then, otherwise } => {
                    self.add_edge(Node::ControlFlow, Node::Expression(*condition));
                    self.add_list(then, owner);
                    self.add_list(otherwise, owner);
                }
                InstructionKind::Loop { body, step } => {
                    self.add_list(body, owner);
                    self.add_list(step, owner);
                }
                _ => {}
            }
        }
    }
}
