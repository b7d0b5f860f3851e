//! Where the members of uniform and storage blocks lie in memory (OpenGL 4.6 §7.6.2.2). Everything is in bytes.

use super::{Field, Number, StructId, Type, Types, VulkanType};
use crate::ops::Shape;

/// The layouts `shared` and `packed` are `Std140` for a uniform block, and `Std430` for a storage block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Packing {
    #[default]
    Std140,
    Std430,
}

#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Saturates, and an array without a size has none.
    pub size: u32,
    pub alignment: u32,
}

fn round_up(value: u32, alignment: u32) -> u32 {
    value.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

impl Extent {
    fn of_vector(scalar_bytes: u32, length: u8) -> Self {
        let length = u32::from(length);
        Self { size: scalar_bytes * length, alignment: scalar_bytes * length.next_power_of_two() }
    }

    /// As an element of an array, or as a whole struct.
    fn padded(self, packing: Packing) -> Self {
        let alignment = if packing == Packing::Std140 { self.alignment.max(16) } else { self.alignment };
        Self { size: round_up(self.size, alignment), alignment }
    }

    fn times(self, count: u32) -> Self {
        Self { size: self.size.saturating_mul(count), ..self }
    }

    /// Of one column of a matrix, or one row.
    fn of_line(matrix: Number, packing: Packing, row_major: bool) -> Self {
        Self::of_vector(matrix.scalar_bytes(), if row_major { matrix.columns } else { matrix.rows }).padded(packing)
    }
}

impl Types {
    pub fn array_stride(&self, element: Type, packing: Packing, row_major: bool) -> u32 {
        self.extent(element, packing, row_major).padded(packing).size
    }

    /// From one column to the next, or from one row to the next.
    pub fn matrix_stride(&self, shape: Shape, packing: Packing, row_major: bool) -> u32 {
        Extent::of_line(shape.into(), packing, row_major).size
    }

    /// A block's fields have their own `row_major`; those of a struct inherit the argument.
    pub fn field_offsets(&self, id: StructId, packing: Packing, row_major: bool) -> Vec<u32> {
        self.placed_fields(id, packing, row_major).map(|(offset, _)| offset).collect()
    }

    /// The offset and extent of each field.
    pub fn placed_fields(
        &self,
        id: StructId,
        packing: Packing,
        row_major: bool,
    ) -> impl Iterator<Item = (u32, Extent)> {
        let definition = &self.structs[id];
        definition.fields.iter().scan(0, move |end: &mut u32, Field { ty, qualifiers, .. }| {
            let extent = self.extent(*ty, packing, if definition.is_block { qualifiers.row_major } else { row_major });
            let offset = match qualifiers.offset {
                Some(offset) => round_up(offset, qualifiers.align.unwrap_or(1)),
                None => round_up(*end, extent.alignment.max(qualifiers.align.unwrap_or(1))),
            };
            *end = offset.saturating_add(extent.size);
            Some((offset, extent))
        })
    }

    fn extent(&self, ty: Type, packing: Packing, row_major: bool) -> Extent {
        match (ty, ty.number()) {
            (_, Some(matrix)) if matrix.is_matrix() => {
                let lines = if row_major { matrix.rows } else { matrix.columns };
                Extent::of_line(matrix, packing, row_major).times(lines.into())
            }
            (_, Some(vector)) => Extent::of_vector(vector.scalar_bytes(), vector.rows),
            (Type::Array(id), _) => {
                let array = self.arrays[id];
                self.extent(array.element, packing, row_major).padded(packing).times(array.length.unwrap_or(0))
            }
            (Type::Struct(id), _) => {
                let cover = |whole: Extent, (offset, field): (u32, Extent)| Extent {
                    size: whole.size.max(offset.saturating_add(field.size)),
                    alignment: whole.alignment.max(field.alignment),
                };
                self.placed_fields(id, packing, row_major).fold(Extent { size: 0, alignment: 1 }, cover).padded(packing)
            }
            (Type::Vulkan(VulkanType::Reference(_)), _) => Extent::of_vector(8, 1),
            _ => Extent::of_vector(4, 1),
        }
    }
}
