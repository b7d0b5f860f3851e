use std::borrow::Cow;

use crate::language::{Stage, Version};

/// The text of a shader, with the name that diagnostics call it by.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Its extension gives the stage, unless an option or `#pragma shader_stage` does.
    pub name: &'a str,
    pub text: &'a str,
}

/// How to read a shader.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceOptions {
    /// Overrides `#pragma shader_stage` and the name's extension.
    pub stage: Option<Stage>,
    /// Overrides `stage` for the sources of one program, by index.
    pub stages: Vec<Option<Stage>>,
    /// For a shader whose pragmas and name give no stage.
    pub default_stage: Option<Stage>,
    /// Overrides `#version`.
    pub version: Option<Version>,
    /// For a shader without `#version`. Otherwise that is GLSL 1.10, 4.50 under Vulkan, or ES 3.00 for Shadertoy.
    pub default_version: Option<Version>,
    /// Macros, as name and body.
    pub defines: Vec<(String, String)>,
    /// Source that is read first, after the `#version` line.
    pub preamble: String,
    /// Vulkan's GLSL, not OpenGL's.
    pub vulkan: bool,
    /// In Vulkan GLSL, inputs and outputs without a `location` are assigned one, as in OpenGL.
    pub auto_map_locations: bool,
    /// Accept, with a warning, what shipped shaders rely on against the specification.
    pub lenient: bool,
    /// Do not take a fragment shader with `mainImage` and no `main` for Shadertoy's.
    pub no_shadertoy: bool,
    /// Lay out a storage block that names neither `std140` nor `std430` as `std140`. By default it is `std430`.
    pub std140_buffers: bool,
}

impl SourceOptions {
    /// The options for the source at `index`.
    pub(crate) fn for_source(&self, index: usize) -> Cow<'_, Self> {
        match self.stages.get(index) {
            Some(&Some(stage)) => Cow::Owned(Self { stage: Some(stage), ..self.clone() }),
            _ => Cow::Borrowed(self),
        }
    }

    pub(super) fn define_lines(&self) -> String {
        let line =
            |(name, body): &(String, String)| format!("#define {name} {body} ").replace(['\r', '\n'], " ") + "\n";
        self.defines.iter().map(line).collect()
    }
}

/// One `#include` directive.
#[derive(Clone, Copy, Debug)]
pub struct IncludeRequest<'a> {
    /// What stands between the quotes or angle brackets.
    pub path: &'a str,
    /// Whether it was written `<path>`.
    pub angled: bool,
    /// The name of the file that holds the directive.
    pub from: &'a str,
}

/// The answer to an `#include`.
#[derive(Clone, Debug)]
pub struct IncludedFile {
    /// Identifies the file, for diagnostics and `#pragma once`.
    pub name: String,
    pub text: String,
}

/// Finds included files. Any `Fn(IncludeRequest) -> Result<IncludedFile, String>` is one.
pub trait Includes {
    /// The file, or the reason why there is none.
    fn resolve(&self, request: IncludeRequest<'_>) -> Result<IncludedFile, String>;
}

impl<F: Fn(IncludeRequest<'_>) -> Result<IncludedFile, String>> Includes for F {
    fn resolve(&self, request: IncludeRequest<'_>) -> Result<IncludedFile, String> {
        self(request)
    }
}

/// Makes every `#include` an error.
#[derive(Clone, Copy, Debug)]
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn resolve(&self, _: IncludeRequest<'_>) -> Result<IncludedFile, String> {
        Err("no include resolver was given".to_owned())
    }
}
