//! Outputs that exclude each other (GLSL 4.60 §7.1.7).

use crate::diagnostics::{Code, Context, Diagnostic, Span};
use crate::hir::{BuiltIn, Module, Storage, Variable, VariableId};
use crate::language::Stage;

/// The kinds of output for a fragment's colour, and for clipping a vertex. A shader may write only one kind of each.
#[derive(Clone, Copy, PartialEq)]
enum OutputKind {
    FragColor,
    FragData,
    Declared,
    ClipVertex,
    Distances,
}

fn classify_output(variable: &Variable, name: &str, stage: Stage) -> Option<OutputKind> {
    match (variable.built_in, name) {
        _ if variable.storage != Storage::Output => None,
        (Some(BuiltIn::ClipVertex), _) => Some(OutputKind::ClipVertex),
        (Some(BuiltIn::ClipDistance | BuiltIn::CullDistance), _) => Some(OutputKind::Distances),
        (None, "gl_FragColor") => Some(OutputKind::FragColor),
        (None, "gl_FragData") => Some(OutputKind::FragData),
        (None, _) if stage == Stage::Fragment => Some(OutputKind::Declared),
        _ => None,
    }
}

/// Checks one file. Conflicts among the outputs for clipping are errors only at link time.
pub fn check_fragment_outputs(module: &Module, variables: &[VariableId], context: &mut Context) {
    if module.stage == Stage::Fragment {
        check_outputs(module, variables, context);
    }
}

/// Reports the first conflict among the writes to `variables`.
pub fn check_outputs(module: &Module, variables: &[VariableId], context: &mut Context) {
    let mut writes = variables.iter().filter_map(|&id| -> Option<(OutputKind, &str, Span)> {
        let variable = &module.variables[id];
        let name = context.names.text(variable.name?);
        Some((classify_output(variable, name, module.stage)?, name, variable.usage.first_write?))
    });
    let Some(first) = writes.next() else { return };
    let Some(second) = writes.find(|write| write.0 != first.0) else { return };
    let (first, second) = if first.2.start <= second.2.start { (first, second) } else { (second, first) };
    let message = format!("a shader cannot write both `{}` and `{}`", first.1, second.1);
    let diagnostic = Diagnostic::new(Code::CONFLICTING_OUTPUTS, second.2, message)
        .with_label(second.2, format!("`{}` is written here", second.1))
        .with_label(first.2, format!("`{}` is written here", first.1));
    context.report(diagnostic);
}
