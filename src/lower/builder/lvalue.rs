//! Lvalues: variables with their fields, indices and swizzles.

use super::Builder;
use crate::diagnostics::Span;
use crate::hir::{ExprId, ExprKind, Flags, Number, Storage, Type, VariableId, VulkanType};

/// The variable or value at the base of an lvalue.
#[derive(Clone, Copy)]
pub struct Root {
    pub expression: ExprId,
    /// `None` for a value that is not in a variable, and for memory behind a buffer reference.
    pub variable: Option<VariableId>,
    pub is_through_reference: bool,
    /// Of the variable and of the members on the way.
    pub flags: Flags,
}

impl Builder<'_> {
    pub fn find_root(&self, mut expression: ExprId) -> Root {
        let mut flags = Flags::empty();
        loop {
            expression = match self.kind(expression) {
                ExprKind::Variable(id) => {
                    let flags = flags | self.module.variables[id].qualifiers.flags;
                    return Root { expression, variable: Some(id), is_through_reference: false, flags };
                }
                ExprKind::Field(base, index) => {
                    flags |= self.module.field(base, index).map_or(Flags::empty(), |field| field.qualifiers.flags);
                    if let Type::Vulkan(VulkanType::Reference(_)) = self.ty(base) {
                        return Root { expression, variable: None, is_through_reference: true, flags };
                    }
                    base
                }
                ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base,
                _ => return Root { expression, variable: None, is_through_reference: false, flags },
            }
        }
    }

    pub fn create_swizzle(&mut self, base: ExprId, components: [u8; 4], result: Number, span: Span) -> ExprId {
        let kind = match self.kind(base) {
            ExprKind::Constant(range) => {
                let values = components.map(|component| self.module.constant(range)[usize::from(component)]);
                return self.create_constant(result.into(), &values[..result.rows.into()], span);
            }
            ExprKind::Swizzle(inner, first) if !self.has_repeated_components(base, first) => {
                ExprKind::Swizzle(inner, components.map(|component| first[usize::from(component)]))
            }
            _ => ExprKind::Swizzle(base, components),
        };
        self.push(kind, result.into(), span)
    }

    pub fn has_repeated_components(&self, swizzle: ExprId, components: [u8; 4]) -> bool {
        let length = self.module.types.components(self.ty(swizzle));
        components[..length].iter().fold(0u8, |seen, component| seen | 1 << component).count_ones() as usize != length
    }

    pub fn repeats_component(&self, lvalue: ExprId) -> bool {
        match self.kind(lvalue) {
            ExprKind::Swizzle(base, components) => {
                self.has_repeated_components(lvalue, components) || self.repeats_component(base)
            }
            ExprKind::Index(base, _) => self.repeats_component(base),
            _ => false,
        }
    }

    /// Whether this is the array that ends a storage block.
    pub fn has_runtime_length(&self, array: ExprId) -> bool {
        self.is_in_buffer(array)
            && matches!(self.kind(array), ExprKind::Field(base, index) if self.module.field(base, index + 1).is_none())
    }

    pub fn is_in_buffer(&self, lvalue: ExprId) -> bool {
        let root = self.find_root(lvalue);
        root.is_through_reference
            || root.variable.is_some_and(|id| self.module.variables[id].storage == Storage::Buffer)
    }
}
