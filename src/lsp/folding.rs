//! Folding ranges. They come from the file's own tokens, so they cover inactive and broken code too.

use gen_lsp_types::{FoldingRange, FoldingRangeKind};

use super::capabilities::ClientSupport;
use super::workspace::View;
use crate::language::Interner;
use crate::preprocess::{self, TokenKind};

pub fn find_ranges(view: &View, client: &ClientSupport) -> Vec<FoldingRange> {
    let (text, lines) = (view.snapshot.text(view.file), view.snapshot.lines(view.file));
    let mut names = Interner::default();
    let tokens = preprocess::tokenize(text, 0, &mut names, &mut Vec::new());
    let mut ranges = Vec::new();
    // The line that closes a bracket or a branch stays in sight; a comment folds whole.
    let mut fold = |start: u32, end: u32, kind: Option<FoldingRangeKind>| {
        let [start_line, last] = [start, end].map(|offset| lines.position(offset as usize).line);
        let end_line = last.saturating_sub(u32::from(kind != Some(FoldingRangeKind::Comment)));
        if start_line < end_line {
            let kind = kind.filter(|kind| client.folding_kinds.as_ref().is_none_or(|kinds| kinds.contains(kind)));
            ranges.push(FoldingRange { start_line, end_line, kind, ..FoldingRange::default() });
        }
    };
    let (mut brackets, mut branches, mut previous_end) = (Vec::new(), Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        let at = token.span.start;
        // All that lies between tokens is space or comment. A comment that ends a line of code belongs to that line.
        let gap = &text[previous_end as usize..at as usize];
        let own_lines = if index == 0 { gap } else { gap.trim_start_matches(|character| character != '\n') };
        if let (Some(first), Some(last)) =
            (own_lines.find('/'), own_lines.rfind(|character: char| !character.is_whitespace()))
        {
            let start = at - own_lines.len() as u32;
            fold(start + first as u32, start + last as u32, Some(FoldingRangeKind::Comment));
        }
        previous_end = token.span.end;
        match token.kind {
            TokenKind::OpenBrace | TokenKind::OpenParen => brackets.push(at),
            TokenKind::CloseBrace | TokenKind::CloseParen => {
                brackets.pop().into_iter().for_each(|open| fold(open, at, None))
            }
            TokenKind::Hash if token.starts_line => {
                let word = tokens.get(index + 1).map_or("", |word| word.text(&names));
                if matches!(word, "elif" | "else" | "endif") {
                    branches.pop().into_iter().for_each(|open| fold(open, at, Some(FoldingRangeKind::Region)));
                }
                if matches!(word, "if" | "ifdef" | "ifndef" | "elif" | "else") {
                    branches.push(at);
                }
            }
            _ => {}
        }
    }
    ranges.sort_by_key(|range| range.start_line);
    ranges.truncate(client.max_folding_ranges.unwrap_or(usize::MAX));
    ranges
}
