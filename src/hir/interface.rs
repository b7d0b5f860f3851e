//! Where the components of inputs and outputs lie among the locations (GLSL 4.60 §4.4.1).

use super::{Interpolation, Module, Qualifiers, Type, Types, VariableId};
use crate::ops::Scalar;

/// The location of one component of an input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// `location * 4 + component`. A double takes this and the next. Nothing is packed, so there is no small bound.
    pub index: u32,
    pub scalar: Scalar,
    /// `Flat` for integers and doubles.
    pub interpolation: Interpolation,
}

impl Types {
    /// How many locations a value takes. An array without a size counts as one element.
    pub fn locations(&self, ty: Type) -> u32 {
        match (ty, ty.number()) {
            (_, Some(number)) => {
                u32::from(number.columns) * (number.scalar_bytes() * u32::from(number.rows)).div_ceil(16)
            }
            (Type::Array(_), _) => self.locations(self.innermost(ty)).saturating_mul(self.element_count(ty)),
            (Type::Struct(id), _) => {
                self.structs[id].fields.iter().map(|field| self.locations(field.ty)).fold(0, u32::saturating_add)
            }
            _ => 1,
        }
    }

    /// How many locations a uniform takes (§4.4.3).
    pub fn uniform_locations(&self, ty: Type) -> u32 {
        let each = match self.innermost(ty) {
            Type::Struct(id) => self.structs[id]
                .fields
                .iter()
                .map(|field| self.uniform_locations(field.ty))
                .fold(0, u32::saturating_add),
            _ => 1,
        };
        each.saturating_mul(self.element_count(ty))
    }

    /// The slot of each flat component of a value whose location is in `qualifiers`.
    pub fn slots(&self, ty: Type, qualifiers: &Qualifiers) -> Vec<Slot> {
        let mut slots = Vec::new();
        self.push_slots(ty, qualifiers, qualifiers.location.unwrap_or(0), 0, &mut slots);
        slots
    }

    /// `shift` is how far the enclosing array elements lie from the first ones.
    fn push_slots(&self, ty: Type, qualifiers: &Qualifiers, location: u32, shift: u32, slots: &mut Vec<Slot>) {
        match ty {
            Type::Numeric(shape) => {
                let interpolation = match shape.scalar {
                    Scalar::Float => qualifiers.interpolation.unwrap_or_default(),
                    _ => Interpolation::Flat,
                };
                let (scalar, words) = (shape.scalar, shape.scalar.words());
                let column_locations = (words * u32::from(shape.rows)).div_ceil(4);
                for column in 0..u32::from(shape.columns) {
                    let first = (location + shift + column * column_locations) * 4 + qualifiers.component.unwrap_or(0);
                    let slot = |row| Slot { index: first + row * words, scalar, interpolation };
                    slots.extend((0..u32::from(shape.rows)).map(slot));
                }
            }
            Type::Array(id) => {
                let array = self.arrays[id];
                let stride = self.locations(array.element);
                for element in 0..array.length.unwrap_or(1) {
                    self.push_slots(array.element, qualifiers, location, shift + element * stride, slots);
                }
            }
            Type::Struct(id) => {
                let mut next = location;
                for field in &self.structs[id].fields {
                    let own = if self.structs[id].is_block { &field.qualifiers } else { qualifiers };
                    next = field.qualifiers.location.unwrap_or(next);
                    self.push_slots(field.ty, own, next, shift, slots);
                    next += self.locations(field.ty);
                }
            }
            _ => {}
        }
    }
}

impl Module {
    /// The slot of each flat component of an input or output of a linked module that is not a `built_in`.
    pub fn interface_slots(&self, variable: VariableId) -> Vec<Slot> {
        let variable = &self.variables[variable];
        self.types.slots(variable.ty, &variable.qualifiers)
    }
}
