//! What a stage must say and do as a whole (§4.4.1, §4.4.2, §7.1).

use super::StageFiles;
use super::compare::{Comparison, Rules};
use crate::diagnostics::{Code, Context, Diagnostic, Span};
use crate::hir::{BuiltIn, Flags, Module, Setting, Settings, Shader, Storage, Variable, VariableId, maximum};
use crate::language::Stage;
use crate::passes::outputs::check_outputs;

pub fn merge_settings(files: &StageFiles, context: &mut Context) -> Settings {
    let mut settings = Settings::default();
    for (setting, value, span) in files.shaders.iter().flat_map(|shader| shader.settings.iter()) {
        settings.declare(setting, value, span).into_iter().for_each(|conflict| context.report(conflict));
    }
    settings
}

impl StageFiles {
    pub(super) fn built_in(&self, built_in: BuiltIn) -> Option<&Variable> {
        self.variables.iter().map(|&id| &self.module.variables[id]).find(|variable| variable.built_in == Some(built_in))
    }

    pub(super) fn named(&self, name: &str, context: &Context) -> Option<VariableId> {
        let name = context.names.get(name)?;
        self.variables.iter().copied().find(|&id| self.module.variables[id].name == Some(name))
    }
}

pub fn check(files: &mut StageFiles, settings: &Settings, context: &mut Context) {
    let (stage, start) = (files.module.stage, files.shaders[0].start);
    let needed: &[(Setting, &str)] = match stage {
        Stage::TessControl => &[(Setting::PatchVertices, "layout(vertices = 3) out;")],
        Stage::TessEvaluation => &[(Setting::InputPrimitive, "layout(triangles) in;")],
        Stage::Geometry => &[
            (Setting::InputPrimitive, "layout(triangles) in;"),
            (Setting::OutputPrimitive, "layout(triangle_strip) out;"),
            (Setting::MaxVertices, "layout(max_vertices = 3) out;"),
        ],
        _ => &[],
    };
    let mut lacking: Vec<(&str, &str)> = needed
        .iter()
        .filter(|entry| settings.get(entry.0).is_none())
        .map(|entry| (entry.0.description(), entry.1))
        .collect();
    if stage == Stage::Compute && files.module.layout.local_size.is_none() {
        // Vulkan's compilers take a work group of one.
        match files.dialect().vulkan {
            true => files.module.layout.local_size = Some([1; 3]),
            false => lacking.push((Setting::LocalSize(0).description(), "layout(local_size_x = 64) in;")),
        }
    }
    for (what, example) in lacking {
        let diagnostic =
            Diagnostic::new(Code::INCOMPLETE_STAGE, start, format!("a {stage} shader must declare {what}"));
        context.report(diagnostic.with_note(format!("for example: `{example}`")));
    }
    let writes_position =
        files.built_in(BuiltIn::Position).is_some_and(|position| position.usage.first_write.is_some());
    if stage == Stage::Vertex && !writes_position && !files.dialect().version.at_least(140, 100) {
        context.report(Diagnostic::new(
            Code::INCOMPLETE_STAGE,
            start,
            "before GLSL 1.40, a vertex shader must write `gl_Position`",
        ));
    }
    check_outputs(&files.module, &files.variables, context);
    check_distances(files, context);
    let color = files.named("gl_FragColor", context);
    files.module.layout.broadcast_color =
        color.is_some_and(|id| files.module.variables[id].usage.first_write.is_some());
}

fn check_distances(files: &StageFiles, context: &mut Context) {
    if let (Some(clip), Some(cull)) = (files.built_in(BuiltIn::ClipDistance), files.built_in(BuiltIn::CullDistance))
        && files.module.types.element_count(clip.ty) + files.module.types.element_count(cull.ty)
            > maximum::CLIP_DISTANCES
    {
        let message = format!(
            "`gl_ClipDistance` and `gl_CullDistance` have more than {} elements together",
            maximum::CLIP_DISTANCES
        );
        context.report(Diagnostic::new(Code::TOO_MANY_RESOURCES, cull.span, message));
    }
}

/// If one file redeclares `gl_FragCoord`, `gl_FragDepth` or `gl_PerVertex`, so must each that uses it.
pub fn check_redeclarations(files: &StageFiles, context: &mut Context) {
    let setting = |setting| files.shaders.iter().find_map(|shader| shader.settings.get(setting)).map(|(_, span)| span);
    let per_vertex = files.shaders.iter().find_map(|shader| shader.per_vertex);
    let mut report = |name: &str, used, declared| {
        let message = format!("another file redeclares `{name}`, and this one must do so in the same way");
        context
            .diagnostics
            .push(Diagnostic::new(Code::DECLARATIONS_DIFFER, used, message).with_label(declared, "redeclared here"));
    };
    for shader in &files.shaders {
        for (built_in, used) in bare_uses(&files.module, shader) {
            let (name, declared) = match built_in {
                BuiltIn::FragCoord => ("gl_FragCoord", setting(Setting::FragCoord)),
                BuiltIn::FragDepth => ("gl_FragDepth", setting(Setting::FragDepth)),
                _ => ("gl_PerVertex", per_vertex.map(|block| files.module.types.structs[block].span)),
            };
            declared.into_iter().for_each(|declared| report(name, used, declared));
        }
        let types = &files.module.types;
        let comparison = Comparison { types: [types; 2], names: &context.names, rules: Rules::STRICT };
        if let Some((first, own)) =
            per_vertex.zip(shader.per_vertex).filter(|&(first, own)| comparison.struct_difference(first, own).is_some())
        {
            report("gl_PerVertex", types.structs[own].span, types.structs[first].span);
        }
    }
}

/// The built-in variables that a file uses without redeclaring them, among those that other files could redeclare.
fn bare_uses(module: &Module, shader: &Shader) -> Vec<(BuiltIn, Span)> {
    let variables = shader.variables.iter().map(|&id| &module.variables[id]);
    let is_redeclarable = |variable: &&Variable| match variable.built_in {
        Some(BuiltIn::FragCoord | BuiltIn::FragDepth) => true,
        Some(BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance) => {
            variable.storage == Storage::Output
        }
        _ => false,
    };
    let bare =
        variables.filter(is_redeclarable).filter(|variable| !variable.qualifiers.flags.contains(Flags::REDECLARED));
    bare.filter_map(|variable| variable.built_in.zip(variable.usage.first_use)).collect()
}
