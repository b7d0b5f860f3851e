//! The signatures of the call that is being typed.

use gen_lsp_types::{self as lsp, ParameterInformation, SignatureHelp, SignatureInformation};

use super::capabilities::ClientSupport;
use super::snapshot::{Cursor, Entity, Snapshot};
use super::text::line_start;
use super::{builtins, describe};
use crate::hir::Target;
use crate::language::Interner;
use crate::preprocess::{self, TokenKind};

/// How far back from the cursor a call may start.
const WINDOW: usize = 8192;

/// The parentheses that the cursor is in.
pub struct OpenCall {
    /// The word before them.
    pub name: std::ops::Range<usize>,
    pub argument: usize,
}

/// Read from the tokens, because a call that is half typed has no node.
pub fn open_call(cursor: Cursor<'_>) -> Option<OpenCall> {
    let text = cursor.text();
    let start = line_start(text, text.floor_char_boundary(cursor.offset.saturating_sub(WINDOW)));
    let tokens =
        preprocess::tokenize(&text[start..cursor.offset], start as u32, &mut Interner::default(), &mut Vec::new());
    let (mut depth, mut argument) = (0_usize, 0);
    for pair in tokens.windows(2).rev() {
        match pair[1].kind {
            TokenKind::Semicolon | TokenKind::OpenBrace | TokenKind::CloseBrace => break,
            TokenKind::CloseParen | TokenKind::CloseBracket => depth += 1,
            TokenKind::Comma if depth == 0 => argument += 1,
            TokenKind::OpenParen | TokenKind::OpenBracket if depth > 0 => depth -= 1,
            TokenKind::OpenParen if pair[0].kind == TokenKind::Word => {
                return Some(OpenCall { name: pair[0].span.start as usize..pair[0].span.end as usize, argument });
            }
            TokenKind::OpenParen | TokenKind::OpenBracket => argument = 0,
            _ => {}
        }
    }
    None
}

pub fn create_help(
    cursor: Cursor<'_>,
    client: &ClientSupport,
    builtins: &mut builtins::Cache,
) -> Option<SignatureHelp> {
    let (snapshot, call) = (cursor.snapshot, open_call(cursor)?);
    let name = &cursor.text()[call.name.clone()];
    let mut signatures = declared(snapshot, name);
    signatures.extend(
        builtins.of(snapshot).signatures(name).iter().map(|label| signature(label.clone(), builtins::summary(name))),
    );
    if !client.parameter_offsets {
        signatures.iter_mut().for_each(replace_offsets_with_text);
    }
    let chosen = Cursor { offset: call.name.start, ..cursor }
        .mention()
        .and_then(|mention| describe::entity(snapshot, &mention.entity));
    let fits = |candidate: &SignatureInformation| candidate.parameters.as_ref().map_or(0, Vec::len) > call.argument;
    let exact = signatures.iter().position(|candidate| Some(&candidate.label) == chosen.as_ref() && fits(candidate));
    let active = exact.or_else(|| signatures.iter().position(fits)).unwrap_or(0);
    let active_parameter = Some(lsp::ActiveParameter::Int(call.argument as u32));
    (!signatures.is_empty()).then_some(SignatureHelp {
        signatures,
        active_signature: Some(active as u32),
        active_parameter,
    })
}

fn replace_offsets_with_text(signature: &mut SignatureInformation) {
    for parameter in signature.parameters.iter_mut().flatten() {
        if let lsp::ParameterInformationLabel::Tuple((start, end)) = parameter.label {
            let text = signature.label[start as usize..end as usize].to_owned();
            parameter.label = lsp::ParameterInformationLabel::String(text);
        }
    }
}

/// The shader's own macro, functions or struct of this name.
fn declared(snapshot: &Snapshot, name: &str) -> Vec<SignatureInformation> {
    let Some(symbol) = snapshot.names().get(name) else { return Vec::new() };
    let list = |items: Vec<&str>| format!("{name}({})", items.join(", "));
    let definition = snapshot.unit().preprocessed.macros.values().rfind(|definition| definition.symbol == symbol);
    if let Some((definition, parameters)) =
        definition.and_then(|definition| Some((definition, definition.parameters.as_ref()?)))
    {
        let label = list(parameters.iter().map(|&parameter| snapshot.name(parameter)).collect());
        return vec![signature(label, describe::comment(snapshot, definition.name))];
    }
    let mut signatures: Vec<SignatureInformation> = Vec::new();
    for declared in
        snapshot.index().into_iter().flat_map(|index| &index.declarations).filter(|declared| declared.name == symbol)
    {
        let text = describe::entity(snapshot, &Entity::Code(declared.target.clone())).unwrap_or_default();
        let label = match declared.target {
            Target::Function(_) => text,
            Target::Struct(_) => list(text.lines().filter_map(|line| line.trim().strip_suffix(';')).collect()),
            _ => continue,
        };
        if signatures.iter().all(|known| known.label != label) {
            signatures.push(signature(label, describe::comment(snapshot, declared.span)));
        }
    }
    signatures
}

fn signature(label: String, documentation: Option<String>) -> SignatureInformation {
    let mut start = label.find('(').map_or(0, |open| open + 1);
    let parameter = |text: &str| {
        let offsets = (start as u32, (start + text.len()) as u32);
        start += text.len() + ", ".len();
        ParameterInformation { label: lsp::ParameterInformationLabel::Tuple(offsets), documentation: None }
    };
    let inside = label.split_once('(').map_or("", |(_, rest)| rest.trim_end_matches(')'));
    let parameters = Some(inside.split(", ").filter(|text| !text.is_empty()).map(parameter).collect());
    SignatureInformation {
        label,
        documentation: documentation.map(lsp::Documentation::String),
        parameters,
        active_parameter: None,
    }
}
