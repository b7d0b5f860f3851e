use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A shader stage, in pipeline order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Fragment,
    Compute,
}

impl Stage {
    /// Every stage, in pipeline order.
    pub const ALL: [Self; 6] =
        [Self::Vertex, Self::TessControl, Self::TessEvaluation, Self::Geometry, Self::Fragment, Self::Compute];

    /// The words that name this stage in flags, pragmas and file extensions.
    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Vertex => &["vertex", "vert", "vs", "vsh", "glslv"],
            Self::TessControl => &["tesscontrol", "tesc", "tcs"],
            Self::TessEvaluation => &["tesseval", "tese", "tes"],
            Self::Geometry => &["geometry", "geom", "gs", "gsh", "glslg"],
            Self::Fragment => &["fragment", "frag", "fs", "fsh", "glslf"],
            Self::Compute => &["compute", "comp", "cs", "csh"],
        }
    }

    /// The stage that a file's extension names: `a.frag`, `a.frag.glsl`, `a.FS` and the like.
    pub fn from_file_name(name: &str) -> Option<Self> {
        let (stem, extension) = name.rsplit_once('.')?;
        let extension = if extension.eq_ignore_ascii_case("glsl") { stem.rsplit_once('.')?.1 } else { extension };
        Self::from_word(extension)
    }

    fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|stage| stage.spellings().iter().any(|name| name.eq_ignore_ascii_case(word)))
    }
}

impl FromStr for Stage {
    type Err = ParseStageError;

    fn from_str(word: &str) -> Result<Self, ParseStageError> {
        Self::from_word(word).ok_or_else(|| ParseStageError::UnknownName(word.to_owned()))
    }
}

/// Why a text names no shader stage.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseStageError {
    #[error("`{}` is not a shader stage; the stages are {}", .0, Stage::ALL.map(|stage| stage.spellings()[0]).join(", "))]
    UnknownName(String),
}

/// The name as it reads in a sentence, before "shader".
impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Vertex => "vertex",
            Self::TessControl => "tessellation control",
            Self::TessEvaluation => "tessellation evaluation",
            Self::Geometry => "geometry",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        })
    }
}
