//! The language server, over its protocol.

mod capabilities;
mod client;
mod features;
mod projects;
mod protocol;
mod rename;

use serde_json::{Value, json};

use crate::client::Client;

/// What a current editor announces.
fn get_full_capabilities() -> Value {
    let kinds = json!({ "valueSet": Vec::from_iter(1..=26) });
    json!({ "textDocument": {
        "hover": { "contentFormat": ["markdown", "plaintext"] },
        "completion": { "completionItemKind": kinds },
        "signatureHelp": { "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } },
        "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds },
        "publishDiagnostics": { "relatedInformation": true, "versionSupport": true, "tagSupport": { "valueSet": [1, 2] } },
        "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } }, "isPreferredSupport": true },
        "rename": { "prepareSupport": true },
    } })
}

/// A server with `text` open as `a.frag`.
fn with_document(text: &str) -> Client {
    let mut client = Client::start(&[], get_full_capabilities());
    client.open("a.frag", text);
    client
}

/// The string at `pointer` in each element of `list`.
fn strings(list: &Value, pointer: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().as_str().unwrap().to_owned()).collect()
}

/// The line on which the range of each element starts.
fn lines(list: &Value) -> Vec<u64> {
    list.as_array().unwrap().iter().map(|item| item["range"]["start"]["line"].as_u64().unwrap()).collect()
}

fn codes(diagnostics: Vec<Value>) -> Vec<String> {
    strings(&json!(diagnostics), "/code")
}

const NONE: [&str; 0] = [];
