//! Checks the locations that inputs and outputs state, and finds some for the others (§4.4.1, §4.4.2).

use std::collections::BTreeMap;

use super::{LinkOptions, Program, StageFiles};
use crate::diagnostics::{Code, Context, Diagnostic, Span};
use crate::hir::{Contents, Flags, Module, Qualifiers, Slot, Storage, Type, VariableId, maximum};
use crate::language::{NEVER, Stage};
use crate::limits::{MAX_INTERFACE_LOCATIONS, MAX_STAGE_LOCATIONS};
use crate::ops::Scalar;

/// Reports each range, given by its start and length, that overlaps an earlier one.
pub fn overlaps(mut ranges: Vec<(u32, u32, Span)>, what: &str, context: &mut Context) {
    ranges.sort_by_key(|range| range.0);
    for pair in ranges.windows(2).filter(|pair| pair[0].0.saturating_add(pair[0].1) > pair[1].0) {
        context.report(overlap(pair[1].2, pair[0].2, format!("this takes the same {what} as another variable")));
    }
}

fn overlap(span: Span, other: Span, message: String) -> Diagnostic {
    Diagnostic::new(Code::LOCATION_OVERLAP, span, message).with_label(other, "the other variable")
}

/// The type of an input or output for one vertex.
pub fn vertex_type(module: &Module, id: VariableId) -> Type {
    let variable = &module.variables[id];
    module
        .types
        .as_array(variable.ty)
        .filter(|_| variable.is_per_vertex(module.stage))
        .map_or(variable.ty, |array| array.element)
}

/// The location that the source gives a variable, or the first member of a block.
pub fn stated_location(module: &Module, id: VariableId) -> Option<u32> {
    let variable = &module.variables[id];
    let first_member = module.types.block(variable.ty).and_then(|block| module.types.structs[block].fields.first());
    first_member.and_then(|member| member.qualifiers.location).or(variable.qualifiers.location)
}

pub fn slots(module: &Module, id: VariableId) -> Vec<Slot> {
    module.types.slots(vertex_type(module, id), &module.variables[id].qualifiers)
}

/// One more than the last location that a variable with a stated location takes.
pub fn end(module: &Module, id: VariableId) -> u32 {
    stated_location(module, id).and_then(|_| slots(module, id).iter().map(|slot| slot.index / 4 + 1).max()).unwrap_or(0)
}

/// Gives the locations of `options` to the vertex inputs and fragment outputs that are used and state none.
pub fn bind_locations(program: &mut Program, options: &LinkOptions, context: &mut Context) {
    for files in program {
        let storage = match files.module.stage {
            Stage::Vertex if !options.attribute_locations.is_empty() => Storage::Input,
            Stage::Fragment if !options.output_locations.is_empty() => Storage::Output,
            _ => continue,
        };
        for id in files.interface(storage) {
            let variable = &mut files.module.variables[id];
            let is_bindable = variable.qualifiers.location.is_none() && !variable.is_predeclared();
            let Some(name) = variable.name.filter(|_| is_bindable && variable.usage.first_use.is_some()) else {
                continue;
            };
            let name = context.names.text(name);
            if storage == Storage::Input {
                variable.qualifiers.location = find_binding(&options.attribute_locations, name);
            } else if let Some(output) = find_binding(&options.output_locations, name) {
                variable.qualifiers.location = Some(output.location);
                variable.qualifiers.index = Some(output.index);
                if output.index > 1 {
                    let message = format!("`{name}` is bound to index {}, which must be 0 or 1", output.index);
                    context.report(Diagnostic::new(Code::BAD_LAYOUT, variable.span, message));
                }
            }
        }
    }
}

/// OpenGL lets the first element of an array stand for the array.
fn find_binding<T: Copy>(bindings: &BTreeMap<String, T>, name: &str) -> Option<T> {
    bindings.get(name).or_else(|| bindings.get(&format!("{name}[0]"))).copied()
}

pub fn check_explicit(files: &mut StageFiles, context: &mut Context) {
    for storage in [Storage::Input, Storage::Output] {
        let (mut owners, mut total) = (Owners::default(), 0u32);
        for id in files.interface(storage) {
            let module = &files.module;
            let count = module.types.locations(vertex_type(module, id));
            total = total.saturating_add(count);
            let bounds = [
                (count, MAX_INTERFACE_LOCATIONS, "an input or output"),
                (total, MAX_STAGE_LOCATIONS, "the inputs or outputs of a stage"),
            ];
            if let Some((_, limit, what)) = bounds.into_iter().find(|&(taken, limit, _)| taken > limit) {
                let message = format!("this exceeds the limit of {limit} locations for {what}");
                context.report(Diagnostic::new(Code::LIMIT_EXCEEDED, module.variables[id].span, message));
                break;
            } else if stated_location(module, id).is_some()
                && !module.variables[id].is_predeclared()
                && let Err(fault) = claim(files, id, &mut owners)
            {
                context.report(*fault);
            }
        }
    }
}

/// For each blend index and component in use, the variable that has it.
type Owners = BTreeMap<(u32, u32), (VariableId, Slot)>;

fn claim(files: &StageFiles, id: VariableId, owners: &mut Owners) -> Result<(), Box<Diagnostic>> {
    let module = &files.module;
    let variable = &module.variables[id];
    let is_attribute = (module.stage, variable.storage) == (Stage::Vertex, Storage::Input);
    let (bound, source) = match (module.stage, variable.storage, variable.qualifiers.index.unwrap_or(0)) {
        (Stage::Fragment, Storage::Output, 0) => (maximum::DRAW_BUFFERS, 0),
        (Stage::Fragment, Storage::Output, index) => (1, index),
        _ if is_attribute => (maximum::VERTEX_ATTRIBUTES + u32::from(is_wide(module, id)), 0),
        _ => (maximum::VARYING_VECTORS, 0),
    };
    let members = module.types.block(variable.ty).map_or(&[][..], |block| &module.types.structs[block].fields);
    let starts_inside = members
        .iter()
        .map(|member| &member.qualifiers)
        .chain([&variable.qualifiers])
        .all(|qualifiers| qualifiers.location.is_none_or(|location| location < bound));
    if !starts_inside || end(module, id) > bound {
        return Err(Diagnostic::new(
            Code::TOO_MANY_RESOURCES,
            variable.span,
            format!("this goes past the last location, which is {}", bound - 1),
        )
        .into());
    }
    // OpenGL lets attributes share a location, since a shader may read only one of them.
    if is_attribute && !files.dialect().version.at_least(NEVER, 300) && variable.qualifiers.component.is_none() {
        return Ok(());
    }
    let auxiliary = |qualifiers: &Qualifiers| qualifiers.flags & (Flags::CENTROID | Flags::SAMPLE | Flags::PATCH);
    let kind = |slot: &Slot| (if slot.scalar == Scalar::Uint { Scalar::Int } else { slot.scalar }, slot.interpolation);
    for slot in slots(module, id) {
        let location = slot.index / 4;
        for (&(_, index), &(owner, theirs)) in owners.range((source, location * 4)..(source, location * 4 + 4)) {
            let fault = if (slot.index..slot.index + slot.scalar.words()).contains(&index) {
                format!("location {location} is already taken")
            } else if owner != id
                && (kind(&slot) != kind(&theirs)
                    || auxiliary(&variable.qualifiers) != auxiliary(&module.variables[owner].qualifiers)
                    || module.types.contents(variable.ty).contains(Contents::STRUCT) && members.is_empty())
            {
                format!(
                    "the variables that share location {location} must have the same kind of type and interpolation"
                )
            } else {
                continue;
            };
            return Err(overlap(variable.span, module.variables[owner].span, fault).into());
        }
        owners.extend((0..slot.scalar.words()).map(|word| ((source, slot.index + word), (id, slot))));
    }
    Ok(())
}

/// Whether it has a `dvec3` or `dvec4`, which OpenGL counts as one attribute location where we need two.
fn is_wide(module: &Module, id: VariableId) -> bool {
    module
        .types
        .innermost(module.variables[id].ty)
        .number()
        .is_some_and(|number| number.scalar_bytes() * u32::from(number.rows) > 16)
}

/// Gives locations to the inputs of the first stage or the outputs of the last: to each, the first ones that are free.
pub fn assign_unconnected(files: &mut StageFiles, storage: Storage, context: &mut Context) {
    let (mut variables, is_es) = (files.interface(storage), files.dialect().version.is_es());
    let module = &mut files.module;
    let is_color = (module.stage, storage) == (Stage::Fragment, Storage::Output);
    let is_attribute = (module.stage, storage) == (Stage::Vertex, Storage::Input);
    let several = variables.iter().filter(|&&id| !module.variables[id].is_predeclared()).count() > 1;
    // Those that state a location come first, but a wide attribute gives its own up rather than cover another's.
    variables.sort_by_key(|&id| {
        (
            stated_location(module, id).is_none(),
            is_wide(module, id),
            is_attribute && module.variables[id].usage.first_use.is_none(),
        )
    });
    let (mut taken, mut first_free) = (BTreeMap::new(), 0);
    for id in variables {
        let count = module.types.locations(vertex_type(module, id));
        let is_free = |start: u32| taken.range(..start + count).next_back().is_none_or(|(_, &end)| end <= start);
        let stated =
            stated_location(module, id).filter(|&start| !(is_attribute && is_wide(module, id)) || is_free(start));
        let after_others = taken.range(first_free..).map(|(_, &end)| end);
        let location = stated
            .or_else(|| [first_free].into_iter().chain(after_others).find(|&start| is_free(start)))
            .unwrap_or(first_free);
        let variable = &mut module.variables[id];
        if is_color && stated.is_none() && (is_es && several || location + count > maximum::DRAW_BUFFERS) {
            context.report(match is_es {
                true => Diagnostic::new(
                    Code::MISSING_QUALIFIER,
                    variable.span,
                    "in GLSL ES, each of several outputs needs a `location`",
                ),
                false => Diagnostic::new(
                    Code::TOO_MANY_RESOURCES,
                    variable.span,
                    format!("there are only {} colour outputs", maximum::DRAW_BUFFERS),
                ),
            });
        }
        variable.qualifiers.location = Some(location);
        if variable.is_predeclared() && is_color && variable.usage.first_write.is_none() {
            continue;
        }
        let reach = end(module, id).max(location + count);
        let end = taken.entry(location).or_insert(reach);
        *end = reach.max(*end);
        while let Some(&next) = taken.get(&first_free).filter(|&&next| next > first_free) {
            first_free = next;
        }
    }
}
