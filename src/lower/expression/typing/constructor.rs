//! Constructors (§5.4).

use super::TypeChecker;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{Contents, ExprId, Number, Type, VulkanType};
use crate::language::ScalarType;
use crate::lower::builder::Values;
use crate::lower::features;
use crate::lower::reporter::format_count;
use crate::ops::{Operation, Scalar, TextureKind};

fn is_address(ty: Type) -> bool {
    matches!(ty, Type::Vulkan(VulkanType::Reference(_)))
        || ty == Type::vector(Scalar::Uint, 2)
        || ty.number() == Some(Number::vector(ScalarType::Uint64, 1))
}

impl TypeChecker<'_, '_> {
    pub fn construct(&mut self, ty: Type, arguments: Values, span: Span) -> ExprId {
        if ty.is_poison() || self.builder.any_poison(&arguments) {
            return self.builder.create_poison(span);
        }
        match (ty, ty.number(), &arguments[..]) {
            (_, _, &[address])
                if is_address(ty)
                    && is_address(self.builder.ty(address))
                    && ty.number().and(self.builder.ty(address).number()).is_none() =>
            {
                self.builder.create_unfolded(Operation::Construct, &arguments, ty, span)
            }
            (_, Some(number), _) => self.construct_numeric(number, &arguments, span),
            (Type::Sampler(kind), _, _) if self.setup.dialect.vulkan => self.construct_sampler(kind, &arguments, span),
            (Type::Array(_), _, _) if !self.reporter.require(features::ARRAY_VALUES, span, "an array constructor") => {
                self.builder.create_poison(span)
            }
            (Type::Array(_) | Type::Struct(_), _, _) if !self.builder.module.types.is_opaque(ty) => {
                self.assemble(ty, arguments, span)
            }
            _ => self.fail(Code::BAD_CONSTRUCTOR, span, format!("{} has no constructor", self.quote_type(ty))),
        }
    }

    fn construct_numeric(&mut self, number: Number, arguments: &[ExprId], span: Span) -> ExprId {
        let ty = Type::from(number);
        let needed = number.components();
        let mut given = 0;
        for &argument in arguments {
            let argument_type = self.builder.ty(argument);
            let argument_span = self.builder.span(argument);
            let Some(part) = argument_type.number() else {
                let message = format!("{} cannot be made from {}", self.quote_type(ty), self.quote_type(argument_type));
                return self.fail(Code::BAD_CONSTRUCTOR, argument_span, message);
            };
            if given >= needed {
                let message = format!(
                    "{} has {}, and this argument exceeds them",
                    self.quote_type(ty),
                    format_count(needed, "component")
                );
                return self.fail(Code::BAD_CONSTRUCTOR, argument_span, message);
            } else if part.is_matrix() && number.is_matrix() {
                if arguments.len() > 1 {
                    let message = "a matrix that is made from a matrix takes no other argument";
                    return self.fail(Code::BAD_CONSTRUCTOR, argument_span, message);
                }
                self.reporter.require(features::MATRIX_FROM_MATRIX, span, "making a matrix from a matrix");
                given = needed;
            }
            given += part.components();
        }
        match *arguments {
            [only] if self.builder.ty(only) == ty => only,
            _ if given == 1 || given >= needed => {
                self.builder.create_operation(Operation::Construct, arguments, ty, span)
            }
            _ => self.fail(
                Code::BAD_CONSTRUCTOR,
                span,
                format!(
                    "{} needs {}, but the arguments have {given}",
                    self.quote_type(ty),
                    format_count(needed, "component")
                ),
            ),
        }
    }

    /// Vulkan's `sampler2D(texture, sampler)`. The sampler state is bound with the texture, so only that is kept.
    fn construct_sampler(&mut self, kind: TextureKind, arguments: &[ExprId], span: Span) -> ExprId {
        let texture = Type::Vulkan(VulkanType::Texture(TextureKind { shadow: false, ..kind }));
        match *arguments {
            [first, second]
                if self.builder.ty(first) == texture
                    && matches!(self.builder.ty(second), Type::Vulkan(VulkanType::SamplerState { .. })) =>
            {
                self.builder.push(self.builder.kind(first), Type::Sampler(kind), span)
            }
            _ => self.fail(
                Code::BAD_CONSTRUCTOR,
                span,
                format!(
                    "{} is made from a {} and a `sampler`",
                    self.quote_type(Type::Sampler(kind)),
                    self.quote_type(texture)
                ),
            ),
        }
    }

    /// The type of the part at `index`, and how many parts there are if the type says.
    pub fn get_part_type(&self, ty: Type, index: usize) -> Option<(Type, Option<usize>)> {
        Some(match (ty, ty.number()) {
            (Type::Poison, _) => (ty, None),
            (Type::Array(id), _) => {
                let array = self.builder.module.types.arrays[id];
                (array.element, array.length.map(|length| length as usize))
            }
            (Type::Struct(id), _) => {
                let fields = &self.builder.module.types.structs[id].fields;
                (
                    fields.get(index).map_or(Type::Poison, |field| field.ty),
                    Some(fields.len()).filter(|&length| length > 0),
                )
            }
            (_, Some(matrix)) if matrix.is_matrix() => {
                (Number { columns: 1, ..matrix }.into(), Some(matrix.columns.into()))
            }
            (_, Some(vector)) if !vector.is_scalar() => (Number { rows: 1, ..vector }.into(), Some(vector.rows.into())),
            _ => return None,
        })
    }

    /// Makes a value from one value for each element, field, column or component.
    pub fn assemble(&mut self, mut ty: Type, mut parts: Values, span: Span) -> ExprId {
        let Some((first_type, expected)) = self.get_part_type(ty, 0) else { return self.builder.create_poison(span) };
        if parts.is_empty() || expected.is_some_and(|expected| expected != parts.len()) {
            let needed =
                expected.map_or_else(|| "at least one value".to_owned(), |expected| format_count(expected, "value"));
            let message = format!("{} needs {needed}, but this has {}", self.quote_type(ty), parts.len());
            let diagnostic = Diagnostic::new(Code::BAD_CONSTRUCTOR, span, message);
            return self.fail_with(match ty {
                Type::Struct(id) => diagnostic.with_label(self.builder.module.types.structs[id].span, "declared here"),
                _ => diagnostic,
            });
        }
        if let Type::Array(_) = ty {
            let element = self.with_sizes_of(first_type, self.builder.ty(parts[0]));
            ty = self.builder.module.types.array(element, Some(parts.len() as u32));
        }
        let role = if let Type::Struct(_) = ty { "the member" } else { "the element" };
        for (index, part) in parts.iter_mut().enumerate() {
            *part = self.coerce(*part, self.get_part_type(ty, index).map_or(Type::Poison, |part| part.0), role);
        }
        match ty.number() {
            _ if self.builder.module.types.contents(ty).contains(Contents::UNSIZED) => {
                self.fail(Code::BAD_ARRAY_SIZE, span, "an element has no size")
            }
            Some(_) if !self.builder.any_poison(&parts) => {
                self.builder.create_operation(Operation::Construct, &parts, ty, span)
            }
            _ => self.builder.create_aggregate(self.reporter, &parts, ty, span),
        }
    }

    /// Fills in the array sizes that `declared` leaves open from those of `actual`.
    pub fn with_sizes_of(&mut self, declared: Type, actual: Type) -> Type {
        match (self.builder.module.types.as_array(declared), self.builder.module.types.as_array(actual)) {
            (Some(declared), Some(actual)) => {
                let element = self.with_sizes_of(declared.element, actual.element);
                self.builder.module.types.array(element, declared.length.or(actual.length))
            }
            _ => declared,
        }
    }
}
