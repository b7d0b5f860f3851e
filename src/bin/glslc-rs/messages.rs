//! Showing diagnostics.

use std::io::IsTerminal;

use clap::{Args, ColorChoice, ValueEnum};
use glslc_rs::Report;

use crate::failure;

#[derive(Args, Clone)]
#[command(next_help_heading = "Diagnostics")]
pub struct MessageFlags {
    /// How to write diagnostics to standard error
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: Format,
    /// When to colour diagnostics; `auto` follows the terminal and NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// Show no warnings
    #[arg(short = 'w', long)]
    pub no_warnings: bool,
    /// Treat warnings as errors (-Werror)
    #[arg(long)]
    pub warnings_as_errors: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// With excerpts of the source
    Human,
    /// `file:line:column: error: text`
    Short,
    /// One object on each line
    Json,
}

impl MessageFlags {
    pub fn print(&self, report: &Report) {
        let messages = report.messages().iter();
        let text = match self.message_format {
            _ if messages.len() == 0 => return,
            Format::Human => report.render(self.is_colored()),
            Format::Short => messages.map(|message| format!("{message}\n")).collect(),
            Format::Json => messages.flat_map(serde_json::to_string).map(|line| line + "\n").collect(),
        };
        failure::print_error(&text);
    }

    fn is_colored(&self) -> bool {
        let is_disabled = || {
            std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
                || std::env::var_os("TERM").is_some_and(|term| term == "dumb")
        };
        self.color == ColorChoice::Always
            || (self.color == ColorChoice::Auto && std::io::stderr().is_terminal() && !is_disabled())
    }
}
