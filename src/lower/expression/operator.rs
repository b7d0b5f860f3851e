//! Unary operators, runs of binary operators, and short-circuit evaluation (§5.9).

use smallvec::SmallVec;

use super::ValueUse;
use crate::ast::{self, BinaryOp, UnaryOp};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{ExprId, InstructionKind, Number, Type};
use crate::lower::{Lowerer, features};
use crate::ops::Operation;

impl Lowerer<'_> {
    pub(super) fn lower_unary(&mut self, op: UnaryOp, operand: ast::ExprId, value_use: ValueUse, span: Span) -> ExprId {
        let value = self.lower_expression(operand);
        let ty = self.builder.ty(value);
        let applies = ty.number().is_some_and(|number| match op {
            UnaryOp::Not => ty == Type::BOOL,
            UnaryOp::BitNot => number.is_integer(),
            _ => !number.is_bool(),
        });
        if ty.is_poison() {
            return value;
        } else if !applies {
            let message = format!("`{}` does not apply to {}", op.text(), self.quote_type(ty));
            let diagnostic = Diagnostic::new(Code::BAD_OPERANDS, span, message);
            let is_boolean_vector = op == UnaryOp::Not && ty.number().is_some_and(Number::is_bool);
            return self.fail_with(if is_boolean_vector {
                diagnostic.with_note("the function `not` does")
            } else {
                diagnostic
            });
        }
        match op {
            UnaryOp::Plus => value,
            UnaryOp::Negate => self.builder.create_operation(Operation::Negate, &[value], ty, span),
            UnaryOp::BitNot if !self.reporter.require(features::INTEGERS, span, "`~`") => {
                self.builder.create_poison(span)
            }
            UnaryOp::Not | UnaryOp::BitNot => self.builder.create_operation(Operation::Not, &[value], ty, span),
            _ => self.lower_increment(op, operand, value, value_use, span),
        }
    }

    /// Lowers a binary expression and those nested in its left operand, which may be very many.
    pub(super) fn lower_operator_run(&mut self, mut first: ast::ExprId) -> ExprId {
        let mut links: SmallVec<ast::ExprId, 8> = SmallVec::new();
        while let ast::ExprKind::Binary(_, left, _) = self.ast[first].kind {
            links.push(first);
            first = left;
        }
        // A run that is too deep is cut into pieces, which leave room for the runs inside their operands.
        let room = self.builder.remaining_depth();
        let is_cut = links.len() > room;
        let piece = if is_cut { (room / 4).max(1) } else { links.len() };
        self.builder.increase_depth(piece - 1);
        let mut left = self.lower_expression(first);
        for (&link, count) in links.iter().rev().zip(1..) {
            let ast::Expr { kind: ast::ExprKind::Binary(op, _, right), span } = self.ast[link] else { continue };
            left = self.lower_right_operand(op, left, right, span);
            if is_cut && (count % piece == 0 || count == links.len()) {
                self.builder.materialize(left);
            }
        }
        self.builder.decrease_depth(piece - 1);
        left
    }

    fn lower_right_operand(&mut self, op: BinaryOp, left: ExprId, right: ast::ExprId, span: Span) -> ExprId {
        if matches!(op, BinaryOp::And | BinaryOp::Or) {
            return self.lower_short_circuit(op, left, right, span);
        }
        let operand = self.builder.mark_operand(left);
        let right = self.lower_expression(right);
        self.builder.preserve_order(&[operand], |_| false);
        self.type_checker().apply_binary(op, left, right, span)
    }

    fn lower_short_circuit(&mut self, op: BinaryOp, left: ExprId, right: ast::ExprId, span: Span) -> ExprId {
        let (mut effects, right) =
            self.lower_conditionally(|this| this.lower_to_list(|this| this.lower_expression(right)));
        if effects.is_empty() || [left, right].map(|operand| self.builder.ty(operand)) != [Type::BOOL; 2] {
            return self.type_checker().apply_binary(op, left, right, span);
        }
        let result = self.builder.declare_temporary(Type::BOOL, span);
        let is_decided = self.builder.as_bool(left) == Some(op == BinaryOp::Or);
        self.builder.assign_variable(result, left);
        if is_decided {
            return self.builder.read_variable(result, span);
        }
        effects.push(self.builder.create_assignment(result, right));
        let mut condition = self.builder.read_variable(result, span);
        if op == BinaryOp::Or {
            condition = self.builder.create_not(condition);
        }
        self.builder.emit(InstructionKind::If { condition, then: effects, otherwise: Vec::new() }, span);
        self.builder.read_variable(result, span)
    }
}
