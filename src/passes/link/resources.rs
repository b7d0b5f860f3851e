//! Uniform locations and atomic counters must not overlap (§4.4.3, §4.4.6). Vulkan's textures become samplers.

use rustc_hash::FxHashSet;

use super::locations::overlaps;
use super::{Program, StageFiles};
use crate::diagnostics::{Code, Context, Diagnostic};
use crate::hir::{Module, Storage, Type, VulkanType, maximum};

pub fn check(program: &Program, context: &mut Context) {
    let (mut seen, mut locations, mut counters) = (FxHashSet::default(), Vec::new(), Vec::new());
    for files in program {
        let (types, mut subroutines) = (&files.module.types, Vec::new());
        for variable in files
            .variables
            .iter()
            .map(|&id| &files.module.variables[id])
            .filter(|variable| variable.storage == Storage::Uniform)
        {
            let (ty, span, qualifiers) = (variable.ty, variable.span, &variable.qualifiers);
            let range = qualifiers.location.map(|location| (location, types.uniform_locations(ty), span));
            match (types.innermost(ty), qualifiers.binding.zip(qualifiers.offset)) {
                (Type::Subroutine(_), _) => subroutines.extend(range),
                (Type::AtomicCounter, Some((binding, offset))) if seen.insert(variable.name) => {
                    counters.push((
                        binding * maximum::COUNTER_BUFFER_BYTES + offset,
                        4 * types.element_count(ty),
                        span,
                    ));
                }
                _ => locations.extend(range.filter(|_| seen.insert(variable.name))),
            }
        }
        check_samplers(files, context);
        overlaps(subroutines, "subroutine uniform location", context);
    }
    overlaps(locations, "uniform location", context);
    overlaps(counters, "bytes of a counter buffer", context);
}

fn check_samplers(files: &StageFiles, context: &mut Context) {
    let (types, mut samplers) = (&files.module.types, 0u32);
    for variable in files.variables.iter().map(|&id| &files.module.variables[id]) {
        if let (Type::Sampler(_), Some(_)) = (types.innermost(variable.ty), variable.usage.first_use) {
            samplers = samplers.saturating_add(types.element_count(variable.ty));
            if samplers > maximum::TEXTURE_UNITS && !files.dialect().vulkan {
                let message = format!("with this, the stage uses more than {} samplers", maximum::TEXTURE_UNITS);
                return context.report(Diagnostic::new(Code::TOO_MANY_RESOURCES, variable.span, message));
            }
        }
    }
}

/// Sampler state is bound with each texture here, so a texture serves as a sampler and a `sampler` holds nothing.
pub fn combine_samplers(module: &mut Module) {
    let combine = |ty: &mut Type| match *ty {
        Type::Vulkan(VulkanType::Texture(kind)) => *ty = Type::Sampler(kind),
        Type::Vulkan(VulkanType::SamplerState { .. }) => *ty = Type::INT,
        _ => {}
    };
    for variable in module.variables.values_mut() {
        if variable.storage == Storage::Uniform
            && matches!(module.types.innermost(variable.ty), Type::Vulkan(VulkanType::SamplerState { .. }))
        {
            variable.storage = Storage::Global;
        }
        combine(&mut variable.ty);
    }
    module.expressions.values_mut().for_each(|expression| combine(&mut expression.ty));
    module.types.arrays.values_mut().for_each(|array| combine(&mut array.element));
    module
        .types
        .structs
        .values_mut()
        .flat_map(|definition| &mut definition.fields)
        .for_each(|field| combine(&mut field.ty));
}
