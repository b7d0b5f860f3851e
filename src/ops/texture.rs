//! Kinds of texture, and the ways to read them.

use super::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
    Rectangle,
    Buffer,
}

/// What the name of a sampler or image type says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct TextureKind {
    /// `Float`, `Int` or `Uint`.
    pub scalar: Scalar,
    pub dimension: Dimension,
    pub arrayed: bool,
    pub shadow: bool,
    pub multisampled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureOp {
    /// Filters, at a level that derivatives give (the base level outside fragment shaders), plus a bias if any.
    Sample,
    SampleLod,
    SampleGrad,
    Fetch,
    /// Gathers this component.
    Gather(u8),
    Size,
    QueryLod,
    QueryLevels,
    QuerySamples,
}
