//! Tokens back to text.

use super::{Preprocessed, Preprocessor, Token, TokenKind};
use crate::diagnostics::Context;
use crate::language::Interner;

/// Whether a space goes between two tokens: where there was one, and wherever they might run together.
fn needs_space(previous: &Token, next: &Token) -> bool {
    use TokenKind::*;
    let never_joins = |kind| matches!(kind, OpenParen | CloseParen | OpenBracket | CloseBracket | Comma | Semicolon);
    next.follows_space
        || (previous.span.end != next.span.start && !never_joins(previous.kind) && !never_joins(next.kind))
}

/// `tokens` on one line.
pub fn spell(tokens: &[Token], names: &Interner) -> String {
    let mut text = String::new();
    for (index, token) in tokens.iter().enumerate() {
        if index > 0 && needs_space(&tokens[index - 1], token) {
            text.push(' ');
        }
        text.push_str(token.text(names));
    }
    text
}

impl Preprocessor<'_> {
    pub(super) fn spell(&self, tokens: &[Token]) -> String {
        spell(tokens, &self.context.names)
    }
}

impl Preprocessed {
    /// Source that means the same without includes, defines or a preamble.
    pub fn to_text(&self, context: &Context) -> String {
        let mut text = format!("#version {}\n", self.dialect.version.directive_words());
        text.extend(self.kept_lines.iter().flat_map(|line| [line, "\n"]));
        for line in self.tokens.chunk_by(|_, next| !next.starts_line) {
            if let Some(range) = context.sources.locate(line[0].span) {
                let before = &context.sources.file(range.file).text[..range.bytes.start];
                text.push_str(&before[before.trim_end_matches([' ', '\t']).len()..]);
            }
            text.extend([&spell(line, &context.names), "\n"]);
        }
        text
    }
}
