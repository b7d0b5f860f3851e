use std::cell::RefCell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::limits::MAX_SOURCE_BYTES;
use crate::preprocess::{IncludeRequest, IncludedFile, Includes};

/// Reads source in UTF-8, or in UTF-16 with a byte-order mark. It stops when the text exceeds the size limit,
/// so that the compiler rejects it.
pub fn read_text(reader: impl Read) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(8192);
    reader.take(2 * MAX_SOURCE_BYTES as u64 + 4).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Where the text of files comes from: the disk, or an editor that has unsaved changes.
pub trait Files {
    fn exists(&self, path: &Path) -> bool;
    fn read(&self, path: &Path) -> io::Result<String>;
}

pub struct Disk;

impl Files for Disk {
    fn exists(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        read_text(std::fs::File::open(path)?)
    }
}

/// Finds `"path"` beside the including file and then in the search directories, and `<path>` in the other order.
pub struct FileIncludes<'a> {
    files: &'a dyn Files,
    directories: &'a [PathBuf],
    /// The name of each file met, by its real path, so that two routes to a file give one name.
    names: RefCell<FxHashMap<PathBuf, String>>,
    found: RefCell<Vec<PathBuf>>,
    missed: RefCell<Vec<PathBuf>>,
}

impl<'a> FileIncludes<'a> {
    pub fn new(files: &'a dyn Files, directories: &'a [PathBuf]) -> Self {
        Self { files, directories, names: RefCell::default(), found: RefCell::default(), missed: RefCell::default() }
    }

    /// Every file included so far, once, in order.
    pub fn included(&self) -> Vec<PathBuf> {
        self.found.borrow().clone()
    }

    /// The paths that were tried and did not exist.
    pub fn missed(&self) -> Vec<PathBuf> {
        self.missed.borrow().clone()
    }
}

impl Includes for FileIncludes<'_> {
    fn resolve(&self, request: IncludeRequest<'_>) -> Result<IncludedFile, String> {
        let mut directories: Vec<&Path> = self.directories.iter().map(PathBuf::as_path).collect();
        let beside = Path::new(request.from).parent().unwrap_or(Path::new(""));
        directories.insert(if request.angled { directories.len() } else { 0 }, beside);
        let relative = request.path.replace('\\', "/");
        let mut candidates: Vec<PathBuf> =
            directories.iter().map(|directory| directory.join(&relative).components().collect()).collect();
        let position = candidates.iter().position(|path| self.files.exists(path));
        self.missed.borrow_mut().extend(candidates.drain(..position.unwrap_or(candidates.len())));
        let Some(path) = candidates.first() else {
            let shown = |directory: &&Path| {
                format!("`{}`", if directory.as_os_str().is_empty() { Path::new(".") } else { directory }.display())
            };
            return Err(format!("no such file in {}", directories.iter().map(shown).collect::<Vec<_>>().join(" or ")));
        };
        let text = self.files.read(path).map_err(|error| error.to_string())?;
        let mut names = self.names.borrow_mut();
        let name = names.entry(path.canonicalize().unwrap_or_else(|_| path.clone())).or_insert_with(|| {
            self.found.borrow_mut().push(path.clone());
            path.to_string_lossy().into_owned()
        });
        Ok(IncludedFile { name: name.clone(), text })
    }
}
