//! Runs scripts in piglit's `.shader_test` format.

mod attributes;
mod command;
mod draw;
mod error;
mod memory;
mod pattern;
mod probe;
mod runner;
mod script;
mod shaders;
mod texture;
mod uniforms;
mod vertex_data;
mod words;

use crate::{Cancel, Includes, Options, Report, Source};

/// The most that all of a script's textures, targets and buffers take together.
const MAX_BYTES: usize = 512 << 20;

/// One thing that went wrong in a script.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct Failure {
    /// In the script, from 1.
    pub line: usize,
    /// What that line says.
    pub text: String,
    /// What was wrong with it.
    pub message: String,
    /// The compiler's errors, if they are the cause.
    pub report: Option<Box<Report>>,
}

impl Failure {
    fn at(line: usize, message: impl ToString) -> Self {
        Self { line, text: String::new(), message: message.to_string(), report: None }
    }
}

/// Runs a script on the calling thread. It goes on after a probe that fails, and stops at anything else that does.
///
/// The script sets the pipeline and the default version; the rest of `options` is used as given.
pub fn run(
    script: Source<'_>,
    options: &Options,
    includes: &dyn Includes,
    cancel: &Cancel,
) -> Result<(), Vec<Failure>> {
    let text = script.text.replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<&str> = text.lines().collect();
    let mut failures = match script::Script::parse(&lines) {
        Ok(parsed) => runner::run(&parsed, shaders::Shaders::new(script.name, &parsed, options, includes), cancel),
        Err(failure) => vec![failure],
    };
    for failure in &mut failures {
        failure.text = lines.get(failure.line - 1).map_or("", |line| line.trim()).to_owned();
    }
    if failures.is_empty() { Ok(()) } else { Err(failures) }
}
