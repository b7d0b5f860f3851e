//! A program's interface, as plain data. Object files store it, so a new field needs a serde default, and none is renamed.

use serde::{Deserialize, Serialize};

use super::block_layout::{self, Member};
use crate::language::Stage;
use crate::ops::{Shape, TextureKind};
use crate::stages::varyings::VertexLayout;
use crate::state::{SamplerState, VertexFormat};

/// What a program takes and gives. Uniforms, blocks, samplers and images are listed even when they are not used.
///
/// The index of a sampler, an image or a block in its list is its slot. Slots are the same in all variants of a
/// [`LinkedProgram`](crate::LinkedProgram).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Reflection {
    pub stages: Vec<Stage>,
    /// The vertex inputs that are used. A matrix or an array has an entry for each column or element, in order.
    pub attributes: Vec<AttributeInfo>,
    /// What passes from vertices to fragments.
    pub varyings: Vec<VaryingInfo>,
    pub vertex_layout: VertexLayout,
    /// The transform feedback buffers that receive anything.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub feedback_buffers: Vec<FeedbackBufferInfo>,
    pub outputs: Vec<OutputInfo>,
    pub uniforms: Vec<UniformInfo>,
    pub uniform_blocks: Vec<BlockInfo>,
    pub storage_blocks: Vec<BlockInfo>,
    /// The buffers that hold the atomic counters, one for each binding. They have no names and no members.
    pub counter_buffers: Vec<BlockInfo>,
    pub counters: Vec<CounterInfo>,
    pub samplers: Vec<TextureInfo>,
    pub images: Vec<TextureInfo>,
    pub subroutines: Vec<SubroutineInfo>,
    /// Set for a compute shader.
    pub work_group_size: Option<[u32; 3]>,
    /// The size of a work group's shared variables.
    pub shared_bytes: u32,
    /// The fragment shader can drop a fragment, by `discard` or `gl_SampleMask`.
    pub discards: bool,
    pub writes_depth: bool,
    /// The fragment shader looks across its quad, so uncovered pixels of a quad need inputs too.
    pub needs_derivatives: bool,
    /// The fragment shader declares `early_fragment_tests`.
    pub early_fragment_tests: bool,
    /// The stages that write to buffers, images or counters.
    pub side_effects: Vec<Stage>,
    /// The fragment shader has a `mainImage`, and was given a `main` and Shadertoy's uniforms.
    pub is_shadertoy: bool,
    /// It is Vulkan GLSL, and draws by Vulkan's rules: row 0 is the top of the image, clip space's z runs from 0 to w,
    /// and a triangle's first vertex is the provoking one.
    pub is_vulkan: bool,
}

/// A vertex input, or one column or element of one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AttributeInfo {
    pub name: String,
    pub type_name: String,
    pub location: u32,
    pub format: VertexFormat,
}

/// A fragment input, or a vertex output that is kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VaryingInfo {
    pub name: String,
    pub type_name: String,
    /// Where each component lies in the [`VertexLayout`].
    pub words: Vec<usize>,
}

/// What transform feedback writes to one buffer for each vertex.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FeedbackBufferInfo {
    pub binding: u32,
    /// In bytes.
    pub stride: u32,
    /// Ordered by offset. Bytes between them are not written.
    pub captures: Vec<CaptureInfo>,
}

/// A captured scalar, vector or matrix, or an array of one. Structs and blocks are listed by their members.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaptureInfo {
    pub name: String,
    pub type_name: String,
    /// In bytes, from the start of the vertex in the buffer.
    pub offset: u32,
    /// The words of the [`VertexLayout`] to copy there, in order. Empty unless the vertex shader is the one captured.
    pub words: Vec<usize>,
}

/// A fragment output.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutputInfo {
    pub name: String,
    pub type_name: String,
    pub location: u32,
    /// 1 for the second source of blending.
    pub index: u32,
}

/// A scalar, vector or matrix outside any block, or an array of one. Structs are listed by their members.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UniformInfo {
    /// Such as `lights[2].color`.
    pub name: String,
    pub shape: Shape,
    /// Set for an array.
    pub length: Option<u32>,
    /// Set for a subroutine uniform, which is a `uint` that holds a [`SubroutineInfo::index`] of this stage.
    pub subroutine_of: Option<Stage>,
    /// OpenGL's location of its first element; the others follow. A subroutine uniform's is among those of its stage.
    /// Built-in uniforms have none.
    pub location: Option<u32>,
    /// Whether its declaration gives it a value.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_initializer: bool,
    pub(crate) offset: u32,
}

/// A block, or one element of an array of blocks.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BlockInfo {
    /// The block's own name, not its instance's.
    pub name: String,
    pub binding: Option<u32>,
    /// In bytes, without a last array that has no size. That of a `std140` block is a multiple of 16.
    pub size: u32,
    /// How many bytes at the end of `size` no member has. A buffer may lack them.
    #[serde(default)]
    pub(crate) padding: u32,
    pub members: Vec<Member>,
    /// Whether it must be bound.
    pub is_used: bool,
    pub(crate) descriptor: u32,
}

/// An atomic counter.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CounterInfo {
    pub name: String,
    pub binding: u32,
    /// In bytes.
    pub offset: u32,
}

/// A sampler or an image, or one element of an array of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TextureInfo {
    pub name: String,
    pub type_name: String,
    pub binding: Option<u32>,
    /// OpenGL's uniform location.
    pub location: Option<u32>,
    /// What it was compiled for.
    pub state: SamplerState,
    /// Whether it must be bound.
    pub is_used: bool,
    pub(crate) kind: TextureKind,
    pub(crate) descriptor: u32,
}

/// A function that a subroutine uniform can stand for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SubroutineInfo {
    pub name: String,
    pub stage: Stage,
    pub index: u32,
}

impl BlockInfo {
    /// The size of the smallest buffer that can be bound.
    pub(crate) fn get_required_size(&self) -> u32 {
        self.size.saturating_sub(self.padding).max(4)
    }

    /// The part at a path such as `lights[2].color`, with its offset from the start of the block.
    pub fn member(&self, path: &str) -> Option<Member> {
        block_layout::find(&self.members, path)
    }
}
