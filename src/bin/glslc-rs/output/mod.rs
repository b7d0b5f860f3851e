//! Writing results, so that a failure leaves what was there before.

mod destination;
mod protection;
mod temporary;

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use self::destination::{Destination, Stream};
pub use self::protection::{GENERATED_MARKER, has_source_name};
use self::temporary::Replacement;
use crate::failure::{CommandResult, Failure};
use crate::signals::{self, InterruptAction};

fn describe_error(path: &Path, error: io::Error) -> Failure {
    let name = if path == "-" { Path::new("standard output") } else { path };
    match error.kind() {
        io::ErrorKind::NotFound => Failure::file("write", name, "its directory does not exist"),
        // The text of these errors may name the temporary file.
        kind @ (io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem) => {
            Failure::file("write", name, kind)
        }
        _ => Failure::file("write", name, error),
    }
}

fn resolve_destination(path: &Path) -> CommandResult<Destination> {
    Destination::resolve(path).map_err(|error| describe_error(path, error))
}

/// Writes to standard output. Unlike `print!`, it reports a closed pipe or a full disk.
pub fn print(bytes: &[u8]) -> CommandResult {
    write(Path::new("-"), bytes, &[])
}

/// Writes `bytes` to `path`, or to standard output for `-`. `inputs` are the files that it must not replace.
pub fn write(path: &Path, bytes: &[u8], inputs: &[PathBuf]) -> CommandResult {
    stage(path, bytes, inputs)?.commit()
}

/// Replaces the absolute `path` itself. In a shared directory, another user may have put a link there.
pub fn write_without_following_links(path: &Path, bytes: &[u8]) -> CommandResult {
    create_replacement(path, path.to_owned(), bytes)?.commit().map_err(|error| describe_error(path, error))
}

/// Whether `path` is `-`, a device, a FIFO or a file descriptor.
pub fn is_stream(path: &Path) -> bool {
    matches!(Destination::resolve(path), Ok(Destination::Stream(_)))
}

/// Fails if two of `paths` refer to one file.
pub fn check_distinct<'a>(paths: impl IntoIterator<Item = &'a Path>) -> CommandResult {
    let mut seen = HashSet::new();
    for path in paths {
        let destination = resolve_destination(path)?;
        if !destination.is_shareable() && !seen.insert(destination) {
            return Err(Failure::usage(format_args!("several files would be written to {}", path.display())));
        }
    }
    Ok(())
}

/// A stream that stays open between writes, since the reader of a FIFO sees the end of the file when it is closed.
pub struct OpenStream<'a> {
    path: &'a Path,
    writer: Box<dyn Write>,
}

impl<'a> OpenStream<'a> {
    /// `None` if `path` is not a stream.
    pub fn open(path: &'a Path) -> CommandResult<Option<Self>> {
        match Destination::resolve(path) {
            Ok(Destination::Stream(stream)) => Self::new(path, &stream).map(Some),
            _ => Ok(None),
        }
    }

    fn new(path: &'a Path, stream: &Stream) -> CommandResult<Self> {
        Ok(Self { path, writer: stream.open().map_err(|error| describe_error(path, error))? })
    }

    pub fn write(&mut self, bytes: &[u8]) -> CommandResult {
        let written = self.writer.write_all(bytes).and_then(|()| self.writer.flush());
        written.map_err(|error| describe_error(self.path, error))
    }
}

/// Output that is ready, but that no reader can see yet.
pub struct Staged<'a> {
    path: &'a Path,
    contents: Contents<'a>,
}

enum Contents<'a> {
    File(Replacement),
    Stream(Stream, &'a [u8]),
}

/// The first half of `write`, for a command whose outputs must change together.
pub fn stage<'a>(path: &'a Path, bytes: &'a [u8], inputs: &[PathBuf]) -> CommandResult<Staged<'a>> {
    let contents = match resolve_destination(path)? {
        Destination::Stream(stream) => Contents::Stream(stream, bytes),
        Destination::File(target) => {
            protection::check_replaceable(path, &target, bytes, inputs)
                .map_err(|reason| Failure::file("write", path, reason))?;
            Contents::File(create_replacement(path, target, bytes)?)
        }
    };
    Ok(Staged { path, contents })
}

fn create_replacement(path: &Path, target: PathBuf, bytes: &[u8]) -> CommandResult<Replacement> {
    signals::install_handlers(InterruptAction::Terminate)?;
    Replacement::create(target, bytes).map_err(|error| describe_error(path, error))
}

impl Staged<'_> {
    pub fn commit(self) -> CommandResult {
        signals::exit_if_signaled();
        match self.contents {
            Contents::File(replacement) => replacement.commit().map_err(|error| describe_error(self.path, error)),
            Contents::Stream(stream, bytes) => OpenStream::new(self.path, &stream)?.write(bytes),
        }
    }
}
