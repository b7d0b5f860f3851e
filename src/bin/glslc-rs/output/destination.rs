//! What an output path refers to, after symbolic links.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Linux's limit for one path lookup.
const MAX_SYMLINK_COUNT: usize = 40;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Destination {
    /// A regular file, which need not exist, by its canonical path. It is replaced atomically.
    File(PathBuf),
    /// It is written through, and never truncated or replaced.
    Stream(Stream),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Stream {
    Stdout,
    Stderr,
    /// A device, a FIFO, or another file descriptor.
    Special(PathBuf),
}

impl Destination {
    /// Follows links one at a time, since `canonicalize` fails on a dangling link and looks through `/dev/stdout` to the
    /// file that it is redirected to.
    pub fn resolve(path: &Path) -> io::Result<Self> {
        if path == "-" {
            return Ok(Self::Stream(Stream::Stdout));
        }
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_SYMLINK_COUNT {
            let has_trailing_separator = path.to_string_lossy().ends_with(std::path::is_separator);
            let (Some(parent), Some(name), false) = (path.parent(), path.file_name(), has_trailing_separator) else {
                return Err(io::ErrorKind::IsADirectory.into());
            };
            let directory = parent.canonicalize()?;
            let resolved = directory.join(name);
            if is_descriptor_directory(&directory) {
                let is_own = Path::new("/dev/fd").canonicalize().is_ok_and(|own| own == directory);
                return Ok(Self::Stream(match name.to_str() {
                    Some("1") if is_own => Stream::Stdout,
                    Some("2") if is_own => Stream::Stderr,
                    _ => Stream::Special(resolved),
                }));
            }
            match fs::symlink_metadata(&resolved) {
                Ok(metadata) if metadata.is_symlink() => path = directory.join(fs::read_link(&resolved)?),
                Ok(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
                Ok(metadata) if !metadata.is_file() => return Ok(Self::Stream(Stream::Special(resolved))),
                // On a file system that ignores case, this gives the spelling of an existing file.
                _ => return Ok(Self::File(resolved.canonicalize().unwrap_or(resolved))),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    /// Whether several outputs may go to it, one after another.
    pub fn is_shareable(&self) -> bool {
        match self {
            Self::File(_) => false,
            Self::Stream(Stream::Special(path)) => path == "/dev/null",
            Self::Stream(_) => true,
        }
    }
}

fn is_descriptor_directory(directory: &Path) -> bool {
    directory == "/dev/fd" || (directory.starts_with("/proc") && directory.ends_with("fd"))
}

impl Stream {
    pub fn open(&self) -> io::Result<Box<dyn Write>> {
        Ok(match self {
            Self::Stdout => Box::new(io::stdout()),
            Self::Stderr => Box::new(io::stderr()),
            Self::Special(path) => {
                // Opening a descriptor's regular file again starts at offset 0.
                let is_regular = path.is_file();
                Box::new(File::options().write(true).append(is_regular).open(path)?)
            }
        })
    }
}
