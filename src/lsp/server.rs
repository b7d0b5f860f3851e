//! The message loop and the life cycle.

use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use gen_lsp_types::{self as lsp, LspNotificationMethod, LspRequestMethod, MessageType};
use lsp_server::{Message, Notification, Request, RequestId, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::capabilities::ClientSupport;
use super::diagnostics::Published;
use super::dispatch::State;
use super::error::HandlerError;
use super::notifications::handle_notification;
use super::params::parse_request;
use super::requests::handle_request;
use super::transport::{read_message, send_message, send_notification, send_parse_error};
use super::uri::to_file_path;
use super::watchers::Watchers;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Starting,
    Running,
    ShutDown,
}

#[derive(Default)]
struct Server {
    phase: Phase,
    state: State,
    published: Published,
    watchers: Watchers,
    /// Whether `initialized` has arrived, before which the server must not register capabilities.
    is_initialized: bool,
}

/// Serves the client on standard input and output until it says `exit` or goes away.
pub fn serve() -> io::Result<()> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        loop {
            match read_message(&mut stdin) {
                Ok(Some(message)) => _ = sender.send(Ok(message)),
                Err(error) if error.kind() == io::ErrorKind::InvalidData => _ = sender.send(Err(error)),
                Ok(None) | Err(_) => return,
            }
        }
    });
    let mut server = Server::default();
    let mut queue = VecDeque::new();
    loop {
        queue.extend(receiver.try_iter());
        if queue.is_empty() {
            server.publish_diagnostics()?;
        }
        let Some(message) = queue.pop_front().or_else(|| receiver.recv().ok()) else { return Ok(()) };
        match message {
            Ok(Message::Request(request)) => server.respond(request, queue.iter().flatten())?,
            Ok(Message::Notification(Notification { method, params })) => match LspNotificationMethod::from(&*method) {
                LspNotificationMethod::Exit if server.phase == Phase::ShutDown => return Ok(()),
                LspNotificationMethod::Exit => return Err(io::Error::other("`exit` came without `shutdown`")),
                _ if server.phase != Phase::Running => {}
                LspNotificationMethod::Initialized => server.is_initialized = true,
                _ => server.apply_notification(&method, params)?,
            },
            Ok(Message::Response(_)) => {}
            Err(error) => send_parse_error(&error)?,
        }
    }
}

/// The id of the request that `message` cancels, if it is a cancellation.
fn get_cancelled_id(message: &Message) -> Option<RequestId> {
    let Message::Notification(Notification { method, params }) = message else { return None };
    if LspNotificationMethod::from(&**method) != LspNotificationMethod::CancelRequest {
        return None;
    }
    Some(match lsp::CancelParams::deserialize(params).ok()?.id {
        lsp::Id::Int(id) => id.into(),
        lsp::Id::String(id) => id.into(),
    })
}

/// Turns a panic into the failure of one message.
fn catch_panic<T>(handler: impl FnOnce() -> Result<T, HandlerError>) -> Result<T, HandlerError> {
    catch_unwind(AssertUnwindSafe(handler)).unwrap_or(Err(HandlerError::Panic))
}

impl Server {
    fn publish_diagnostics(&mut self) -> io::Result<()> {
        let mut changed_files = BTreeSet::new();
        while let Some(document) = self.state.workspace.unpublished.pop_first() {
            changed_files.extend(
                catch_panic(|| Ok(self.published.update(&mut self.state.workspace, &document))).unwrap_or_default(),
            );
        }
        if self.is_initialized && self.phase == Phase::Running {
            self.watchers.update(&self.state.workspace)?;
        }
        for file in changed_files {
            for params in self.published.create_notifications(&self.state.workspace, &file) {
                send_notification::<lsp::PublishDiagnosticsNotification>(params)?;
            }
        }
        self.show_warnings()
    }

    fn show_warnings(&self) -> io::Result<()> {
        for message in self.state.workspace.warnings.take() {
            let params = lsp::ShowMessageParams { kind: MessageType::Warning, message };
            send_notification::<lsp::ShowMessageNotification>(params)?;
        }
        Ok(())
    }

    /// `pending` holds the messages that arrived after the request, one of which may cancel it.
    fn respond<'a>(&mut self, request: Request, pending: impl Iterator<Item = &'a Message>) -> io::Result<()> {
        let Request { id, method, params } = request;
        let is_cancelled = pending.filter_map(get_cancelled_id).any(|cancelled_id| cancelled_id == id);
        let result = match (&self.phase, LspRequestMethod::from(&*method)) {
            (Phase::Starting, LspRequestMethod::Initialize) => self.initialize(params).map(|result| json!(result)),
            (Phase::Starting, _) => Err(HandlerError::NotInitialized),
            (Phase::ShutDown, _) => Err(HandlerError::ShutDown),
            (_, LspRequestMethod::Initialize) => Err(HandlerError::AlreadyInitialized),
            _ if is_cancelled => Err(HandlerError::Cancelled),
            (_, LspRequestMethod::Shutdown) => {
                self.publish_diagnostics()?;
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            _ => catch_panic(|| handle_request(&mut self.state, &method, params)),
        };
        self.show_warnings()?;
        send_message(match result {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(error) => Response::new_err(id, error.get_code() as i32, error.to_string()),
        })
    }

    fn initialize(&mut self, params: Value) -> Result<lsp::InitializeResult, HandlerError> {
        let workspace = &mut self.state.workspace;
        workspace.client = ClientSupport::new(&params["capabilities"]);
        let params = parse_request::<lsp::InitializeRequest>(params)?;
        #[expect(deprecated, reason = "clients without workspace folders send only `rootUri`")]
        let mut root_uris = Vec::from_iter(params.root_uri);
        if let Some(lsp::WorkspaceFolders::WorkspaceFolderList(roots)) =
            params.workspace_folders_initialize_params.workspace_folders
        {
            root_uris.extend(roots.into_iter().map(|root| root.uri));
        }
        let roots: BTreeSet<_> = root_uris.iter().filter_map(to_file_path).collect();
        workspace.roots = roots.into_iter().collect();
        self.phase = Phase::Running;
        let server_info =
            lsp::ServerInfo { name: "glslc-rs".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) };
        Ok(lsp::InitializeResult {
            capabilities: workspace.client.get_server_capabilities(),
            server_info: Some(server_info),
        })
    }

    /// A notification has no response, so its error goes to the client's log.
    fn apply_notification(&mut self, method: &str, params: Value) -> io::Result<()> {
        let Err(error) = catch_panic(|| handle_notification(&mut self.state, method, params)) else { return Ok(()) };
        let params = lsp::LogMessageParams { kind: MessageType::Error, message: format!("{method}: {error}") };
        send_notification::<lsp::LogMessageNotification>(params)
    }
}
