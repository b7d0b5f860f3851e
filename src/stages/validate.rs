//! Checks that a pipeline's state is consistent, and suits the program.

use super::fragment_io::color_variables;
use super::key::is_named;
use super::{LinkedStage, ProgramLayout};
use crate::hir::Storage;
use crate::language::Stage;
use crate::ops::Scalar;
use crate::state::{Format, MAX_COLORS, Pipeline};
use crate::translate::resources::{Opaque, OpaqueKind, Resources};

/// What the keys of one of a pipeline's maps name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Texture,
    VertexInput,
}

impl NameKind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Texture => "sampler or image",
            Self::VertexInput => "vertex input",
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum PipelineError {
    #[error("there is no {} `{key}`", kind.describe())]
    UnknownKey { kind: NameKind, key: String },
    #[error("{0} colour targets exceed the limit of {MAX_COLORS}")]
    TooManyColors(usize),
    #[error("a colour target cannot have the format {0}")]
    ColorFormat(Format),
    #[error("a target of the integer format {0} cannot blend")]
    IntegerBlend(Format),
    #[error("{0} is not a depth format")]
    DepthFormat(Format),
    #[error("the format of the vertex input `{0}` must have from 1 to 4 components")]
    ComponentCount(String),
    #[error("the image `{0}` cannot have the format callback, which is for samplers")]
    CallbackImage(String),
    #[error("`{name}` reads {}, but its format {format} holds {}", describe_numbers(*scalar), describe_numbers(format.scalar()))]
    TextureType { name: String, scalar: Scalar, format: Format },
    #[error("the output `{name}` holds {}, but colour target {target} is {format}", describe_numbers(*scalar))]
    OutputType { name: String, scalar: Scalar, target: usize, format: Format },
}

fn describe_numbers(scalar: Scalar) -> &'static str {
    if scalar.is_floating() { "floats" } else { "integers" }
}

impl ProgramLayout {
    /// Unused ones too.
    pub fn list_names(&self, kind: NameKind) -> Vec<&str> {
        match (kind, self.find_stage(Stage::Vertex)) {
            (NameKind::Texture, _) => {
                let textures = self.resources.opaques.iter().filter(|opaque| opaque.kind.get_state().is_some());
                textures.map(|opaque| opaque.name.as_str()).collect()
            }
            (NameKind::VertexInput, Some(stage)) => {
                let variables = stage.module.variables.iter();
                let inputs = variables.filter(|(_, input)| input.storage == Storage::Input && input.built_in.is_none());
                inputs.map(|(id, _)| stage.get_name(id)).collect()
            }
            (NameKind::VertexInput, None) => Vec::new(),
        }
    }

    /// The keys of the maps of `pipeline` that name nothing in the program.
    pub fn list_unknown_keys<'p>(&self, pipeline: &'p Pipeline) -> Vec<(NameKind, &'p str)> {
        let mut unknown = Vec::new();
        for kind in [NameKind::Texture, NameKind::VertexInput] {
            let keys: Vec<&String> = match kind {
                NameKind::Texture => pipeline.samplers.keys().collect(),
                NameKind::VertexInput => pipeline.attributes.keys().collect(),
            };
            let names = if keys.is_empty() { Vec::new() } else { self.list_names(kind) };
            let is_unknown = |key: &&String| !names.iter().any(|name| is_named(name, key));
            unknown.extend(keys.into_iter().filter(is_unknown).map(|key| (kind, key.as_str())));
        }
        unknown
    }
}

/// `resources` has the sampler states of `pipeline`.
pub fn validate_pipeline(
    layout: &ProgramLayout,
    resources: &Resources,
    pipeline: &Pipeline,
) -> Result<(), PipelineError> {
    if let Some(&(kind, key)) = layout.list_unknown_keys(pipeline).first() {
        return Err(PipelineError::UnknownKey { kind, key: key.to_owned() });
    }
    validate_targets(pipeline)?;
    if let Some((name, _)) = pipeline.attributes.iter().find(|(_, format)| !(1..=4).contains(&format.count)) {
        return Err(PipelineError::ComponentCount(name.clone()));
    }
    resources.opaques.iter().try_for_each(validate_texture)?;
    let entries = layout.choose_fragment_entries(pipeline);
    match layout.find_stage(Stage::Fragment) {
        Some(stage) if entries.rectangles || entries.quads => validate_outputs(stage, pipeline),
        _ => Ok(()),
    }
}

fn validate_targets(pipeline: &Pipeline) -> Result<(), PipelineError> {
    if pipeline.colors.len() > MAX_COLORS {
        return Err(PipelineError::TooManyColors(pipeline.colors.len()));
    }
    for color in &pipeline.colors {
        if !color.format.is_color_renderable() {
            return Err(PipelineError::ColorFormat(color.format));
        } else if color.blend.is_some() && color.format.scalar() != Scalar::Float {
            return Err(PipelineError::IntegerBlend(color.format));
        }
    }
    match pipeline.depth {
        Some(depth) if !depth.format.is_depth() => Err(PipelineError::DepthFormat(depth.format)),
        _ => Ok(()),
    }
}

fn validate_texture(opaque: &Opaque) -> Result<(), PipelineError> {
    let (OpaqueKind::Sampler(kind, state) | OpaqueKind::Image(kind, state)) = opaque.kind else { return Ok(()) };
    match (state.format, opaque.kind) {
        (Format::Callback, OpaqueKind::Image(..)) => Err(PipelineError::CallbackImage(opaque.name.clone())),
        (Format::Callback, _) => Ok(()),
        (format, _) if format.scalar().is_floating() != kind.scalar.is_floating() => {
            Err(PipelineError::TextureType { name: opaque.name.clone(), scalar: kind.scalar, format })
        }
        _ => Ok(()),
    }
}

fn validate_outputs(stage: LinkedStage, pipeline: &Pipeline) -> Result<(), PipelineError> {
    let module = stage.module;
    for id in color_variables(module) {
        for slot in module.interface_slots(id) {
            for (target, color) in pipeline.colors.iter().enumerate() {
                let is_written = target == slot.index as usize / 4 || module.layout.broadcast_color;
                if is_written && color.format.scalar().is_floating() != slot.scalar.is_floating() {
                    let name = stage.get_name(id).to_owned();
                    return Err(PipelineError::OutputType { name, scalar: slot.scalar, target, format: color.format });
                }
            }
        }
    }
    Ok(())
}
