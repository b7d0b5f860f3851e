//! Matches the interfaces of programs that were linked apart (OpenGL 4.6 §7.4.1).

use rustc_hash::FxHashMap;

use super::liveness::find_live_variables;
use super::locations::slots;
use super::varyings::get_output_names;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Module, Storage, VariableId};
use crate::language::Interner;
use crate::ops::Scalar;

/// The last stage of a program, with the names of that program.
#[derive(Clone, Copy)]
pub struct SeparableStage<'a> {
    pub module: &'a Module,
    pub names: &'a Interner,
}

impl SeparableStage<'_> {
    fn find_output_location(self, name: &str) -> Option<u32> {
        let symbol = self.names.get(name)?;
        let mut outputs = list_located_variables(self.module, Storage::Output);
        let output = outputs.find(|&id| self.module.interface_name(id) == Some(symbol))?;
        self.module.variables[output].qualifiers.location
    }
}

fn list_located_variables(module: &Module, storage: Storage) -> impl Iterator<Item = VariableId> {
    let variables = module.variables.iter();
    variables.filter(move |(_, variable)| variable.storage == storage && variable.built_in.is_none()).map(|(id, _)| id)
}

/// Moves each of `implicit_inputs`, which state no location, to that of the output with its name. Each component that
/// `consumer` reads must then have an output of the same type at its location. The error's span is in `consumer`.
pub fn connect_separable(
    producer: SeparableStage,
    consumer: &mut Module,
    names: &Interner,
    implicit_inputs: &[VariableId],
) -> Result<(), Box<Diagnostic>> {
    let output_slots =
        list_located_variables(producer.module, Storage::Output).flat_map(|id| slots(producer.module, id));
    let output_scalars: FxHashMap<u32, Scalar> = output_slots.map(|slot| (slot.index, slot.scalar)).collect();
    let live_variables = find_live_variables(consumer);
    let inputs: Vec<VariableId> = list_located_variables(consumer, Storage::Input).collect();
    for input in inputs {
        let name = consumer.interface_name(input).map_or("", |name| names.text(name));
        let span = consumer.variables[input].span;
        let report_mismatch = |detail: String| {
            let message = format!("the {} shader has no output for `{name}`{detail}", producer.module.stage);
            Box::new(Diagnostic::new(Code::STAGE_MISMATCH, span, message))
        };
        if !live_variables.contains(input) {
            // Its location may be that of an input that moves, so it must not take a word of the vertex.
            consumer.variables[input].storage = Storage::Global;
            continue;
        }
        if implicit_inputs.contains(&input) {
            let location = producer.find_output_location(get_output_names(name)[0]);
            let location = location.ok_or_else(|| report_mismatch(String::new()))?;
            consumer.variables[input].qualifiers.location = Some(location);
        }
        for slot in slots(consumer, input) {
            if output_scalars.get(&slot.index) != Some(&slot.scalar) {
                return Err(report_mismatch(format!(" of its type at location {}", slot.index / 4)));
            }
        }
    }
    Ok(())
}
