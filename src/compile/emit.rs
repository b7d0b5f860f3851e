//! A program's code as text.

use super::linked_program::link_sources;
use super::{Options, Variant};
use crate::check::Listing;
use crate::diagnostics::Report;
use crate::optimize::Pass;
use crate::preprocess::{Includes, Source};
use crate::runtime::Result;

/// A form that a program takes on its way to machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// After optimization, with its masks. It is the same for every target.
    Ssa,
    /// The SSA as it is after this pass.
    SsaAfter(Pass),
    /// Of the options' target, which this CPU need not have.
    #[cfg(feature = "disassemble")]
    Assembly,
}

/// Each entry of a program, for people to read. The form may change in any release.
pub fn emit(level: Level, sources: &[Source<'_>], options: &Options, includes: &dyn Includes) -> Result<Listing> {
    let layout = link_sources(sources, options, includes)?;
    let variant = Variant::new(&layout, options)?;
    let stop_after = if let Level::SsaAfter(pass) = level { Some(pass) } else { None };
    let entries = variant.optimize_entries(stop_after)?;
    let bodies: Vec<String> = match level {
        Level::Ssa | Level::SsaAfter(_) => entries.iter().map(|optimized| optimized.module.to_string()).collect(),
        #[cfg(feature = "disassemble")]
        Level::Assembly => {
            let backend = options.target.backend().ok_or(super::error::CompileError::NoAssembly)?;
            variant.compile_entries(&entries, backend).iter().map(|code| backend.disassemble(code)).collect()
        }
    };
    let sections = entries.iter().zip(bodies).map(|(optimized, body)| format!("; {}\n{body}", optimized.entry.name()));
    Ok(Listing { text: sections.collect::<Vec<_>>().join("\n"), warnings: Report::new(&layout.parts[0].context) })
}
