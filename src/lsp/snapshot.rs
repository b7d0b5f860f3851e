//! One check of a shader, and what stands at each location of its files.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use cranelift_entity::EntityRef;
use gen_lsp_types::{self as lsp, Position};
use line_index::WideEncoding;

use super::text::{Lines, word_at};
use crate::ast::{DeclarationKind, Unit};
use crate::diagnostics::{FileId, FileRange, SourceMap, Span};
use crate::hir::{Index, Module, Role, Target};
use crate::language::{Interner, Symbol};
use crate::preprocess::MacroId;
use crate::project::Analysis;

pub struct Snapshot {
    pub analysis: Analysis,
    /// By `FileId`. Generated source has none.
    paths: Vec<Option<PathBuf>>,
    lines: Vec<OnceCell<Lines>>,
    encoding: Option<WideEncoding>,
}

/// Something that a name can mean.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    Code(Target),
    /// An index into `Preprocessed::macros`.
    Macro(MacroId),
}

/// One location where an entity is named.
pub struct Mention {
    pub entity: Entity,
    pub span: Span,
    pub declares: bool,
}

impl Snapshot {
    /// `paths` has the key of each file of `analysis`.
    pub fn new(analysis: Analysis, paths: Vec<Option<PathBuf>>, encoding: Option<WideEncoding>) -> Self {
        Self { analysis, lines: paths.iter().map(|_| OnceCell::new()).collect(), paths, encoding }
    }

    pub fn sources(&self) -> &SourceMap {
        &self.analysis.checked.context.sources
    }

    pub fn names(&self) -> &Interner {
        &self.analysis.checked.context.names
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        self.names().text(symbol)
    }

    pub fn unit(&self) -> &Unit {
        &self.analysis.checked.units[0]
    }

    /// Absent when the source was too broken to lower.
    pub fn module(&self) -> Option<&Module> {
        self.analysis.checked.modules.first()
    }

    pub fn index(&self) -> Option<&Index> {
        self.analysis.checked.indexes.first()
    }

    pub fn path(&self, file: FileId) -> Option<&Path> {
        self.paths[file.index()].as_deref()
    }

    /// The first reading of `path`.
    pub fn file_of(&self, path: &Path) -> Option<FileId> {
        self.sources().files().map(|(id, _)| id).find(|&id| self.path(id) == Some(path))
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.sources().file(file).text
    }

    pub fn lines(&self, file: FileId) -> &Lines {
        self.lines[file.index()].get_or_init(|| Lines::new(self.text(file), self.encoding))
    }

    pub fn range(&self, location: &FileRange) -> lsp::Range {
        self.lines(location.file).range(location.bytes.clone())
    }

    /// Every mention of every entity, macros first.
    pub fn mentions(&self) -> impl Iterator<Item = Mention> {
        self.mentions_where(|_| true)
    }

    fn mentions_where(&self, filter: impl Fn(Span) -> bool + Copy) -> impl Iterator<Item = Mention> {
        let source = &self.unit().preprocessed;
        let definitions = source.macros.iter().map(|(index, definition)| (definition.name, index, true));
        let macros = definitions.chain(source.macro_uses.iter().map(|&(span, index)| (span, index, false)));
        let macros = macros.filter(move |found| filter(found.0)).map(|(span, index, declares)| Mention {
            entity: Entity::Macro(index),
            span,
            declares,
        });
        let references =
            self.index().into_iter().flat_map(|index| &index.references).filter(move |found| filter(found.span));
        macros.chain(references.map(|found| Mention {
            entity: Entity::Code(found.target.clone()),
            span: found.span,
            declares: found.role == Role::Declaration,
        }))
    }

    /// Where `entity` is declared. A function's definition comes before its prototypes.
    pub fn declarations(&self, entity: &Entity) -> Vec<Span> {
        let target = match entity {
            Entity::Macro(index) => return vec![self.unit().preprocessed.macros[*index].name],
            Entity::Code(target) => target,
        };
        let references = self.index().into_iter().flat_map(|index| &index.references);
        let mut spans: Vec<Span> = references
            .filter(|found| found.role == Role::Declaration && found.target == *target)
            .map(|found| found.span)
            .collect();
        let is_definition = |span: Span| {
            let defines = |kind| matches!(kind, DeclarationKind::Function(function) if function.body.is_some() && function.name.span == span);
            self.unit().ast.items.iter().any(|item| defines(item.kind))
        };
        if spans.len() > 1 {
            spans.sort_by_cached_key(|&span| !is_definition(span));
        }
        spans
    }

    /// The path and bytes at which the name at `span` is written, unless it is in generated source.
    pub fn written(&self, span: Span) -> Option<(&Path, FileRange)> {
        let location = self.sources().locate_spelling(span)?;
        Some((self.path(location.file)?, location))
    }
}

/// A location in one file of a snapshot.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub snapshot: &'a Snapshot,
    pub file: FileId,
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(snapshot: &'a Snapshot, file: FileId, position: Position) -> Self {
        Self { snapshot, file, offset: snapshot.lines(file).offset(snapshot.text(file), position) }
    }

    pub fn text(&self) -> &'a str {
        self.snapshot.text(self.file)
    }

    pub fn word(&self) -> Range<usize> {
        word_at(self.text(), self.offset)
    }

    /// Bytes of this file as a span.
    pub fn span(&self, bytes: Range<usize>) -> Span {
        let start = self.snapshot.sources().file(self.file).start;
        Span { start: start + bytes.start as u32, end: start + bytes.end as u32 }
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp::Range {
        self.snapshot.lines(self.file).range(bytes)
    }

    /// The bytes of this file at which the reader sees `span`.
    pub fn bytes(&self, span: Span) -> Option<Range<usize>> {
        self.snapshot
            .sources()
            .locate(span)
            .filter(|location| location.file == self.file)
            .map(|location| location.bytes)
    }

    /// What the word here names. In a macro's body, it is what the word meant when the macro was first used.
    pub fn mention(&self) -> Option<Mention> {
        let (word, sources) = (self.word(), self.snapshot.sources());
        let (span, location) = (self.span(word.clone()), FileRange { file: self.file, bytes: word.clone() });
        let in_macro = |found: Span| found.is_expanded() && sources.locate_spelling(found).as_ref() == Some(&location);
        let is_in_definition = || {
            self.snapshot
                .unit()
                .preprocessed
                .macros
                .values()
                .any(|it| (it.span.start..it.span.end).contains(&span.start))
        };
        if word.is_empty() {
            return None;
        }
        let direct = self.snapshot.mentions_where(|found| found == span).next();
        direct.or_else(|| is_in_definition().then(|| self.snapshot.mentions_where(in_macro).next())?)
    }

    /// The file of the `#include` whose path is here.
    pub fn include(&self) -> Option<FileId> {
        let here = self.span(self.offset..self.offset).start;
        self.snapshot
            .unit()
            .preprocessed
            .includes
            .iter()
            .find(|(span, _)| (span.start..=span.end).contains(&here))
            .map(|found| found.1)
    }

    /// Whether the compiler had read `span` when it came here.
    pub fn follows(&self, span: Span) -> bool {
        let sources = self.snapshot.sources();
        let route = |span: Span| {
            let outward = |location: &FileRange| sources.locate(sources.file(location.file).included_at?);
            std::iter::successors(sources.locate(span), outward)
        };
        let here = self.span(self.offset..self.offset);
        let order = |there: FileRange| {
            route(here)
                .find(|location| location.file == there.file)
                .map(|location| there.bytes.end < location.bytes.start)
        };
        route(span).find_map(order).unwrap_or(true)
    }
}
