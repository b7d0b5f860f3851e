//! Gives each prototype its definition, and each subroutine type its dispatch (§6.1).

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::StageFiles;
use super::compare::{Comparison, Rules};
use crate::diagnostics::{Code, Context, Diagnostic, Span};
use crate::hir::{
    Expr, ExprId, ExprKind, Function, FunctionId, Instruction, InstructionKind, Module, Storage, Type, Variable,
    maximum,
};
use crate::language::Symbol;
use crate::passes::check_recursion;

pub fn merge(files: &mut StageFiles, context: &mut Context) {
    let module = &mut files.module;
    let has_subroutines = module.functions.values().any(|function| function.dispatches);
    if files.shaders.len() > 1 || has_subroutines {
        resolve_prototypes(module, context);
    }
    if has_subroutines {
        number_subroutines(module, context);
        let numbered = module.functions.iter().filter_map(|(id, function)| Some((id, function.subroutine_index?)));
        let subroutines: Vec<(FunctionId, u32)> = numbered.take(maximum::SUBROUTINES as usize).collect();
        module.functions.keys().for_each(|id| write_dispatch(module, id, &subroutines));
    }
    let Some(main) = module.main else {
        let message = format!("the {} stage has no `main`", module.stage);
        return context.report(Diagnostic::new(Code::MISSING_MAIN, files.shaders[0].start, message));
    };
    let roots: Vec<FunctionId> =
        files.shaders.iter().flat_map(|shader| &shader.global_calls).map(|call| call.0).chain([main]).collect();
    let reached = check_recursion(module, &roots, context);
    let calls = reached
        .iter()
        .flat_map(|&id| &module.functions[id].calls)
        .chain(files.shaders.iter().flat_map(|shader| &shader.global_calls));
    let mut is_reported: SecondaryMap<FunctionId, bool> = SecondaryMap::new();
    for &(callee, span) in calls.filter(|call| module.functions[call.0].body.is_none()) {
        if !std::mem::replace(&mut is_reported[callee], true) {
            let what = if module.functions[callee].dispatches {
                "no function has the subroutine type"
            } else {
                "no file defines"
            };
            let message = format!("{what} `{}`", module.signature_text(callee, &context.names));
            context.report(
                Diagnostic::new(Code::UNDEFINED_FUNCTION, span, message)
                    .with_label(module.functions[callee].span, "declared here"),
            );
        }
    }
}

/// A prototype takes on a body that calls the definition from another file.
fn resolve_prototypes(module: &mut Module, context: &mut Context) {
    let mut definitions: FxHashMap<Symbol, Vec<FunctionId>> = FxHashMap::default();
    let mut ids: Vec<FunctionId> = module.functions.keys().filter(|&id| !module.functions[id].dispatches).collect();
    ids.sort_by_key(|&id| module.functions[id].body.is_none());
    for id in ids {
        let comparison = Comparison { types: [&module.types; 2], names: &context.names, rules: Rules::STRICT };
        let has_same_parameters = |&&other: &&FunctionId| {
            let (one, other) = (module.parameter_types(id), module.parameter_types(other));
            one.len() == other.len() && one.zip(other).all(|(one, other)| comparison.difference(one, other).is_none())
        };
        let function = &module.functions[id];
        let overloads = definitions.entry(function.name).or_default();
        let is_subroutine = |id: &&FunctionId| !module.functions[**id].subroutine_types.is_empty();
        let rival =
            overloads.first().filter(|first| function.body.is_some() && (is_subroutine(first) || is_subroutine(&&id)));
        let Some(&definition) = overloads.iter().find(has_same_parameters).or(rival) else {
            overloads.extend(function.body.is_some().then_some(id));
            continue;
        };
        let other = &module.functions[definition];
        let storages = |id: FunctionId| {
            module.functions[id].parameters.iter().map(|&parameter| module.variables[parameter].storage)
        };
        let (code, fault) = if function.body.is_some() {
            (Code::DEFINED_TWICE, "is defined twice")
        } else if comparison.difference(function.result, other.result).is_some()
            || !storages(id).eq(storages(definition))
        {
            (Code::DECLARATIONS_DIFFER, "does not match its definition")
        } else {
            let body = forward(module, id, 0, definition);
            module.functions[id].body = Some(body);
            continue;
        };
        let message = format!("`{}` {fault}", context.names.text(function.name));
        context.report(Diagnostic::new(code, function.span, message).with_label(other.span, "defined here"));
        // So that its calls are not reported as well.
        module.functions[id].body.get_or_insert_default();
    }
}

fn push(module: &mut Module, kind: ExprKind, ty: Type, span: Span) -> ExprId {
    module.expressions.push(Expr { kind, ty, span })
}

/// Instructions for `caller` that pass its parameters, but for the `skipped` first, to `callee` and return the result.
fn forward(module: &mut Module, caller: FunctionId, skipped: usize, callee: FunctionId) -> Vec<Instruction> {
    let (ty, span) = (module.functions[caller].result, module.functions[caller].span);
    let parameters = module.functions[caller].parameters[skipped..].to_vec();
    let arguments: Vec<_> =
        parameters.into_iter().map(|id| push(module, ExprKind::Variable(id), module.variables[id].ty, span)).collect();
    let result = (ty != Type::Void).then(|| module.variables.push(Variable::new(None, ty, Storage::Local, span)));
    let call = InstructionKind::Call { function: callee, arguments: module.add_list(&arguments), result };
    let value = result.map(|result| push(module, ExprKind::Variable(result), ty, span));
    module.functions[caller].calls.push((callee, span));
    let kinds = result.map(InstructionKind::Declare).into_iter().chain([call, InstructionKind::Return(value)]);
    kinds.map(|kind| Instruction { kind, span }).collect()
}

fn number_subroutines(module: &mut Module, context: &mut Context) {
    let mut taken: FxHashMap<u32, Span> = FxHashMap::default();
    for function in module.functions.values() {
        if let Some(earlier) = function.subroutine_index.and_then(|index| taken.insert(index, function.span)) {
            let diagnostic =
                Diagnostic::new(Code::LOCATION_OVERLAP, function.span, "two subroutines have the same `index`");
            context.report(diagnostic.with_label(earlier, "the other one"));
        }
    }
    let mut free = (0..maximum::SUBROUTINES).filter(|index| !taken.contains_key(index));
    for function in module.functions.values_mut().filter(|function| !function.subroutine_types.is_empty()) {
        function.subroutine_index = function.subroutine_index.or_else(|| free.next());
        if function.subroutine_index.is_none() {
            let message = format!("a stage has at most {} subroutines", maximum::SUBROUTINES);
            return context.report(Diagnostic::new(Code::TOO_MANY_RESOURCES, function.span, message));
        }
    }
}

/// An index that names no function of the type, such as that of an unset uniform, picks the first one.
fn write_dispatch(module: &mut Module, id: FunctionId, subroutines: &[(FunctionId, u32)]) {
    let Function { dispatches: true, name, span, .. } = module.functions[id] else { return };
    let is_member = |(id, _): &(FunctionId, u32)| module.functions[*id].subroutine_types.contains(&name);
    let members: Vec<_> = subroutines.iter().copied().filter(is_member).collect();
    let Some((&(first, _), rest)) = members.split_first() else { return };
    let (selector, ty) = (module.functions[id].parameters[0], Type::Subroutine(name));
    let mut body = Vec::new();
    for &(member, index) in rest {
        let index = module.add_constant(&[index.into()]);
        let [left, right] =
            [ExprKind::Variable(selector), ExprKind::Constant(index)].map(|kind| push(module, kind, ty, span));
        let condition = push(module, ExprKind::Equal(left, right), Type::BOOL, span);
        body.push(Instruction {
            kind: InstructionKind::If { condition, then: forward(module, id, 1, member), otherwise: Vec::new() },
            span,
        });
    }
    body.extend(forward(module, id, 1, first));
    module.functions[id].body = Some(body);
}
