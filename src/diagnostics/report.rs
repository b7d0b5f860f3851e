//! Diagnostics as users get them: in source order, with files, lines and columns.

use std::ops::Range;
use std::sync::OnceLock;

use cranelift_entity::PrimaryMap;
use serde::Serialize;

use super::code::{Code, Severity};
use super::context::Context;
use super::diagnostic::Diagnostic;
use super::source_map::{FileId, FileRange, SourceMap, Span, line_breaks};
use crate::limits::MAX_DIAGNOSTICS;

/// How many enclosing macros a message shows.
const MAX_SHOWN_MACROS: usize = 4;

/// The errors and warnings of a compilation. It displays as the command line prints it, without colour.
#[derive(Clone, Default)]
pub struct Report {
    messages: Vec<Message>,
    pub(super) files: PrimaryMap<FileId, ReportedFile>,
}

#[derive(Clone)]
pub(super) struct ReportedFile {
    pub text: std::sync::Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
    /// The characters before each multiple of `BLOCK` bytes, so that a column in a huge line is quick to find.
    characters: OnceLock<Vec<usize>>,
}

impl ReportedFile {
    pub fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| std::iter::once(0).chain(line_breaks(&self.text)).collect())
    }

    fn count_characters_before(&self, offset: usize) -> usize {
        const BLOCK: usize = 1024;
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        let totals = self.characters.get_or_init(|| {
            let running = |total: &mut usize, block| Some(std::mem::replace(total, *total + count(block)));
            self.text.as_bytes().chunks(BLOCK).chain([&[][..]]).scan(0, running).collect()
        });
        totals[offset / BLOCK] + count(&self.text.as_bytes()[offset / BLOCK * BLOCK..offset])
    }

    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Message {
    pub severity: Severity,
    /// Such as `E0201`. A code keeps its meaning in every release.
    pub code: &'static str,
    pub message: String,
    /// `None` when it is about the whole program.
    pub location: Option<Location>,
    /// Related locations, with the macros and includes that led here.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub suggestions: Vec<Suggestion>,
}

/// A range of a file. Lines and columns count from 1, columns in characters; the end is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The file's name and its lines are as `#line` gives them.
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    /// In the file's text as UTF-8, after any byte-order mark.
    pub bytes: Range<usize>,
    #[serde(skip)]
    pub(crate) source: FileId,
}

/// A location that helps to explain a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Label {
    pub message: String,
    pub location: Location,
}

/// An edit that would fix the cause of a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    pub message: String,
    pub location: Location,
    pub replacement: String,
}

impl Report {
    pub(crate) fn new(context: &Context) -> Self {
        if context.diagnostics.is_empty() {
            return Self::default();
        }
        let sources = &context.sources;
        let mut report = Self::without_messages(sources);
        let damaged: Vec<FileRange> = context.damaged.iter().filter_map(|&span| sources.locate(span)).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        let mut shown: Vec<&Diagnostic> = context.diagnostics.iter().collect();
        shown.retain(|found| !is_follow_on(found, &damaged, sources) && seen.insert((found.span, &found.message)));
        let excess = shown.len() > MAX_DIAGNOSTICS;
        shown.sort_by_key(|found| (found.code != Code::LIMIT_EXCEEDED, !found.is_error()));
        shown.truncate(MAX_DIAGNOSTICS);
        shown.sort_by_cached_key(|found| get_reading_order(found.span, sources));
        report.messages = shown.into_iter().map(|found| report.resolve(found, sources)).collect();
        if let Some(last) = report.messages.last_mut().filter(|_| excess) {
            last.notes.push(format!("only {MAX_DIAGNOSTICS} diagnostics are shown"));
        }
        report
    }

    fn without_messages(sources: &SourceMap) -> Self {
        let files = sources.files().map(|(_, file)| ReportedFile {
            text: file.text.clone(),
            line_starts: OnceLock::new(),
            characters: OnceLock::new(),
        });
        Self { messages: Vec::new(), files: files.collect() }
    }

    /// Where a message about each span would point.
    pub(crate) fn locate(sources: &SourceMap, spans: impl Iterator<Item = Span>) -> Vec<Option<Location>> {
        let report = Self::without_messages(sources);
        spans.map(|span| report.resolve_location(sources.locate(span)?, sources)).collect()
    }

    /// Adds the messages of `other`, which must be a report on the same sources.
    #[cfg(feature = "project")]
    pub(crate) fn append(&mut self, other: Self) {
        self.messages.extend(other.messages);
        self.files = other.files;
    }

    /// Every message, in source order.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// Whether any message is an error.
    pub fn has_errors(&self) -> bool {
        self.messages.iter().any(|message| message.severity == Severity::Error)
    }

    /// Gives each warning the severity that `choose` returns for its code, or drops it.
    pub fn filter_warnings(&mut self, choose: impl Fn(&str) -> Option<Severity>) {
        self.messages.retain_mut(|message| {
            message.severity == Severity::Error
                || choose(message.code).map(|chosen| message.severity = chosen).is_some()
        });
    }

    #[cfg(feature = "project")]
    pub(crate) fn retain(&mut self, keep: impl FnMut(&mut Message) -> bool) {
        self.messages.retain_mut(keep);
    }

    fn resolve(&self, diagnostic: &Diagnostic, sources: &SourceMap) -> Message {
        let locate = |span| self.resolve_location(sources.locate(span)?, sources);
        let label = |span, message: String| Some(Label { message, location: locate(span)? });
        let mut labels: Vec<Label> =
            diagnostic.labels.iter().filter_map(|(span, text)| label(*span, text.clone())).collect();
        for (expansion, spelling) in sources.expansions_of(diagnostic.span).take(MAX_SHOWN_MACROS) {
            labels.extend(label(spelling, format!("in the macro `{}`", sources.text(expansion.name))));
        }
        labels.extend(
            walk_include_chain(diagnostic.span, sources).filter_map(|span| label(span, "included here".to_owned())),
        );
        // An edit at a macro's call would not fix its body.
        let suggestions = diagnostic.fixes.iter().filter_map(|fix| {
            let range = if fix.span.start == fix.span.end {
                sources.locate(fix.span)
            } else {
                sources.locate_spelling(fix.span)
            };
            let location = self.resolve_location(range?, sources)?;
            Some(Suggestion { message: fix.title.clone(), location, replacement: fix.replacement.clone() })
        });
        Message {
            severity: diagnostic.severity,
            code: diagnostic.code.id(),
            message: diagnostic.message.clone(),
            location: locate(diagnostic.span),
            labels,
            notes: diagnostic.notes.clone(),
            suggestions: suggestions.collect(),
        }
    }

    fn resolve_location(&self, FileRange { file: source, bytes }: FileRange, sources: &SourceMap) -> Option<Location> {
        let (file, lines) = (sources.file(source), self.files.get(source)?);
        let directive =
            file.line_directives[..file.line_directives.partition_point(|line| line.offset < bytes.start)].last();
        let position = |offset: usize| {
            let index = lines.line_index(offset);
            let line = index as i64 + 1 + directive.map_or(0, |directive| directive.shift);
            (
                line.max(0) as usize,
                lines.count_characters_before(offset) - lines.count_characters_before(lines.line_starts()[index]) + 1,
            )
        };
        let ((line, column), (end_line, end_column)) = (position(bytes.start), position(bytes.end));
        let file = directive.and_then(|directive| directive.name.as_deref()).unwrap_or(&file.name).to_owned();
        Some(Location { file, line, column, end_line, end_column, bytes, source })
    }
}

/// The `#include` paths that lead to `span`, innermost first.
fn walk_include_chain(span: Span, sources: &SourceMap) -> impl Iterator<Item = Span> {
    let step = |span: &Span| sources.file(sources.locate(*span)?.file).included_at;
    std::iter::successors(step(&span), step)
}

fn get_reading_order(span: Span, sources: &SourceMap) -> (bool, Vec<(FileId, usize)>) {
    let ranges = std::iter::once(span).chain(walk_include_chain(span, sources)).filter_map(|span| sources.locate(span));
    let mut path: Vec<_> = ranges.map(|range| (range.file, range.bytes.start)).collect();
    path.reverse();
    (path.is_empty(), path)
}

/// Whether `diagnostic` is only a consequence of a syntax error.
fn is_follow_on(diagnostic: &Diagnostic, damaged: &[FileRange], sources: &SourceMap) -> bool {
    if damaged.is_empty() || Code::is_syntactic(diagnostic.code) {
        return false;
    }
    let inside = |at: FileRange| {
        damaged
            .iter()
            .any(|range| range.file == at.file && (range.bytes.start..=range.bytes.end).contains(&at.bytes.start))
    };
    !diagnostic.is_error() || sources.locate(diagnostic.span).is_some_and(inside)
}
