//! The built-in names of a dialect and stage, from the checker's own tables, with a line about each.

use gen_lsp_types::{CompletionItem, CompletionItemKind as Kind, Documentation};
use rustc_hash::FxHashMap;

use super::snapshot::Snapshot;
use crate::hir::Types;
use crate::language::{Dialect, Interner, Keyword, Stage, Word};
use crate::lower::builtins::{self, BuiltinFunction, CONSTANTS, Setup, VARIABLES};
pub use crate::lower::layout_names;

/// Each line is some patterns, a colon and a sentence. The first line with a pattern that fits a name is about it.
const SUMMARIES: &str = include_str!("builtins.txt");

pub fn summary(name: &str) -> Option<String> {
    let fits = |pattern: &str| match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name.trim_end_matches("ARB").trim_end_matches("EXT").trim_end_matches("OES"),
    };
    let mut lines = SUMMARIES.lines().filter_map(|line| line.split_once(": "));
    lines.find(|(patterns, _)| patterns.split(' ').any(fits)).map(|(_, sentence)| sentence.to_owned())
}

pub fn item(label: &str, kind: Kind, detail: Option<String>) -> CompletionItem {
    CompletionItem { label: label.to_owned(), kind: Some(kind), detail, ..CompletionItem::default() }
}

pub struct Builtins {
    /// Functions, variables, constants, types and keywords.
    pub items: Vec<CompletionItem>,
    signatures: FxHashMap<&'static str, Vec<String>>,
}

/// Keeps the built-ins that were last asked for.
#[derive(Default)]
pub struct Cache(Option<((Dialect, Option<Stage>), Builtins)>);

impl Cache {
    pub fn of(&mut self, snapshot: &Snapshot) -> &Builtins {
        let source = &snapshot.unit().preprocessed;
        let key = (source.dialect, source.stage);
        self.0.take_if(|cached| cached.0 != key);
        &self.0.get_or_insert_with(|| (key, Builtins::new(&Setup::new(key.0, key.1)))).1
    }
}

impl Builtins {
    fn new(setup: &Setup) -> Self {
        let documented = |name: &str, kind, detail| CompletionItem {
            documentation: summary(name).map(Documentation::String),
            ..item(name, kind, Some(detail))
        };
        let (mut items, mut signatures) = (Vec::new(), FxHashMap::default());
        let (types, names) = (Types::default(), Interner::default());
        for function in BuiltinFunction::all().filter(|function| function.availability.find_missing(setup).is_none()) {
            let (mut overloads, mut arrays) = (Vec::new(), Types::default());
            function.visit_overloads(setup, None, &mut arrays, &mut |signature, missing| {
                overloads.extend(missing.is_none().then(|| signature.clone()));
                false
            });
            let texts: Vec<String> =
                overloads.iter().map(|signature| signature.text(function.name, &arrays, &names)).collect();
            items.extend(texts.first().map(|first| documented(function.name, Kind::Function, first.clone())));
            signatures.insert(function.name, texts);
        }
        for variable in VARIABLES.iter().filter(|variable| variable.availability.find_missing(setup).is_none()) {
            let element = match variable.kind {
                builtins::Kind::Plain(ty) => types.name(ty, &names),
                builtins::Kind::Struct(name, _) => name.to_owned(),
                builtins::Kind::Vertices => "gl_PerVertex".to_owned(),
            };
            items.push(documented(variable.name, Kind::Variable, element + variable.array.map_or("", |_| "[]")));
        }
        let constants = CONSTANTS.iter().filter(|constant| constant.availability.find_missing(setup).is_none());
        items.extend(constants.map(|constant| item(constant.name, Kind::Constant, Some(constant.value.to_string()))));
        let keyword = |(text, keyword): (&str, Keyword)| {
            item(text, if matches!(keyword, Keyword::Type(_)) { Kind::Class } else { Kind::Keyword }, None)
        };
        items.extend(Word::keywords(&setup.dialect).map(keyword));
        items.sort_by(|a, b| a.label.cmp(&b.label));
        items.dedup_by(|a, b| a.label == b.label);
        Self { items, signatures }
    }

    pub fn signatures(&self, function: &str) -> &[String] {
        self.signatures.get(function).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_has_a_summary() {
        let names = BuiltinFunction::all()
            .map(|it| it.name)
            .chain(VARIABLES.iter().map(|it| it.name))
            .chain(CONSTANTS.iter().map(|it| it.name));
        assert_eq!(names.filter(|name| summary(name).is_none()).collect::<Vec<_>>(), [""; 0]);
    }
}
