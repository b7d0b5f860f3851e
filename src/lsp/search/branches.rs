//! Makes inactive `#if` branches active, so that the checker can resolve the names in them.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::lines::{Line, TokenLines};
use crate::lsp::document::get_identity;
use crate::lsp::text::strip_byte_order_mark;
use crate::project::{Files, SETTINGS_FILE};

/// Values for conditions, by their tokens. Equal conditions get one value, so that related branches are active together.
#[derive(Clone, Default, PartialEq)]
pub struct ForcedConditions(BTreeMap<Vec<String>, bool>);

/// The condition that `line` tests, and the value at which its branch is active.
fn get_condition(line: Line<'_>) -> Option<(Vec<String>, bool)> {
    let mut operands: Vec<&str> = line.get_texts().skip(2).collect();
    let directive = line.get_directive()?;
    match directive {
        "ifdef" | "ifndef" => operands.insert(0, "defined"),
        "if" | "elif" => {}
        _ => return None,
    }
    let (operands, value) = match operands[..] {
        ["defined", "(", name, ")"] => (vec!["defined", name], true),
        ["!", "defined", "(", name, ")"] | ["!", "defined", name] => (vec!["defined", name], false),
        _ => (operands, directive != "ifndef"),
    };
    Some((operands.into_iter().map(str::to_owned).collect(), value))
}

impl ForcedConditions {
    /// Activates the innermost branch of `lines` that contains the byte `offset`.
    pub fn activate_branch(&mut self, lines: &TokenLines, offset: usize) {
        let mut open_chains: Vec<Vec<Line<'_>>> = Vec::new();
        for line in lines.iter().take_while(|line| line.get_bytes(0).start < offset) {
            match line.get_directive() {
                Some("if" | "ifdef" | "ifndef") => open_chains.push(vec![line]),
                Some("elif" | "else") if let Some(chain) = open_chains.last_mut() => chain.push(line),
                Some("endif") => _ = open_chains.pop(),
                _ => {}
            }
        }
        let chain = open_chains.pop().unwrap_or_default();
        for (index, &line) in chain.iter().enumerate() {
            if let Some((condition, value)) = get_condition(line) {
                let is_chosen = index + 1 == chain.len();
                self.0.insert(condition, value == is_chosen);
            }
        }
    }

    /// Adds the values of `other` for the conditions that have none.
    pub fn merge(&mut self, other: &Self) {
        for (condition, &value) in &other.0 {
            self.0.entry(condition.clone()).or_insert(value);
        }
    }

    /// Extends the values to the conditions as they read after a rename.
    pub fn add_renamed(&self, old_name: &str, new_name: &str) -> Self {
        let rename = |token: &String| if token == old_name { new_name.to_owned() } else { token.clone() };
        let renamed = self.0.iter().map(|(condition, &value)| (condition.iter().map(rename).collect(), value));
        Self(renamed.chain(self.0.clone()).collect())
    }

    /// Replaces the forced conditions in `text` with constants. All offsets stay the same.
    fn apply(&self, mut text: String) -> String {
        if self.0.is_empty() {
            return text;
        }
        for line in TokenLines::new(&text).iter() {
            let Some((condition, value)) = get_condition(line) else { continue };
            let Some(&forced) = self.0.get(&condition) else { continue };
            let keyword = if line.get_text(1) == "elif" { "elif" } else { "if" };
            let replacement = format!("{keyword} {}", u8::from(forced == value));
            let bytes = line.get_bytes(1).start..line.get_bytes(line.tokens.len() - 1).end;
            if let Some(padding) = bytes.len().checked_sub(replacement.len()) {
                text.replace_range(bytes, &(replacement + &" ".repeat(padding)));
            }
        }
        text
    }
}

/// The files of `base` with edits and forced conditions.
pub struct Overlay<'a> {
    pub base: &'a dyn Files,
    /// By identity.
    pub edited_texts: &'a BTreeMap<PathBuf, String>,
    pub conditions: &'a ForcedConditions,
}

impl Files for Overlay<'_> {
    fn exists(&self, path: &Path) -> bool {
        self.base.exists(path)
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        let text = match self.edited_texts.get(&get_identity(path)) {
            Some(text) => text.clone(),
            None => self.base.read(path)?,
        };
        if path.ends_with(SETTINGS_FILE) {
            return Ok(text);
        }
        Ok(self.conditions.apply(strip_byte_order_mark(&text).to_owned()))
    }
}
