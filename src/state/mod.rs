//! Formats, sampler state and pipeline state, as plain data, and their names as settings.

mod color;
mod depth_stencil;
mod format;
mod pipeline;
mod sampler;
pub mod settings;
mod vertex;

pub use color::{Blend, BlendEquation, BlendFactor, BlendOperation, ColorState};
pub use depth_stencil::{DepthState, StencilFace, StencilOperation, StencilState};
pub use format::{Encoding, Field, Format, LayoutAvailability, Usage};
pub use pipeline::{FragmentEntries, MAX_COLORS, Pipeline};
pub use sampler::{Comparison, DepthMode, Filter, MipFilter, SamplerState, Swizzle, Wrap};
pub use vertex::{VertexComponent, VertexFormat};
