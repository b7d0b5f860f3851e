//! Gives a size to each array that has none but the last of a storage block (§4.1.9).

use super::StageFiles;
use crate::diagnostics::{Code, Context, Diagnostic};
use crate::hir::{Contents, ExprKind, Module, Setting, Settings, Storage, Type, Types, VariableId};
use crate::language::Stage;
use crate::limits::MAX_VARIABLE_COMPONENTS;

fn with_length(types: &mut Types, ty: Type, length: u32) -> Type {
    match types.as_array(ty) {
        Some(array) if array.length.is_none() => types.array(array.element, Some(length.max(1))),
        _ => ty,
    }
}

pub fn fill_in(files: &mut StageFiles, settings: &Settings, context: &mut Context) {
    let module = &mut files.module;
    for &id in &files.variables {
        check_vertex_count(module, id, settings, context);
    }
    if module.types.arrays.values().all(|array| array.length.is_some()) {
        return;
    }
    for variable in module.variables.values_mut().filter(|variable| !matches!(variable.ty, Type::Numeric(_))) {
        if let Some(block) = module.types.block(variable.ty) {
            let count = module.types.structs[block]
                .fields
                .len()
                .saturating_sub(usize::from(variable.storage == Storage::Buffer));
            for index in 0..count {
                let field = &module.types.structs[block].fields[index];
                let (ty, length) = (field.ty, field.implied_length);
                module.types.structs[block].fields[index].ty = with_length(&mut module.types, ty, length);
            }
            module.types.summarize(block);
        }
        variable.ty = with_length(&mut module.types, variable.ty, variable.usage.implied_length);
        if variable.storage != Storage::Buffer && module.types.components(variable.ty) > MAX_VARIABLE_COMPONENTS {
            let message =
                format!("its indices make this array larger than the limit of {MAX_VARIABLE_COMPONENTS} components");
            context.report(Diagnostic::new(Code::LIMIT_EXCEEDED, variable.span, message));
        }
    }
    retype(module);
}

/// The number of vertices may come from another file than the array.
fn check_vertex_count(module: &mut Module, id: VariableId, settings: &Settings, context: &mut Context) {
    let variable = &mut module.variables[id];
    let setting = match (module.stage, variable.storage) {
        (Stage::Geometry, Storage::Input) => Setting::InputPrimitive,
        (Stage::TessControl, Storage::Output) => Setting::PatchVertices,
        _ => return,
    };
    let Some((count, span)) = settings.get(setting).filter(|_| variable.is_per_vertex(module.stage)) else { return };
    let length = module.types.as_array(variable.ty).and_then(|array| array.length);
    if length.is_some_and(|length| length != count) || variable.usage.implied_length > count {
        let diagnostic = Diagnostic::new(
            Code::BAD_ARRAY_SIZE,
            variable.span,
            format!("this array must have {count} elements, one for each vertex"),
        );
        context.report(diagnostic.with_label(span, "this tells their number"));
    }
    variable.usage.implied_length = count;
}

/// Brings the types of places up to date with those of their variables. A place comes after its base.
fn retype(module: &mut Module) {
    for id in module.expressions.keys() {
        let expression = module.expressions[id];
        if let ExprKind::RuntimeLength(array) = expression.kind
            && let Some(length) = module.types.as_array(module.expressions[array].ty).and_then(|array| array.length)
        {
            module.expressions[id].kind = ExprKind::Constant(module.add_constant(&[length.into()]));
        } else if module.types.contents(expression.ty).contains(Contents::UNSIZED)
            || module.types.block(expression.ty).is_some()
        {
            module.expressions[id].ty = match expression.kind {
                ExprKind::Variable(variable) => module.variables[variable].ty,
                ExprKind::Field(base, index) => module.field(base, index).map_or(expression.ty, |field| field.ty),
                ExprKind::Index(base, _) => {
                    module.types.as_array(module.expressions[base].ty).map_or(expression.ty, |array| array.element)
                }
                _ => expression.ty,
            };
        }
    }
}
