//! Describes where the members of a block lie.

use crate::hir::{Packing, StructId, Type, VariableId};
use crate::runtime::{ArrayDimension, Member};
use crate::stages::LinkedStage;

pub fn list_block_members(stage: LinkedStage, block: VariableId) -> Vec<Member> {
    let variable = &stage.module.variables[block];
    let body = stage.module.types.block(variable.ty);
    body.map_or_else(Vec::new, |id| list_fields(stage, id, variable.qualifiers.packing, false))
}

fn list_fields(stage: LinkedStage, id: StructId, packing: Packing, row_major: bool) -> Vec<Member> {
    let types = &stage.module.types;
    let definition = &types.structs[id];
    let mut members = Vec::new();
    for (field, offset) in definition.fields.iter().zip(types.field_offsets(id, packing, row_major)) {
        let row_major = if definition.is_block { field.qualifiers.row_major } else { row_major };
        let arrays = std::iter::successors(types.as_array(field.ty), |array| types.as_array(array.element));
        let dimensions = arrays.map(|array| ArrayDimension {
            length: array.length,
            stride: types.array_stride(array.element, packing, row_major),
        });
        let (shape, inner_members) = match types.innermost(field.ty) {
            Type::Numeric(shape) => (Some(shape), Vec::new()),
            Type::Struct(id) => (None, list_fields(stage, id, packing, row_major)),
            _ => (None, Vec::new()),
        };
        let matrix = shape.filter(|shape| shape.is_matrix());
        members.push(Member {
            name: stage.linked.name(field.name).to_owned(),
            offset,
            dimensions: dimensions.collect(),
            shape,
            matrix_stride: matrix.map_or(0, |shape| types.matrix_stride(shape, packing, row_major)),
            row_major: row_major && matrix.is_some(),
            members: inner_members,
        });
    }
    members
}
