//! Why a setting was rejected.

use crate::state::MAX_COLORS;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingError {
    #[error("there is no such setting")]
    UnknownName,
    #[error("colour targets are numbered from 0 to {}", MAX_COLORS - 1)]
    InvalidColorIndex,
    #[error("expected one of {}", .0.join(", "))]
    UnknownKeyword(Vec<&'static str>),
    #[error("expected a number up to {max}")]
    OutOfRange { max: usize },
    #[error("expected auto or a number")]
    InvalidCount,
    #[error("expected four of r, g, b, a, 0 and 1")]
    InvalidSwizzle,
    #[error("expected some of r, g, b and a")]
    InvalidWriteMask,
    #[error("expected off, alpha, premultiplied, add, or SOURCE,DESTINATION,OPERATION")]
    InvalidBlend,
    #[error("expected auto, or a list of rectangles, quads and batches")]
    InvalidEntries,
    /// The message of the value's own `FromStr`.
    #[error("{0}")]
    InvalidValue(String),
}
