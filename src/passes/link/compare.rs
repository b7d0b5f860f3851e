//! Comparing types that different files declare (GLSL 4.60 §4.2, §4.3.9).

use crate::hir::{Field, Flags, Interpolation, Qualifiers, StructId, Type, Types, VulkanType};
use crate::language::Interner;

/// What must agree besides the shape.
#[derive(Clone, Copy, PartialEq)]
pub struct Rules {
    pub struct_names: bool,
    pub interpolation: bool,
    pub auxiliary: bool,
}

impl Rules {
    pub const STRICT: Self = Self { struct_names: true, interpolation: true, auxiliary: true };
}

pub struct Comparison<'a> {
    pub types: [&'a Types; 2],
    pub names: &'a Interner,
    pub rules: Rules,
}

pub fn interpolation(qualifiers: &Qualifiers) -> Interpolation {
    qualifiers.interpolation.unwrap_or_default()
}

impl Comparison<'_> {
    /// How the types differ, if they do. An array without a size goes with any size.
    pub fn difference(&self, first: Type, second: Type) -> Option<String> {
        let mismatch = || {
            format!(
                "one is `{}` and the other `{}`",
                self.types[0].name(first, self.names),
                self.types[1].name(second, self.names)
            )
        };
        let (mut left, mut right) = (first, second);
        while let (Some(one), Some(other)) = (self.types[0].as_array(left), self.types[1].as_array(right)) {
            if one.length.zip(other.length).is_some_and(|(one, other)| one != other) {
                return Some(mismatch());
            }
            (left, right) = (one.element, other.element);
        }
        let have_same_name =
            |one: StructId, other: StructId| self.types[0].structs[one].name == self.types[1].structs[other].name;
        let is_same = match (left, right) {
            (Type::Struct(one), Type::Struct(other)) if have_same_name(one, other) || !self.rules.struct_names => {
                return self.struct_difference(one, other);
            }
            (Type::Vulkan(VulkanType::Reference(one)), Type::Vulkan(VulkanType::Reference(other))) => {
                have_same_name(one, other)
            }
            (Type::Struct(_) | Type::Array(_), _) => false,
            _ => left == right,
        };
        (!is_same).then(mismatch)
    }

    pub fn struct_difference(&self, first: StructId, second: StructId) -> Option<String> {
        let (left, right) = (&self.types[0].structs[first].fields, &self.types[1].structs[second].fields);
        if left.len() != right.len() {
            return Some(format!("one has {} members and the other {}", left.len(), right.len()));
        }
        left.iter().zip(right).find_map(|(one, other)| self.field_difference(one, other))
    }

    fn field_difference(&self, first: &Field, second: &Field) -> Option<String> {
        let name = self.names.text(first.name);
        if first.name != second.name {
            return Some(format!("one has the member `{name}` where the other has `{}`", self.names.text(second.name)));
        }
        let (one, other) = (&first.qualifiers, &second.qualifiers);
        let differs_in = |flags: Flags| one.flags & flags != other.flags & flags;
        let has_matrix = self.types[0].innermost(first.ty).number().is_none_or(|number| number.is_matrix());
        let faults = [
            (one.location != other.location || one.component != other.component, "location"),
            (one.offset != other.offset || one.align != other.align, "offset or alignment"),
            (one.row_major != other.row_major && has_matrix, "matrix layout"),
            (differs_in(Flags::MEMORY), "memory qualifiers"),
            (
                differs_in(Flags::PATCH) || self.rules.auxiliary && differs_in(Flags::CENTROID | Flags::SAMPLE),
                "auxiliary qualifier",
            ),
            (self.rules.interpolation && interpolation(one) != interpolation(other), "interpolation"),
        ];
        let fault = faults
            .into_iter()
            .find(|fault| fault.0)
            .map(|(_, what)| format!("the member `{name}` differs in its {what}"));
        self.difference(first.ty, second.ty)
            .map(|difference| format!("for the member `{name}`, {difference}"))
            .or(fault)
    }
}
