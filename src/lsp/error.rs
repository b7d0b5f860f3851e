//! Why a request or a notification failed.

use std::io;

use lsp_server::ErrorCode;

use super::capabilities::APPLY_FIX_COMMAND;
use super::rename::RenameError;

#[derive(Debug, thiserror::Error)]
pub enum HandlerError {
    #[error("`initialize` must be the first request")]
    NotInitialized,
    #[error("the server is already initialized")]
    AlreadyInitialized,
    #[error("the server accepts no request after `shutdown`")]
    ShutDown,
    #[error("the client cancelled the request")]
    Cancelled,
    #[error("there is no method `{0}`")]
    UnknownMethod(String),
    #[error(transparent)]
    InvalidParams(#[from] serde_json::Error),
    #[error("expected the command `{APPLY_FIX_COMMAND}` with one argument")]
    InvalidCommand,
    #[error("the document is not open")]
    DocumentNotOpen,
    #[error(transparent)]
    Rename(#[from] RenameError),
    #[error(transparent)]
    Transport(#[from] io::Error),
    #[error("internal error; the server's log has its source location")]
    Panic,
}

impl HandlerError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::NotInitialized => ErrorCode::ServerNotInitialized,
            Self::AlreadyInitialized | Self::ShutDown => ErrorCode::InvalidRequest,
            Self::Cancelled => ErrorCode::RequestCanceled,
            Self::UnknownMethod(_) => ErrorCode::MethodNotFound,
            Self::InvalidParams(_) | Self::InvalidCommand | Self::DocumentNotOpen => ErrorCode::InvalidParams,
            Self::Rename(_) => ErrorCode::RequestFailed,
            Self::Transport(_) | Self::Panic => ErrorCode::InternalError,
        }
    }
}
