//! Source files, spans, diagnostics and their rendering.
//!
//! This file only re-exports. The others import from each other directly, so that their order has no cycle.

#[cfg(any(feature = "project", test))]
mod catalog;
mod code;
mod codegen_codes;
mod context;
mod diagnostic;
mod relocation;
mod render;
mod report;
mod semantic_codes;
mod source_map;
mod syntax_codes;

pub use code::{Code, Severity};
pub use context::Context;
pub use diagnostic::Diagnostic;
pub use relocation::Relocation;
pub use report::{Label, Location, Message, Report, Suggestion};
pub use source_map::{FileId, LineDirective, Span, line_breaks};
#[cfg(feature = "lsp")]
pub use source_map::{FileRange, SourceMap};
