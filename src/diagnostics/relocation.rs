//! Merges the context of a file that was parsed alone into the context of a program.

use super::context::Context;
use super::source_map::{PositionOffsets, Span};
use crate::language::Symbol;

/// Maps the spans and symbols of an appended context to those of the context that received it.
pub struct Relocation {
    offsets: PositionOffsets,
    /// Indexed by the appended context's symbols.
    symbols: Vec<Symbol>,
}

impl Relocation {
    pub fn relocate_span(&self, span: &mut Span) {
        *span = self.offsets.relocate_span(*span);
    }

    pub fn relocate_symbol(&self, symbol: &mut Symbol) {
        *symbol = self.symbols[symbol.index()];
    }
}

impl Context {
    /// Adds the files, names and diagnostics of `other`, which has no syntax errors. Returns `None` when the source
    /// positions have run out.
    pub fn append(&mut self, other: &Self) -> Option<Relocation> {
        let offsets = self.sources.append(&other.sources)?;
        let symbols = other.names.texts_from(0).map(|text| self.names.intern(text)).collect();
        let relocation = Relocation { offsets, symbols };
        for mut diagnostic in other.diagnostics.iter().cloned() {
            relocation.relocate_span(&mut diagnostic.span);
            for (span, _) in &mut diagnostic.labels {
                relocation.relocate_span(span);
            }
            for fix in &mut diagnostic.fixes {
                relocation.relocate_span(&mut fix.span);
            }
            self.report(diagnostic);
        }
        Some(relocation)
    }
}
