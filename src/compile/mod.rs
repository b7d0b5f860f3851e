//! From source to a [`Program`](crate::Program) in three steps: compile each shader, link them, and specialize the
//! result for a pipeline state.

mod cache;
mod emit;
mod error;
mod linked_program;
mod options;
mod preambles;
mod reflect;
mod settings;
mod shader;
pub mod trace;
mod variant;

pub use emit::{Level, emit};
pub use linked_program::LinkedProgram;
pub(crate) use linked_program::{create_layout, link_units};
pub use options::Options;
pub use shader::Shader;
pub(crate) use variant::{OptimizedEntry, Variant};
