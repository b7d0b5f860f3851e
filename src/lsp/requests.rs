//! The handler of each request about documents and the workspace.

use std::rc::Rc;

use gen_lsp_types as lsp;
use serde_json::Value;

use super::capabilities::APPLY_FIX_COMMAND;
use super::dispatch::{Dispatcher, State};
use super::error::HandlerError;
use super::transport::send_request;
use super::uri::to_document_key;
use super::workspace::View;
use super::{completion, diagnostics, folding, hover, navigation, rename, semantic_tokens, signature, symbols};

/// The result is null for a document that is not an open shader.
type Response<T> = Result<Option<T>, HandlerError>;

pub fn handle_request(state: &mut State, method: &str, params: Value) -> Result<Value, HandlerError> {
    Dispatcher::new(state, method, params)
        .on_request::<lsp::HoverRequest>(handle_hover)
        .on_request::<lsp::DefinitionRequest>(handle_definition)
        .on_request::<lsp::ReferencesRequest>(handle_references)
        .on_request::<lsp::DocumentHighlightRequest>(handle_highlight)
        .on_request::<lsp::PrepareRenameRequest>(handle_prepare_rename)
        .on_request::<lsp::RenameRequest>(handle_rename)
        .on_request::<lsp::CompletionRequest>(handle_completion)
        .on_request::<lsp::SignatureHelpRequest>(handle_signature_help)
        .on_request::<lsp::DocumentSymbolRequest>(handle_document_symbols)
        .on_request::<lsp::FoldingRangeRequest>(handle_folding_ranges)
        .on_request::<lsp::CodeActionRequest>(handle_code_actions)
        .on_request::<lsp::SemanticTokensRequest>(handle_semantic_tokens)
        .on_request::<lsp::SemanticTokensRangeRequest>(handle_semantic_tokens_range)
        .on_request::<lsp::WorkspaceSymbolRequest>(handle_workspace_symbols)
        .on_request::<lsp::ExecuteCommandRequest>(handle_command)
        .finish()
}

fn get_view(state: &mut State, document: &lsp::TextDocumentIdentifier) -> Option<Rc<View>> {
    state.workspace.get_view(&to_document_key(&document.uri))
}

fn handle_hover(state: &mut State, params: lsp::HoverParams) -> Response<lsp::Hover> {
    let target = params.text_document_position_params;
    let Some(view) = get_view(state, &target.text_document) else { return Ok(None) };
    Ok(hover::create_hover(view.cursor(target.position), &state.workspace.client, &mut state.builtins))
}

fn handle_definition(state: &mut State, params: lsp::DefinitionParams) -> Response<lsp::DefinitionResponse> {
    let target = params.text_document_position_params;
    let Some(view) = get_view(state, &target.text_document) else { return Ok(None) };
    let location = navigation::find_definition(&state.workspace, view.cursor(target.position));
    Ok(location.map(|location| lsp::Definition::Location(location).into()))
}

fn handle_references(state: &mut State, params: lsp::ReferenceParams) -> Response<Vec<lsp::Location>> {
    let target = params.text_document_position_params;
    let Some(view) = get_view(state, &target.text_document) else { return Ok(None) };
    Ok(navigation::find_references(&state.workspace, &view, view.cursor(target.position), &params.context))
}

fn handle_highlight(state: &mut State, params: lsp::DocumentHighlightParams) -> Response<Vec<lsp::DocumentHighlight>> {
    let target = params.text_document_position_params;
    let Some(view) = get_view(state, &target.text_document) else { return Ok(None) };
    Ok(navigation::find_highlights(view.cursor(target.position)))
}

fn handle_prepare_rename(state: &mut State, params: lsp::PrepareRenameParams) -> Response<lsp::PrepareRenameResult> {
    let target = params.text_document_position_params;
    let Some(view) = get_view(state, &target.text_document) else { return Ok(None) };
    Ok(Some(rename::prepare_rename(view.cursor(target.position))?.into()))
}

fn handle_rename(state: &mut State, params: lsp::RenameParams) -> Response<lsp::WorkspaceEdit> {
    let target = params.text_document_position_params;
    let Some(view) = get_view(state, &target.text_document) else { return Ok(None) };
    Ok(Some(rename::rename_symbol(&state.workspace, &view, view.cursor(target.position), &params.new_name)?))
}

fn handle_completion(state: &mut State, params: lsp::CompletionParams) -> Response<lsp::CompletionResponse> {
    let target = params.text_document_position_params;
    let Some(view) = get_view(state, &target.text_document) else { return Ok(None) };
    let trigger = params.context.and_then(|context| context.trigger_character);
    let cursor = view.cursor(target.position);
    let mut list = completion::complete(cursor, &view.settings, trigger.as_deref(), &mut state.builtins);
    for item in &mut list.items {
        item.kind = item.kind.map(|kind| state.workspace.client.completion_kinds.adapt_completion_kind(kind));
    }
    Ok(Some(list.into()))
}

fn handle_signature_help(state: &mut State, params: lsp::SignatureHelpParams) -> Response<lsp::SignatureHelp> {
    let target = params.text_document_position_params;
    let Some(view) = get_view(state, &target.text_document) else { return Ok(None) };
    Ok(signature::create_help(view.cursor(target.position), &state.workspace.client, &mut state.builtins))
}

fn handle_document_symbols(
    state: &mut State,
    params: lsp::DocumentSymbolParams,
) -> Response<lsp::DocumentSymbolResponse> {
    let Some(view) = get_view(state, &params.text_document) else { return Ok(None) };
    Ok(symbols::list_document_symbols(&state.workspace, &view))
}

fn handle_folding_ranges(state: &mut State, params: lsp::FoldingRangeParams) -> Response<Vec<lsp::FoldingRange>> {
    let Some(view) = get_view(state, &params.text_document) else { return Ok(None) };
    Ok(Some(folding::find_ranges(&view, &state.workspace.client)))
}

fn handle_code_actions(state: &mut State, params: lsp::CodeActionParams) -> Response<Vec<lsp::CodeActionResponse>> {
    let is_quick_fix = |kind| matches!(kind, lsp::CodeActionKind::QuickFix | lsp::CodeActionKind::Empty);
    if params.context.only.is_some_and(|kinds| !kinds.into_iter().any(is_quick_fix)) {
        return Ok(Some(Vec::new()));
    }
    let Some(view) = get_view(state, &params.text_document) else { return Ok(None) };
    Ok(Some(diagnostics::list_quick_fixes(&state.workspace, &view, params.range)))
}

fn handle_semantic_tokens(state: &mut State, params: lsp::SemanticTokensParams) -> Response<lsp::SemanticTokens> {
    let Some(view) = get_view(state, &params.text_document) else { return Ok(None) };
    Ok(Some(semantic_tokens::encode_tokens(&view, None, &state.workspace.client.legend)))
}

fn handle_semantic_tokens_range(
    state: &mut State,
    params: lsp::SemanticTokensRangeParams,
) -> Response<lsp::SemanticTokens> {
    let Some(view) = get_view(state, &params.text_document) else { return Ok(None) };
    Ok(Some(semantic_tokens::encode_tokens(&view, Some(params.range), &state.workspace.client.legend)))
}

fn handle_workspace_symbols(
    state: &mut State,
    params: lsp::WorkspaceSymbolParams,
) -> Response<lsp::WorkspaceSymbolResponse> {
    Ok(Some(symbols::find_workspace_symbols(&state.workspace, &params.query).into()))
}

fn handle_command(state: &mut State, params: lsp::ExecuteCommandParams) -> Response<lsp::LspAny> {
    if !state.workspace.client.apply_edit {
        return Err(HandlerError::UnknownMethod(lsp::LspRequestMethod::WorkspaceExecuteCommand.as_str().to_owned()));
    }
    let (APPLY_FIX_COMMAND, Some([edit])) = (&*params.command, params.arguments.as_deref()) else {
        return Err(HandlerError::InvalidCommand);
    };
    let edit = serde_json::from_value(edit.clone())?;
    send_request::<lsp::ApplyWorkspaceEditRequest>(lsp::ApplyWorkspaceEditParams { edit, ..Default::default() })?;
    Ok(None)
}
