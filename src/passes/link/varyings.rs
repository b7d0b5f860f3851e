//! Matches the inputs of a stage with the outputs of the one before (OpenGL 4.6 §7.4.1).

use rustc_hash::FxHashMap;

use super::StageFiles;
use super::compare::{Comparison, Rules, interpolation};
use super::liveness::find_live_variables;
use super::locations::{end, slots, stated_location, vertex_type};
use crate::diagnostics::{Code, Context, Diagnostic};
use crate::hir::{BuiltIn, Flags, Module, Storage, VariableId, maximum};
use crate::language::{Dialect, NEVER, Symbol};

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Name(Symbol),
    Block(Symbol),
    Place(u32, u32),
}

/// The ways in which an input can find this variable, best first.
fn keys(module: &Module, id: VariableId) -> [Option<Key>; 2] {
    let variable = &module.variables[id];
    let place =
        stated_location(module, id).map(|location| Key::Place(location, variable.qualifiers.component.unwrap_or(0)));
    match module.types.block(variable.ty) {
        Some(_) => [place, module.interface_name(id).map(Key::Block)],
        None => [place, variable.name.map(Key::Name)],
    }
}

pub fn connect(producer: &mut StageFiles, consumer: &mut StageFiles, context: &mut Context) {
    let dialect = [producer.dialect(), consumer.dialect()]
        .into_iter()
        .max_by_key(|dialect| dialect.version.number)
        .unwrap_or_default();
    let (outputs, inputs) = (producer.interface(Storage::Output), consumer.interface(Storage::Input));
    let live_variables = find_live_variables(&consumer.module);
    if dialect.vulkan {
        let live_inputs: Vec<_> = inputs.iter().copied().filter(|&id| live_variables.contains(id)).collect();
        check_by_location(&producer.module, &outputs, &consumer.module, &live_inputs, context);
    }
    let known: FxHashMap<Key, VariableId> = outputs
        .iter()
        .flat_map(|&id| keys(&producer.module, id).into_iter().flatten().map(move |key| (key, id)))
        .collect();
    let ends =
        outputs.iter().map(|&id| end(&producer.module, id)).chain(inputs.iter().map(|&id| end(&consumer.module, id)));
    let (mut next, mut components) = (ends.max().unwrap_or(0), 0);
    for input in inputs {
        let is_live = live_variables.contains(input);
        let is_placed = dialect.vulkan && stated_location(&consumer.module, input).is_some();
        let output = match consumer.module.variables[input].is_predeclared() {
            _ if is_placed => None,
            true => legacy_source(producer, consumer, input, dialect, context),
            false => declared_source(&known, &producer.module, &consumer.module, input, is_live, dialect, context),
        };
        let sides =
            [Some((&consumer.module, input)), output.map(|output| (&producer.module, output))].into_iter().flatten();
        let location = sides.clone().find_map(|(module, id)| stated_location(module, id)).unwrap_or_else(|| {
            let count = sides.map(|(module, id)| module.types.locations(vertex_type(module, id))).max().unwrap_or(1);
            let start = next;
            next = start.saturating_add(count);
            start
        });
        let variable = &consumer.module.variables[input];
        if is_live && !variable.is_predeclared() && consumer.module.types.block(variable.ty).is_none() {
            components += consumer.module.types.components(vertex_type(&consumer.module, input));
        }
        consumer.module.variables[input].qualifiers.location = Some(location);
        if let Some(output) = output {
            producer.module.variables[output].qualifiers.location = Some(location);
            consumer.module.variables[input].qualifiers.component =
                producer.module.variables[output].qualifiers.component;
        }
    }
    for output in outputs {
        let location = stated_location(&producer.module, output).unwrap_or(next);
        next =
            next.max(location.saturating_add(producer.module.types.locations(vertex_type(&producer.module, output))));
        producer.module.variables[output].qualifiers.location = Some(location);
    }
    // Far more than OpenGL's own limit, which counts only what survives optimization.
    if components > 32 * maximum::VARYING_VECTORS as usize {
        let message = format!("the inputs of this stage have more than {} components", 32 * maximum::VARYING_VECTORS);
        context.report(Diagnostic::new(Code::TOO_MANY_RESOURCES, consumer.shaders[0].start, message));
    }
    check_invariant_builtins(producer, consumer, dialect, context);
}

fn mismatch(
    producer: &Module,
    output: VariableId,
    consumer: &Module,
    input: VariableId,
    reason: &str,
    context: &Context,
) -> Diagnostic {
    let name = consumer.interface_name(input).map_or("", |name| context.names.text(name));
    let message = format!("the input `{name}` does not match the {} shader's output: {reason}", producer.stage);
    Diagnostic::new(Code::STAGE_MISMATCH, consumer.variables[input].span, message)
        .with_label(producer.variables[output].span, "the output")
}

fn unmatched(producer: &Module, consumer: &Module, input: VariableId, context: &Context) -> Diagnostic {
    let name = consumer.interface_name(input).map_or("", |name| context.names.text(name));
    let place =
        stated_location(consumer, input).map_or_else(String::new, |location| format!(" at location {location}"));
    let message = format!("the {} shader has no output for `{name}`{place}", producer.stage);
    let outputs = producer
        .variables
        .values()
        // Another name cannot help an input that is matched by location.
        .filter(|variable| variable.storage == Storage::Output && place.is_empty())
        .filter_map(|variable| variable.name);
    Diagnostic::new(Code::STAGE_MISMATCH, consumer.variables[input].span, message)
        .with_suggestion(name, outputs.take(256).map(|name| context.names.text(name)))
}

fn declared_source(
    known: &FxHashMap<Key, VariableId>,
    producer: &Module,
    consumer: &Module,
    input: VariableId,
    is_live: bool,
    dialect: Dialect,
    context: &mut Context,
) -> Option<VariableId> {
    let variable = &consumer.variables[input];
    let Some(&output) = keys(consumer, input).into_iter().flatten().next().and_then(|key| known.get(&key)) else {
        if is_live {
            context.report(unmatched(producer, consumer, input, context));
        }
        return None;
    };
    let (source, version) = (&producer.variables[output], dialect.version);
    let rules = Rules {
        struct_names: false,
        interpolation: !version.at_least(440, NEVER),
        auxiliary: !version.at_least(430, 310),
    };
    let (given, taken) = (&source.qualifiers, &variable.qualifiers);
    let differs_in = |flags| (given.flags ^ taken.flags).intersects(flags);
    let faults = [
        (differs_in(Flags::PATCH), "only one of them is `patch`"),
        (differs_in(Flags::SAMPLE) && rules.auxiliary, "only one of them is `sample`"),
        (given.invariant != taken.invariant && !version.at_least(420, 300), "only one of them is `invariant`"),
        (rules.interpolation && interpolation(given) != interpolation(taken), "they differ in their interpolation"),
        (
            producer.types.block(source.ty).is_some() != consumer.types.block(variable.ty).is_some(),
            "only one of them is a block",
        ),
        (is_live && source.usage.first_write.is_none() && !version.at_least(130, 100), "that is never written"),
    ];
    let comparison = Comparison { types: [&producer.types, &consumer.types], names: &context.names, rules };
    let fault = faults.into_iter().find(|fault| fault.0).map(|fault| fault.1.to_owned());
    if let Some(reason) = comparison.difference(vertex_type(producer, output), vertex_type(consumer, input)).or(fault) {
        context.report(mismatch(producer, output, consumer, input, &reason, context));
    }
    Some(output)
}

/// The names of the outputs that feed the input `name`, for front faces and for back faces.
pub fn get_output_names(name: &str) -> [&str; 2] {
    match name {
        "gl_Color" => ["gl_FrontColor", "gl_BackColor"],
        "gl_SecondaryColor" => ["gl_FrontSecondaryColor", "gl_BackSecondaryColor"],
        other => [other; 2],
    }
}

/// The output for an input such as `gl_Color` (GLSL 4.60 §4.5.1).
fn legacy_source(
    producer: &StageFiles,
    consumer: &StageFiles,
    input: VariableId,
    dialect: Dialect,
    context: &mut Context,
) -> Option<VariableId> {
    let variable = &consumer.module.variables[input];
    let name = context.names.text(variable.name?);
    if name == "gl_in" {
        return None;
    }
    let sources = get_output_names(name).map(|name| producer.named(name, context));
    let clashes = |&output: &VariableId| {
        let source = &producer.module.variables[output];
        source.usage.first_write.and(variable.usage.first_use).is_some()
            && source.qualifiers.interpolation != variable.qualifiers.interpolation
    };
    if let Some(output) = sources.into_iter().flatten().find(clashes).filter(|_| !dialect.version.at_least(440, NEVER))
    {
        context.report(mismatch(
            &producer.module,
            output,
            &consumer.module,
            input,
            "they differ in their interpolation",
            context,
        ));
    }
    sources[0]
}

/// In Vulkan names do not matter: each component that is read needs one of the same type.
fn check_by_location(
    producer: &Module,
    outputs: &[VariableId],
    consumer: &Module,
    inputs: &[VariableId],
    context: &mut Context,
) {
    let placed = outputs.iter().filter(|&&id| stated_location(producer, id).is_some());
    let given: FxHashMap<u32, _> = placed
        .flat_map(|&id| slots(producer, id).into_iter().map(move |slot| (slot.index, (id, slot.scalar))))
        .collect();
    for &input in inputs.iter().filter(|&&id| stated_location(consumer, id).is_some()) {
        let fault = slots(consumer, input).into_iter().find_map(|slot| match given.get(&slot.index) {
            None => Some(unmatched(producer, consumer, input, context)),
            Some(&(output, scalar)) => (scalar != slot.scalar)
                .then(|| mismatch(producer, output, consumer, input, "they differ in their types", context)),
        });
        fault.into_iter().for_each(|fault| context.report(fault));
    }
}

/// GLSL ES 1.00 §4.6.4.
fn check_invariant_builtins(producer: &StageFiles, consumer: &StageFiles, dialect: Dialect, context: &mut Context) {
    let pairs = [
        (BuiltIn::FragCoord, BuiltIn::Position, "gl_Position"),
        (BuiltIn::PointCoord, BuiltIn::PointSize, "gl_PointSize"),
    ];
    for (input, output, name) in pairs.into_iter().filter(|_| dialect.version.is_es()) {
        if let Some(input) = consumer.built_in(input).filter(|input| input.qualifiers.invariant)
            && !producer.built_in(output).is_some_and(|output| output.qualifiers.invariant)
        {
            context.report(Diagnostic::new(
                Code::STAGE_MISMATCH,
                input.span,
                format!("this can be `invariant` only if `{name}` is"),
            ));
        }
    }
}
