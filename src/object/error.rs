//! Why an object file cannot be written or read.

use std::fmt::Display;

use crate::runtime::Error;
use crate::target::Target;

#[derive(Debug, thiserror::Error)]
pub enum ObjectError {
    #[error("the file is {0}, not an object file of glslc-rs")]
    Foreign(&'static str),
    #[error("the file is ELF without a {0} section, not an object file of glslc-rs")]
    MissingSection(&'static str),
    #[error("the object file is truncated or damaged: {0}")]
    Damaged(String),
    #[error("the object file has format version {found}, and this release reads up to {supported}; upgrade glslc-rs")]
    NewerFormat { found: u32, supported: u32 },
    #[error("the object file, from glslc-rs {release}, holds what this release cannot read: {cause}")]
    Unreadable { release: String, cause: String },
    #[error("the object file's source was stripped, so it can only be linked or mapped")]
    StrippedSource,
    #[error(
        "the object file's code is called in another way (ABI {found} of glslc-rs {release}, not {expected}); \
         load it from its source, or compile it again"
    )]
    OtherAbi { found: String, release: String, expected: String },
    #[error("the object file has code for {stored}, and none that this CPU runs as `{requested}`")]
    MissingTarget { stored: String, requested: Target },
    #[error("cannot write the object file: {0}")]
    Write(String),
    #[error("the prefix `{0}` must be a letter, then letters, digits or `_`")]
    InvalidPrefix(String),
    #[error("an object file for the interpreter needs its source")]
    StrippedInterpreter,
    #[error("a header needs machine code, and the interpreter has none")]
    HeaderWithoutCode,
}

impl ObjectError {
    pub fn damaged(cause: impl Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    pub fn write(cause: impl Display) -> Self {
        Self::Write(cause.to_string())
    }
}

impl From<ObjectError> for Error {
    fn from(error: ObjectError) -> Self {
        let message = error.to_string();
        match error {
            ObjectError::InvalidPrefix(_) | ObjectError::StrippedInterpreter | ObjectError::HeaderWithoutCode => {
                Self::Options(message)
            }
            ObjectError::MissingTarget { .. } => Self::Target(message),
            _ => Self::Object(message),
        }
    }
}
