//! The server sends only the forms that the client announced.

use serde_json::{Value, json};

use crate::client::{Client, position};
use crate::{get_full_capabilities, strings};

const SHADER: &str = "#version 330
struct Ray { vec3 origin; };
const float LIMIT = 2.0;
// Adds *two* values.
float add(float left, float right) {
    float spare;
    return left + right;
}
void main() {
    float total = add(1.0, LIMIT);
    gl_FragDepth = totl;
}
const float LIMIT = 3.0;
";

fn start_client(capabilities: Value) -> Client {
    let mut client = Client::start(&[], capabilities);
    client.open("a.frag", SHADER);
    client
}

fn send_request(client: &mut Client, method: &str, needle: &str) -> Value {
    let at = position(SHADER, needle);
    let params = json!({ "range": { "start": at, "end": at }, "newName": "sum" });
    client.ask(method, "a.frag", at, params).unwrap()
}

fn get_max_kind(list: &Value) -> u64 {
    list.as_array().unwrap().iter().map(|item| item["kind"].as_u64().unwrap()).max().unwrap()
}

#[test]
fn optional_forms_are_sent_only_if_announced() {
    for (capabilities, is_announced) in [(json!({}), false), (get_full_capabilities(), true)] {
        let mut client = start_client(capabilities);
        assert_eq!(client.server_capabilities["renameProvider"].is_object(), is_announced);
        assert_eq!(client.server_capabilities["codeActionProvider"].is_object(), is_announced);
        let published = client.diagnostics[&client.uri("a.frag")].to_string();
        for key in ["\"tags\"", "\"relatedInformation\"", "\"version\""] {
            assert_eq!(published.contains(key), is_announced, "{key} in {published}");
        }
        let symbols = send_request(&mut client, "documentSymbol", "");
        assert_eq!(symbols[0]["children"].is_array(), is_announced);
        assert_eq!(symbols[1]["containerName"] == "Ray", !is_announced);
        assert_eq!(get_max_kind(&symbols) > 18, is_announced);
        assert_eq!(get_max_kind(&send_request(&mut client, "completion", "= $add")["items"]) > 18, is_announced);
        let help = send_request(&mut client, "signatureHelp", "add($1.0");
        let expected = if is_announced { json!([10, 20]) } else { json!("float left") };
        assert_eq!(help["signatures"][0]["parameters"][0]["label"], expected);
        let actions = send_request(&mut client, "codeAction", "$totl");
        assert_eq!(actions.as_array().unwrap().len(), usize::from(is_announced));
        assert_eq!(client.received, []);
    }
}

#[test]
fn hover_is_plain_text_without_markdown_support() {
    let hover = send_request(&mut start_client(json!({})), "hover", "= $add");
    let expected = "float add(float left, float right)\n\nAdds *two* values.";
    assert_eq!(hover["contents"], json!({ "kind": "plaintext", "value": expected }));
}

#[test]
fn a_quick_fix_is_a_command_without_code_action_literals() {
    let mut client = start_client(json!({ "workspace": { "applyEdit": true } }));
    let command = send_request(&mut client, "codeAction", "$totl")[0].take();
    assert_eq!(client.server_capabilities["executeCommandProvider"]["commands"], json!([command["command"]]));
    client.request("workspace/executeCommand", command).unwrap();
    let (method, params) = &client.received[0];
    assert_eq!(method, "workspace/applyEdit");
    assert_eq!(strings(&params["edit"]["changes"][client.uri("a.frag")], "/newText"), ["total"]);
}

#[test]
fn edits_have_versions_with_document_changes() {
    let mut client = start_client(json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } }));
    let edit = send_request(&mut client, "rename", "= $add");
    assert_eq!(edit["documentChanges"][0]["textDocument"], json!({ "uri": client.uri("a.frag"), "version": 0 }));
    assert_eq!(edit["changes"], Value::Null);
}

#[test]
fn folding_ranges_and_semantic_tokens_stay_within_the_announced_sets() {
    let mut client = start_client(json!({ "textDocument": {
        "foldingRange": { "rangeLimit": 1 },
        "semanticTokens": { "tokenTypes": ["function", "number"], "tokenModifiers": ["readonly"] },
    } }));
    assert_eq!(send_request(&mut client, "foldingRange", ""), json!([{ "startLine": 4, "endLine": 6 }]));
    let legend = json!({ "tokenTypes": ["function"], "tokenModifiers": ["readonly"] });
    assert_eq!(client.server_capabilities["semanticTokensProvider"]["legend"], legend);
    let tokens = client.ask("semanticTokens/full", "a.frag", Value::Null, json!({})).unwrap();
    assert_eq!(tokens["data"], json!([4, 6, 3, 0, 0, 4, 5, 4, 0, 0, 1, 18, 3, 0, 0]));
}
