//! Rules that tell Make and Ninja which files an output depends on.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::failure::{CommandResult, Failure};
use crate::output;

#[derive(Args)]
#[command(next_help_heading = "Dependencies")]
pub struct DependencyFlags {
    /// Write a Make rule for each file, and do not compile
    #[arg(short = 'M', conflicts_with = "write_dependencies")]
    pub only: bool,
    /// Compile, and write a Make rule to OUTPUT.d (-MD)
    #[arg(long)]
    write_dependencies: bool,
    /// Where to write the rule (-MF)
    #[arg(long, value_name = "FILE")]
    dependency_file: Option<PathBuf>,
    /// The rule's target, which is not escaped (-MT)
    #[arg(long, value_name = "TARGET")]
    dependency_target: Option<OsString>,
}

impl DependencyFlags {
    pub fn check(&self, programs: usize) -> CommandResult {
        let is_named = self.dependency_file.is_some() || self.dependency_target.is_some();
        if is_named && !self.only && !self.write_dependencies {
            return Err(Failure::usage("-MF and -MT need -M or -MD"));
        }
        if is_named && programs > 1 { Err(Failure::usage("-MF and -MT cannot serve several outputs")) } else { Ok(()) }
    }

    pub fn file(&self) -> Option<&Path> {
        self.dependency_file.as_deref()
    }

    /// Where the rule goes when `output` is written, if one is requested.
    pub fn beside(&self, output: &Path) -> CommandResult<Option<PathBuf>> {
        match self.file() {
            _ if !self.write_dependencies => Ok(None),
            Some(file) => Ok(Some(file.to_owned())),
            None if output::is_stream(output) => {
                Err(Failure::usage("-MD needs -MF when the output is not a regular file"))
            }
            None => Ok(Some(output.with_added_extension("d"))),
        }
    }

    pub fn rule(&self, output: &Path, inputs: &[PathBuf]) -> CommandResult<Vec<u8>> {
        let mut rule = match &self.dependency_target {
            Some(target) => target.as_encoded_bytes().to_vec(),
            None => escape(output)?,
        };
        rule.push(b':');
        for input in inputs {
            rule.push(b' ');
            rule.extend(escape(input)?);
        }
        rule.push(b'\n');
        Ok(rule)
    }
}

/// As GCC writes names, which is what both Make and Ninja read.
fn escape(path: &Path) -> CommandResult<Vec<u8>> {
    let (mut escaped, mut backslashes) = (Vec::new(), 0);
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b'\n' | b'\r' => return Err(Failure::usage(format_args!("a Make rule cannot name {path:?}"))),
            b' ' | b'\t' => escaped.extend(std::iter::repeat_n(b'\\', backslashes + 1)),
            b'#' => escaped.push(b'\\'),
            b':' if !cfg!(windows) => escaped.push(b'\\'),
            b'$' => escaped.push(b'$'),
            _ => {}
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
        escaped.push(byte);
    }
    Ok(escaped)
}
