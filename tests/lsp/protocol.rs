use std::io::BufRead;

use lsp_server::{ErrorCode, Message, Notification, Request};
use serde_json::{Value, json};

use crate::client::{Client, position};
use crate::{NONE, codes, with_document};

#[test]
fn positions_are_in_the_encoding_that_was_agreed() {
    let text = "\u{feff}void main() {\r\n\r/* \u{1f600}\u{e9} */ gl_FragColor = oops;\n}";
    for (encodings, column) in [(json!(["utf-16"]), 25), (json!(["utf-16", "utf-8"]), 28)] {
        let mut client = Client::start(&[], json!({ "general": { "positionEncodings": encodings } }));
        let range = client.open("a.frag", text)[0]["range"].clone();
        assert_eq!(
            range,
            json!({ "start": { "line": 2, "character": column }, "end": { "line": 2, "character": column + 4 } })
        );
        assert_eq!(codes(client.change("a.frag", json!({ "range": range, "text": "vec4(1.0)" }))), NONE);
    }
}

#[test]
fn a_bad_message_fails_alone() {
    let mut client = with_document("void main() {}");
    assert_eq!(client.request("no/such", json!({})).unwrap_err().code, ErrorCode::MethodNotFound as i32);
    assert_eq!(client.request("textDocument/hover", json!(7)).unwrap_err().code, ErrorCode::InvalidParams as i32);
    let far = json!({ "line": 99, "character": 4_000_000_000_u32 });
    assert_eq!(client.ask("hover", "a.frag", far.clone(), json!({})).unwrap(), Value::Null);
    assert_eq!(client.ask("hover", "closed.frag", far, json!({})).unwrap(), Value::Null);

    for message in ["Content-Length: 5\r\n\r\n{oops", "Content-Length: 99999999999999\r\n\r\n{}"] {
        client.write(message.as_bytes());
        let mut answer = Vec::new();
        while !answer.ends_with(b"\"2.0\"}") {
            assert_ne!(client.output.read_until(b'}', &mut answer).unwrap(), 0, "the server exited");
        }
        assert!(String::from_utf8(answer).unwrap().contains("-32700"));
    }

    assert_eq!(client.request("shutdown", Value::Null).unwrap(), Value::Null);
    client.notify("exit", Value::Null);
    assert!(client.process.wait().unwrap().success());
}

#[test]
fn a_waiting_request_can_be_cancelled() {
    let mut client = with_document(&"uniform float a;\n".repeat(20_000));
    let document = json!({ "textDocument": { "uri": client.uri("a.frag") } });
    let slow = |id: i32| Message::from(Request::new(id.into(), "textDocument/documentSymbol".to_owned(), &document));
    client.send([slow(100), slow(101), Notification::new("$/cancelRequest".to_owned(), json!({ "id": 101 })).into()]);
    let (Message::Response(first), Message::Response(second)) = (client.receive(), client.receive()) else {
        panic!("expected two answers")
    };
    assert!(first.response_result.is_ok());
    assert_eq!(second.response_result.unwrap_err().code, ErrorCode::RequestCanceled as i32);
}

fn shaders_in(directory: &str) -> impl Iterator<Item = std::path::PathBuf> {
    let entries =
        walkdir::WalkDir::new(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(directory)).into_iter().flatten();
    entries
        .map(walkdir::DirEntry::into_path)
        .filter(|path| glslc_rs::Stage::from_file_name(&path.to_string_lossy()).is_some())
}

/// Types each of the project's shaders, a character at a time, with one more kind of question after each.
#[test]
fn every_prefix_of_every_shader_gets_an_answer() {
    const METHODS: [&str; 9] = [
        "completion",
        "hover",
        "signatureHelp",
        "definition",
        "documentHighlight",
        "references",
        "documentSymbol",
        "foldingRange",
        "semanticTokens/full",
    ];
    let mut client = Client::start(&[], json!({}));
    let mut methods = METHODS.iter().cycle();
    let mut typed = 0;
    for path in shaders_in("tests/glsl").chain(shaders_in("examples")) {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        let name = path.file_name().unwrap().to_str().unwrap();
        client.open(name, "");
        for (end, _) in text.char_indices().skip(1) {
            client.change(name, json!({ "text": &text[..end] }));
            let (method, at) = (methods.next().unwrap(), position(&format!("{}\0", &text[..end]), "\0"));
            assert!(client.ask(method, name, at, json!({})).is_ok(), "{method} after byte {end} of {name}");
            typed += 1;
        }
        client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri(name) } }));
        client.next_diagnostics(name);
    }
    assert!(typed > 1000);
}

#[test]
fn members_that_the_server_does_not_read_may_be_malformed() {
    let text = "void main() { gl_FragColor = vec4(sin(1.0)); }";
    let mut client = with_document(text);
    let cursor = position(text, "1.0");
    let help = client.ask("signatureHelp", "a.frag", cursor.clone(), json!({ "context": { "triggerKind": 0 } }));
    assert!(help.unwrap()["signatures"].is_array());
    let range = json!({ "start": cursor, "end": cursor });
    for context in [Value::Null, json!({}), json!({ "diagnostics": [{ "code": 1.5 }] })] {
        let actions = client.ask("codeAction", "a.frag", Value::Null, json!({ "range": range, "context": context }));
        assert_eq!(actions.unwrap(), json!([]));
    }
}
