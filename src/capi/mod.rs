//! The C API, a thin layer on the Rust one. cbindgen makes capi/glslc_rs.h of these files, comments included.
//!
//! Every `unsafe` function here has the one contract that opens that header (see capi/cbindgen.toml).

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod boundary;
mod draw;
mod framebuffer;
mod program;
mod reflection;
mod shade;
mod texts;
mod texture;
