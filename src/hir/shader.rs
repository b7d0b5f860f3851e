//! What one file adds to its module, as the linker needs to know it.

use super::{FunctionId, StructId, VariableId};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::language::{Dialect, Symbol};

#[derive(Clone, Debug, Default)]
pub struct Shader {
    pub dialect: Dialect,
    /// The empty span at the start of the file.
    pub start: Span,
    /// Its global variables and blocks, with the built-in ones that it names.
    pub variables: Vec<VariableId>,
    pub functions: Vec<FunctionId>,
    /// The calls in the initializers of its global variables.
    pub global_calls: Vec<(FunctionId, Span)>,
    pub settings: Settings,
    /// The members that a redeclaration of the output block `gl_PerVertex` keeps.
    pub per_vertex: Option<StructId>,
    pub captures: Vec<Capture>,
}

/// An output with an `xfb_offset`.
#[derive(Clone, Copy, Debug)]
pub struct Capture {
    pub output: OutputName,
    pub buffer: u32,
    pub offset: u32,
    pub size: u32,
    pub has_double: bool,
    pub span: Span,
}

/// An output variable, or a member of an output block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OutputName {
    pub block: Option<Symbol>,
    pub name: Symbol,
}

/// Something that `layout` says of a whole stage. Every declaration of it, in every file, must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// Its value is the primitive's number of vertices, in a geometry shader.
    InputPrimitive,
    OutputPrimitive,
    MaxVertices,
    Invocations,
    PatchVertices,
    Spacing,
    Ordering,
    LocalSize(u8),
    FragCoord,
    FragDepth,
    Stride(u8),
}

impl Setting {
    pub fn description(self) -> &'static str {
        match self {
            Self::InputPrimitive => "the input primitive",
            Self::OutputPrimitive => "the output primitive",
            Self::MaxVertices => "`max_vertices`",
            Self::Invocations => "`invocations`",
            Self::PatchVertices => "`vertices`",
            Self::Spacing => "the vertex spacing",
            Self::Ordering => "the vertex order",
            Self::LocalSize(_) => "the work group's size",
            Self::FragCoord => "the layout of `gl_FragCoord`",
            Self::FragDepth => "the layout of `gl_FragDepth`",
            Self::Stride(_) => "the buffer's `xfb_stride`",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Settings(Vec<(Setting, u32, Span)>);

impl Settings {
    pub fn get(&self, setting: Setting) -> Option<(u32, Span)> {
        self.iter().find(|entry| entry.0 == setting).map(|(_, value, span)| (value, span))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Setting, u32, Span)> {
        self.0.iter().copied()
    }

    /// Returns the error if an earlier declaration disagrees.
    pub fn declare(&mut self, setting: Setting, value: u32, span: Span) -> Option<Diagnostic> {
        let Some((earlier, earlier_span)) = self.get(setting) else {
            self.0.push((setting, value, span));
            return None;
        };
        (earlier != value).then(|| {
            let message = format!("{} differs from its earlier declaration", setting.description());
            Diagnostic::new(Code::CONFLICTING_LAYOUT, span, message).with_label(earlier_span, "first declared here")
        })
    }
}
