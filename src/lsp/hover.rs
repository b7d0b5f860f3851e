//! What is shown for the name under the pointer.

use gen_lsp_types::{Contents, Hover, MarkupContent, MarkupKind};

use super::capabilities::ClientSupport;
use super::snapshot::{Cursor, Entity, Mention};
use super::{builtins, describe};
use crate::hir::Target;
use crate::preprocess::{self, Token};

/// The most overloads that are listed for a call that matches none.
const MAX_OVERLOADS: usize = 12;

/// One paragraph of a hover.
enum Section {
    Code(String),
    Prose(String),
    /// Our own text, which reads well both as Markdown and as plain text.
    Summary(String),
}

pub fn create_hover(cursor: Cursor<'_>, client: &ClientSupport, builtins: &mut builtins::Cache) -> Option<Hover> {
    let sections = match (cursor.include(), cursor.mention()) {
        (Some(file), _) => vec![Section::Prose(cursor.snapshot.path(file)?.to_string_lossy().into_owned())],
        (None, Some(mention)) => of_mention(cursor, &mention, builtins),
        (None, None) => vec![Section::Code(type_here(cursor)?)],
    };
    let format_section = |section| match section {
        Section::Code(text) if client.markdown_hover => code(&text),
        Section::Prose(text) if client.markdown_hover => prose(&text),
        Section::Summary(text) | Section::Code(text) | Section::Prose(text) => text,
    };
    let value = sections.into_iter().map(format_section).collect::<Vec<_>>().join("\n\n");
    let kind = if client.markdown_hover { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let contents = Contents::MarkupContent(MarkupContent { kind, value });
    Some(Hover { contents, range: Some(cursor.range(cursor.word())) })
}

fn of_mention(cursor: Cursor<'_>, mention: &Mention, builtins: &mut builtins::Cache) -> Vec<Section> {
    let (snapshot, word) = (cursor.snapshot, &cursor.text()[cursor.word()]);
    let declaration = describe::entity(snapshot, &mention.entity).unwrap_or_else(|| {
        let overloads = builtins.of(snapshot).signatures(word);
        let more =
            (overloads.len() > MAX_OVERLOADS).then(|| format!("// and {} more", overloads.len() - MAX_OVERLOADS));
        overloads.iter().take(MAX_OVERLOADS).cloned().chain(more).collect::<Vec<_>>().join("\n")
    });
    let mut parts = vec![Section::Code(declaration.clone())];
    let declarations = snapshot.declarations(&mention.entity);
    let is_builtin = matches!(mention.entity, Entity::Code(Target::BuiltinFunction(..)))
        || declarations.iter().all(|&span| snapshot.written(span).is_none());
    let comment = declarations.iter().find_map(|&span| describe::comment(snapshot, span));
    parts.extend(builtins::summary(word).filter(|_| is_builtin).map(Section::Summary).or(comment.map(Section::Prose)));
    if let Some(expansion) = expansion(cursor, mention).filter(|text| !declaration.ends_with(text.as_str())) {
        parts.extend([Section::Prose("Expands to:".to_owned()), Section::Code(describe::abridge(&expansion))]);
    }
    parts
}

/// The tokens that a macro call in the file became.
fn expansion(cursor: Cursor<'_>, mention: &Mention) -> Option<String> {
    let snapshot = cursor.snapshot;
    if mention.declares || mention.span.is_expanded() || !matches!(mention.entity, Entity::Macro(_)) {
        return None;
    }
    let sources = snapshot.sources();
    let call = sources.call_at(mention.span)?;
    let is_in_call = |start: u32| (call.start..call.end).contains(&start);
    let is_from_call = |token: &&Token| match token.span.is_expanded() {
        true => sources.expansions_of(token.span).any(|(expansion, _)| is_in_call(expansion.call.start)),
        false => is_in_call(token.span.start),
    };
    let tokens = snapshot.unit().preprocessed.tokens.iter().skip_while(|token| !is_from_call(token));
    Some(preprocess::spell(&tokens.take_while(is_from_call).copied().collect::<Vec<_>>(), snapshot.names()))
}

/// The type of the swizzle or literal that ends with the word here.
fn type_here(cursor: Cursor<'_>) -> Option<String> {
    let (snapshot, word) = (cursor.snapshot, cursor.span(cursor.word()));
    let (_, ty) = snapshot
        .index()?
        .types
        .iter()
        .find(|(span, ty)| span.end == word.end && word.start < word.end && !ty.is_poison())?;
    Some(snapshot.module()?.types.name(*ty, snapshot.names()))
}

/// A fenced block that `text` cannot end early.
fn code(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest_run + 1));
    format!("{fence}glsl\n{text}\n{fence}")
}

/// Markdown that reads as `text` does.
fn prose(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len());
    let mut previous = '\n';
    for character in text.chars() {
        let starts_block = previous == '\n' && "#+-=".contains(character);
        if starts_block || "\\`*_[]<>&|~$".contains(character) {
            markdown.push('\\');
        }
        markdown.push(character);
        previous = character;
    }
    markdown
}
