//! Global variables of one name are one variable: within a stage and, for uniforms and buffers, across stages (§4.3).

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::compare::{Comparison, Rules, interpolation};
use super::{Program, StageFiles};
use crate::diagnostics::{Code, Context, Diagnostic};
use crate::hir::{ConstantRange, ExprKind, Flags, InstructionKind, Module, Storage, Type, Variable, VariableId};
use crate::language::{NEVER, Symbol};

/// A stage's index, and a variable in it.
type Declaration = (usize, VariableId);

/// The name; for a block, the storage; and the stage, unless all of them share the variable.
type Key = (Symbol, Option<u8>, Option<usize>);

fn key(module: &Module, stage: usize, id: VariableId) -> Option<Key> {
    let variable = &module.variables[id];
    let is_subroutine = matches!(module.types.innermost(variable.ty), Type::Subroutine(_));
    let is_shared = matches!(variable.storage, Storage::Uniform | Storage::Buffer)
        && !is_subroutine
        && !variable.qualifiers.flags.contains(Flags::PUSH_CONSTANT);
    let kinds = [Storage::Input, Storage::Output, Storage::Uniform, Storage::Buffer];
    let kind = module.types.block(variable.ty).and(kinds.iter().position(|&kind| kind == variable.storage));
    Some((module.interface_name(id)?, kind.map(|kind| kind as u8), (!is_shared).then_some(stage)))
}

pub fn merge(program: &mut Program, context: &mut Context) {
    if let [only] = program
        && let [shader] = &only.shaders[..]
    {
        return only.variables.clone_from(&shader.variables);
    }
    let (mut groups, mut positions) = (Vec::<Vec<Declaration>>::new(), FxHashMap::default());
    for (stage, files) in program.iter().enumerate() {
        for &id in files.shaders.iter().flat_map(|shader| &shader.variables) {
            let Some(key) = key(&files.module, stage, id) else { continue };
            let position = *positions.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push((stage, id));
        }
    }
    let initializers: Vec<Initializers> = program.iter().map(initializers).collect();
    let mut survivors = vec![SecondaryMap::new(); program.len()];
    for group in groups {
        // Twice round the group, so that what any one of them says reaches all.
        let pairs = group.windows(2).map(|pair| (pair[0], pair[1]));
        for (from, to) in pairs.clone().chain(pairs.rev().map(|(first, second)| (second, first))) {
            if let Some(fault) = check(program, from, to, &initializers, context) {
                context.report(fault);
                break;
            }
            learn(program, from, to);
        }
        for same_stage in group.chunk_by(|one, other| one.0 == other.0) {
            let (stage, survivor) = same_stage[0];
            program[stage].variables.push(survivor);
            same_stage[1..].iter().for_each(|&(_, id)| survivors[stage][id] = Some(survivor));
        }
    }
    program.iter_mut().zip(survivors).for_each(|(files, survivors)| replace(&mut files.module, &survivors));
}

/// For each global variable that has an initializer, its value if that is constant.
type Initializers = FxHashMap<VariableId, Option<ConstantRange>>;

fn initializers(files: &StageFiles) -> Initializers {
    let module = &files.module;
    let assignments = module.globals.iter().filter(|_| files.shaders.len() > 1).filter_map(|instruction| {
        let InstructionKind::Assign { lvalue, value } = instruction.kind else { return None };
        let ExprKind::Variable(id) = module.expressions[lvalue].kind else { return None };
        Some((id, if let ExprKind::Constant(range) = module.expressions[value].kind { Some(range) } else { None }))
    });
    assignments.collect()
}

fn check(
    program: &Program,
    first: Declaration,
    second: Declaration,
    initializers: &[Initializers],
    context: &Context,
) -> Option<Diagnostic> {
    let modules = [first, second].map(|(stage, _)| &program[stage].module);
    let [one, other] = [&modules[0].variables[first.1], &modules[1].variables[second.1]];
    let values = [first, second].map(|(stage, id)| {
        let module = &program[stage].module;
        let initializer = module.variables[id].value.map(Some).or_else(|| initializers[stage].get(&id).copied());
        initializer.map(|value| value.map(|value| module.constant(value)))
    });
    let is_block = modules[0].types.block(one.ty).is_some();
    let (left, right) = (&one.qualifiers, &other.qualifiers);
    let clash = |one: Option<u32>, other: Option<u32>| one.zip(other).is_some_and(|(one, other)| one != other);
    let dialect = program[first.0].dialect();
    let are_used = one.usage.first_use.and(other.usage.first_use).is_some();
    let is_varying = matches!(one.storage, Storage::Input | Storage::Output);
    let is_redeclared =
        |variable: &Variable| !variable.is_predeclared() || variable.qualifiers.flags.contains(Flags::REDECLARED);
    let are_bound_apart = left.set.unwrap_or(0) != right.set.unwrap_or(0) || clash(left.binding, right.binding);
    if one.is_predeclared() && is_block && !(is_redeclared(one) && is_redeclared(other))
        || dialect.vulkan && first.0 != second.0 && are_bound_apart
    {
        return None;
    }
    let faults = [
        (one.storage != other.storage, "storage"),
        (
            is_block
                && (one.name.is_some() != other.name.is_some() && !dialect.vulkan
                    || is_varying && one.name != other.name),
            "instance names",
        ),
        (clash(left.location, right.location) || clash(left.component, right.component), "locations"),
        (clash(left.binding, right.binding), "bindings"),
        (clash(left.offset, right.offset), "offsets"),
        (left.packing != right.packing || left.flags & Flags::LAYOUT != right.flags & Flags::LAYOUT, "layouts"),
        (left.format != right.format, "formats"),
        (values[0].zip(values[1]).is_some_and(|(one, other)| one != other || one.is_none()), "initializers"),
        (!one.is_predeclared() && (left.invariant != right.invariant), "invariance"),
        (
            !one.is_predeclared()
                && (interpolation(left) != interpolation(right)
                    || (left.flags ^ right.flags).intersects(Flags::CENTROID | Flags::SAMPLE)),
            "interpolation",
        ),
        (left.precision != right.precision && (are_used || dialect.version.at_least(NEVER, 300)), "precision"),
        (
            is_too_small(modules[0], one, other) || is_too_small(modules[1], other, one),
            "sizes: an index lies past the end",
        ),
    ];
    let comparison =
        Comparison { types: modules.map(|module| &module.types), names: &context.names, rules: Rules::STRICT };
    let fault = faults.into_iter().find(|fault| fault.0).map(|(_, what)| format!("they differ in their {what}"));
    let reason = comparison.difference(one.ty, other.ty).or(fault)?;
    let name = modules[0].interface_name(first.1).map_or("", |name| context.names.text(name));
    let message = format!("the declarations of `{name}` do not agree: {reason}");
    Some(Diagnostic::new(Code::DECLARATIONS_DIFFER, other.span, message).with_label(one.span, "the other declaration"))
}

fn is_too_small(module: &Module, sized: &Variable, indexed: &Variable) -> bool {
    module
        .types
        .as_array(sized.ty)
        .and_then(|array| array.length)
        .is_some_and(|length| length < indexed.usage.implied_length)
}

/// Gives one declaration what another says and it does not.
fn learn(program: &mut Program, (from_stage, from): Declaration, (to_stage, to): Declaration) {
    let source_module = &program[from_stage].module;
    let source = source_module.variables[from].clone();
    let length_of = |ty| source_module.types.as_array(ty).and_then(|array| array.length).unwrap_or(0);
    let length = length_of(source.ty).max(source.usage.implied_length);
    let fields =
        source_module.types.block(source.ty).map_or(&[][..], |block| &source_module.types.structs[block].fields);
    let field_lengths: Vec<(Symbol, u32)> =
        fields.iter().map(|field| (field.name, length_of(field.ty).max(field.implied_length))).collect();
    let value = source.value.map(|value| source_module.constant(value).to_vec());

    let module = &mut program[to_stage].module;
    if let Some(block) = module.types.block(module.variables[to].ty) {
        for (field, (name, length)) in module.types.structs[block].fields.iter_mut().zip(field_lengths) {
            field.implied_length = field.implied_length.max(if field.name == name { length } else { 0 });
        }
    }
    let value = module.variables[to].value.or_else(|| value.map(|value| module.add_constant(&value)));
    let target = &mut module.variables[to];
    target.value = value;
    target.usage.implied_length = target.usage.implied_length.max(length);
    let (own, given) = (&mut target.qualifiers, source.qualifiers);
    (own.location, own.binding) = (own.location.or(given.location), own.binding.or(given.binding));
    if from_stage == to_stage {
        (own.component, own.interpolation) =
            (own.component.or(given.component), own.interpolation.or(given.interpolation));
        (own.precise, own.invariant) = (own.precise || given.precise, own.invariant || given.invariant);
        target.usage.first_use = target.usage.first_use.or(source.usage.first_use);
        target.usage.first_write = target.usage.first_write.or(source.usage.first_write);
    }
}

/// Points every use at the survivor, and leaves the others as locals that nothing declares.
fn replace(module: &mut Module, survivors: &SecondaryMap<VariableId, Option<VariableId>>) {
    if survivors.is_empty() {
        return;
    }
    for expression in module.expressions.values_mut() {
        if let ExprKind::Variable(id) = &mut expression.kind {
            *id = survivors[*id].unwrap_or(*id);
        }
    }
    for (_, variable) in module.variables.iter_mut().filter(|(id, _)| survivors[*id].is_some()) {
        *variable = Variable::new(None, Type::BOOL, Storage::Local, variable.span);
    }
}
