use std::io;

use taffrail_ipc::Failure;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the engine is not running; start it with `taffrail engine start`")]
    NotRunning,
    #[error("the engine could not be started: {0}")]
    Start(String),
    #[error("the connection to the engine failed: {0}")]
    Connection(io::Error),
    #[error("the engine's answer is unreadable: {0}")]
    Unreadable(#[from] serde_json::Error),
    #[error("{}", .0.message)]
    Refused(Failure),
}

/// Not `#[from]`, which would show the cause a second time as the error's source.
impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self::Connection(cause)
    }
}
