//! The qualifiers of a declaration, as written (§4.3 to §4.12).

use super::layout::{Key, Layout};
use crate::ast::{List, Name, Precision, Qualifier, QualifierKind, QualifierWord, QualifierWord::*};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{Flags, Interpolation, Qualifiers};
use crate::lower::reporter::Reporter;
use crate::lower::{Lowerer, features};
use crate::state::Format;

/// A set of qualifier keywords.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Words(u32);

impl Words {
    pub const NONE: Self = Self(0);
    pub const STORAGE: Self = Self::of(&[Const, In, Out, InOut, Attribute, Varying, Uniform, Buffer, Shared]);
    pub const INTERPOLATION: Self = Self::of(&[Smooth, Flat, NoPerspective]);
    pub const AUXILIARY: Self = Self::of(&[Centroid, Sample, Patch]);
    pub const MEMORY: Self = Self::of(&[Coherent, Volatile, Restrict, ReadOnly, WriteOnly]);

    pub const fn of(words: &[QualifierWord]) -> Self {
        match words {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn has(self, word: QualifierWord) -> bool {
        self.0 >> word as u32 & 1 != 0
    }

    pub fn has_any(self, words: Self) -> bool {
        self.0 & words.0 != 0
    }
}

/// The qualifiers of one declaration, as the source has them.
pub struct Written<'a> {
    list: &'a [Qualifier],
    pub words: Words,
    pub precision: Option<(Precision, Span)>,
    /// `subroutine`, with the types that it lists.
    pub subroutine: Option<(List<Name>, Span)>,
    pub layout: Layout,
}

impl Written<'_> {
    pub fn has(&self, word: QualifierWord) -> bool {
        self.words.has(word)
    }

    /// The span of the first of `words` that is written.
    pub fn find_word_span(&self, words: Words) -> Span {
        let is_match = |qualifier: &&Qualifier| matches!(qualifier.kind, QualifierKind::Word(word) if words.has(word));
        self.list.iter().find(is_match).map_or(Span::default(), |qualifier| qualifier.span)
    }

    /// Reports and removes each keyword outside `words` and each layout qualifier outside `keys`.
    /// `what` describes the declaration.
    #[inline]
    pub fn restrict(&mut self, reporter: &mut Reporter<'_>, words: Words, keys: &[Key], what: &str) {
        if self.words.and(words) != words || !self.layout.is_empty() || self.subroutine.is_some() {
            self.remove_misplaced(reporter, words, keys, what);
        }
    }

    fn remove_misplaced(&mut self, reporter: &mut Reporter<'_>, words: Words, keys: &[Key], what: &str) {
        for &Qualifier { kind, span } in self.list {
            match kind {
                QualifierKind::Word(word) if !words.has(word) => reporter.report_misplaced(word.text(), span, what),
                QualifierKind::Subroutine(_) if self.subroutine.is_some() => {
                    reporter.report_misplaced("subroutine", span, what)
                }
                _ => {}
            }
        }
        self.words.0 &= words.0;
        for item in self.layout.remove_all_but(keys) {
            let word = reporter.text(item.name.symbol).to_owned();
            reporter.report_misplaced(&word, item.name.span, what);
        }
    }

    pub fn reject_precision(&self, reporter: &mut Reporter<'_>, what: &str) {
        if let Some((precision, span)) = self.precision {
            reporter.report_misplaced(precision.text(), span, what);
        }
    }

    /// The qualifiers that mean the same wherever they stand.
    pub fn qualifiers(&self) -> Qualifiers {
        if self.list.is_empty() {
            return Qualifiers::default();
        }
        #[rustfmt::skip]
        const FLAGS: [(QualifierWord, Flags); 9] = [
            (Const, Flags::CONST), (Centroid, Flags::CENTROID), (Sample, Flags::SAMPLE), (Patch, Flags::PATCH),
            (Coherent, Flags::COHERENT), (Volatile, Flags::VOLATILE), (Restrict, Flags::RESTRICT),
            (ReadOnly, Flags::READ_ONLY), (WriteOnly, Flags::WRITE_ONLY),
        ];
        let modes = [
            (Smooth, Interpolation::Smooth),
            (Flat, Interpolation::Flat),
            (NoPerspective, Interpolation::NoPerspective),
        ];
        Qualifiers {
            interpolation: modes.into_iter().find(|mode| self.has(mode.0)).map(|mode| mode.1),
            precise: self.has(Precise),
            invariant: self.has(Invariant),
            location: self.layout.value(Key::Location),
            component: self.layout.value(Key::Component),
            binding: self.layout.value(Key::Binding),
            offset: self.layout.value(Key::Offset),
            align: self.layout.value(Key::Align),
            index: self.layout.value(Key::Index),
            set: self.layout.value(Key::Set),
            format: self.layout.value(Key::Format).map(|index| Format::ALL[index as usize]),
            flags: FLAGS.into_iter().filter(|flag| self.has(flag.0)).map(|flag| flag.1).collect(),
            ..Qualifiers::default()
        }
    }
}

/// The position that a qualifier must keep before GLSL 4.20, if it has one (GLSL 4.10 §4.7).
fn get_rank(kind: QualifierKind) -> Option<u8> {
    Some(match kind {
        QualifierKind::Word(Precise) => 0,
        QualifierKind::Word(Invariant) => 1,
        QualifierKind::Word(word) if Words::INTERPOLATION.has(word) => 2,
        QualifierKind::Layout(_) => 3,
        QualifierKind::Word(word) if Words::AUXILIARY.has(word) => 4,
        QualifierKind::Word(Const) => 5,
        QualifierKind::Word(word) if Words::STORAGE.has(word) => 6,
        QualifierKind::Precision(_) => 7,
        QualifierKind::Word(_) | QualifierKind::Subroutine(_) => return None,
    })
}

fn get_spelling(kind: QualifierKind) -> &'static str {
    match kind {
        QualifierKind::Word(word) => word.text(),
        QualifierKind::Precision(precision) => precision.text(),
        QualifierKind::Layout(_) => "layout",
        QualifierKind::Subroutine(_) => "subroutine",
    }
}

impl<'a> Lowerer<'a> {
    #[inline]
    pub(super) fn lower_qualifiers(&mut self, list: List<Qualifier>) -> Written<'a> {
        let list = &self.ast[list];
        let mut written =
            Written { list, words: Words::NONE, precision: None, subroutine: None, layout: Layout::default() };
        if !list.is_empty() {
            self.read_qualifiers(&mut written);
        }
        written
    }

    fn read_qualifiers(&mut self, written: &mut Written) {
        let mut ranked: [Option<Qualifier>; 8] = [None; 8];
        for &qualifier in written.list {
            if let Some(rank) = get_rank(qualifier.kind) {
                self.check_order(qualifier, rank.into(), &ranked);
                ranked[usize::from(rank)] = Some(qualifier);
            }
            match qualifier.kind {
                QualifierKind::Word(word) => written.words = written.words.and(Words::of(&[word])),
                QualifierKind::Precision(precision) => written.precision = Some((precision, qualifier.span)),
                QualifierKind::Subroutine(_) if written.subroutine.is_some() => {
                    self.reporter.error(Code::QUALIFIER_ORDER, qualifier.span, "`subroutine` is written twice");
                }
                QualifierKind::Subroutine(types) => written.subroutine = Some((types, qualifier.span)),
                QualifierKind::Layout(items) => self.read_layout(items, &mut written.layout),
            }
        }
    }

    fn check_order(&mut self, Qualifier { kind, span }: Qualifier, rank: usize, ranked: &[Option<Qualifier>]) {
        let word = get_spelling(kind);
        let is_layout = matches!(kind, QualifierKind::Layout(_));
        if let Some(earlier) = ranked[rank] {
            if is_layout {
                self.reporter.require(features::ANY_QUALIFIER_ORDER, span, "a second `layout`");
                return;
            }
            let message = match get_spelling(earlier.kind) {
                same if same == word => format!("`{word}` is written twice"),
                other => format!("`{word}` cannot go with `{other}`"),
            };
            return self.reporter.error(Code::QUALIFIER_ORDER, span, message);
        }
        let must_follow = |earlier: &&Qualifier| !matches!(earlier.kind, QualifierKind::Layout(_));
        if let Some(earlier) = ranked[rank + 1..].iter().flatten().find(must_follow)
            && !self.setup.meets(features::ANY_QUALIFIER_ORDER)
            && !self.setup.is_header
        {
            let message =
                format!("`{word}` must come before `{}` in {}", get_spelling(earlier.kind), self.setup.dialect.version);
            self.reporter.report_tolerable(Diagnostic::new(Code::QUALIFIER_ORDER, span, message));
        }
    }
}
