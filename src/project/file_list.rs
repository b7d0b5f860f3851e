//! Lists the files of a project. Every search starts here.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::resolve_symlinks;
use crate::language::Stage;

/// Which files a search reads.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coverage {
    /// Those with a shader's extension, outside hidden directories and those of build tools.
    Shaders,
    /// All but those of version control, caches and `node_modules`.
    #[cfg_attr(not(feature = "lsp"), allow(dead_code))]
    AllFiles,
}

impl Coverage {
    fn includes_directory(self, entry: &DirEntry) -> bool {
        let name = entry.file_name().to_string_lossy();
        match &*name {
            ".git" | ".hg" | ".svn" | "node_modules" => false,
            _ if self == Self::Shaders => !name.starts_with('.') && name != "target",
            _ => !entry.path().join("CACHEDIR.TAG").exists(),
        }
    }
}

#[derive(Default)]
pub(crate) struct FileList {
    pub paths: Vec<PathBuf>,
    /// One message for each directory that could not be read.
    pub errors: Vec<String>,
}

impl FileList {
    /// Lists the files below `roots` by name, then those below symlinks to directories that were not yet listed.
    pub fn collect(roots: &[PathBuf], coverage: Coverage) -> Self {
        let mut list = Self::default();
        let mut pending: VecDeque<PathBuf> = roots.iter().cloned().collect();
        let mut visited = rustc_hash::FxHashSet::default();
        while let Some(root) = pending.pop_front() {
            let real_root = resolve_symlinks(&root);
            if !visited.insert(real_root.clone()) {
                continue;
            }
            let is_searched = |entry: &DirEntry| {
                if entry.depth() == 0 || !entry.file_type().is_dir() {
                    return true;
                }
                let relative = entry.path().strip_prefix(&root).unwrap_or(entry.path());
                coverage.includes_directory(entry) && visited.insert(real_root.join(relative))
            };
            for entry in WalkDir::new(&root).sort_by_file_name().into_iter().filter_entry(is_searched) {
                match entry {
                    Ok(entry) => list.add_entry(entry, coverage, &mut pending),
                    Err(error) if error.io_error().is_some_and(|error| error.kind() == ErrorKind::NotFound) => {}
                    Err(error) => list.errors.push(error.to_string()),
                }
            }
        }
        list
    }

    fn add_entry(&mut self, entry: DirEntry, coverage: Coverage, pending: &mut VecDeque<PathBuf>) {
        let is_symlink = entry.depth() > 0 && entry.path_is_symlink();
        if is_symlink && entry.path().is_dir() {
            if coverage.includes_directory(&entry) {
                pending.push_back(entry.into_path());
            }
            return;
        }
        let is_file = entry.file_type().is_file() || is_symlink && entry.path().is_file();
        if is_file && (coverage == Coverage::AllFiles || has_shader_extension(entry.path())) {
            self.paths.push(entry.into_path());
        }
    }
}

pub(crate) fn has_shader_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    // `.cs` is far more often C#.
    extension != "cs"
        && (["glsl", "glslh", "glsli", "glslinc"].iter().any(|known| extension == *known)
            || Stage::from_file_name(&path.to_string_lossy()).is_some())
}
