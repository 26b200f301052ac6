//! Connections: one request each, then one reply or, for a watch, a stream of them.

mod listener;
mod routes;
mod wakings;

use std::{io, sync::Arc, time::Duration};

use anyhow::Result;
pub(crate) use listener::Listener;
use listener::Stream;
use serde::Serialize;
use serde_json::Value;
use taffrail_ipc::{
    frame::{self, PROTOCOL, ReplyFrame, RequestFrame},
    wire::{Call, Done, Failure, FailureKind, GetStatus, Ping, Stop, Watch},
};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    sync::{Mutex, Semaphore},
};

use self::wakings::Wakings;
use crate::{Engine, status::Counted};

/// A client that has connected must say what it wants within this time.
const REQUEST_PATIENCE: Duration = Duration::from_secs(30);
/// After a nudge, so that the hook that sent it has the processor until it exits.
const NUDGE_DELAY: Duration = Duration::from_millis(10);
/// Being answered, waiting for a person or watching. Each may take a thread.
const MAX_REQUESTS: usize = 500;

pub(crate) async fn serve(engine: &Arc<Engine>, mut listener: Listener) {
    let mut wakings = Wakings::new();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => Some(accepted),
            () = wakings.next() => None,
        };
        match accepted {
            Some(Ok(stream)) => {
                let engine = engine.clone();
                engine.board.stirred.notify_one();
                tokio::spawn(async move {
                    converse(engine.clone(), stream).await.ok();
                    engine.board.stirred.notify_one();
                });
            }
            Some(Err(error)) => {
                tracing::warn!("cannot accept a client: {error}");
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            None if taffrail_ipc::transport::address(&engine.home).exists() => {}
            None => {
                tracing::warn!("The socket was gone, and is made again.");
                drop(listener);
                let Ok(bound) = Listener::bind(&engine.home) else { return };
                listener = bound;
            }
        }
    }
}

/// One look at the spool serves every hook that has nudged before it, so at most one nudge waits.
async fn answer_nudge(engine: &Arc<Engine>) -> Result<()> {
    static WAITING: Semaphore = Semaphore::const_new(1);
    static LOOKING: Mutex<()> = Mutex::const_new(());
    let Ok(waiting) = WAITING.try_acquire() else { return Ok(()) };
    tokio::time::sleep(NUDGE_DELAY).await;
    let _looking = LOOKING.lock().await;
    drop(waiting);
    // `taffrail off` and `setup` nudge too, after changing a file that the status shows.
    engine.board.changed();
    engine.catch_up().await
}

/// The engine is frozen if the locks that every request needs are never free.
async fn answer_ping(engine: &Arc<Engine>) -> Result<Done, Failure> {
    let touch = |engine: &Arc<Engine>| {
        drop(engine.policy.lock());
        drop(engine.state.lock());
        Ok(Done {})
    };
    engine.blocking(touch).await.map_err(|error| failure(FailureKind::Failed, error.to_string()))
}

async fn answer_or_explain(engine: &Arc<Engine>, request: RequestFrame) -> Result<Value, Failure> {
    match routes::answer(engine, request).await {
        Err(Failure { kind: FailureKind::Failed, message }) => {
            let cause = engine.blocking(|engine| Ok(engine.recover())).await.unwrap_or_default();
            Err(failure(FailureKind::Failed, [message].into_iter().chain(cause).collect::<Vec<_>>().join("\n")))
        }
        other => other,
    }
}

async fn converse(engine: Arc<Engine>, stream: Stream) -> io::Result<()> {
    let (mut reader, mut writer) = tokio::io::split(stream);

    let request = match tokio::time::timeout(REQUEST_PATIENCE, read_request(&mut reader)).await? {
        Ok(request) => request,
        // A client that hangs up without a word has left something in the spool.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            return answer_nudge(&engine).await.map_err(io::Error::other);
        }
        Err(error) => {
            return reply::<()>(
                &mut writer,
                Err(failure(FailureKind::Failed, format!("the request is unreadable: {error}"))),
            )
            .await;
        }
    };
    if request.protocol != PROTOCOL {
        let message = format!("this engine speaks protocol {PROTOCOL}, not {}", request.protocol);
        return reply::<()>(&mut writer, Err(failure(FailureKind::Unsupported, message))).await;
    }
    if request.method == Ping::METHOD {
        return reply(&mut writer, answer_ping(&engine).await).await;
    }
    static ROOM: Semaphore = Semaphore::const_new(MAX_REQUESTS);
    let place = ROOM.try_acquire();
    if place.is_err() && ![GetStatus::METHOD, Stop::METHOD].contains(&request.method.as_str()) {
        let message = format!("the engine is at its limit of {MAX_REQUESTS} requests at once; try again shortly");
        return reply::<()>(&mut writer, Err(failure(FailureKind::Failed, message))).await;
    }
    let answer = async {
        if request.method == Watch::METHOD {
            return stream_updates(&engine, serde_json::from_value(request.params)?, &mut writer).await;
        }
        reply(&mut writer, answer_or_explain(&engine, request).await).await
    };
    // Dropping the answer is what withdraws the question of a hook that has gone.
    tokio::select! {
        answered = answer => answered,
        _ = reader.read_u8() => Ok(()),
    }
}

async fn read_request(reader: &mut (impl AsyncRead + Unpin)) -> io::Result<RequestFrame> {
    let mut header = [0; 4];
    reader.read_exact(&mut header).await?;
    let mut body = vec![0; frame::body_length(header)?];
    reader.read_exact(&mut body).await?;
    serde_json::from_slice(&body).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

async fn reply<T: Serialize>(writer: &mut (impl AsyncWrite + Unpin), outcome: Result<T, Failure>) -> io::Result<()> {
    let outcome = outcome.and_then(|result| {
        serde_json::to_value(result).map_err(|error| failure(FailureKind::Failed, error.to_string()))
    });
    let too_large = |error: io::Error| {
        frame::encode(&ReplyFrame::new(Err(failure(FailureKind::Failed, format!("{error}; ask for less at once")))))
    };
    writer.write_all(&frame::encode(&ReplyFrame::new(outcome)).or_else(too_large)?).await
}

fn failure(kind: FailureKind, message: String) -> Failure {
    Failure { kind, message }
}

async fn stream_updates(engine: &Arc<Engine>, watch: Watch, writer: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
    let _watching = Counted::new(&engine.board.watchers);
    let _reviewing = watch.reviewer.then(|| Counted::new(&engine.board.reviewers));
    let (mut changes, mut last) = (engine.board.subscribe(), None);
    loop {
        let update = engine.blocking(Engine::update).await.map_err(io::Error::other)?;
        if last.as_ref() != Some(&update) {
            reply(writer, Ok(last.insert(update))).await?;
        }
        changes.changed().await.map_err(io::Error::other)?;
    }
}
