//! What the library can say about a shader without making code for it.

use crate::diagnostics::{Context, Report};
use crate::frontend::{self, Goal};
use crate::passes::LinkOptions;
use crate::preprocess::{Includes, Source, SourceOptions};
use crate::{ast, hir};

/// Text made from a shader, with the warnings met on the way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    pub text: String,
    pub warnings: Report,
}

impl Listing {
    /// Calls `print` only if `context` holds no error.
    pub(crate) fn new(context: &Context, print: impl FnOnce() -> String) -> Result<Self, Report> {
        let report = Report::new(context);
        if report.has_errors() { Err(report) } else { Ok(Self { text: print(), warnings: report }) }
    }
}

/// Checks one file alone, as `glCompileShader` does: it need not have a `main`.
pub fn check(source: Source<'_>, options: &SourceOptions, includes: &dyn Includes) -> Report {
    Report::new(&frontend::check(&[source], options, includes, Goal::Check).context)
}

/// Checks files and links them into one program. A lone stage links as a separable program.
pub fn check_linked(sources: &[Source<'_>], options: &SourceOptions, includes: &dyn Includes) -> Report {
    let (units, context) = frontend::parse(sources, options, includes);
    match frontend::link(&units, context, &LinkOptions::default()) {
        Ok(linked) => Report::new(&linked.context),
        Err(context) => Report::new(&context),
    }
}

/// The source with its macros expanded and its includes put in.
pub fn preprocess(source: Source<'_>, options: &SourceOptions, includes: &dyn Includes) -> Result<Listing, Report> {
    let mut context = Context::default();
    let preprocessed = crate::preprocess::preprocess(source, options, includes, &mut context);
    Listing::new(&context, || preprocessed.to_text(&context))
}

/// The syntax tree, for people to read. Its form may change in any release.
pub fn syntax_tree(source: Source<'_>, options: &SourceOptions, includes: &dyn Includes) -> Result<Listing, Report> {
    let mut context = Context::default();
    let unit = ast::parse(source, options, includes, &mut context);
    Listing::new(&context, || ast::print(&unit, &context.names))
}

/// The checked instruction lists of one file, for people to read. Their form may change in any release.
pub fn hir_listing(source: Source<'_>, options: &SourceOptions, includes: &dyn Includes) -> Result<Listing, Report> {
    let frontend::Checked { context, modules, .. } = frontend::check(&[source], options, includes, Goal::Check);
    Listing::new(&context, || modules.iter().map(|module| hir::print(module, &context.names)).collect())
}
