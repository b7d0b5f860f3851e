//! A diagnostic as a phase reports it, with spans instead of files and lines.

use super::code::{Code, Severity};
use super::source_map::Span;
use crate::language::{Dialect, Requirement};

/// One error or warning. The macros and includes that its span lies in are added when it is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// Starts in lower case and has no full stop; source text is in backticks.
    pub message: String,
    pub span: Span,
    /// Other spans that explain it. One that equals `span` is the primary label.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub fixes: Vec<Fix>,
}

/// An edit that would fix the cause of a diagnostic. An empty span inserts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub span: Span,
    pub replacement: String,
}

impl Diagnostic {
    /// An error, or a warning if the code is a warning's.
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let (severity, message) = (code.severity(), message.into());
        Self { severity, code, message, span, labels: Vec::new(), notes: Vec::new(), fixes: Vec::new() }
    }

    /// The error for input that exceeds one of `limits`; `what` names the limit.
    pub fn limit(span: Span, what: &str, limit: usize) -> Self {
        Self::new(Code::LIMIT_EXCEEDED, span, format!("{what} exceeds the limit of {limit}"))
    }

    /// The error for `what`, which `dialect` lacks.
    pub fn unavailable(what: &str, span: Span, requirement: Requirement, dialect: &Dialect) -> Self {
        Self::new(Code::UNAVAILABLE_FEATURE, span, format!("{what} needs {}", dialect.describe(requirement)))
            .with_note(format!("this shader is {}", dialect.version))
    }

    pub fn with_label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    pub fn with_note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    pub fn with_fix(mut self, title: impl Into<String>, span: Span, replacement: impl Into<String>) -> Self {
        self.fixes.push(Fix { title: title.into(), span, replacement: replacement.into() });
        self
    }

    /// Offers the candidate that is closest to the misspelt `word` at this diagnostic's span, if any is close.
    pub fn with_suggestion<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        const MAX_CANDIDATES: usize = 2500;
        // Comparing takes quadratic time, and nobody types a name this long.
        if word.len() > 128 {
            return self;
        }
        let tolerance = word.len().div_ceil(3).min(3);
        let distance = |candidate: &str| match candidate.eq_ignore_ascii_case(word) {
            true => 0,
            false => strsim::osa_distance(word, candidate),
        };
        let closest = candidates
            .into_iter()
            .take(MAX_CANDIDATES)
            .filter(|candidate| *candidate != word && candidate.len().abs_diff(word.len()) <= tolerance)
            .map(|candidate| (distance(candidate), candidate))
            .filter(|&(distance, _)| distance <= tolerance && distance < word.len())
            .min();
        let span = self.span;
        match closest {
            Some((_, candidate)) => self.with_fix(format!("did you mean `{candidate}`?"), span, candidate),
            None => self,
        }
    }

    /// For an error that `--lenient` accepts: a warning if `lenient`, and otherwise an error that says so.
    pub fn tolerated_if(self, lenient: bool) -> Self {
        if lenient { Self { severity: Severity::Warning, ..self } } else { self.with_note("`--lenient` accepts this") }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
