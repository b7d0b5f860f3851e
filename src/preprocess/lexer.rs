//! One file's text to tokens, with line continuations and comments removed.

use std::borrow::Cow;

use logos::Logos;

use super::token::{Token, TokenKind};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::language::Interner;
use crate::limits::{MAX_TOKEN_BYTES, MAX_TOKENS};

/// Maps offsets in the text without line continuations back to positions. Offsets must come in order.
struct Positions {
    base: u32,
    /// Where each continuation was, and its length; the last first.
    cuts: Vec<(usize, u32)>,
}

impl Positions {
    #[inline]
    fn span(&mut self, start: usize, end: usize) -> Span {
        Span { start: self.pass_cuts_before(start + 1) + start as u32, end: self.pass_cuts_before(end) + end as u32 }
    }

    #[inline]
    fn pass_cuts_before(&mut self, offset: usize) -> u32 {
        while let Some((_, length)) = self.cuts.pop_if(|cut| cut.0 < offset) {
            self.base += length;
        }
        self.base
    }
}

fn join_continued_lines(text: &str, base: u32) -> (Cow<'_, str>, Positions) {
    let (mut joined, mut cuts, mut copied) = (String::new(), Vec::new(), 0);
    for backslash in memchr::memchr_iter(b'\\', text.as_bytes()) {
        let length = match text.as_bytes()[backslash + 1..] {
            [b'\r', b'\n', ..] => 3,
            [b'\r' | b'\n', ..] => 2,
            _ => continue,
        };
        joined.push_str(&text[copied..backslash]);
        cuts.push((joined.len(), length as u32));
        copied = backslash + length;
    }
    cuts.reverse();
    let text = if cuts.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(joined + &text[copied..]) };
    (text, Positions { base, cuts })
}

/// The tokens of `text`, whose first byte is at position `base`.
pub fn tokenize(text: &str, base: u32, names: &mut Interner, diagnostics: &mut Vec<Diagnostic>) -> Vec<Token> {
    let (text, mut positions) = join_continued_lines(text, base);
    let mut tokens = Vec::with_capacity(MAX_TOKENS.min(text.len() / 2));
    let mut lexer = TokenKind::lexer(text.as_bytes());
    let (mut starts_line, mut previous_end) = (true, 0);
    while let Some(result) = lexer.next() {
        let kind = match result {
            Ok(TokenKind::Comment) => continue,
            Ok(TokenKind::Newline) => {
                starts_line = true;
                continue;
            }
            Ok(kind) => kind,
            Err(()) if lexer.slice().starts_with(b"/*") => {
                let span = positions.span(lexer.span().start, lexer.span().start + 2);
                diagnostics.push(Diagnostic::new(Code::UNCLOSED_COMMENT, span, "this comment is never closed"));
                break;
            }
            Err(()) => {
                lexer.bump(text.ceil_char_boundary(lexer.span().end) - lexer.span().end);
                TokenKind::Stray
            }
        };
        let range = lexer.span();
        let span = positions.span(range.start, range.end);
        if tokens.len() == MAX_TOKENS {
            diagnostics.push(create_token_count_error(span));
            break;
        }
        let mut symbol = None;
        if matches!(kind, TokenKind::Word | TokenKind::Number | TokenKind::String | TokenKind::Stray) {
            if range.len() > MAX_TOKEN_BYTES && matches!(kind, TokenKind::Word | TokenKind::Number) {
                diagnostics.push(create_token_length_error(span));
                break;
            }
            symbol = Some(names.intern(&text[range.clone()]));
        }
        tokens.push(Token {
            kind,
            starts_line,
            follows_space: range.start != previous_end,
            painted: false,
            symbol,
            span,
        });
        (starts_line, previous_end) = (false, range.end);
    }
    tokens
}

pub(super) fn create_token_count_error(span: Span) -> Diagnostic {
    Diagnostic::limit(span, "the number of tokens", MAX_TOKENS)
}

pub(super) fn create_token_length_error(span: Span) -> Diagnostic {
    Diagnostic::limit(span, "the length of a name or number", MAX_TOKEN_BYTES)
}

/// The kind of token that the whole of `text` is, if it is one.
pub(super) fn lex_single_token(text: &str) -> Option<TokenKind> {
    let mut lexer = TokenKind::lexer(text.as_bytes());
    lexer.next()?.ok().filter(|&kind| kind != TokenKind::Comment && lexer.span() == (0..text.len()))
}
