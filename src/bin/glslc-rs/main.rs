//! The `glslc-rs` command.

mod arguments;
mod check;
mod code_flags;
mod compile;
mod completions;
mod depfile;
mod failure;
mod inputs;
mod inspect;
mod messages;
mod object_flags;
mod output;
mod render;
mod signals;
mod stage_flags;
mod stop;
mod test;
mod trace;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::failure::{CommandResult, Failure};
use crate::stage_flags::FileStages;

/// Compiles GLSL to x86 SIMD code.
#[derive(Parser)]
#[command(name = "glslc-rs", version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(arg_required_else_help = true, args_override_self = true, after_help = arguments::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    compile: compile::Compile,
}

#[derive(Subcommand)]
enum Command {
    /// Check shaders of any stage, without making code
    Check(check::Check),
    /// Draw a fragment shader, or a mesh, to an image
    Render(render::Render),
    /// Show each line that a fragment shader runs for one pixel, with its values
    Trace(trace::Trace),
    /// Print the interface of an object file
    Inspect(inspect::Inspect),
    /// Run .shader_test scripts, without a GPU
    Test(test::Test),
    /// Run the language server on standard input and output
    Lsp {
        /// Has no effect; some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a script that completes this command's arguments in a shell
    Completions(completions::Completions),
}

fn main() -> ExitCode {
    completions::answer_if_asked(Cli::command);
    let result = run_command();
    signals::exit_if_signaled();
    failure::exit_code(result)
}

fn run_command() -> CommandResult {
    let matches = Cli::command().get_matches_from(arguments::translate_flags(std::env::args_os())?);
    let cli = Cli::from_arg_matches(&matches).map_err(Failure::usage)?;
    let get_stages = || FileStages::new(matches.subcommand().map_or(&matches, |(_, matches)| matches));
    match cli.command {
        Some(Command::Check(check)) => check.run(get_stages()),
        Some(Command::Render(render)) => render.run(get_stages()),
        Some(Command::Trace(trace)) => trace.run(get_stages()),
        Some(Command::Inspect(inspect)) => inspect.run(),
        Some(Command::Test(test)) => test.run(),
        Some(Command::Lsp { .. }) => glslc_rs::lsp::serve().map_err(Failure::invalid),
        Some(Command::Completions(completions)) => completions.run(),
        None => cli.compile.run(get_stages()),
    }
}
