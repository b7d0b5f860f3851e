//! What a host decides before linking.

use std::collections::BTreeMap;

/// What OpenGL sets on a program object before `glLinkProgram`. A `layout` qualifier in the source takes precedence.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LinkOptions {
    /// The locations of vertex inputs, by name, as `glBindAttribLocation` binds them. Unknown names are ignored.
    pub attribute_locations: BTreeMap<String, u32>,
    /// The locations of fragment outputs, by name, as `glBindFragDataLocationIndexed` binds them. Unknown names are
    /// ignored.
    pub output_locations: BTreeMap<String, OutputLocation>,
    /// The outputs that transform feedback captures, as `glTransformFeedbackVaryings` names them: `normal`,
    /// `weights[2]`, `Block.member`, `gl_NextBuffer`, or `gl_SkipComponents1` to `4`. They are ignored if the shader
    /// has an `xfb_offset`.
    pub captured_varyings: Vec<String>,
    pub capture_mode: CaptureMode,
}

/// Where a fragment output goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct OutputLocation {
    pub location: u32,
    /// 0, or 1 for the second source of blending.
    pub index: u32,
}

/// How [`LinkOptions::captured_varyings`] are distributed over buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CaptureMode {
    /// One after another in buffer 0, and in the next buffer after each `gl_NextBuffer`.
    #[default]
    Interleaved,
    /// Each in its own buffer.
    Separate,
}
