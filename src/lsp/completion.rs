//! Completion. The text before the cursor decides what kind of thing is expected, and the last check supplies them.

use std::path::Path;

use gen_lsp_types::{CompletionItem, CompletionItemKind as Kind, CompletionList};
use rustc_hash::FxHashSet;

use super::builtins::item;
use super::snapshot::{Cursor, Entity};
use super::text::{is_abbreviation, is_word_character, line_start, word_at};
use super::{builtins, describe, signature};
use crate::ast::{Expr, ExprKind, Node};
use crate::hir::{Declared, Storage, Target, Type, VulkanType};
use crate::language::{Extension, Version};
use crate::preprocess::DIRECTIVES;
use crate::project::Settings;

/// Beyond this many of the shader's own names, the client is told to ask again as the word grows.
const MAX_NAMES: usize = 300;
const SWIZZLE_SETS: [&str; 3] = ["xyzw", "rgba", "stpq"];

fn words<'a>(labels: impl IntoIterator<Item = &'a str>, kind: Kind) -> Vec<CompletionItem> {
    labels.into_iter().map(|label| item(label, kind, None)).collect()
}

/// `trigger` is the character that made the client ask, if one did.
pub fn complete(
    cursor: Cursor<'_>,
    settings: &Settings,
    trigger: Option<&str>,
    builtins: &mut builtins::Cache,
) -> CompletionList {
    let (text, start) = (cursor.text(), cursor.word().start);
    let (line, typed) = (&text[line_start(text, start)..cursor.offset], &text[start..cursor.offset]);
    let directive =
        line.trim_start().strip_prefix('#').and_then(|rest| in_directive(cursor, rest.trim_start(), settings));
    let is_in_comment = line.contains("//")
        || text[..start].rfind("/*").is_some_and(|open| {
            !text[open..start].contains("*/") && !text[line_start(text, open)..open].contains("//")
        });
    let mut is_incomplete = false;
    let items = match directive {
        Some(items) => items,
        None if is_in_comment || typed.starts_with(|first: char| first.is_ascii_digit()) => Vec::new(),
        None if let Some(before) = text[..start]
            .trim_end()
            .strip_suffix('.')
            .filter(|before| !before[line_start(before, before.len())..].contains("//")) =>
        {
            // Longer swizzles depend on what has been typed.
            is_incomplete = true;
            members(cursor, before.len(), typed).unwrap_or_default()
        }
        None if trigger.is_some() => Vec::new(),
        None if expects_layout_name(cursor) => words(builtins::layout_names(), Kind::Property),
        None => {
            let (mut items, seen) = in_scope(cursor, typed);
            is_incomplete = items.len() >= MAX_NAMES;
            items
                .extend(builtins.of(cursor.snapshot).items.iter().filter(|item| !seen.contains(&*item.label)).cloned());
            items
        }
    };
    CompletionList { is_incomplete, items, ..CompletionList::default() }
}

/// `None` where a directive takes ordinary names.
fn in_directive(cursor: Cursor<'_>, line: &str, settings: &Settings) -> Option<Vec<CompletionItem>> {
    let rest = line.trim_start_matches(is_word_character);
    let dialect = &cursor.snapshot.unit().preprocessed.dialect;
    Some(match &line[..line.len() - rest.len()] {
        _ if rest.is_empty() => words(DIRECTIVES, Kind::Keyword),
        "include" => rest
            .trim_start()
            .strip_prefix(['"', '<'])
            .map_or(Vec::new(), |typed| include_paths(cursor, typed, settings)),
        "version" => Version::list_all().map(|version| item(&version.directive_words(), Kind::Value, None)).collect(),
        "extension" if rest.contains(':') => words(["enable", "require", "warn", "disable"], Kind::Keyword),
        "extension" => words(Extension::ALL.iter().filter(|&&it| dialect.offers(it)).map(|it| it.name()), Kind::Module),
        "pragma" => words(["once", "shader_stage"], Kind::Keyword),
        _ => return None,
    })
}

fn include_paths(cursor: Cursor<'_>, typed: &str, settings: &Settings) -> Vec<CompletionItem> {
    let own = cursor.snapshot.path(cursor.file);
    let subdirectory = typed.rsplit_once('/').map_or("", |(directory, _)| directory);
    let directories =
        own.and_then(Path::parent).into_iter().chain(settings.include_directories.iter().map(|directory| &**directory));
    let paths = directories
        .filter_map(|directory| directory.join(subdirectory).read_dir().ok())
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let entry = |path: std::path::PathBuf| {
        let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.') && Some(&*path) != own)?;
        let mut item = item(name, if path.is_dir() { Kind::Folder } else { Kind::File }, None);
        // Clients end a word at a dot or a dash, which a file's name may hold.
        let range = cursor.range(cursor.offset - typed.rsplit('/').next()?.len()..cursor.offset);
        item.text_edit = Some(gen_lsp_types::TextEdit { range, new_text: name.to_owned() }.into());
        Some(item)
    };
    let mut items: Vec<CompletionItem> = paths.filter(|_| !typed.contains(['"', '>'])).filter_map(entry).collect();
    items.sort_by(|a, b| a.label.cmp(&b.label));
    items.dedup_by(|a, b| a.label == b.label);
    items
}

fn expects_layout_name(cursor: Cursor<'_>) -> bool {
    let text = cursor.text();
    text[..cursor.word().start].trim_end().ends_with(['(', ','])
        && signature::open_call(cursor).is_some_and(|call| &text[call.name] == "layout")
}

/// The declarations that are visible at the cursor, innermost first.
fn visible<'a>(cursor: Cursor<'a>) -> impl Iterator<Item = &'a Declared> {
    let here = cursor.span(cursor.offset..cursor.offset).start;
    // A block that is never closed ends at its last token, but the cursor after that is still in it.
    let last_token = cursor.span(0..cursor.text()[..cursor.offset].trim_end().len()).end;
    let is_open =
        move |end: u32| here < end || (end == last_token && !cursor.text()[..cursor.offset].trim_end().ends_with('}'));
    let in_scope = move |declared: &&Declared| match declared.scope {
        Some(scope) if !scope.is_expanded() => scope.start <= here && is_open(scope.end),
        Some(scope) => cursor.bytes(scope).is_some_and(|bytes| bytes.contains(&cursor.offset)),
        None => true,
    };
    let declarations = cursor.snapshot.index().into_iter().flat_map(|index| index.declarations.iter().rev());
    declarations.filter(in_scope).filter(move |declared| cursor.follows(declared.span))
}

fn in_scope<'a>(cursor: Cursor<'a>, typed: &str) -> (Vec<CompletionItem>, FxHashSet<&'a str>) {
    let snapshot = cursor.snapshot;
    let macros = snapshot.unit().preprocessed.macros.iter().rev().filter(|(_, it)| cursor.follows(it.name));
    let names = visible(cursor)
        .map(|it| (it.name, Entity::Code(it.target.clone())))
        .chain(macros.map(|(index, it)| (it.symbol, Entity::Macro(index))));
    let mut seen = FxHashSet::default();
    let mut names: Vec<(&str, Entity)> =
        names.map(|(symbol, entity)| (snapshot.name(symbol), entity)).filter(|name| seen.insert(name.0)).collect();
    let is_truncated = names.len() > MAX_NAMES;
    if is_truncated {
        names.sort_by_key(|name| (!name.0.starts_with(typed), !is_abbreviation(typed, name.0)));
    }
    let kind = |entity: &Entity| match entity {
        Entity::Macro(_) => Kind::Constant,
        Entity::Code(Target::Variable(id))
            if snapshot.module().is_some_and(|it| it.variables[*id].storage == Storage::Constant) =>
        {
            Kind::Constant
        }
        Entity::Code(Target::Variable(_) | Target::Field(..)) => Kind::Variable,
        Entity::Code(Target::Struct(_)) => Kind::Struct,
        Entity::Code(Target::Function(_) | Target::BuiltinFunction(..)) => Kind::Function,
    };
    let to_item = |(name, entity): &(&str, Entity)| {
        let detail = describe::entity(snapshot, entity)
            .and_then(|text| Some(text.lines().next()?.trim_end_matches(" {").chars().take(120).collect()));
        CompletionItem { sort_text: Some(format!("0{name}")), ..item(name, kind(entity), detail) }
    };
    (names.iter().take(MAX_NAMES).map(to_item).collect(), seen)
}

/// The type of the expression before the dot at the byte `dot`.
fn type_before(cursor: Cursor<'_>, dot: usize) -> Option<Type> {
    let (snapshot, ast) = (cursor.snapshot, &cursor.snapshot.unit().ast);
    let after_dot = cursor.span(dot + 1..dot + 1).start;
    let holds_dot = |item: &&crate::ast::Declaration| cursor.bytes(item.span).is_some_and(|bytes| bytes.contains(&dot));
    // The access whose member is the first to come after the dot.
    let mut nearest: Option<(u32, &Expr)> = None;
    for item in ast.items.iter().filter(holds_dot) {
        ast.walk(Node::Declaration(item), |node, _| {
            let (base, member) = match node {
                Node::Expression(&Expr { kind: ExprKind::Field { base, field }, .. }) => (&ast[base], field.span.start),
                Node::Expression(&Expr { kind: ExprKind::Method { base, method, .. }, .. }) => {
                    (&ast[base], ast[method].span.start)
                }
                _ => return true,
            };
            if member >= after_dot && nearest.is_none_or(|best| member < best.0) {
                nearest = Some((member, base));
            }
            true
        });
    }
    let base =
        nearest.map(|found| found.1).filter(|base| cursor.bytes(base.span).is_some_and(|bytes| bytes.end <= dot));
    let checked =
        base.and_then(|base| snapshot.index()?.types.iter().find(|entry| entry.0 == base.span)).map(|entry| entry.1);
    checked.filter(|ty| !ty.is_poison()).or_else(|| type_of_path(cursor, dot))
}

/// For a statement too broken to parse: the type of `name.member.member` that ends at `end`.
fn type_of_path(cursor: Cursor<'_>, end: usize) -> Option<Type> {
    let (snapshot, text) = (cursor.snapshot, &cursor.text()[..end]);
    let module = snapshot.module()?;
    let mut path = text[text.trim_end_matches(|last| is_word_character(last) || last == '.').len()..].split('.');
    let first = snapshot.names().get(path.next()?)?;
    let ty = match visible(cursor).find(|declared| declared.name == first)?.target {
        Target::Variable(id) => module.variables[id].ty,
        Target::Field(id, index) => module.types.structs[id].fields[index as usize].ty,
        _ => return None,
    };
    path.try_fold(ty, |ty, member| match ty {
        Type::Struct(id) => {
            Some(module.types.structs[id].fields.iter().find(|field| snapshot.name(field.name) == member)?.ty)
        }
        _ => None,
    })
}

fn members(cursor: Cursor<'_>, dot: usize, typed: &str) -> Option<Vec<CompletionItem>> {
    let (snapshot, text) = (cursor.snapshot, cursor.text());
    if text[word_at(text, dot).start..].starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let (ty, types) = (type_before(cursor, dot)?, &snapshot.module()?.types);
    let length = item("length", Kind::Method, Some("int length()".to_owned()));
    if let Type::Struct(id) | Type::Vulkan(VulkanType::Reference(id)) = ty {
        let member = |field: &crate::hir::Field| {
            item(snapshot.name(field.name), Kind::Field, Some(types.name(field.ty, snapshot.names())))
        };
        return Some(types.structs[id].fields.iter().map(member).collect());
    }
    Some(match ty.number() {
        Some(number) if number.columns == 1 => swizzles(number.rows.into(), typed),
        None if types.as_array(ty).is_none() => Vec::new(),
        _ => vec![length],
    })
}

/// The usual swizzles of a vector of `size`, and those that carry on what has been typed.
fn swizzles(size: usize, typed: &str) -> Vec<CompletionItem> {
    let mut labels = Vec::new();
    for set in SWIZZLE_SETS.map(|set| &set[..size]) {
        labels.extend(set.chars().map(String::from).chain((2..=size).map(|length| set[..length].to_owned())));
        if (1..=4).contains(&typed.len()) && typed.chars().all(|letter| set.contains(letter)) {
            labels.extend(
                set.chars()
                    .map(|next| format!("{typed}{next}"))
                    .filter(|label| label.len() <= 4)
                    .chain([typed.to_owned()]),
            );
        }
    }
    let mut seen = FxHashSet::default();
    let labels = labels.iter().filter(|label| seen.insert(*label)).enumerate();
    labels
        .map(|(rank, label)| CompletionItem { sort_text: Some(format!("{rank:02}")), ..item(label, Kind::Field, None) })
        .collect()
}
