//! Shaders as files: reading them, finding their includes, and `glslc-rs.toml`. The command and the language
//! server share this, so that they agree. It is not part of the library's API.

mod analysis;
mod file_list;
mod files;
mod header;
mod pattern;
mod settings;

pub(crate) use analysis::Analysis;
#[cfg(feature = "lsp")]
pub(crate) use file_list::{Coverage, FileList, has_shader_extension};
pub use files::{Disk, FileIncludes, Files, read_text};
#[cfg(feature = "lsp")]
pub(crate) use header::has_entry_point;
pub use header::{Includers, check_header, is_header};
pub(crate) use settings::resolve_symlinks;
pub use settings::{SETTINGS_FILE, Settings, SettingsCache, Warnings, normalize};
