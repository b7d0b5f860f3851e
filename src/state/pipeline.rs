//! The state that a linked program is specialized on.

use std::collections::BTreeMap;

use super::{ColorState, DepthState, Format, SamplerState, StencilState, VertexFormat};

pub const MAX_COLORS: usize = 8;

/// What surrounds the shaders: everything besides their source that their code is specialized on.
///
/// The default draws to one `Rgba8` target, without tests or blending.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pipeline {
    /// The state of samplers and the format of images, by name. The name of an array stands for all its elements.
    /// Others get [`SamplerState::default`], with the format that suits their type or that their `layout` names. A key
    /// that names no sampler or image is an error.
    pub samplers: BTreeMap<String, SamplerState>,
    /// How vertex inputs are stored, by name. Others are stored as the shader declares them. A key that names no
    /// vertex input is an error.
    pub attributes: BTreeMap<String, VertexFormat>,
    /// The colour targets, by the location of the output that goes to each. At most eight.
    pub colors: Vec<ColorState>,
    pub depth: Option<DepthState>,
    pub stencil: Option<StencilState>,
    /// By default, quads if there is a vertex shader; and rectangles, unless that draws with a depth test and without
    /// blending.
    pub entries: Option<FragmentEntries>,
}

impl Default for Pipeline {
    fn default() -> Self {
        let (samplers, attributes) = Default::default();
        Self { samplers, attributes, colors: vec![Format::Rgba8.into()], depth: None, stencil: None, entries: None }
    }
}

impl Pipeline {
    /// Whether the stencil is the top byte of the depth surface.
    pub(crate) fn packs_stencil(&self) -> bool {
        self.depth.is_some_and(|depth| depth.format == Format::Depth24)
    }
}

/// Which ways of running a fragment shader get code. Each takes its own time to compile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FragmentEntries {
    /// For [`Draw::shade_rectangle`](crate::Draw::shade_rectangle).
    pub rectangles: bool,
    /// For [`Draw::shade_quads`](crate::Draw::shade_quads).
    pub quads: bool,
    /// For [`Draw::shade_batch`](crate::Draw::shade_batch).
    pub batches: bool,
}

impl FragmentEntries {
    /// All three.
    pub const ALL: Self = Self { rectangles: true, quads: true, batches: true };
}
