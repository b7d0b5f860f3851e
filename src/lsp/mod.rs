//! The language server. It is reached through `glslc-rs lsp`, and is not part of the library's API.
//!
//! One thread reads messages and one answers them, in order. A document is checked again, whole, when a request needs
//! it or when no message is waiting; every feature reads the result of that one check.

mod builtins;
mod capabilities;
mod completion;
mod describe;
mod diagnostics;
mod dispatch;
mod document;
mod error;
mod folding;
mod hover;
mod legend;
mod navigation;
mod notifications;
mod params;
mod rename;
mod requests;
mod search;
mod semantic_tokens;
mod server;
mod signature;
mod snapshot;
mod symbols;
mod text;
mod transport;
mod uri;
mod watchers;
mod workspace;

pub use server::serve;
