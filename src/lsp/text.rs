//! The protocol's positions, to and from offsets.

use std::ops::Range;

use gen_lsp_types::{self as lsp, Position};
use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};

/// The lines of a text, with columns in the unit that the client chose: `None` is UTF-8.
pub struct Lines {
    index: LineIndex,
    encoding: Option<WideEncoding>,
}

impl Lines {
    pub fn new(text: &str, encoding: Option<WideEncoding>) -> Self {
        let bytes = text.as_bytes();
        let mut lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
        // The protocol ends a line at a lone CR, and `LineIndex` does not.
        let index = match lone_returns.next() {
            None => LineIndex::new(text),
            Some(_) => LineIndex::new(&text.replace("\r\n", " \n").replace('\r', "\n")),
        };
        Self { index, encoding }
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, text: &str, Position { line, character }: Position) -> usize {
        let Some(range) = self.index.line(line).map(Range::<usize>::from) else { return text.len() };
        let length = text[range.clone()].trim_end_matches(['\r', '\n']).len();
        let col = character.min(length as u32);
        let wide = self.encoding.and_then(|encoding| self.index.to_utf8(encoding, WideLineCol { line, col }));
        text.floor_char_boundary(range.start + length.min(wide.map_or(col, |at| at.col) as usize))
    }

    pub fn position(&self, offset: usize) -> Position {
        let at = self.index.try_line_col(TextSize::new(offset as u32)).unwrap_or(LineCol { line: 0, col: 0 });
        let wide = self.encoding.and_then(|encoding| self.index.to_wide(encoding, at));
        Position { line: at.line, character: wide.map_or(at.col, |wide| wide.col) }
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }
}

pub fn strip_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

pub fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The word that `offset` is in or touches, which may be empty.
pub fn word_at(text: &str, offset: usize) -> Range<usize> {
    text[..offset].trim_end_matches(is_word_character).len()
        ..text.len() - text[offset..].trim_start_matches(is_word_character).len()
}

/// The start of the line that `offset` is in.
pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1)
}

/// Whether the letters of `typed` come in `name` in order, in either case.
pub fn is_abbreviation(typed: &str, name: &str) -> bool {
    let mut letters = name.chars();
    typed.chars().all(|expected| letters.any(|letter| letter.eq_ignore_ascii_case(&expected)))
}
