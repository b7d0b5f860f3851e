use crate::preprocess::SourceOptions;
use crate::state::Pipeline;
use crate::target::Target;

/// Everything besides the source that a [`Program`](crate::Program) depends on. It is `Eq` and `Hash`, so a map from
/// options to programs is a cache of a shader's variants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    /// How to read the source.
    pub source: SourceOptions,
    /// The state that the code is specialized on.
    pub pipeline: Pipeline,
    pub target: Target,
    /// On by default.
    pub optimize: bool,
    /// Allows rewrites that change a result's last bits, such as fused multiply-adds. On by default.
    pub contract: bool,
    /// How many vectors (1, 2 or 4) run through one instruction stream. By default the compiler chooses.
    pub interleave: Option<u32>,
}

impl Default for Options {
    fn default() -> Self {
        let (source, pipeline) = Default::default();
        Self { source, pipeline, target: Target::Auto, optimize: true, contract: true, interleave: None }
    }
}
