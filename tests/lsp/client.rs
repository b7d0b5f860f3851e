//! An editor's side of the protocol, talking to the real command.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

pub struct Client {
    pub process: Child,
    input: ChildStdin,
    pub output: BufReader<ChildStdout>,
    directory: tempfile::TempDir,
    next_id: i32,
    /// The latest diagnostics, by URI.
    pub diagnostics: HashMap<String, Value>,
    /// The `capabilities` of the response to `initialize`.
    pub server_capabilities: Value,
    /// The method and parameters of each request and `window/showMessage` from the server.
    pub received: Vec<(String, Value)>,
}

impl Client {
    /// Starts a server on a workspace that holds `files`, and whose path has a space in it.
    pub fn start(files: &[(&str, &str)], capabilities: Value) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_glslc-rs"));
        let mut process = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()));
        let directory = tempfile::Builder::new().prefix("my shaders").tempdir().unwrap();
        let mut client = Self {
            process,
            input,
            output,
            directory,
            next_id: 0,
            diagnostics: HashMap::new(),
            server_capabilities: Value::Null,
            received: Vec::new(),
        };
        for (name, text) in files {
            std::fs::create_dir_all(client.path(name).parent().unwrap()).unwrap();
            std::fs::write(client.path(name), text).unwrap();
        }
        let params = json!({ "rootUri": client.uri(""), "capabilities": capabilities });
        client.server_capabilities = client.request("initialize", params).unwrap()["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.path(name).display()).replace(' ', "%20")
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub fn send(&mut self, messages: impl IntoIterator<Item = Message>) {
        let mut bytes = Vec::new();
        messages.into_iter().for_each(|message| message.write(&mut bytes).unwrap());
        self.write(&bytes);
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send([Notification::new(method.to_owned(), params).into()]);
    }

    pub fn receive(&mut self) -> Message {
        let message = Message::read(&mut self.output).unwrap().expect("the server went away");
        match message.clone() {
            Message::Request(Request { method, params, .. }) => self.received.push((method, params)),
            Message::Notification(Notification { method, params }) if method == "window/showMessage" => {
                self.received.push((method, params))
            }
            Message::Notification(Notification { method, params }) => {
                assert_eq!(method, "textDocument/publishDiagnostics", "{params}");
                self.diagnostics.insert(params["uri"].as_str().unwrap().to_owned(), params);
            }
            Message::Response(_) => {}
        }
        message
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.next_id += 1;
        self.send([Request::new(self.next_id.into(), method.to_owned(), params).into()]);
        loop {
            if let Message::Response(response) = self.receive() {
                assert_eq!(response.id, self.next_id.into());
                return response.response_result;
            }
        }
    }

    /// Asks `textDocument/<method>` about a position, with any `extra` parameters.
    pub fn ask(&mut self, method: &str, name: &str, position: Value, mut extra: Value) -> Result<Value, ResponseError> {
        (extra["textDocument"], extra["position"]) = (json!({ "uri": self.uri(name) }), position);
        self.request(&format!("textDocument/{method}"), extra)
    }

    /// Opens a document, and returns its diagnostics.
    pub fn open(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.open_uri(&self.uri(name), text)
    }

    pub fn open_uri(&mut self, uri: &str, text: &str) -> Vec<Value> {
        let document = json!({ "uri": uri, "languageId": "glsl", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.wait_for_diagnostics(uri)
    }

    /// Sends one change, and returns the document's new diagnostics.
    pub fn change(&mut self, name: &str, change: Value) -> Vec<Value> {
        self.next_id += 1;
        let document = json!({ "uri": self.uri(name), "version": self.next_id });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
        self.next_diagnostics(name)
    }

    /// Waits until diagnostics for `name` come.
    pub fn next_diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.wait_for_diagnostics(&self.uri(name))
    }

    pub fn wait_for_diagnostics(&mut self, uri: &str) -> Vec<Value> {
        self.diagnostics.remove(uri);
        while !self.diagnostics.contains_key(uri) {
            self.receive();
        }
        self.diagnostics[uri]["diagnostics"].as_array().unwrap().clone()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// The position, in UTF-16, of the `$` in `needle` where the rest of `needle` first occurs in `text`.
pub fn position(text: &str, needle: &str) -> Value {
    let offset = text.find(&needle.replace('$', "")).expect(needle) + needle.find('$').unwrap_or(0);
    let (lines, last) =
        text[..offset].rsplit_once('\n').map_or((0, &text[..offset]), |(a, b)| (a.matches('\n').count() + 1, b));
    json!({ "line": lines, "character": last.encode_utf16().count() })
}
