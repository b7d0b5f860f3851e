//! The handler of each notification about documents and files.

use gen_lsp_types as lsp;
use serde_json::Value;

use super::dispatch::{Dispatcher, State};
use super::error::HandlerError;
use super::uri::{to_document_key, to_file_path};

type Result<T = ()> = std::result::Result<T, HandlerError>;

pub fn handle_notification(state: &mut State, method: &str, params: Value) -> Result {
    let result = Dispatcher::new(state, method, params)
        .on_notification::<lsp::DidOpenTextDocumentNotification>(handle_open)
        .on_notification::<lsp::DidChangeTextDocumentNotification>(handle_change)
        .on_notification::<lsp::DidCloseTextDocumentNotification>(handle_close)
        .on_notification::<lsp::DidSaveTextDocumentNotification>(handle_save)
        .on_notification::<lsp::DidChangeWatchedFilesNotification>(handle_watched_files)
        .on_notification::<lsp::DidChangeWorkspaceFoldersNotification>(handle_workspace_folders)
        .finish();
    match result {
        Ok(_) | Err(HandlerError::UnknownMethod(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

fn handle_open(state: &mut State, params: lsp::DidOpenTextDocumentParams) -> Result {
    state.workspace.open_document(params.text_document);
    Ok(())
}

fn handle_change(State { workspace, .. }: &mut State, params: lsp::DidChangeTextDocumentParams) -> Result {
    let key = to_document_key(&params.text_document.text_document_identifier.uri);
    let document = workspace.documents.0.get_mut(&key).ok_or(HandlerError::DocumentNotOpen)?;
    document.version = params.text_document.version;
    for change in params.content_changes {
        document.apply(change, workspace.client.encoding);
    }
    workspace.invalidate_path(&key);
    Ok(())
}

fn handle_close(State { workspace, .. }: &mut State, params: lsp::DidCloseTextDocumentParams) -> Result {
    let key = to_document_key(&params.text_document.uri);
    workspace.documents.0.remove(&key);
    workspace.invalidate_path(&key);
    Ok(())
}

fn handle_save(state: &mut State, _: lsp::DidSaveTextDocumentParams) -> Result {
    // Even a client with watchers may not report files outside its workspace.
    state.workspace.invalidate_all();
    Ok(())
}

fn handle_watched_files(State { workspace, .. }: &mut State, params: lsp::DidChangeWatchedFilesParams) -> Result {
    for path in params.changes.iter().filter_map(|change| to_file_path(&change.uri)) {
        workspace.invalidate_path(&path);
    }
    workspace.invalidate_hosts();
    Ok(())
}

fn handle_workspace_folders(
    State { workspace, .. }: &mut State,
    params: lsp::DidChangeWorkspaceFoldersParams,
) -> Result {
    let removed: Vec<_> = params.event.removed.iter().filter_map(|root| to_file_path(&root.uri)).collect();
    workspace.roots.retain(|root| !removed.contains(root));
    workspace.roots.extend(params.event.added.iter().filter_map(|root| to_file_path(&root.uri)));
    workspace.invalidate_all();
    Ok(())
}
