//! The state of the depth and stencil tests.

use super::{Comparison, Format};

/// The depth test. The default is `Less` on 32-bit floats, with writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DepthState {
    /// `Depth16`, `Depth24` or `Depth32F`.
    pub format: Format,
    /// Compares the fragment's depth, on the left, with the target's.
    pub compare: Comparison,
    pub write: bool,
}

impl Default for DepthState {
    fn default() -> Self {
        Self { format: Format::Depth32F, compare: Comparison::Less, write: true }
    }
}

/// The stencil test. Beside a `Depth24` depth test the stencil is the top byte of each depth word; otherwise it is a
/// surface of its own, of format `R8Ui`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StencilState {
    pub front: StencilFace,
    pub back: StencilFace,
}

/// The stencil test for primitives that face one way. The default passes and changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StencilFace {
    /// Compares the reference, on the left, with the target's value.
    pub compare: Comparison,
    pub on_stencil_fail: StencilOperation,
    pub on_depth_fail: StencilOperation,
    pub on_pass: StencilOperation,
    pub read_mask: u8,
    pub write_mask: u8,
}

impl Default for StencilFace {
    fn default() -> Self {
        let [on_stencil_fail, on_depth_fail, on_pass] = [StencilOperation::Keep; 3];
        Self { compare: Comparison::Always, on_stencil_fail, on_depth_fail, on_pass, read_mask: !0, write_mask: !0 }
    }
}

/// As in OpenGL. `Increment` and `Decrement` stop at 255 and 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StencilOperation {
    Keep,
    Zero,
    Replace,
    Invert,
    Increment,
    Decrement,
    IncrementWrap,
    DecrementWrap,
}
