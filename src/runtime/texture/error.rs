//! Why a texture cannot be made or bound.

use super::Extent;
use crate::state::Format;

/// Why a texture or an image cannot be made, or does not suit the variable that it is bound to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the documentation")]
#[non_exhaustive]
pub enum TextureError {
    #[error("a texture needs at least one texel along each axis")]
    Empty,
    #[error("the texture's size of {size} exceeds the limit of {limit}")]
    TooLarge { size: u32, limit: u32 },
    #[error("the texture's memory exceeds the limit of 2 GiB")]
    TooManyBytes,
    #[error("this texture can have from 1 to {most} levels, not {levels}")]
    LevelCount { levels: usize, most: u32 },
    #[error("the texture has no level {level}: it has {levels}")]
    NoSuchLevel { level: u32, levels: u32 },
    #[error("a stride of {stride} bytes makes texels overlap; it must be at least {least}")]
    Stride { stride: usize, least: usize },
    #[error("the texture needs {needed} bytes, but {given} were given")]
    TooFewBytes { needed: usize, given: usize },
    #[error("the memory and strides of an image of format {0} must be multiples of 4 bytes, for atomics")]
    Misaligned(Format),
    #[error("the format `callback` has no texels in memory; use `Texture::from_callback`")]
    NotInMemory,
    #[error("the texture is {0:?}, which is not the kind that the shader declares")]
    WrongKind(Extent),
    #[error("format {format} does not hold the {wanted} that the shader reads")]
    WrongType { format: Format, wanted: &'static str },
    #[error(
        "the texture's format is {given}, but the program was compiled for {compiled}; compile a variant whose \
         `SamplerState::format` for this variable is `Format::{given:?}`"
    )]
    WrongFormat { given: Format, compiled: Format },
}
