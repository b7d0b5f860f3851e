//! Parameters from JSON to the protocol's types. Those types are strict, and clients are not: a member that the server
//! does not need never fails a message.

use gen_lsp_types::{self as lsp, LspRequestMethod};
use serde_json::{Map, Value, json};

pub fn parse_request<R: lsp::Request>(mut params: Value) -> serde_json::Result<R::Params> {
    if let Some(members) = params.as_object_mut() {
        repair_request(R::METHOD, members);
    }
    serde_json::from_value(params)
}

/// Supplies the required members that clients omit, and removes those that the server does not read.
fn repair_request(method: LspRequestMethod<'_>, members: &mut Map<String, Value>) {
    match method {
        LspRequestMethod::Initialize => {
            let root_uri = members.get("rootUri").filter(|uri| uri.is_string());
            let listed = members.get("workspaceFolders").and_then(Value::as_array).into_iter().flatten();
            let uris = listed.filter_map(|workspace_folder| workspace_folder["uri"].as_str());
            let workspace_folders = uris.map(|uri| json!({ "uri": uri, "name": "" })).collect();
            *members = Map::from_iter([
                ("rootUri".to_owned(), json!(root_uri)),
                ("workspaceFolders".to_owned(), workspace_folders),
                // `ClientSupport` parses each capability separately.
                ("capabilities".to_owned(), json!({})),
            ]);
        }
        LspRequestMethod::TextDocumentReferences if members.get("context").is_none_or(Value::is_null) => {
            members.insert("context".to_owned(), json!({ "includeDeclaration": true }));
        }
        LspRequestMethod::TextDocumentCodeAction => {
            // The diagnostics may be those of other servers.
            let only = members.get("context").map(|context| &context["only"]);
            members.insert("context".to_owned(), json!({ "diagnostics": [], "only": only }));
        }
        LspRequestMethod::TextDocumentSignatureHelp => _ = members.remove("context"),
        _ => {}
    }
}
