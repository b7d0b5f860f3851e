//! Messages on standard input and output.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::sync::atomic::{AtomicI32, Ordering};

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request};
use serde_json::json;

use crate::limits::MAX_MESSAGE_BYTES;

/// Reads one message, or `None` at the end of `input`. After an `InvalidData` error the next one can be read.
/// `Message::read` is not used, because it allocates whatever `Content-Length` says.
pub fn read_message(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let create_error = |message: String| io::Error::new(ErrorKind::InvalidData, message);
    let mut content_length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_MESSAGE_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
        if line.is_empty() {
            break;
        }
        // The body of a rejected message may precede the header on this line.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            content_length = value.trim().parse::<usize>().ok();
        }
    }
    let Some(length) = content_length.filter(|&length| length <= MAX_MESSAGE_BYTES) else {
        return Err(create_error(format!("expected a `Content-Length` of at most {MAX_MESSAGE_BYTES}")));
    };
    let mut body = vec![0; length];
    input.read_exact(&mut body)?;
    serde_json::from_slice(&body).map(Some).map_err(|error| create_error(error.to_string()))
}

pub fn send_message(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::BufWriter::with_capacity(1 << 16, io::stdout().lock()))
}

pub fn send_notification<N: lsp::Notification>(params: N::Params) -> io::Result<()> {
    send_message(Notification::new(N::METHOD.as_str().to_owned(), params))
}

/// Sends a request whose response the server does not need.
pub fn send_request<R: lsp::Request>(params: R::Params) -> io::Result<()> {
    static NEXT_ID: AtomicI32 = AtomicI32::new(0);
    let id = format!("glslc-rs/{}", NEXT_ID.fetch_add(1, Ordering::Relaxed));
    send_message(Request::new(id.into(), R::METHOD.as_str().to_owned(), params))
}

/// The response has a null id, which `Response` cannot hold.
pub fn send_parse_error(error: &io::Error) -> io::Result<()> {
    let message: String = error.to_string().chars().take(200).collect();
    let error = json!({ "code": ErrorCode::ParseError as i32, "message": message });
    let body = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
    let mut stdout = io::stdout().lock();
    write!(stdout, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    stdout.flush()
}
