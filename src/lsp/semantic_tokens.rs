//! Colours by meaning. Code that a conditional leaves out is a comment, which is how editors come to dim it.

use std::ops::Range;

use gen_lsp_types as lsp;

use super::legend::{BUILT_IN, DECLARATION, Kind, Legend, READ_ONLY};
use super::snapshot::{Cursor, Entity, Mention, Snapshot};
use super::workspace::View;
use crate::diagnostics::line_breaks;
use crate::hir::{Storage, Target};
use crate::language::{Keyword, Word};

pub fn encode_tokens(view: &View, range: Option<lsp::Range>, legend: &Legend) -> lsp::SemanticTokens {
    let cursor = Cursor { snapshot: &view.snapshot, file: view.file, offset: 0 };
    let requested = range.map_or(0..usize::MAX, |range| view.cursor(range.start).offset..view.cursor(range.end).offset);
    let mut tokens: Vec<_> =
        find_names(cursor).chain(find_keywords(cursor)).chain(find_inactive_lines(cursor)).collect();
    tokens.retain(|(bytes, ..)| requested.start < bytes.end && bytes.start < requested.end);
    tokens.sort_by_key(|(bytes, ..)| bytes.start);
    let mut data = Vec::with_capacity(tokens.len());
    let mut previous = lsp::Range::default();
    for (bytes, kind, modifiers) in tokens {
        let Some(token_type) = legend.encode_type(kind) else { continue };
        let range = cursor.range(bytes);
        if range.start >= previous.end && range.start.line == range.end.line && range.start < range.end {
            let delta_line = range.start.line - previous.start.line;
            data.push(lsp::SemanticToken {
                delta_line,
                delta_start: range.start.character - if delta_line == 0 { previous.start.character } else { 0 },
                length: range.end.character - range.start.character,
                token_type,
                token_modifiers_bitset: legend.encode_modifiers(modifiers),
            });
            previous = range;
        }
    }
    lsp::SemanticTokens { result_id: None, data }
}

type Token = (Range<usize>, Kind, u32);

fn find_names(cursor: Cursor<'_>) -> impl Iterator<Item = Token> {
    cursor.snapshot.mentions().filter_map(move |mention| {
        let location =
            cursor.snapshot.sources().locate_spelling(mention.span).filter(|location| location.file == cursor.file)?;
        let (kind, modifiers) = classify(cursor.snapshot, &mention)?;
        Some((location.bytes, kind, modifiers | if mention.declares { DECLARATION } else { 0 }))
    })
}

fn classify(snapshot: &Snapshot, mention: &Mention) -> Option<(Kind, u32)> {
    Some(match mention.entity {
        Entity::Macro(_) => (Kind::Macro, 0),
        Entity::Code(Target::Function(_)) => (Kind::Function, 0),
        Entity::Code(Target::BuiltinFunction(..)) => (Kind::Function, BUILT_IN),
        Entity::Code(Target::Struct(_)) => (Kind::Struct, 0),
        Entity::Code(Target::Field(..)) => (Kind::Property, 0),
        Entity::Code(Target::Variable(id)) => {
            let variable = &snapshot.module()?.variables[id];
            let built_in = if variable.is_predeclared() { BUILT_IN } else { 0 };
            match variable.storage {
                Storage::Parameter(_) => (Kind::Parameter, 0),
                Storage::Constant | Storage::Input | Storage::Uniform => (Kind::Variable, built_in | READ_ONLY),
                _ => (Kind::Variable, built_in),
            }
        }
    })
}

fn find_keywords(cursor: Cursor<'_>) -> impl Iterator<Item = Token> {
    let source = &cursor.snapshot.unit().preprocessed;
    let kind = |text: &str| match Word::from_text(text).filter(|word| source.dialect.meets(word.requirement))?.keyword?
    {
        Keyword::Type(_) => Some(Kind::Type),
        _ => Some(Kind::Keyword),
    };
    let by_symbol: Vec<Option<Kind>> = cursor.snapshot.names().texts_from(0).map(kind).collect();
    source.tokens.iter().filter(|token| !token.span.is_expanded()).filter_map(move |token| {
        let kind = by_symbol[token.word()?.index()]?;
        Some((cursor.bytes(token.span)?, kind, 0))
    })
}

fn find_inactive_lines(cursor: Cursor<'_>) -> impl Iterator<Item = Token> {
    let regions = cursor.snapshot.unit().preprocessed.inactive.iter().filter_map(move |&span| cursor.bytes(span));
    regions.flat_map(move |region| {
        let ends = line_breaks(&cursor.text()[region.clone()]).map(move |end| region.start + end).chain([region.end]);
        ends.scan(region.start, move |start, end| {
            let line = std::mem::replace(start, end)..end;
            Some((line.start..line.start + cursor.text()[line].trim_end().len(), Kind::Comment, 0))
        })
    })
}
