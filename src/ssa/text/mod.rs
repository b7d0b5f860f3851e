//! The IR as text, both ways.
//!
//! ```text
//! private 16
//! function f0(b32) -> (b32) {
//!   v0: b32 = parameter #0
//!   return v0
//! }
//! main {
//!   s0: pointer = job
//!   v1: b32 = load(storage:2 contiguous volatile) s0 #8
//!   v2: bool = flt v1, 0.5
//!   if v2
//!     store(output b8) s0, 255, true
//!   else
//!   end_if
//! }
//! ```
//!
//! A value's name is `d` if it is per draw, `s` if it is the same in all lanes or `v` if it differs by lane, and then any
//! letters, digits and underscores. A constant stands where it is used: `true`, `-3`, `0xff00`, `0.5`, `0.5lf`,
//! `0x1l` for 64 bits, or `undefined.b32`. `#` precedes the immediate, and `;` a comment.

mod names;
mod parse;
mod print;

pub use parse::{ParseError, parse};
