//! The operations of GLSL and the shapes that they act on. `hir` names them, and `ssa` gives them their meaning.

mod intrinsic;
mod operation;
mod shape;
mod texture;

pub use intrinsic::{AtomicOp, Intrinsic};
pub use operation::Operation;
pub use shape::{Scalar, Shape};
pub use texture::{Dimension, TextureKind, TextureOp};
