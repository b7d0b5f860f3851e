//! `glslc-rs test`.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::Args;
use glslc_rs::{Cancel, shader_test};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::code_flags::CodeFlags;
use crate::failure::{self, CommandResult, Failure};
use crate::inputs::{Shaders, SourceFlags};
use crate::signals::{self, InterruptAction};
use crate::{output, render};

/// Scripts run before their failures are shown.
const BATCH: usize = 64;
/// One error can fail thousands of probes.
const MAX_FAILURES_SHOWN: usize = 10;

#[derive(Args)]
pub struct Test {
    /// The scripts, or directories to search for *.shader_test; `-` is standard input
    #[arg(required = true, value_name = "FILE_OR_DIRECTORY")]
    paths: Vec<PathBuf>,
    /// Fail a script that runs for longer than this
    #[arg(long, value_name = "SECONDS", value_parser = render::flags::seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    code: CodeFlags,
    #[command(flatten)]
    source: SourceFlags,
}

struct Finished {
    script: Shaders,
    failures: Vec<shader_test::Failure>,
    timed_out: bool,
}

impl Test {
    pub fn run(&self) -> CommandResult {
        let target = self.code.base().target;
        if !target.is_available() {
            return Err(Failure::usage(format_args!("this CPU cannot run {target} code")));
        }
        let scripts = self.paths.iter().map(|path| scripts_at(path)).collect::<CommandResult<Vec<_>>>()?.concat();
        signals::install_handlers(InterruptAction::Fail)?;
        let run_batch = |batch: &[PathBuf]| match batch {
            [only] => vec![self.run_script(only)],
            _ => batch.par_iter().map(|path| self.run_script(path)).collect(),
        };
        let mut passed = 0;
        let results = scripts.chunks(BATCH).flat_map(run_batch).map(|finished| self.show(finished?));
        let result = failure::all(results.inspect(|result| passed += usize::from(result.is_ok())));
        output::print(format!("{passed} passed, {} failed\n", scripts.len() - passed).as_bytes()).and(result)
    }

    fn run_script(&self, path: &PathBuf) -> CommandResult<Finished> {
        let script = self.source.load(std::slice::from_ref(path), 0)?;
        let cancel = &Cancel::new();
        let result = std::thread::scope(|scope| {
            let (_running, finished) = mpsc::channel::<()>();
            if let Some(limit) = self.timeout {
                scope.spawn(move || {
                    (finished.recv_timeout(limit) == Err(RecvTimeoutError::Timeout)).then(|| cancel.cancel())
                });
            }
            shader_test::run(script.sources()[0], &self.code.options(&script), &script.includes(), cancel)
        });
        Ok(Finished { script, failures: result.err().unwrap_or_default(), timed_out: cancel.is_cancelled() })
    }

    fn show(&self, Finished { script, failures, timed_out }: Finished) -> CommandResult {
        let (source, count) = (script.sources()[0], failures.len());
        for (n, failure) in failures.into_iter().enumerate().take(MAX_FAILURES_SHOWN) {
            let shader_test::Failure { line, text, mut message, report, .. } = failure;
            if let Some(limit) = self.timeout.filter(|_| timed_out && n + 1 == count) {
                message = format!("timed out after {limit:?}");
            }
            failure::print_error(&format!("{}:{line}: error: {message}\n    {text:.200}\n", source.name));
            report.inspect(|report| self.source.messages.print(report));
        }
        if count > MAX_FAILURES_SHOWN {
            failure::print_error(&format!("{}: {} more failures\n", source.name, count - MAX_FAILURES_SHOWN));
        }
        if count == 0 { Ok(()) } else { Err(Failure::REPORTED) }
    }
}

fn scripts_at(path: &Path) -> CommandResult<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut scripts = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let found = entry.map_err(|error| Failure::file("read", path, error))?.into_path();
        if found.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("shader_test")) && !found.is_dir() {
            scripts.push(found);
        }
    }
    match scripts.is_empty() {
        true => Err(Failure::usage(format_args!("there is no .shader_test file in {}", path.display()))),
        false => Ok(scripts),
    }
}
