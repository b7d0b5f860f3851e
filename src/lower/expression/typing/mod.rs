//! The type rules of expressions, applied to operands that are already lowered.

mod access;
mod builtin;
mod constructor;
mod conversion;
mod operator;

use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{Contents, ExprId, Type};
use crate::lower::builder::Builder;
use crate::lower::builtins::Setup;
use crate::lower::reporter::Reporter;
use crate::lower::{Lowerer, features};

/// Checks the operands of an operation and builds its result, or reports an error and builds poison.
pub struct TypeChecker<'l, 'a> {
    setup: &'a Setup,
    builder: &'l mut Builder<'a>,
    reporter: &'l mut Reporter<'a>,
}

impl<'a> Lowerer<'a> {
    #[inline]
    pub fn type_checker(&mut self) -> TypeChecker<'_, 'a> {
        TypeChecker { setup: self.setup, builder: &mut self.builder, reporter: &mut self.reporter }
    }
}

impl TypeChecker<'_, '_> {
    fn quote_type(&self, ty: Type) -> String {
        self.reporter.quote_type(&self.builder.module.types, ty)
    }

    /// Reports an error in an expression, and returns poison.
    #[cold]
    pub fn fail(&mut self, code: Code, span: Span, message: impl Into<String>) -> ExprId {
        self.reporter.error(code, span, message);
        self.builder.create_poison(span)
    }

    #[cold]
    pub fn fail_with(&mut self, diagnostic: Diagnostic) -> ExprId {
        let span = diagnostic.span;
        self.reporter.report(diagnostic);
        self.builder.create_poison(span)
    }

    pub fn expect_bool(&mut self, value: ExprId, what: &str) -> ExprId {
        let ty = self.builder.ty(value);
        let span = self.builder.span(value);
        if ty == Type::BOOL || ty.is_poison() {
            return value;
        }
        let message = format!("{what} needs a `bool`, but this is {}", self.quote_type(ty));
        let diagnostic = Diagnostic::new(Code::TYPE_MISMATCH, span, message);
        self.fail_with(match ty.number() {
            Some(number) if number.is_bool() => diagnostic.with_note("`any` and `all` make one `bool` of a vector"),
            Some(number) if number.is_scalar() => {
                diagnostic.with_note("a number is not a truth value: compare it with zero")
            }
            _ => diagnostic,
        })
    }

    pub(super) fn expect_constant(&mut self, value: ExprId, what: &str) -> bool {
        let is_constant = self.builder.as_constant(value).is_some();
        if !is_constant {
            let message = format!("{what} must be a constant expression");
            self.reporter.error(Code::NOT_CONSTANT, self.builder.span(value), message);
        }
        is_constant
    }

    /// Whether `what` may copy or compare a value of this type (§4.1.7, §4.1.9).
    #[inline]
    pub fn check_whole_value(&mut self, ty: Type, what: &str, span: Span) -> bool {
        matches!(ty, Type::Numeric(_)) || self.check_whole_aggregate(ty, what, span)
    }

    /// Whether the first versions' limits on arrays apply. In GLSL ES 1.00 they reach into structs (§5.7 there).
    pub fn holds_array(&self, ty: Type) -> bool {
        matches!(ty, Type::Array(_))
            || self.setup.is_es() && self.builder.module.types.contents(ty).contains(Contents::ARRAY)
    }

    fn check_whole_aggregate(&mut self, ty: Type, what: &str, span: Span) -> bool {
        let contents = self.builder.module.types.contents(ty);
        let reason = if contents.intersects(Contents::OPAQUE) {
            "an opaque type"
        } else if contents.contains(Contents::UNSIZED) {
            "an array without a size"
        } else if self.builder.module.types.block(ty).is_some() {
            "a block"
        } else {
            return !self.holds_array(ty)
                || self.reporter.require(features::ARRAY_VALUES, span, format_args!("{what} on an array"));
        };
        let message = format!("{what} does not apply to {}, which is or holds {reason}", self.quote_type(ty));
        self.reporter.error(Code::BAD_OPERANDS, span, message);
        false
    }
}
