//! Textures and images in SSA, specialized on the sampler's state.
//!
//! Texel loads also run in inactive lanes, so every address here is inside the texture whatever the coordinates hold.

mod blend;
mod comparison;
mod cube;
mod descriptor;
mod filter;
mod format;
mod image;
mod lod;
mod request;
mod sample;
mod texel;
mod wrap;

pub use descriptor::{Descriptor, MAX_SIZE, Texture};
pub use image::image;
pub use request::Request;
pub use sample::sample;

pub const DESCRIPTOR_BYTES: u32 = size_of::<Descriptor>() as u32;
