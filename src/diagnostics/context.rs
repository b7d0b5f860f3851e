//! The state that all phases of one compilation share.

use super::diagnostic::Diagnostic;
use super::source_map::{SourceMap, Span};
use crate::language::Interner;
use crate::limits::MAX_DIAGNOSTICS;

/// What the phases share while they compile one program, which may be several files.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub sources: SourceMap,
    pub names: Interner,
    pub diagnostics: Vec<Diagnostic>,
    /// Statements with a syntax error. What later phases say about them is noise, and is not shown.
    pub damaged: Vec<Span>,
}

impl Context {
    /// Adds a diagnostic, unless there are already more than can be shown. Warnings cannot crowd out errors.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.len() <= MAX_DIAGNOSTICS * if diagnostic.is_error() { 2 } else { 1 } {
            self.diagnostics.push(diagnostic);
        }
    }
}
