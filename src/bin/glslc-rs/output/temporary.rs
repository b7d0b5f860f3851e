//! Temporary files that neither an error nor a signal leaves behind.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::signals;

/// The new contents of `target`, in a file in the same directory.
pub struct Replacement {
    temporary: PathBuf,
    target: PathBuf,
}

impl Replacement {
    /// `target` is an absolute path. If it exists, its permissions are kept.
    pub fn create(target: PathBuf, bytes: &[u8]) -> io::Result<Self> {
        let (mut file, temporary) = create_registered_file(target.parent().unwrap_or(&target))?;
        let replacement = Self { temporary, target };
        file.write_all(bytes)?;
        if let Ok(existing) = fs::metadata(&replacement.target) {
            file.set_permissions(existing.permissions())?;
        }
        Ok(replacement)
    }

    pub fn commit(self) -> io::Result<()> {
        let mut temporary_files = signals::lock_temporary_files();
        fs::rename(&self.temporary, &self.target)?;
        temporary_files.retain(|path| *path != self.temporary);
        Ok(())
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        for path in signals::lock_temporary_files().extract_if(.., |path| *path == self.temporary) {
            _ = fs::remove_file(path);
        }
    }
}

fn create_registered_file(directory: &Path) -> io::Result<(File, PathBuf)> {
    let mut temporary_files = signals::lock_temporary_files();
    // `create_new` gives the permissions of any new file, where `tempfile`'s own are private.
    let created = tempfile::Builder::new().prefix(".glslc-rs").make_in(directory, |path| File::create_new(path))?;
    let (file, path) = created.keep()?;
    temporary_files.push(path.clone());
    Ok((file, path))
}
