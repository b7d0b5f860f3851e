//! What a shader asks of a texture.

use crate::ops::{Shape, TextureOp};
use crate::ssa::Value;

/// A call of a texture function.
pub struct Request<'a> {
    pub op: TextureOp,
    /// As the shader wrote it: with the layer, the depth reference and the divisor where GLSL packs them in.
    pub coordinate: &'a [Value],
    pub projective: bool,
    pub reference: Option<Value>,
    /// The bias, level or sample number.
    pub level: Option<Value>,
    pub gradients: Option<[&'a [Value]; 2]>,
    /// Empty, one offset, or four of two components each.
    pub offset: &'a [Value],
    pub has_derivatives: bool,
    pub result: Shape,
}
