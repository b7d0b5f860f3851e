//! Shell completions. The shell asks the command itself, since clap's static scripts for bash and zsh lose track of
//! subcommands when the command has a hyphen in its name and takes files too.

use clap::Args;
use clap::builder::PossibleValuesParser;
use clap_complete::CompleteEnv;
use clap_complete::env::Shells;

use crate::failure::{CommandResult, Failure};
use crate::output;

const NAME: &str = env!("CARGO_BIN_NAME");
/// The scripts set it to their shell's name.
const VARIABLE: &str = "GLSLC_RS_COMPLETE";

#[derive(Args)]
pub struct Completions {
    #[arg(value_parser = PossibleValuesParser::new(Shells::builtins().names()))]
    shell: String,
}

impl Completions {
    pub fn run(&self) -> CommandResult {
        let (shells, mut script) = (Shells::builtins(), Vec::new());
        let shell = shells.completer(&self.shell).expect("clap has checked the name");
        shell.write_registration(VARIABLE, NAME, NAME, NAME, &mut script).map_err(Failure::usage)?;
        output::print(&script)
    }
}

/// If a script has called, prints what may come next and exits.
pub fn answer_if_asked(command: fn() -> clap::Command) {
    CompleteEnv::with_factory(command).var(VARIABLE).complete();
}
