//! Precision qualifiers and `precision` statements (§4.7).

use rustc_hash::FxHashMap;

use super::qualifier::Written;
use crate::ast::{self, Id, Precision, TypeSpecifier};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{Type, VulkanType};
use crate::language::{NEVER, Stage};
use crate::lower::Lowerer;
use crate::ops::{Dimension, Scalar};

/// The default precision of each type in the current scope.
#[derive(Default)]
pub struct Precisions {
    defaults: FxHashMap<Type, Option<Precision>>,
    /// What each `precision` statement in scope replaced, innermost last.
    replaced: Vec<(Type, Option<Precision>)>,
    /// The types whose lack of a default has been reported.
    assumed: Vec<Type>,
}

impl Precisions {
    /// How many `precision` statements are in scope.
    pub fn statement_count(&self) -> usize {
        self.replaced.len()
    }

    /// Undoes all statements but the first `statement_count`.
    pub fn restore(&mut self, statement_count: usize) {
        self.defaults.extend(self.replaced.drain(statement_count..).rev());
    }

    fn get_default(&self, class: Type) -> Option<Precision> {
        self.defaults.get(&class).copied().flatten()
    }

    fn set_default(&mut self, class: Type, precision: Precision) {
        let previous = self.defaults.insert(class, Some(precision)).flatten();
        self.replaced.push((class, previous));
    }
}

/// The type whose `precision` statement covers `ty`, if one can.
fn get_precision_class(ty: Type) -> Option<Type> {
    match (ty, ty.number()) {
        (_, Some(number)) if number.is_bool() => None,
        (_, Some(number)) => Some(if number.is_integer() { Type::INT } else { Type::FLOAT }),
        (Type::Vulkan(VulkanType::Reference(_)), _) => None,
        (Type::Sampler(_) | Type::Image(_) | Type::AtomicCounter | Type::Vulkan(_), _) => Some(ty),
        _ => None,
    }
}

impl Lowerer<'_> {
    pub(super) fn lower_precision_statement(&mut self, precision: Precision, specifier: Id<TypeSpecifier>) {
        let ty = self.lower_existing_type(specifier, "a `precision` statement");
        let span = self.ast[specifier].span;
        if get_precision_class(ty) == Some(ty) {
            self.precisions.set_default(ty, precision);
            self.check_counter_precision(ty, precision, span);
        } else if !ty.is_poison() {
            let message =
                format!("a `precision` statement takes `float`, `int` or an opaque type, not {}", self.quote_type(ty));
            self.reporter.error(Code::BAD_TYPE, span, message);
        }
    }

    fn check_counter_precision(&mut self, ty: Type, precision: Precision, span: Span) {
        if ty == Type::AtomicCounter && precision != Precision::High && self.setup.is_es() {
            self.reporter.report_misplaced(precision.text(), span, "an atomic counter");
        }
    }

    /// The precision of a declaration in GLSL ES. Elsewhere it is only checked.
    #[inline]
    pub(super) fn resolve_precision(
        &mut self,
        written: &Written,
        ty: Type,
        specifier: Id<TypeSpecifier>,
    ) -> Option<Precision> {
        if written.precision.is_none() && !self.setup.is_es() {
            None
        } else {
            self.find_precision(written, ty, self.ast[specifier].span)
        }
    }

    fn find_precision(&mut self, written: &Written, ty: Type, span: Span) -> Option<Precision> {
        let ty = self.builder.module.types.innermost(ty);
        let Some(class) = get_precision_class(ty) else {
            if !ty.is_poison() {
                let what = self.quote_type(ty);
                written.reject_precision(&mut self.reporter, &what);
            }
            return None;
        };
        if let Some((precision, span)) = written.precision {
            self.check_counter_precision(class, precision, span);
            return self.setup.is_es().then_some(precision);
        }
        let stated = self.precisions.get_default(class);
        let assumed = self.precisions.assumed.contains(&class).then_some(Precision::High);
        stated.or_else(|| self.get_predeclared_precision(class)).or(assumed).or_else(|| {
            let name = self.builder.module.types.name(class, self.reporter.names());
            let message = format!("`{name}` has no default precision in this shader");
            let diagnostic = Diagnostic::new(Code::MISSING_PRECISION, span, message);
            self.reporter.report_tolerable(match self.find_precision_statement(&name) {
                Some(later) => diagnostic.with_label(later, "this statement applies only to what follows it"),
                None => diagnostic.with_note(format!("put `precision highp {name};` near the top")),
            });
            // One `precision` statement would fix every use, so only the first is reported.
            self.precisions.assumed.push(class);
            None
        })
    }

    /// The first global `precision` statement for the type `type_name`.
    fn find_precision_statement(&self, type_name: &str) -> Option<Span> {
        let statements =
            self.ast.items.iter().filter(|item| matches!(item.kind, ast::DeclarationKind::Precision { .. }));
        let names_type =
            |span: &Span| self.reporter.source_text(*span).split([' ', '\t', ';']).any(|word| word == type_name);
        statements.map(|item| item.span).find(names_type)
    }

    /// GLSL ES 3.20 §4.7.4.
    fn get_predeclared_precision(&self, class: Type) -> Option<Precision> {
        let is_fragment = self.setup.stage == Stage::Fragment;
        match class {
            Type::FLOAT => (!is_fragment).then_some(Precision::High),
            Type::INT => Some(if is_fragment { Precision::Medium } else { Precision::High }),
            Type::AtomicCounter => Some(Precision::High),
            Type::Sampler(kind) | Type::Vulkan(VulkanType::Texture(kind)) => {
                let is_plain = kind.scalar == Scalar::Float && !(kind.arrayed || kind.multisampled);
                let is_old = matches!(kind.dimension, Dimension::D2 | Dimension::Cube)
                    && (!kind.shadow || !self.setup.at_least(NEVER, 300));
                (is_plain && is_old).then_some(Precision::Low)
            }
            Type::Vulkan(VulkanType::SamplerState { .. }) => Some(Precision::Low),
            _ => None,
        }
    }
}
