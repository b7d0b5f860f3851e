//! What every back end shares: its interface, legalization, scheduling, interleaving and register allocation.

pub mod allocate;
mod backend;
mod compile;
pub mod interleave;
mod legalize;
pub mod machine;
mod machine_code;
mod profile;
mod schedule;

pub use backend::{AllocatedFunction, Backend};
pub use compile::CodeGenerator;
pub use legalize::legalize;
pub use machine_code::{CodeOptions, FunctionCode, MachineCode};
pub use profile::estimate_profile;
