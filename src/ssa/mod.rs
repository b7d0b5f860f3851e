//! The scalar SSA form: its operations and their meaning, its builder and rewriter, its verifier, and its text.

mod builder;
mod callees;
mod calls;
mod control;
mod emitter;
mod fold;
mod ir;
mod memory;
mod operation;
mod rewriter;
mod scopes;
mod simplify;
mod text;
mod types;
mod variables;
mod verify;

pub use builder::Builder;
pub use callees::Invariant;
pub use emitter::Emitter;
pub use fold::{Apply, EXPONENT_BIASER, EXPONENTS};
pub use ir::{Components, Function, FunctionId, Inst, Module, Value};
pub use memory::{AccessFlags, AddressSpace, LanePattern, MemoryAccess, WINDOW_REACH, Width};
pub use operation::{Form, Op};
pub use rewriter::Rewriter;
pub use scopes::{Point, ScopeId, Scopes};
pub use text::{ParseError, parse};
pub use types::{Ty, Uniformity};
pub use variables::Variable;
pub use verify::{VerifyError, verify};
