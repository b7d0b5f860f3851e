//! Routes a message to the handler of its type, which takes typed parameters and returns a typed result.

use gen_lsp_types as lsp;
use serde_json::Value;

use super::builtins;
use super::error::HandlerError;
use super::params::parse_request;
use super::workspace::Workspace;

/// What handlers read and modify.
#[derive(Default)]
pub struct State {
    pub workspace: Workspace,
    pub builtins: builtins::Cache,
}

pub type Handler<P, R> = fn(&mut State, P) -> Result<R, HandlerError>;

pub struct Dispatcher<'a> {
    state: &'a mut State,
    method: &'a str,
    params: Value,
    /// `None` until a handler matches `method`.
    result: Option<Result<Value, HandlerError>>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(state: &'a mut State, method: &'a str, params: Value) -> Self {
        Self { state, method, params, result: None }
    }

    pub fn on_request<R: lsp::Request>(mut self, handler: Handler<R::Params, R::Result>) -> Self {
        if self.method == R::METHOD.as_str() {
            self.result = Some(self.run_handler(parse_request::<R>, handler));
        }
        self
    }

    pub fn on_notification<N: lsp::Notification>(mut self, handler: Handler<N::Params, ()>) -> Self {
        if self.method == N::METHOD.as_str() {
            self.result = Some(self.run_handler(serde_json::from_value, handler));
        }
        self
    }

    fn run_handler<P, R: serde::Serialize>(
        &mut self,
        parse: fn(Value) -> serde_json::Result<P>,
        handler: Handler<P, R>,
    ) -> Result<Value, HandlerError> {
        let params = parse(self.params.take())?;
        let result = handler(self.state, params)?;
        Ok(serde_json::json!(result))
    }

    pub fn finish(self) -> Result<Value, HandlerError> {
        self.result.unwrap_or_else(|| Err(HandlerError::UnknownMethod(self.method.to_owned())))
    }
}
