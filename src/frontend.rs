//! The front end's driver: sources in, checked modules and diagnostics out.

use crate::ast::{self, DeclarationKind, Unit};
use crate::diagnostics::{Code, Context, Diagnostic, Span};
use crate::hir::{Index, Module, VariableId};
use crate::language::{Stage, Symbol};
use crate::lower::lower;
use crate::passes::{self, FeedbackBuffer, LinkOptions, StageFiles};
use crate::preprocess::{Includes, Source, SourceOptions};

/// How far to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Check each file alone, as `glCompileShader` does. One with no stage and no `main` is taken for a header.
    Check,
    /// Check each file alone, and record what its names mean.
    Index,
    /// Lower the files of each stage into one module, for the linker.
    Link,
}

/// All that the front end learnt about files that it checked alone, whether or not there were errors.
#[derive(Debug)]
pub struct Checked {
    /// The diagnostics are in the order in which they were found.
    pub context: Context,
    /// One for each source.
    #[cfg_attr(not(feature = "project"), allow(dead_code))]
    pub units: Vec<Unit>,
    /// One for each source that could be lowered.
    pub modules: Vec<Module>,
    /// For [`Goal::Index`], one for each source; so is `modules` then.
    #[cfg_attr(not(feature = "lsp"), allow(dead_code))]
    pub indexes: Vec<Index>,
}

/// A program without errors. It holds no syntax trees.
#[derive(Clone, Debug)]
pub struct Linked {
    /// Its diagnostics are warnings.
    pub context: Context,
    /// One for each stage, in pipeline order, each with its `main`.
    pub modules: Vec<Module>,
    /// The start of each module's first file, for diagnostics about a whole stage.
    pub starts: Vec<Span>,
    /// The inputs of the first stage whose location the linker chose.
    pub implicit_inputs: Vec<VariableId>,
    /// What transform feedback captures from the last stage before the rasterizer.
    pub feedback: Vec<FeedbackBuffer>,
    pub is_shadertoy: bool,
    pub is_vulkan: bool,
}

impl Linked {
    pub fn name(&self, symbol: Symbol) -> &str {
        self.context.names.text(symbol)
    }
}

pub fn parse(sources: &[Source<'_>], options: &SourceOptions, includes: &dyn Includes) -> (Vec<Unit>, Context) {
    let mut context = Context::default();
    let parse_source = |(index, &source)| ast::parse(source, &options.for_source(index), includes, &mut context);
    let units = sources.iter().enumerate().map(parse_source).collect();
    (units, context)
}

pub fn check(sources: &[Source<'_>], options: &SourceOptions, includes: &dyn Includes, goal: Goal) -> Checked {
    let (units, mut context) = parse(sources, options, includes);
    let (stages, indexes) = lower_units(&units, &mut context, goal);
    Checked { context, units, modules: stages.into_iter().map(|files| files.module).collect(), indexes }
}

/// Returns one module for each unit or, for [`Goal::Link`], for each stage.
pub fn lower_units(units: &[Unit], context: &mut Context, goal: Goal) -> (Vec<StageFiles>, Vec<Index>) {
    let mut stages = Vec::<StageFiles>::new();
    let mut indexes = Vec::new();
    for unit in units.iter().filter(|unit| !unit.preprocessed.incomplete || goal == Goal::Index) {
        if unit.preprocessed.stage.is_none() && (goal == Goal::Link || has_main(unit, context)) {
            context.report(report_unknown_stage(unit));
        }
        let stage = unit.preprocessed.stage.unwrap_or(Stage::Fragment);
        let shared_index = stages.iter().position(|files| goal == Goal::Link && files.module.stage == stage);
        let StageFiles { module, shaders, .. } = match shared_index {
            Some(index) => &mut stages[index],
            None => stages.push_mut(StageFiles::new(stage)),
        };
        let index = (goal == Goal::Index).then(|| indexes.push_mut(Index::default()));
        let shader = lower(unit, module, context, index);
        passes::check_recursion(module, &shader.functions, context);
        passes::check_fragment_outputs(module, &shader.variables, context);
        shaders.push(shader);
    }
    (stages, indexes)
}

fn has_main(unit: &Unit, context: &Context) -> bool {
    let is_main = |name: Symbol| context.names.text(name) == "main";
    unit.ast
        .items
        .iter()
        .any(|item| matches!(item.kind, DeclarationKind::Function(function) if is_main(function.name.symbol)))
}

fn report_unknown_stage(unit: &Unit) -> Diagnostic {
    Diagnostic::new(Code::UNKNOWN_STAGE, unit.preprocessed.start, "cannot tell which stage this shader is for")
        .with_note("name it like `a.frag` or `a.vert`, pass `-fshader-stage=`, or add `#pragma shader_stage(fragment)`")
}

/// Checks and links `units`, which were parsed in `context`. The error holds the diagnostics.
pub fn link(units: &[Unit], mut context: Context, options: &LinkOptions) -> Result<Linked, Box<Context>> {
    let has_errors = |context: &Context| context.diagnostics.iter().any(Diagnostic::is_error);
    let (mut stages, _) = lower_units(units, &mut context, Goal::Link);
    if !has_errors(&context) {
        stages.sort_by_key(|files| files.module.stage);
        passes::link(&mut stages, options, &mut context);
    }
    if has_errors(&context) {
        return Err(Box::new(context));
    }
    Ok(Linked {
        context,
        starts: stages.iter().map(|files| files.shaders[0].start).collect(),
        implicit_inputs: stages.first().map(|files| files.implicit_inputs.clone()).unwrap_or_default(),
        feedback: stages.iter_mut().flat_map(|files| std::mem::take(&mut files.feedback)).collect(),
        modules: stages.into_iter().map(|files| files.module).collect(),
        is_shadertoy: units.iter().any(|unit| unit.preprocessed.is_shadertoy),
        is_vulkan: units.iter().any(|unit| unit.preprocessed.dialect.vulkan),
    })
}
