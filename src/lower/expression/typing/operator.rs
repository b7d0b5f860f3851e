//! Binary operators (§5.9, §5.10).

use super::TypeChecker;
use crate::ast::BinaryOp;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{ExprId, ExprKind, Number, Type, VulkanType};
use crate::language::{Extension, ScalarType};
use crate::limits::MAX_COMPARED_COMPONENTS;
use crate::lower::features;
use crate::ops::Operation;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Arithmetic,
    Integer,
    Shift,
    Order,
    Equality,
    Logic,
}

fn classify(op: BinaryOp) -> (Operation, Class) {
    match op {
        BinaryOp::Add => (Operation::Add, Class::Arithmetic),
        BinaryOp::Subtract => (Operation::Subtract, Class::Arithmetic),
        BinaryOp::Multiply => (Operation::Multiply, Class::Arithmetic),
        BinaryOp::Divide => (Operation::Divide, Class::Arithmetic),
        BinaryOp::Remainder => (Operation::Remainder, Class::Integer),
        BinaryOp::BitAnd => (Operation::And, Class::Integer),
        BinaryOp::BitOr => (Operation::Or, Class::Integer),
        BinaryOp::BitXor => (Operation::Xor, Class::Integer),
        BinaryOp::ShiftLeft => (Operation::ShiftLeft, Class::Shift),
        BinaryOp::ShiftRight => (Operation::ShiftRight, Class::Shift),
        BinaryOp::Less => (Operation::Less, Class::Order),
        BinaryOp::LessEqual => (Operation::LessEqual, Class::Order),
        BinaryOp::Greater => (Operation::Greater, Class::Order),
        BinaryOp::GreaterEqual => (Operation::GreaterEqual, Class::Order),
        BinaryOp::Equal => (Operation::Equal, Class::Equality),
        BinaryOp::NotEqual => (Operation::NotEqual, Class::Equality),
        BinaryOp::And => (Operation::And, Class::Logic),
        BinaryOp::Or => (Operation::Or, Class::Logic),
        BinaryOp::Xor => (Operation::Xor, Class::Logic),
    }
}

/// The size of the result, with the scalar type of `left`.
fn get_result_size(op: BinaryOp, left: Number, right: Number) -> Option<Number> {
    let size = |columns, rows| Number { columns, rows, ..left };
    match (left.is_matrix(), right.is_matrix()) {
        _ if right.is_scalar() => Some(left),
        _ if left.is_scalar() => Some(size(right.columns, right.rows)),
        (true, _) if op == BinaryOp::Multiply => (left.columns == right.rows).then(|| size(right.columns, left.rows)),
        (false, true) if op == BinaryOp::Multiply => (left.rows == right.rows).then(|| size(1, right.columns)),
        _ => left.has_size_of(right).then_some(left),
    }
}

impl TypeChecker<'_, '_> {
    pub fn apply_binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let (operation, class) = classify(op);
        let (left_type, right_type) = (self.builder.ty(left), self.builder.ty(right));
        if left_type.is_poison() || right_type.is_poison() {
            return self.builder.create_poison(span);
        }
        if matches!(class, Class::Integer | Class::Shift)
            && !self.reporter.require(features::INTEGERS, span, format_args!("`{}`", op.text()))
        {
            return self.builder.create_poison(span);
        }
        let result = match (left_type.number(), right_type.number()) {
            _ if class == Class::Equality => self.apply_equality(op, left, right, span),
            (Some(left_number), Some(right_number)) => {
                self.find_numeric_type(op, class, left_number, right_number).map(|result| {
                    let operands = match class {
                        Class::Shift => [left, right],
                        _ => [self.convert_scalar(left, result.scalar), self.convert_scalar(right, result.scalar)],
                    };
                    self.builder.create_operation(
                        operation,
                        &operands,
                        if class == Class::Order { Type::BOOL } else { result.into() },
                        span,
                    )
                })
            }
            _ => self.apply_address_arithmetic(op, left, right, span),
        };
        result.unwrap_or_else(|| self.reject_operands(op, left, right, span))
    }

    /// The type that the operator works in, if it takes these operands.
    #[inline]
    fn find_numeric_type(&self, op: BinaryOp, class: Class, left: Number, right: Number) -> Option<Number> {
        let are_integers = left.is_integer() && right.is_integer();
        let applies = match class {
            Class::Shift => return (are_integers && (right.is_scalar() || right.rows == left.rows)).then_some(left),
            Class::Arithmetic => !left.is_bool(),
            Class::Integer => are_integers,
            Class::Order => !left.is_bool() && left.is_scalar() && right.is_scalar(),
            Class::Logic | Class::Equality => left.is_bool() && left.is_scalar() && right.is_scalar(),
        };
        let scalar = self.setup.find_common_scalar(left.scalar, right.scalar).filter(|_| applies)?;
        get_result_size(op, left.with_scalar(scalar), right)
    }

    /// GL_EXT_buffer_reference2.
    fn apply_address_arithmetic(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Option<ExprId> {
        let is_reference = |ty| matches!(ty, Type::Vulkan(VulkanType::Reference(_)));
        let is_offset = |ty: Type| ty.number().is_some_and(|number| number.is_integer() && number.is_scalar());
        let ty = match (op, self.builder.ty(left), self.builder.ty(right)) {
            _ if !self.setup.dialect.has(Extension::EXT_buffer_reference2) => return None,
            (BinaryOp::Add | BinaryOp::Subtract, base, offset) if is_reference(base) && is_offset(offset) => base,
            (BinaryOp::Add, offset, base) if is_reference(base) && is_offset(offset) => base,
            (BinaryOp::Subtract, end, start) if is_reference(end) && end == start => {
                Number::vector(ScalarType::Int64, 1).into()
            }
            _ => return None,
        };
        Some(self.builder.create_unfolded(classify(op).0, &[left, right], ty, span))
    }

    fn apply_equality(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Option<ExprId> {
        let [left, right] = self.unify(left, right)?;
        let ty = self.builder.ty(left);
        if ty.number().is_some_and(Number::is_scalar) {
            return Some(self.builder.create_operation(classify(op).0, &[left, right], Type::BOOL, span));
        } else if ty == Type::Void {
            return None;
        } else if !self.check_whole_value(ty, if op == BinaryOp::Equal { "`==`" } else { "`!=`" }, span) {
            return Some(self.builder.create_poison(span));
        }
        let equal = match (self.builder.as_constant(left), self.builder.as_constant(right)) {
            (Some(left), Some(right)) if left.length as usize <= MAX_COMPARED_COMPONENTS => {
                let equal = self.builder.are_constants_equal(ty, left.start, right.start);
                self.builder.create_bool(equal, span)
            }
            _ => self.builder.push(ExprKind::Equal(left, right), Type::BOOL, span),
        };
        Some(if op == BinaryOp::Equal { equal } else { self.builder.create_not(equal) })
    }

    #[cold]
    fn reject_operands(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let (first, second) = (self.quote_type(self.builder.ty(left)), self.quote_type(self.builder.ty(right)));
        let mut diagnostic = Diagnostic::new(
            Code::BAD_OPERANDS,
            span,
            format!("`{}` does not apply to {first} and {second}", op.text()),
        )
        .with_label(self.builder.span(left), first)
        .with_label(self.builder.span(right), second);
        if let (Some(left), Some(right)) = (self.builder.ty(left).number(), self.builder.ty(right).number()) {
            let hint = match classify(op).1 {
                Class::Integer if op == BinaryOp::Remainder && left.is_floating() => {
                    "`mod` takes floating-point values"
                }
                Class::Order if !left.is_scalar() => "`lessThan` and its relatives compare vectors",
                Class::Logic => "both operands must be `bool`",
                _ if left.is_integer()
                    && right.is_integer()
                    && left.scalar != right.scalar
                    && !self.setup.meets(features::TO_UNSIGNED) =>
                {
                    "signed and unsigned integers do not mix in this version: convert one operand"
                }
                Class::Arithmetic if op == BinaryOp::Multiply && (left.is_matrix() || right.is_matrix()) => {
                    "the left operand must have as many columns as the right operand has rows"
                }
                _ => "",
            };
            diagnostic.notes.extend((!hint.is_empty()).then(|| hint.to_owned()));
        }
        self.fail_with(diagnostic)
    }
}
