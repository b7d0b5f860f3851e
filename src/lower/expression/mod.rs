//! Expressions: the dispatch, literals, `?:` and the comma (§5.1, §5.9).

mod access;
mod assignment;
mod builtin_call;
mod call;
mod constructor;
mod operator;
mod typing;

use rustc_hash::FxHashMap;

use super::Lowerer;
use super::builder::Operands;
use crate::ast::{self, List, Literal, Name};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{ExprId, ExprKind, InstructionKind, Number, Type};
use crate::language::ScalarType;

#[derive(Default)]
pub struct ExpressionState {
    comma_count: u32,
    /// Uses of `writeonly` memory that have not turned out to be writes, by their root.
    write_only_reads: FxHashMap<ExprId, Span>,
}

impl ExpressionState {
    /// How many comma operators have been lowered.
    pub fn comma_count(&self) -> u32 {
        self.comma_count
    }
}

/// Whether anything uses the value of an assignment or an increment.
#[derive(Clone, Copy, PartialEq)]
enum ValueUse {
    Used,
    Discarded,
}

impl Lowerer<'_> {
    pub fn lower_expression(&mut self, id: ast::ExprId) -> ExprId {
        let span = self.ast[id].span;
        let value = match self.ast[id].kind {
            ast::ExprKind::Literal(literal) => self.lower_literal(literal, span),
            ast::ExprKind::Name(symbol) => self.lower_name(Name { symbol, span }),
            ast::ExprKind::Binary(..) => self.lower_operator_run(id),
            ast::ExprKind::Unary(op, operand) => self.lower_unary(op, operand, ValueUse::Used, span),
            ast::ExprKind::Assign { op, target, value } => {
                self.lower_assignment(op, target, value, ValueUse::Used, span)
            }
            ast::ExprKind::Conditional { condition, then, otherwise } => {
                self.lower_ternary(condition, [then, otherwise], span)
            }
            ast::ExprKind::Sequence(list) => self.lower_sequence(list, span),
            ast::ExprKind::Index { base, index } => self.lower_subscript(base, index, span),
            ast::ExprKind::Field { base, field } => self.lower_selection(base, field, span),
            ast::ExprKind::Call { callee, arguments } => self.lower_call(callee, arguments, span),
            ast::ExprKind::Method { base, method, arguments } => {
                self.lower_method(base, self.ast[method], arguments, span)
            }
            ast::ExprKind::InitializerList(_) => {
                self.fail(Code::BAD_INITIALIZER, span, "a list can only initialize a variable")
            }
            ast::ExprKind::Error => self.builder.create_poison(span),
        };
        self.indexer.record_type(span, self.builder.ty(value));
        value
    }

    /// Lowers an expression whose value nothing uses.
    pub fn lower_effect(&mut self, id: ast::ExprId) {
        let span = self.ast[id].span;
        match self.ast[id].kind {
            ast::ExprKind::Unary(op, operand) => _ = self.lower_unary(op, operand, ValueUse::Discarded, span),
            ast::ExprKind::Assign { op, target, value } => {
                _ = self.lower_assignment(op, target, value, ValueUse::Discarded, span)
            }
            ast::ExprKind::Sequence(list) => {
                for &part in &self.ast[list] {
                    self.lower_effect(part);
                }
            }
            _ => _ = self.lower_expression(id),
        }
    }

    /// The caller must call [`Builder::preserve_order`].
    fn lower_operands(&mut self, list: List<ast::ExprId>) -> Operands {
        let mut operands = Operands::new();
        for &id in &self.ast[list] {
            let value = self.lower_expression(id);
            operands.push(self.builder.mark_operand(value));
        }
        operands
    }

    fn lower_literal(&mut self, literal: Literal, span: Span) -> ExprId {
        let (scalar, bits) = match literal {
            Literal::Float(value) => return self.builder.create_constant(Type::FLOAT, &[value.to_bits().into()], span),
            Literal::Int(value) => (ScalarType::Int, value.cast_unsigned().into()),
            Literal::Bool(value) => (ScalarType::Bool, value.into()),
            Literal::Uint(value) => (ScalarType::Uint, value.into()),
            Literal::Double(value) => (ScalarType::Double, value.to_bits()),
            Literal::Int16(value) => (ScalarType::Int16, i32::from(value).cast_unsigned().into()),
            Literal::Uint16(value) => (ScalarType::Uint16, value.into()),
            Literal::Int64(value) => (ScalarType::Int64, value.cast_unsigned()),
            Literal::Uint64(value) => (ScalarType::Uint64, value),
            Literal::Float16(value) => (ScalarType::Float16, value.to_bits().into()),
            Literal::String(_) => {
                return self.fail(Code::TYPE_MISMATCH, span, "a string can only be the format of `debugPrintfEXT`");
            }
        };
        let number = Number::vector(scalar, 1);
        let bits = self.builder.round_if_half(number, bits);
        self.builder.mark_if_unsupported(number.into(), span);
        self.builder.create_constant(number.into(), &[bits], span)
    }

    /// Lowers the test of `what`, which must be a `bool`.
    pub fn lower_condition(&mut self, id: ast::ExprId, what: &str) -> ExprId {
        let value = self.lower_expression(id);
        self.type_checker().expect_bool(value, what)
    }

    fn lower_sequence(&mut self, list: List<ast::ExprId>, span: Span) -> ExprId {
        let Some((&last, rest)) = self.ast[list].split_last() else { return self.builder.create_poison(span) };
        self.expressions.comma_count += 1;
        for &part in rest {
            self.lower_effect(part);
        }
        self.lower_expression(last)
    }

    /// Lowers an expression, and says whether it is constant by the rules of §4.3.3. Poison counts as constant.
    pub fn lower_maybe_constant(&mut self, lower: impl FnOnce(&mut Self) -> ExprId) -> (ExprId, bool) {
        let comma_count = self.expressions.comma_count;
        let position = self.builder.position();
        let value = lower(self);
        let has_comma = self.expressions.comma_count != comma_count && self.setup.at_least(430, 300);
        let is_constant =
            self.builder.as_constant(value).is_some() && !has_comma && self.builder.position() == position;
        (value, is_constant || self.builder.ty(value).is_poison())
    }

    /// The value of `what`, which must be a constant integer.
    pub fn lower_constant_integer(&mut self, id: ast::ExprId, what: &str) -> Option<i64> {
        let (value, is_constant) = self.lower_maybe_constant(|this| this.lower_expression(id));
        let ty = self.builder.ty(value);
        let span = self.ast[id].span;
        if !ty.is_poison() && !ty.number().is_some_and(|number| number.is_integer() && number.is_scalar()) {
            let message = format!("{what} must be an integer, but this is {}", self.quote_type(ty));
            self.reporter.error(Code::TYPE_MISMATCH, span, message);
        } else if !is_constant {
            self.reporter.error(Code::NOT_CONSTANT, span, format!("{what} must be a constant expression"));
        }
        self.builder.as_integer(value).filter(|_| is_constant)
    }

    fn lower_ternary(&mut self, condition: ast::ExprId, arms: [ast::ExprId; 2], span: Span) -> ExprId {
        let condition = self.lower_condition(condition, "`?:`");
        let [(mut then_effects, then), (mut other_effects, otherwise)] =
            arms.map(|arm| self.lower_conditionally(|this| this.lower_to_list(|this| this.lower_expression(arm))));
        if self.builder.any_poison(&[condition, then, otherwise]) {
            return self.builder.create_poison(span);
        }
        let Some([then, otherwise]) = self.type_checker().unify(then, otherwise) else {
            let (first, second) = (self.quote_type(self.builder.ty(then)), self.quote_type(self.builder.ty(otherwise)));
            let diagnostic =
                Diagnostic::new(Code::TYPE_MISMATCH, span, format!("the two arms of `?:` are {first} and {second}"));
            return self.fail_with(
                diagnostic.with_label(self.builder.span(then), first).with_label(self.builder.span(otherwise), second),
            );
        };
        let ty = self.builder.ty(then);
        if !self.type_checker().check_whole_value(ty, "`?:`", span) {
            return self.builder.create_poison(span);
        }
        if then_effects.is_empty() && other_effects.is_empty() && ty != Type::Void {
            return match self.builder.as_bool(condition) {
                Some(true) => then,
                Some(false) => otherwise,
                None => self.builder.push(ExprKind::Select { condition, then, otherwise }, ty, span),
            };
        }
        let result = (ty != Type::Void).then(|| self.builder.declare_temporary(ty, span));
        then_effects.extend(result.map(|result| self.builder.create_assignment(result, then)));
        other_effects.extend(result.map(|result| self.builder.create_assignment(result, otherwise)));
        self.builder.emit(InstructionKind::If { condition, then: then_effects, otherwise: other_effects }, span);
        self.builder.read_result(result, span)
    }

    /// Reports an error in an expression, and returns poison.
    #[cold]
    pub fn fail(&mut self, code: Code, span: Span, message: impl Into<String>) -> ExprId {
        self.type_checker().fail(code, span, message)
    }

    #[cold]
    pub fn fail_with(&mut self, diagnostic: Diagnostic) -> ExprId {
        self.type_checker().fail_with(diagnostic)
    }
}
