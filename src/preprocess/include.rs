//! The stack of open files, and `#include`.

use super::{IncludeRequest, Preprocessor, Token, TokenKind, lexer};
use crate::diagnostics::{Code, Diagnostic, FileId, Span, line_breaks};
use crate::language::Symbol;
use crate::limits::{MAX_INCLUDE_DEPTH, MAX_INCLUDES, MAX_SOURCE_BYTES};

#[derive(Default)]
pub(super) struct OpenFile {
    pub id: FileId,
    /// The empty span at its first byte.
    pub start: Span,
    pub tokens: Vec<Token>,
    pub next: usize,
    /// How many conditionals were open when it began.
    pub outer_conditionals: usize,
    /// The value of `__FILE__`.
    pub number: i64,
    /// The line breaks before the byte `counted_to`.
    breaks: usize,
    counted_to: usize,
}

/// When including a file again would add nothing.
#[derive(Clone, Copy)]
pub(super) struct KnownFile {
    id: FileId,
    /// The macro whose `#ifndef` holds all of it, or `None` under `#pragma once`.
    guard: Option<Symbol>,
}

impl Preprocessor<'_> {
    /// Makes `text` the current file, until `close`.
    pub(super) fn open(&mut self, name: &str, text: &str, included_at: Option<Span>) -> Option<FileId> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        self.bytes_read += text.len();
        let fits = self.bytes_read <= MAX_SOURCE_BYTES;
        let added = self.context.sources.add_file(name.to_owned(), if fits { text } else { "" }.into(), included_at);
        let base = added.map_or(0, |id| self.context.sources.file(id).start);
        let start = Span { start: base, end: base };
        let Some(id) = added.filter(|_| fits) else {
            self.stop(Diagnostic::limit(
                included_at.unwrap_or(start),
                "the size of the source in bytes",
                MAX_SOURCE_BYTES,
            ));
            return None;
        };
        let mut errors = Vec::new();
        let tokens = lexer::tokenize(text, base, &mut self.context.names, &mut errors);
        self.result.incomplete |= !errors.is_empty();
        for error in errors {
            self.report(error);
        }
        self.bind_new_symbols();
        let file = OpenFile { id, start, tokens, outer_conditionals: self.conditionals.len(), ..OpenFile::default() };
        self.outer_files.push(std::mem::replace(&mut self.file, file));
        Some(id)
    }

    pub(super) fn close(&mut self) {
        self.file = self.outer_files.pop().unwrap_or_default();
    }

    /// The byte of the current file at which the last token read ends.
    pub(super) fn current_offset(&self) -> usize {
        self.file.tokens[..self.file.next].last().map_or(0, |token| (token.span.end - self.file.start.start) as usize)
    }

    /// The line that the last token read ends on, whatever `#line` says.
    pub(super) fn real_line(&mut self) -> i64 {
        let offset = self.current_offset();
        self.file.breaks +=
            line_breaks(&self.context.sources.file(self.file.id).text[self.file.counted_to..offset]).count();
        self.file.counted_to = offset;
        self.file.breaks as i64 + 1
    }

    /// Notes that the current file need not be read again, or not while `guard` is defined.
    pub(super) fn include_once(&mut self, guard: Option<Symbol>) {
        let name = self.context.sources.file(self.file.id).name.clone();
        self.known_files.entry(name).or_insert(KnownFile { id: self.file.id, guard });
    }

    pub(super) fn include(&mut self, directive: Span, line: &[Token]) {
        let Some((path, angled, span)) = self.read_include_path(line) else {
            self.result.incomplete = true;
            return self.error(
                Code::MALFORMED_DIRECTIVE,
                directive,
                "expected `\"path\"` or `<path>` after `#include`",
            );
        };
        if self.outer_files.len() > MAX_INCLUDE_DEPTH {
            let mut diagnostic = Diagnostic::limit(span, "the depth of includes", MAX_INCLUDE_DEPTH);
            let get_name = |file: &OpenFile| &self.context.sources.file(file.id).name;
            if self.outer_files[1..].iter().any(|outer| get_name(outer) == get_name(&self.file)) {
                let note = "a file that includes itself needs `#pragma once` or an include guard above the `#include`";
                diagnostic = diagnostic.with_note(note);
            }
            return self.stop(diagnostic);
        }
        if self.result.includes.len() >= MAX_INCLUDES {
            return self.stop(Diagnostic::limit(span, "the number of includes", MAX_INCLUDES));
        }
        let from = &self.context.sources.file(self.file.id).name;
        let found = match self.resolver.resolve(IncludeRequest { path: &path, angled, from }) {
            Ok(found) => found,
            Err(reason) => {
                self.result.incomplete = true;
                return self.error(Code::INCLUDE_FAILED, span, format!("cannot include `{path}`: {reason}"));
            }
        };
        let known = self.known_files.get(&found.name).copied();
        if let Some(known) = known.filter(|known| known.guard.is_none_or(|guard| self.is_defined(guard))) {
            self.result.includes.push((span, known.id));
        } else if let Some(id) = self.open(&found.name, &found.text, Some(span)) {
            self.result.includes.push((span, id));
            self.read_file();
            self.close();
        }
    }

    /// The path, whether it is in angle brackets, and where it is written.
    fn read_include_path(&mut self, line: &[Token]) -> Option<(String, bool, Span)> {
        let written = line.first()?.span;
        let tokens = if line[0].kind == TokenKind::Word { self.expand_all(line) } else { line.to_vec() };
        let (length, path) = match tokens.first()?.kind {
            TokenKind::String => (1, self.text(&tokens[0]).trim_matches('"').to_owned()),
            TokenKind::Less => {
                let close = tokens.iter().position(|token| token.kind == TokenKind::Greater)?;
                (close + 1, self.spell(&tokens[1..close]))
            }
            _ => return None,
        };
        self.expect_end("include", &tokens[length..]);
        let span = if line[0].kind == TokenKind::Word { written } else { written.to(tokens[length - 1].span) };
        Some((path, tokens[0].kind == TokenKind::Less, span))
    }
}
