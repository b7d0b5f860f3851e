//! Why a line of a script is invalid, or why its probe fails.

use super::MAX_BYTES;
use crate::{ParseVersionError, TextureError};

pub type ScriptResult<T> = Result<T, ScriptError>;

#[derive(Debug, thiserror::Error)]
pub enum ScriptError {
    #[error("expected {expected} at the end of the line")]
    MissingWord { expected: String },
    #[error("expected {expected}, not `{found}`")]
    UnexpectedWord { expected: String, found: String },
    #[error("unknown command")]
    UnknownCommand,
    #[error("unknown kind of texture `{0}`")]
    UnknownTextureKind(String),
    #[error("unknown texture parameter `{0}`")]
    UnknownTextureParameter(String),
    #[error("only level 0 can be given")]
    UnsupportedLevel,
    #[error(transparent)]
    Version(#[from] ParseVersionError),
    #[error("{value} does not fit `{column}`, which holds {min} to {max}")]
    ValueOutOfRange { value: i64, column: String, min: i64, max: i64 },
    #[error("the script's textures and buffers exceed the limit of {} MiB", MAX_BYTES >> 20)]
    MemoryLimit,
    #[error(transparent)]
    Texture(#[from] TextureError),
    #[error("there is no texture on unit {0}")]
    EmptyUnit(u32),
    #[error("there is no texture of this kind on unit {0}")]
    EmptyTarget(u32),
    #[error("`{name}` needs an `image texture {unit}` command first")]
    UnboundImage { name: String, unit: u32 },
    #[error("there is no {kind} {binding}")]
    UnboundBuffer { kind: &'static str, binding: u32 },
    #[error("a number at byte {offset} is not within the {length} bytes of {kind} {binding}")]
    OffsetOutOfRange { offset: usize, length: usize, kind: &'static str, binding: u32 },
    #[error("{width}x{height} pixels at ({left}, {bottom}) are not within the {columns}x{rows} target")]
    AreaOutOfRange { left: i64, bottom: i64, width: i64, height: i64, columns: u32, rows: u32 },
    #[error("at pixel ({x}, {y}): expected {}, observed {}", format_channels(expected), format_channels(observed))]
    PixelMismatch { x: i64, y: i64, expected: Vec<f64>, observed: Vec<f64> },
    #[error("at byte {offset}: expected {}, observed {observed}", format_relation(relation, *reference))]
    BufferMismatch { offset: usize, relation: &'static str, reference: f64, observed: f64 },
}

fn format_channels(values: &[f64]) -> String {
    let rounded: Vec<String> = values.iter().map(|value| ((value * 1e4).round() / 1e4).to_string()).collect();
    format!("({})", rounded.join(", "))
}

fn format_relation(relation: &str, reference: f64) -> String {
    if relation == "==" { reference.to_string() } else { format!("a value {relation} {reference}") }
}
