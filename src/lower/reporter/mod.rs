//! Reporting diagnostics, and the checks that need only the dialect and the stage.

mod suppression;

use std::fmt::Display;

use self::suppression::ErrorSuppression;
pub use self::suppression::SuppressionCauses;
use super::builtins::{Missing, Setup, Stages};
use crate::ast::Name;
use crate::diagnostics::{Code, Context, Diagnostic, Span};
use crate::hir::{FunctionId, Type, Types, Variable, maximum};
use crate::language::{Dialect, ExtensionSet, Interner, Requirement, Symbol};
use crate::limits::MAX_DIAGNOSTICS;

pub struct Reporter<'a> {
    context: &'a mut Context,
    setup: &'a Setup,
    suppression: ErrorSuppression,
    function: FunctionErrors,
}

/// The error state of a function body, or of the global scope.
#[derive(Default)]
pub struct FunctionErrors {
    id: Option<FunctionId>,
    /// Suppressed errors count too.
    has_errors: bool,
}

impl<'a> Reporter<'a> {
    pub fn new(context: &'a mut Context, setup: &'a Setup, causes: SuppressionCauses) -> Self {
        Self { context, setup, suppression: ErrorSuppression::new(causes), function: FunctionErrors::default() }
    }
}

/// "1 argument", "2 arguments".
pub fn format_count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Reporter<'_> {
    /// Returns the enclosing state, to pass to [`Self::leave_function`].
    pub fn enter_function(&mut self, id: FunctionId) -> FunctionErrors {
        std::mem::replace(&mut self.function, FunctionErrors { id: Some(id), has_errors: false })
    }

    pub fn leave_function(&mut self, outer: FunctionErrors) {
        self.function = outer;
    }

    pub fn has_errors_in_function(&self) -> bool {
        self.function.has_errors
    }

    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.function.has_errors |= diagnostic.is_error();
        let is_repeat = self
            .context
            .diagnostics
            .last()
            .is_some_and(|last| last.span == diagnostic.span && last.code == diagnostic.code);
        if !is_repeat && !self.suppression.suppresses(diagnostic.code) {
            self.context.report(diagnostic);
        }
    }

    #[cold]
    pub fn error(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(code, span, message));
    }

    /// Reports an error that `--lenient` accepts.
    #[cold]
    pub fn report_tolerable(&mut self, diagnostic: Diagnostic) {
        self.report(diagnostic.tolerated_if(self.setup.dialect.lenient));
    }

    #[cold]
    pub fn report_limit_exceeded(&mut self, span: Span, limit: usize, what: &str) {
        self.error(Code::LIMIT_EXCEEDED, span, format!("this exceeds the limit of {limit} {what}"));
    }

    #[cold]
    pub fn report_misplaced(&mut self, word: &str, span: Span, what: &str) {
        self.error(Code::MISPLACED_QUALIFIER, span, format!("`{word}` does not apply to {what}"));
    }

    pub fn report_redeclared(&mut self, name: Name, earlier: Span) {
        let message = format!("`{}` is already declared", self.text(name.symbol));
        self.report(Diagnostic::new(Code::REDECLARED, name.span, message).with_label(earlier, "first declared here"));
    }

    /// Reports `what` unless the dialect has it, and returns whether it does.
    #[inline]
    pub fn require(&mut self, requirement: Requirement, span: Span, what: impl Display) -> bool {
        self.setup.at_least(requirement.desktop, requirement.es) || self.require_extension(requirement, span, &what)
    }

    fn require_extension(&mut self, requirement: Requirement, span: Span, what: &dyn Display) -> bool {
        if !self.setup.meets(requirement) {
            self.report(self.describe_unavailable(Missing::Feature(requirement), span, what));
            return false;
        }
        let mut quiet = Dialect { extensions: ExtensionSet::default(), ..self.setup.dialect };
        let is_warned = |&extension: &_| self.setup.dialect.warned_extensions.contains(extension);
        for &extension in requirement.extensions {
            quiet.extensions.set(extension, self.setup.dialect.has(extension) && !is_warned(&extension));
        }
        if !quiet.meets(requirement)
            && let Some(extension) = requirement.extensions.iter().copied().find(is_warned)
        {
            self.error(Code::EXTENSION_USED, span, format!("{what} comes from `{}`", extension.name()));
        }
        true
    }

    pub fn require_stage(&mut self, stages: Stages, span: Span, what: &str) {
        if let Some(missing) = self.setup.check_stage(stages) {
            self.report(self.describe_unavailable(missing, span, &what));
        }
    }

    #[cold]
    pub fn describe_unavailable(&self, missing: Missing, span: Span, what: &dyn Display) -> Diagnostic {
        let version = self.setup.dialect.version;
        let (message, replacement) = match missing {
            Missing::Stage(stages) => {
                let message = format!(
                    "{what} exists only in {} shaders, and this is a {} shader",
                    stages.description(),
                    self.setup.stage
                );
                return Diagnostic::new(Code::WRONG_STAGE, span, message);
            }
            Missing::Feature(needs) => {
                return Diagnostic::unavailable(&what.to_string(), span, needs, &self.setup.dialect);
            }
            Missing::Removed(replacement) if version.is_es() => {
                (format!("{what} does not exist in {version}"), replacement)
            }
            Missing::Removed(replacement) => {
                (format!("{what} needs the compatibility profile in {version}"), replacement)
            }
            Missing::NotInVulkan(replacement) => (format!("{what} does not exist in Vulkan GLSL"), replacement),
        };
        let diagnostic = Diagnostic::new(Code::UNAVAILABLE_FEATURE, span, message);
        if replacement.is_empty() {
            diagnostic
        } else {
            diagnostic.with_fix(format!("use `{replacement}`"), span, replacement)
        }
    }

    /// §3.7.
    pub fn check_not_reserved(&mut self, name: Name) {
        if self.text(name.symbol).starts_with("gl_") {
            let message = format!("`{}` starts with `gl_`, which is reserved", self.text(name.symbol));
            self.error(Code::RESERVED_NAME, name.span, message);
        }
    }

    /// Reports a layout qualifier whose `count` values, from its own on, do not all lie below `bound`.
    pub fn check_below(&mut self, item: Option<(u32, Span)>, count: u32, bound: u32, what: &str) {
        if let Some((value, span)) = item.filter(|(value, _)| value.saturating_add(count) > bound) {
            let last = value.saturating_add(count - 1);
            self.error(Code::BAD_LAYOUT, span, format!("this needs {what} {last}, but the last one is {}", bound - 1));
        }
    }

    /// Returns poison, after an error, for `void`.
    #[inline]
    pub fn reject_void(&mut self, ty: Type, span: Span, what: &str) -> Type {
        if ty != Type::Void {
            return ty;
        }
        self.error(Code::BAD_TYPE, span, format!("{what} cannot be `void`"));
        Type::Poison
    }

    /// Some built-in arrays have no size, but a largest one.
    pub fn check_predeclared_length(&mut self, name: Name, length: u32) {
        let (bound, constant) = match self.text(name.symbol) {
            "gl_TexCoord" => (maximum::TEXTURE_COORDINATES, "gl_MaxTextureCoords"),
            "gl_ClipDistance" => (maximum::CLIP_DISTANCES, "gl_MaxClipDistances"),
            "gl_CullDistance" => (maximum::CLIP_DISTANCES, "gl_MaxCullDistances"),
            _ => return,
        };
        if length > bound {
            let message =
                format!("`{}` would have {length} elements, but `{constant}` is {bound}", self.text(name.symbol));
            self.error(Code::BAD_ARRAY_SIZE, name.span, message);
        }
    }

    /// Whether there are so many diagnostics that hints, which can be slow to find, should be omitted.
    pub fn should_omit_hints(&self) -> bool {
        self.context.diagnostics.len() > MAX_DIAGNOSTICS / 4 || self.suppression.suppresses(Code::UNDECLARED_NAME)
    }

    /// Suppresses the errors that the unparsed source at `span` may cause.
    pub fn skip_unparsed(&mut self, span: Span) {
        self.function.has_errors = true;
        let words =
            self.context.sources.text(span).split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        self.suppression.add_unparsed_names(words.filter_map(|word| self.context.names.get(word)));
    }

    /// Whether to report an unknown name: once in each function, and not if unparsed source may declare it.
    pub fn should_report_unknown(&mut self, name: Symbol) -> bool {
        self.function.has_errors = true;
        self.suppression.is_first_report(name, self.function.id)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        self.context.names.text(symbol)
    }

    /// Whether further diagnostics would be dropped.
    pub fn is_full(&self) -> bool {
        self.context.diagnostics.len() > 2 * MAX_DIAGNOSTICS
    }

    /// Suppresses errors about `names`, whose declaration was rejected.
    pub fn suppress_unknown_names(&mut self, names: impl Iterator<Item = Symbol>) {
        self.suppression.add_unparsed_names(names);
    }

    /// Whether unparsed or rejected source may declare `name`.
    pub fn may_be_declared(&self, name: Symbol) -> bool {
        self.suppression.is_unparsed_name(name)
    }

    pub fn names(&self) -> &Interner {
        &self.context.names
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        self.context.names.intern(text)
    }

    pub fn source_text(&self, span: Span) -> &str {
        self.context.sources.text(span)
    }

    pub fn variable_name(&self, variable: &Variable) -> &str {
        variable.name.map_or("", |name| self.text(name))
    }

    /// The name of `ty` in backticks.
    pub fn quote_type(&self, types: &Types, ty: Type) -> String {
        format!("`{}`", types.name(ty, self.names()))
    }
}
