//! All the text of a compilation in one space of 32-bit positions, so that a span needs no file.
//!
//! Each reading of a file takes a range of the lower half. Each expansion of a macro takes a range of the upper
//! half, as long as the macro's body, so a position there tells both the token in the body and the call.

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

const FIRST_EXPANDED: u32 = 1 << 31;

/// A range of source. The default is "nowhere". Positions are not in source order across includes and macros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    /// The empty span at the end of this one.
    pub fn after(self) -> Self {
        Self { start: self.end, end: self.end }
    }

    /// Whether it starts in the body of an expanded macro.
    pub fn is_expanded(self) -> bool {
        self.start >= FIRST_EXPANDED
    }
}

/// One reading of a file: a header that is included twice has two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);
entity_impl!(FileId);

/// Bytes of one file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileRange {
    pub file: FileId,
    pub bytes: Range<usize>,
}

/// The offset after each line ending in `text`: LF, CRLF or a lone CR.
pub fn line_breaks(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at + 1)
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: Arc<str>,
    /// The position of its first byte.
    pub start: u32,
    pub included_at: Option<Span>,
    /// In order.
    pub line_directives: Vec<LineDirective>,
}

/// What `#line` says about the text after it.
#[derive(Clone, Debug)]
pub struct LineDirective {
    /// The byte of the file at which the directive ends.
    pub offset: usize,
    /// What to add to a line's real number.
    pub shift: i64,
    pub name: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Expansion {
    start: u32,
    /// The position of the macro's body in its definition.
    body_start: u32,
    /// The macro's name in its definition.
    pub name: Span,
    pub call: Span,
}

#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: PrimaryMap<FileId, SourceFile>,
    expansions: Vec<Expansion>,
    expanded_length: u32,
}

/// What [`SourceMap::append`] added to the positions of each half.
#[derive(Clone, Copy, Debug)]
pub struct PositionOffsets {
    files: u32,
    expansions: u32,
}

impl PositionOffsets {
    fn relocate_position(self, position: u32) -> u32 {
        match position {
            0 => 0,
            1..FIRST_EXPANDED => position + self.files,
            FIRST_EXPANDED.. => position + self.expansions,
        }
    }

    pub fn relocate_span(self, span: Span) -> Span {
        Span { start: self.relocate_position(span.start), end: self.relocate_position(span.end) }
    }
}

impl SourceMap {
    /// The last position that a file takes, or zero.
    fn get_last_position(&self) -> u32 {
        self.files.last().map_or(0, |(_, last)| last.start + last.text.len() as u32)
    }

    /// Adds the files and expansions of `other`. Returns `None` when the positions have run out.
    pub fn append(&mut self, other: &Self) -> Option<PositionOffsets> {
        let offsets = PositionOffsets { files: self.get_last_position(), expansions: self.expanded_length };
        let expanded_length = offsets.expansions + other.expanded_length;
        if offsets.files + other.get_last_position() >= FIRST_EXPANDED || expanded_length >= FIRST_EXPANDED {
            return None;
        }
        self.expanded_length = expanded_length;
        self.files.extend(other.files.values().map(|file| SourceFile {
            start: offsets.relocate_position(file.start),
            included_at: file.included_at.map(|span| offsets.relocate_span(span)),
            ..file.clone()
        }));
        self.expansions.extend(other.expansions.iter().map(|expansion| Expansion {
            start: offsets.relocate_position(expansion.start),
            body_start: offsets.relocate_position(expansion.body_start),
            name: offsets.relocate_span(expansion.name),
            call: offsets.relocate_span(expansion.call),
        }));
        Some(offsets)
    }

    /// Returns `None` when the positions have run out.
    pub fn add_file(&mut self, name: String, text: Arc<str>, included_at: Option<Span>) -> Option<FileId> {
        let start = self.get_last_position() + 1;
        (text.len() < (FIRST_EXPANDED - start) as usize)
            .then(|| self.files.push(SourceFile { name, text, start, included_at, line_directives: Vec::new() }))
    }

    /// Records a call of a macro, and returns what to add to positions in its `body`.
    pub fn add_expansion(&mut self, name: Span, body: Span, call: Span) -> Option<u32> {
        let start = FIRST_EXPANDED + self.expanded_length;
        self.expanded_length = start.checked_add(body.end - body.start + 1)? - FIRST_EXPANDED;
        self.expansions.push(Expansion { start, body_start: body.start, name, call });
        Some(start - body.start)
    }

    pub fn add_line_directive(&mut self, file: FileId, directive: LineDirective) {
        self.files[file].line_directives.push(directive);
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id]
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        self.files.iter()
    }

    fn expansion_at(&self, position: u32) -> Option<&Expansion> {
        self.expansions[..self.expansions.partition_point(|expansion| expansion.start <= position)].last()
    }

    /// The whole call of the macro whose name is at `name`.
    #[cfg(feature = "lsp")]
    pub fn call_at(&self, name: Span) -> Option<Span> {
        self.expansions.iter().map(|expansion| expansion.call).find(|call| call.start == name.start)
    }

    /// The expansions that `span` starts in, innermost first, each with the span in the macro's definition.
    pub fn expansions_of(&self, span: Span) -> impl Iterator<Item = (&Expansion, Span)> {
        let step = |span: Span| {
            let expansion = self.expansion_at(span.start)?;
            let ends_inside = self.expansion_at(span.end).is_some_and(|last| last.start == expansion.start);
            let length = if ends_inside { span.end.saturating_sub(span.start) } else { 0 };
            let start = expansion.body_start + (span.start - expansion.start);
            Some((expansion, Span { start, end: start + length }))
        };
        std::iter::successors(step(span), move |(expansion, _)| step(expansion.call))
    }

    /// Where the reader sees `span`: text that came from a macro's body stands at the outermost call.
    pub fn locate(&self, span: Span) -> Option<FileRange> {
        let Span { mut start, mut end } = span;
        while let Some(expansion) = self.expansion_at(start) {
            start = expansion.call.start;
        }
        while let Some(expansion) = self.expansion_at(end) {
            end = expansion.call.end;
        }
        if span.start == span.end {
            start = end;
        }
        let index = self.files.as_values_slice().partition_point(|file| file.start <= start).checked_sub(1)?;
        let id = FileId::new(index);
        let file = &self.files[id];
        let offset = |position: u32| file.text.floor_char_boundary(position.saturating_sub(file.start) as usize);
        Some(FileRange { file: id, bytes: offset(start)..offset(end.max(start)) })
    }

    /// Where the token at `span` is written, which may be in the definition of a macro.
    pub fn locate_spelling(&self, span: Span) -> Option<FileRange> {
        self.locate(self.expansions_of(span).next().map_or(span, |(_, spelling)| spelling))
    }

    /// The text that the reader sees at `span`.
    pub fn text(&self, span: Span) -> &str {
        self.locate(span).map_or("", |range| &self.file(range.file).text[range.bytes])
    }
}
