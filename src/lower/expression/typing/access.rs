//! Swizzles, subscripts and `length()` (§5.5 to §5.7).

use super::TypeChecker;
use crate::ast::{self, List, Name};
use crate::diagnostics::{Code, Span};
use crate::hir::{ExprId, ExprKind, Number, Storage, Type, VulkanType};
use crate::language::{Extension, NEVER, Requirement, Stage};
use crate::lower::builtins::Missing;
use crate::lower::features;
use crate::ops::Scalar;

const SWIZZLE_SETS: [&[u8; 4]; 3] = [b"xyzw", b"rgba", b"stpq"];

#[derive(Debug, thiserror::Error)]
enum SwizzleError {
    #[error("components are named by `xyzw`, `rgba` or `stpq`")]
    UnknownLetter,
    #[error("a swizzle cannot mix `xyzw`, `rgba` and `stpq`")]
    MixedSets,
    #[error("it has only {}", ["`x`", "`x` and `y`", "`x`, `y` and `z`"][usize::from(*.length) - 1])]
    OutOfRange { length: u8 },
    #[error("a swizzle has at most four components")]
    TooLong,
}

/// The index of the set that has `letter`, and the component that it names.
fn find_swizzle_letter(letter: u8) -> Option<(usize, usize)> {
    let find_in_set = |names: &[u8; 4]| names.iter().position(|&name| name == letter);
    SWIZZLE_SETS.iter().enumerate().find_map(|(set, names)| Some((set, find_in_set(names)?)))
}

/// The components that `letters` name in a vector of `length`.
fn parse_swizzle(letters: &[u8], length: u8) -> Result<[u8; 4], SwizzleError> {
    let mut components = [0; 4];
    let mut first_set = None;
    for (index, &letter) in letters.iter().enumerate() {
        let (set, component) = find_swizzle_letter(letter).ok_or(SwizzleError::UnknownLetter)?;
        if *first_set.get_or_insert(set) != set {
            return Err(SwizzleError::MixedSets);
        } else if component >= length.into() {
            return Err(SwizzleError::OutOfRange { length });
        }
        *components.get_mut(index).ok_or(SwizzleError::TooLong)? = component as u8;
    }
    Ok(components)
}

impl TypeChecker<'_, '_> {
    pub fn select_swizzle(&mut self, base: ExprId, number: Number, name: Name, span: Span) -> ExprId {
        let letters = self.reporter.text(name.symbol).as_bytes();
        // The parser has reported a name that is missing.
        if letters.is_empty() {
            return self.builder.create_poison(span);
        }
        let length = letters.len() as u8;
        match parse_swizzle(letters, number.rows) {
            Ok(components) => {
                if number.is_scalar() && !self.setup.meets(features::PACK_420) {
                    let missing = Missing::Feature(features::PACK_420);
                    self.reporter.report_tolerable(self.reporter.describe_unavailable(
                        missing,
                        span,
                        &"a swizzle of a scalar",
                    ));
                }
                self.builder.create_swizzle(base, components, Number::vector(number.scalar, length), span)
            }
            Err(reason) => {
                let message = format!(
                    "{} has no `{}`: {reason}",
                    self.quote_type(number.into()),
                    self.reporter.text(name.symbol)
                );
                self.fail(Code::BAD_SWIZZLE, name.span, message)
            }
        }
    }

    pub fn select_element(&mut self, base: ExprId, index: ExprId, span: Span) -> ExprId {
        let ty = self.builder.ty(base);
        let index_type = self.builder.ty(index);
        let index_span = self.builder.span(index);
        let (element, length) = match (ty, ty.number()) {
            (Type::Poison, _) => return base,
            (Type::Array(id), _) => {
                (self.builder.module.types.arrays[id].element, self.builder.module.types.arrays[id].length)
            }
            (_, Some(matrix)) if matrix.is_matrix() => {
                (Number { columns: 1, ..matrix }.into(), Some(matrix.columns.into()))
            }
            (_, Some(vector)) if !vector.is_scalar() => (Number { rows: 1, ..vector }.into(), Some(vector.rows.into())),
            (Type::Vulkan(VulkanType::Reference(_)), _) if self.setup.dialect.has(Extension::EXT_buffer_reference2) => {
                return self.apply_binary(ast::BinaryOp::Add, base, index, span);
            }
            _ => {
                let message = format!("{} is not an array, a matrix or a vector", self.quote_type(ty));
                return self.fail(Code::BAD_INDEX, span, message);
            }
        };
        if index_type.is_poison() {
            return index;
        } else if !index_type.number().is_some_and(|number| number.is_integer() && number.is_scalar()) {
            let message = format!("an index must be an integer, but this is {}", self.quote_type(index_type));
            return self.fail(Code::BAD_INDEX, index_span, message);
        }
        let Some(position) = self.builder.as_integer(index) else {
            return self.select_dynamic_element(base, index, element, span);
        };
        if position < 0 || length.is_some_and(|length| position >= length.into()) {
            let message = format!("index {position} is outside {}", self.quote_type(ty));
            return self.fail(Code::BAD_INDEX, index_span, message);
        }
        if length.is_none() {
            self.imply_length(
                base,
                u32::try_from(position).map_or(u32::MAX, |index| index.saturating_add(1)),
                index_span,
            );
        }
        match (self.builder.as_constant(base), element.number()) {
            (Some(range), _) => self.builder.extract_constant(
                range,
                position as usize * self.builder.module.types.components(element),
                element,
                span,
            ),
            (_, Some(scalar)) if scalar.is_scalar() && ty.number().is_some() => {
                self.builder.create_swizzle(base, [position as u8, 0, 0, 0], scalar, span)
            }
            _ => self.builder.push(ExprKind::Index(base, index), element, span),
        }
    }

    /// §4.1.9: the constant indices of an array without a size tell how large it is.
    fn imply_length(&mut self, array: ExprId, length: u32, span: Span) {
        let (name, implied) = match self.builder.kind(array) {
            ExprKind::Variable(id) => {
                let variable = &mut self.builder.module.variables[id];
                (variable.name, &mut variable.usage.implied_length)
            }
            ExprKind::Field(base, index) => {
                let Type::Struct(id) = self.builder.ty(base) else { return };
                let field = &mut self.builder.module.types.structs[id].fields[index as usize];
                (Some(field.name), &mut field.implied_length)
            }
            _ => return,
        };
        *implied = length.max(*implied);
        if let Some(symbol) = name {
            self.reporter.check_predeclared_length(Name { symbol, span }, length);
        }
    }

    fn select_dynamic_element(&mut self, base: ExprId, index: ExprId, element: Type, span: Span) -> ExprId {
        if let Type::Array(_) = self.builder.ty(base) {
            self.check_dynamic_index(base, self.builder.span(index));
        }
        match self.builder.kind(base) {
            // Looking the component up in the swizzle leaves an lvalue that is simple to write to.
            ExprKind::Swizzle(vector, components) if !self.builder.has_repeated_components(base, components) => {
                let length = self.builder.module.types.components(self.builder.ty(base));
                let table = self.builder.create_constant(
                    Type::vector(Scalar::Int, length as u8),
                    &components.map(u64::from)[..length],
                    span,
                );
                let component = self.builder.push(ExprKind::Index(table, index), Type::INT, span);
                self.builder.push(ExprKind::Index(vector, component), element, span)
            }
            _ => self.builder.push(ExprKind::Index(base, index), element, span),
        }
    }

    /// §4.1.7, §4.1.9 and §4.3.9.
    fn check_dynamic_index(&mut self, array: ExprId, span: Span) {
        let ty = self.builder.ty(array);
        let variable = self.builder.find_root(array).variable.map(|id| &self.builder.module.variables[id]);
        let storage = variable.map(|variable| variable.storage);
        if self.builder.module.types.is_unsized_array(ty)
            && !self.builder.has_runtime_length(array)
            && !(self.is_per_vertex_array(array) && self.setup.stage == Stage::TessControl)
        {
            if self.setup.dialect.has(Extension::EXT_nonuniform_qualifier)
                && matches!(storage, Some(Storage::Uniform | Storage::Buffer))
            {
                return self.builder.module.mark_unsupported(span, "an array of descriptors without a size");
            }
            let message = "an array without a size can only have constant indices";
            return self.reporter.error(Code::BAD_INDEX, span, message);
        }
        let is_user_output =
            variable.is_some_and(|variable| variable.storage == Storage::Output && !variable.is_predeclared());
        let desktop_only = Requirement::since(110, NEVER);
        let (requirement, what) = match (self.builder.module.types.innermost(ty), storage) {
            _ if self.setup.dialect.vulkan => return,
            (Type::Sampler(_), _) if self.setup.at_least(130, 300) => (features::GPU_SHADER_5, "samplers"),
            (Type::Image(_), _) => (desktop_only, "images"),
            (_, Some(Storage::Uniform)) if self.builder.module.types.block(ty).is_some() => {
                (features::GPU_SHADER_5, "uniform blocks")
            }
            (_, Some(Storage::Buffer)) if self.builder.module.types.block(ty).is_some() => {
                (Requirement::since(400, NEVER).or(&[Extension::ARB_gpu_shader5]), "storage blocks")
            }
            _ if is_user_output && self.setup.stage == Stage::Fragment => (desktop_only, "fragment outputs"),
            _ => return,
        };
        if !self.setup.meets(requirement) {
            let what = format_args!("an index that is not constant, in an array of {what},");
            self.reporter.report_tolerable(self.reporter.describe_unavailable(
                Missing::Feature(requirement),
                span,
                &what,
            ));
        }
    }

    fn is_per_vertex_array(&self, array: ExprId) -> bool {
        let ExprKind::Variable(id) = self.builder.kind(array) else { return false };
        self.builder.module.variables[id].is_per_vertex(self.setup.stage)
    }

    /// `length()` is the only method.
    pub fn call_method(&mut self, base: ExprId, name: Name, arguments: List<ast::ExprId>, span: Span) -> ExprId {
        let ty = self.builder.ty(base);
        if ty.is_poison() {
            return base;
        } else if self.reporter.text(name.symbol) != "length" {
            let message = format!("there is no method `{}`: the only one is `length`", self.reporter.text(name.symbol));
            return self.fail(Code::UNKNOWN_MEMBER, name.span, message);
        } else if !arguments.is_empty() {
            return self.fail(Code::UNKNOWN_MEMBER, span, "`length()` takes no arguments");
        }
        let (length, requirement, what) = match (self.builder.module.types.as_array(ty), ty.number()) {
            (Some(array), _) => (array.length, features::ARRAY_VALUES, "`length()`"),
            (_, Some(number)) if !number.is_scalar() => {
                let length = if number.is_matrix() { number.columns } else { number.rows };
                (Some(length.into()), features::VECTOR_LENGTH, "`length()` of a vector or matrix")
            }
            _ => {
                let message = format!("{} has no `length()`", self.quote_type(ty));
                return self.fail(Code::UNKNOWN_MEMBER, name.span, message);
            }
        };
        self.reporter.require(requirement, name.span, what);
        match length {
            Some(length) => self.builder.create_constant(Type::INT, &[length.into()], span),
            None if self.builder.is_in_buffer(base)
                && matches!(self.builder.kind(base), ExprKind::Field(..))
                && !self.builder.has_runtime_length(base) =>
            {
                let message =
                    "this array has no size, and only the last member of a storage block has a run-time `length()`";
                self.fail(Code::BAD_ARRAY_SIZE, span, message)
            }
            // The linker makes a constant of the length of an array that its indices size.
            None if self.builder.has_runtime_length(base) || self.setup.meets(features::STORAGE_BLOCKS) => {
                self.builder.push(ExprKind::RuntimeLength(base), Type::INT, span)
            }
            None => self.fail(Code::BAD_ARRAY_SIZE, span, "this array has no size yet, and so no `length()`"),
        }
    }
}
