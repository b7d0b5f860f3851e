//! Applying implicit conversions (§4.1.10).

use super::TypeChecker;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{ExprId, Type};
use crate::language::{ScalarType, ScalarType::*};
use crate::lower::builtins::Missing;
use crate::lower::features;
use crate::ops::Operation;

impl TypeChecker<'_, '_> {
    /// Makes a conversion that is known to exist.
    #[inline]
    pub fn convert(&mut self, value: ExprId, to: Type) -> ExprId {
        if self.builder.ty(value) == to { value } else { self.construct_implicitly(value, to) }
    }

    pub(super) fn convert_scalar(&mut self, value: ExprId, scalar: ScalarType) -> ExprId {
        match self.builder.ty(value).number() {
            Some(number) if number.scalar != scalar => {
                self.construct_implicitly(value, number.with_scalar(scalar).into())
            }
            _ => value,
        }
    }

    fn construct_implicitly(&mut self, value: ExprId, to: Type) -> ExprId {
        let (from, span) = (self.builder.ty(value), self.builder.span(value));
        let is_core = matches!((from, to), (Type::Numeric(_), Type::Numeric(_)));
        if is_core && !self.setup.meets(features::TO_FLOAT) && !self.setup.is_header {
            let version = self.setup.dialect.version;
            let from = self.quote_type(from);
            let to = self.quote_type(to);
            let message = format!("{version} does not convert {from} to {to} by itself");
            let diagnostic =
                self.with_conversion_fix(Diagnostic::new(Code::NO_IMPLICIT_CONVERSION, span, message), &to);
            self.reporter.report_tolerable(diagnostic);
        }
        self.builder.create_operation(Operation::Construct, &[value], to, span)
    }

    /// Offers to convert the diagnostic's span to the type that is `quoted`.
    fn with_conversion_fix(&self, diagnostic: Diagnostic, quoted: &str) -> Diagnostic {
        const MAX_QUOTED_LENGTH: usize = 60;
        let span = diagnostic.span;
        let source = self.reporter.source_text(span);
        let is_decimal =
            source.bytes().all(|byte| byte.is_ascii_digit()) && (source == "0" || !source.starts_with('0'));
        let replacement = match quoted.trim_matches('`') {
            _ if span.is_expanded()
                || source.is_empty()
                || source.len() > MAX_QUOTED_LENGTH
                || source.contains('\n') =>
            {
                return diagnostic;
            }
            "float" if is_decimal => format!("{source}.0"),
            "uint" if is_decimal => format!("{source}u"),
            name => format!("{name}({source})"),
        };
        diagnostic.with_fix(format!("write `{replacement}`"), span, replacement)
    }

    /// Brings two values to one type, if they have one.
    pub fn unify(&mut self, left: ExprId, right: ExprId) -> Option<[ExprId; 2]> {
        let (left_type, right_type) = (self.builder.ty(left), self.builder.ty(right));
        match self.setup.find_conversion(right_type, left_type) {
            Some(_) => Some([left, self.convert(right, left_type)]),
            None => self.setup.find_conversion(left_type, right_type).map(|_| [self.convert(left, right_type), right]),
        }
    }

    /// Converts a value for a destination of type `to`, which `role` names.
    #[inline]
    pub fn coerce(&mut self, value: ExprId, to: Type, role: &str) -> ExprId {
        if self.builder.ty(value) == to { value } else { self.coerce_other(value, to, role) }
    }

    fn coerce_other(&mut self, value: ExprId, to: Type, role: &str) -> ExprId {
        let (from, span) = (self.builder.ty(value), self.builder.span(value));
        if from.is_poison() || to.is_poison() {
            return self.builder.create_poison(span);
        }
        if self.setup.find_conversion(from, to).is_some() {
            return self.construct_implicitly(value, to);
        }
        let (found, expected) = (self.quote_type(from), self.quote_type(to));
        let diagnostic =
            Diagnostic::new(Code::TYPE_MISMATCH, span, format!("{role} is {expected}, but this value is {found}"));
        self.fail_with(match (from.number(), to.number()) {
            (Some(from), Some(to)) if (from.scalar, to.scalar) == (Int, Uint) && from.has_size_of(to) => {
                let needs = self.reporter.describe_unavailable(
                    Missing::Feature(features::TO_UNSIGNED),
                    span,
                    &"this conversion",
                );
                self.with_conversion_fix(diagnostic.with_note(needs.message), &expected)
            }
            (Some(from), Some(to)) if from.is_scalar() || from.components() >= to.components() => {
                self.with_conversion_fix(diagnostic, &expected)
            }
            _ if found == expected => diagnostic.with_note("these are two different structs of the same name"),
            _ => diagnostic,
        })
    }

    pub fn store_converted(&mut self, lvalue: ExprId, value: ExprId) {
        let value = self.convert(value, self.builder.ty(lvalue));
        self.builder.store(lvalue, value, self.builder.span(lvalue));
    }
}
