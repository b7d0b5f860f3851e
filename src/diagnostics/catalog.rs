//! The list of all codes.

use super::code::Code;
use super::{codegen_codes, semantic_codes, syntax_codes};

impl Code {
    /// Every code with its one-line summary.
    pub fn all() -> impl Iterator<Item = (Self, &'static str)> {
        syntax_codes::ALL.iter().chain(semantic_codes::ALL).chain(codegen_codes::ALL).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::Code;

    #[test]
    fn the_manual_lists_every_code_once() {
        let mut rows: Vec<String> =
            Code::all().map(|(code, summary)| format!("| {code} | {} |", summary.replace('|', "\\|"))).collect();
        rows.sort();
        assert!(rows.windows(2).all(|pair| pair[0][..7] != pair[1][..7]), "two diagnostics share a code");
        let listed: Vec<&str> = include_str!("../../docs/diagnostics.md")
            .lines()
            .filter(|line| line.starts_with("| E") || line.starts_with("| W"))
            .collect();
        assert!(listed == rows, "the table in docs/diagnostics.md should be:\n{}", rows.join("\n"));
    }
}
