//! Constants, and the operations and aggregates that fold to them.

use smallvec::SmallVec;

use super::{Builder, fold};
use crate::diagnostics::Span;
use crate::hir::{ConstantRange, Expr, ExprId, ExprKind, Number, Type};
use crate::language::ScalarType;
use crate::limits::MAX_CONSTANT_COMPONENTS;
use crate::lower::reporter::Reporter;
use crate::ops::Operation;

impl Builder<'_> {
    #[inline]
    pub fn as_constant(&self, expression: ExprId) -> Option<ConstantRange> {
        if let ExprKind::Constant(range) = self.kind(expression) { Some(range) } else { None }
    }

    /// The value of a constant integer scalar. It saturates.
    pub fn as_integer(&self, expression: ExprId) -> Option<i64> {
        let number = self.ty(expression).number().filter(|number| number.is_integer() && number.is_scalar())?;
        let bits = self.module.constant(self.as_constant(expression)?)[0];
        Some(fold::decode_integer(number, bits).try_into().unwrap_or(i64::MAX))
    }

    pub fn as_bool(&self, expression: ExprId) -> Option<bool> {
        Some(self.module.constant(self.as_constant(expression)?) != [0])
    }

    pub fn create_constant(&mut self, ty: Type, components: &[u64], span: Span) -> ExprId {
        let range = self.module.add_constant(components);
        self.push(ExprKind::Constant(range), ty, span)
    }

    pub fn create_bool(&mut self, value: bool, span: Span) -> ExprId {
        self.create_constant(Type::BOOL, &[value.into()], span)
    }

    pub fn extract_constant(&mut self, whole: ConstantRange, offset: usize, ty: Type, span: Span) -> ExprId {
        let range =
            ConstantRange { start: whole.start + offset as u32, length: self.module.types.components(ty) as u32 };
        self.push(ExprKind::Constant(range), ty, span)
    }

    /// An operation, or its value if all the arguments are constant.
    pub fn create_operation(&mut self, operation: Operation, arguments: &[ExprId], ty: Type, span: Span) -> ExprId {
        match arguments.iter().all(|&argument| self.as_constant(argument).is_some()) {
            true => self.fold_operation(operation, arguments, ty, span),
            false => self.create_unfolded(operation, arguments, ty, span),
        }
    }

    pub fn create_not(&mut self, condition: ExprId) -> ExprId {
        self.create_operation(Operation::Not, &[condition], Type::BOOL, self.span(condition))
    }

    pub fn create_unfolded(&mut self, operation: Operation, arguments: &[ExprId], ty: Type, span: Span) -> ExprId {
        let arguments = self.module.add_list(arguments);
        self.push(ExprKind::Operation(operation, arguments), ty, span)
    }

    fn fold_operation(&mut self, operation: Operation, arguments: &[ExprId], ty: Type, span: Span) -> ExprId {
        let module = &*self.module;
        let operand = |&argument: &ExprId| match module.expressions[argument] {
            Expr { kind: ExprKind::Constant(range), ty, .. } => Some((ty.number()?, module.constant(range))),
            _ => None,
        };
        let operands: SmallVec<(Number, &[u64]), 4> = arguments.iter().filter_map(operand).collect();
        let result = ty.number().filter(|_| operands.len() == arguments.len());
        let components = result.and_then(|result| fold::fold(&mut self.folder, operation, &operands, result));
        drop(operands);
        let Some(components) = components else { return self.create_unfolded(operation, arguments, ty, span) };
        let range = self.module.add_constant(&components);
        self.push(ExprKind::Constant(range), ty, span)
    }

    /// An array or struct of these elements.
    pub fn create_aggregate(
        &mut self,
        reporter: &mut Reporter<'_>,
        elements: &[ExprId],
        ty: Type,
        span: Span,
    ) -> ExprId {
        if ty.is_poison() || self.any_poison(elements) {
            return self.create_poison(span);
        }
        if elements.iter().any(|&element| self.as_constant(element).is_none()) {
            let elements = self.module.add_list(elements);
            return self.push(ExprKind::Aggregate(elements), ty, span);
        }
        let start = self.module.constants.len();
        let length = self.module.types.components(ty);
        if start.saturating_add(length) > MAX_CONSTANT_COMPONENTS {
            reporter.report_limit_exceeded(span, MAX_CONSTANT_COMPONENTS, "constant components in a shader");
            return self.create_poison(span);
        }
        for &element in elements {
            if let Some(ConstantRange { start, length }) = self.as_constant(element) {
                self.module.constants.extend_from_within(start as usize..(start + length) as usize);
            }
        }
        self.push(ExprKind::Constant(ConstantRange { start: start as u32, length: length as u32 }), ty, span)
    }

    /// Compares the constants that start at `left` and `right`.
    pub fn are_constants_equal(&mut self, ty: Type, left: u32, right: u32) -> bool {
        let parts: Vec<Type> = match (ty, ty.number()) {
            (_, Some(number)) => {
                let length = number.components() as u32;
                let operands =
                    [left, right].map(|start| (number, self.module.constant(ConstantRange { start, length })));
                let equal =
                    fold::fold(&mut self.folder, Operation::Equal, &operands, number.with_scalar(ScalarType::Bool));
                return equal.is_some_and(|components| !components.contains(&0));
            }
            (Type::Struct(id), _) => self.module.types.structs[id].fields.iter().map(|field| field.ty).collect(),
            _ => self
                .module
                .types
                .as_array(ty)
                .map_or_else(Vec::new, |array| vec![array.element; array.length.unwrap_or(0) as usize]),
        };
        let mut offset = 0;
        parts.into_iter().all(|part| {
            let start = offset;
            offset += self.module.types.components(part) as u32;
            self.are_constants_equal(part, left + start, right + start)
        })
    }

    pub fn round_if_half(&mut self, number: Number, bits: u64) -> u64 {
        fold::round_if_half(&mut self.folder, number, bits)
    }
}
