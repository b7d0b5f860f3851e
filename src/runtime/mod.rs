//! Programs, the memory that is bound to them, and the calls that run them.

mod batch;
mod bindings;
mod block_layout;
mod cancel;
mod clear;
mod draw;
mod error;
mod framebuffer;
mod identity;
pub mod kernel;
#[cfg(test)]
mod kernel_tests;
mod primitives;
pub mod program;
mod quads;
pub mod reflection;
#[cfg(feature = "capi")]
pub mod refresh;
mod sampler;
mod scratch;
pub mod texture;
mod uniform;

pub use batch::Batch;
pub use bindings::{Bindings, VertexBuffer};
pub use block_layout::{ArrayDimension, Member};
pub use cancel::Cancel;
pub use clear::Clear;
pub use draw::{Draw, Instance, MAX_INVOCATIONS, Vertices, share};
pub use error::{Error, Result};
pub use framebuffer::{Framebuffer, Surface, Tiles};
pub use identity::ProgramIdentity;
pub use primitives::{Plane, Primitive, Primitives, Triangle};
pub use program::Program;
pub use quads::Quads;
pub use sampler::{BorderColor, SamplerParameters};
pub use scratch::Scratch;
pub use uniform::{Uniform, UniformKey, UniformValue};
