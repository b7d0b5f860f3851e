//! Why a command failed, and its exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

pub type CommandResult<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    status: u8,
    /// `None` once the user has been told.
    message: Option<String>,
}

impl Failure {
    /// The shader or test is wrong, and the user has been told how.
    pub const REPORTED: Self = Self { status: 1, message: None };
    /// The settings are wrong, and the user has been told how.
    pub const REPORTED_USAGE: Self = Self { status: 2, message: None };

    /// The shader or test is wrong.
    pub fn invalid(message: impl Display) -> Self {
        Self { status: 1, message: Some(message.to_string()) }
    }

    /// The command line is wrong, or asks for what this machine cannot do.
    pub fn usage(message: impl Display) -> Self {
        Self { status: 2, message: Some(message.to_string()) }
    }

    /// `action` is "read" or "write".
    pub fn file(action: &str, path: &Path, cause: impl Display) -> Self {
        Self::usage(format_args!("cannot {action} {}: {cause}", path.display()))
    }

    /// Tells the user, and keeps only the status.
    pub fn tell(mut self) -> Self {
        if let Some(message) = self.message.take() {
            print_error(&format!("glslc-rs: error: {message}\n"));
        }
        self
    }
}

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn print_error(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// Goes through all `results`, telling each failure as it comes, and gives the gravest.
pub fn all(results: impl IntoIterator<Item = CommandResult>) -> CommandResult {
    let failures = results.into_iter().filter_map(Result::err).map(Failure::tell);
    failures.max_by_key(|failure| failure.status).map_or(Ok(()), Err)
}

pub fn exit_code(result: CommandResult) -> ExitCode {
    result.map_or_else(|failure| failure.tell().status.into(), |()| ExitCode::SUCCESS)
}
