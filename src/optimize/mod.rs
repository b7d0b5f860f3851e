//! The passes over SSA that every target shares, one a file, and their order.
//!
//! The builder has already folded, simplified and numbered values. Results are decided once these passes have run.

mod alias;
mod code_motion;
mod dead_code;
mod forward_memory;
mod hoist;
mod inline;
mod lower_calls;
mod masks;
mod pipeline;
mod uniformity;
mod vectorize_memory;
mod waiting;

pub use pipeline::{Pass, run_pipeline};
pub use waiting::may_wait;
