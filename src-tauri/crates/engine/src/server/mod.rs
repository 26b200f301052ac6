//! Connections: one request each, then one reply or, for a watch, a stream of them.

mod listener;
mod routes;

use std::{io, sync::Arc, time::Duration};

use anyhow::Result;
pub(crate) use listener::Listener;
use listener::Stream;
use serde::Serialize;
use taffrail_ipc::{
    frame::{self, PROTOCOL, ReplyFrame, RequestFrame},
    wire::{Call, Failure, FailureKind, Watch},
};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::{Engine, status::Counted};

/// A client that has connected must say what it wants within this time.
const REQUEST_PATIENCE: Duration = Duration::from_secs(30);
/// After a nudge, so that the hook that sent it has the processor until it exits.
const NUDGE_DELAY: Duration = Duration::from_millis(10);

pub(crate) async fn serve(engine: &Arc<Engine>, listener: Listener) {
    loop {
        match listener.accept().await {
            Ok(stream) => {
                let engine = engine.clone();
                engine.board.stirred.notify_one();
                tokio::spawn(async move {
                    converse(engine.clone(), stream).await.ok();
                    engine.board.stirred.notify_one();
                });
            }
            Err(error) => {
                tracing::warn!("cannot accept a client: {error}");
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        }
    }
}

async fn converse(engine: Arc<Engine>, stream: Stream) -> io::Result<()> {
    let (mut reader, mut writer) = tokio::io::split(stream);

    let request = match tokio::time::timeout(REQUEST_PATIENCE, read_request(&mut reader)).await? {
        Ok(request) => request,
        // A client that hangs up without a word has left something in the spool.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            tokio::time::sleep(NUDGE_DELAY).await;
            // `taffrail off` and `setup` nudge too, after changing a file that the status shows.
            engine.board.changed();
            return engine.catch_up().await.map_err(io::Error::other);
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
    let answer = async {
        if request.method == Watch::METHOD {
            return stream_updates(&engine, serde_json::from_value(request.params)?, &mut writer).await;
        }
        reply(&mut writer, routes::answer(&engine, request).await).await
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
