//! The first step: one source, checked alone.

use std::sync::Arc;

use crate::ast::Unit;
use crate::diagnostics::{Context, Diagnostic, Report, Span};
use crate::frontend::{self, Goal};
use crate::language::Stage;
use crate::preprocess::{Includes, Source, SourceOptions};
use crate::runtime::Result;

/// One source without errors, as `glCompileShader` leaves it. Any number of [`LinkedProgram`](crate::LinkedProgram)s
/// can use it, and none parses it again. A clone shares it.
#[derive(Clone)]
pub struct Shader(Arc<CheckedShader>);

struct CheckedShader {
    unit: Unit,
    /// As the parser left it. Linking lowers the unit again, into the module of its whole stage.
    context: Context,
    stage: Stage,
    warnings: Report,
}

impl Shader {
    /// Parses and checks `source`. It needs no `main`, but its name, a pragma or `options` must give its stage.
    pub fn compile(source: Source<'_>, options: &SourceOptions, includes: &dyn Includes) -> Result<Self> {
        let (mut units, context) = frontend::parse(&[source], options, includes);
        let mut lowering_context = context.clone();
        let (stages, _) = frontend::lower_units(&units, &mut lowering_context, Goal::Link);
        let report = Report::new(&lowering_context);
        match (units.pop(), stages.first()) {
            (Some(unit), Some(files)) if !report.has_errors() => {
                Ok(Self(Arc::new(CheckedShader { unit, context, stage: files.module.stage, warnings: report })))
            }
            _ => Err(report.into()),
        }
    }

    /// The stage that it is for.
    pub fn stage(&self) -> Stage {
        self.0.stage
    }

    /// What the compiler had to say about the source.
    pub fn warnings(&self) -> &Report {
        &self.0.warnings
    }
}

impl std::fmt::Debug for Shader {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Shader({})", self.stage())
    }
}

/// Copies the syntax trees of `shaders` into one context, as if they had been parsed together.
pub(super) fn merge_shaders(shaders: &[&Shader]) -> Result<(Vec<Unit>, Context)> {
    let mut context = Context::default();
    let mut units = Vec::new();
    for shader in shaders {
        let Some(relocation) = context.append(&shader.0.context) else {
            context.report(Diagnostic::limit(Span::default(), "the size of the sources in bytes", i32::MAX as usize));
            return Err(Report::new(&context).into());
        };
        units.push(shader.0.unit.to_relocated(&relocation));
    }
    Ok((units, context))
}
