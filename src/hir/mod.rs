//! The checked program: typed pure expressions inside ordered instruction lists.

mod index;
mod instruction;
mod interface;
mod layout;
pub mod maximum;
mod module;
mod number;
mod print;
mod shader;
mod type_name;
mod types;
mod variable;

pub use index::*;
pub use instruction::*;
pub use interface::Slot;
pub use layout::Packing;
pub use module::*;
pub use number::Number;
pub use print::print;
pub use shader::*;
pub use types::*;
pub use variable::*;
