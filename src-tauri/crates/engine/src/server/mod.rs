//! Connections: one request each, then one reply or, for a watch, a stream of them.

mod listener;
mod routes;
mod wake_signal;

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
pub(crate) use listener::Listener;
use listener::Stream;
use serde::Serialize;
use serde_json::Value;
use taffrail_ipc::{
    Call, Failure, FailureKind,
    frame::{self, PROTOCOL, ReplyFrame, RequestFrame},
};
use taffrail_model::{Done, GetStatus, Ping, Stop, VERSION, Watch, is_older_than};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    sync::{Mutex, Semaphore},
};

use self::wake_signal::WakeSignal;
use crate::{activity::Counted, blocking::Blocking, delivery::Delivery, services::Services};

/// A client that has connected must say what it wants within this time.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
/// After a nudge, so that the hook that sent it has the processor until it exits.
const NUDGE_DELAY: Duration = Duration::from_millis(10);
/// This counts those that wait for a person or watch too, since each may take a thread.
const MAX_REQUESTS: usize = 500;

pub(crate) async fn serve(services: &Arc<Services>, mut listener: Listener) {
    let mut wake_signal = WakeSignal::new();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => Some(accepted),
            () = wake_signal.next() => None,
        };
        match accepted {
            Some(Ok(stream)) => {
                let services = services.clone();
                services.activity.stirred.notify_one();
                tokio::spawn(async move {
                    converse(services.clone(), stream).await.ok();
                    services.activity.stirred.notify_one();
                });
            }
            Some(Err(error)) => {
                tracing::warn!("cannot accept a client: {error}");
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            None if taffrail_ipc::transport::address(&services.home).exists() => {}
            None => {
                tracing::warn!("The socket was gone, and is made again.");
                drop(listener);
                let Ok(bound) = Listener::bind(&services.home) else { return };
                listener = bound;
            }
        }
    }
}

/// One look at the spool serves every hook that has nudged before it, so at most one nudge waits.
async fn answer_nudge(services: &Arc<Services>) -> Result<()> {
    static WAITING: Semaphore = Semaphore::const_new(1);
    static LOOKING: Mutex<()> = Mutex::const_new(());
    let Ok(waiting) = WAITING.try_acquire() else { return Ok(()) };
    tokio::time::sleep(NUDGE_DELAY).await;
    let _looking = LOOKING.lock().await;
    drop(waiting);
    // `taffrail off` and `setup` nudge too, after changing a file that the status shows.
    services.board.changed();
    take_spool(services, None).await
}

async fn take_spool(services: &Arc<Services>, only: Option<PathBuf>) -> Result<()> {
    let take = move |services: &Arc<Services>| {
        services.intake.take_spool(only.as_deref());
        Ok(())
    };
    services.blocking(take).await
}

/// The engine is frozen if the locks that every request needs are never free.
async fn answer_ping(services: &Arc<Services>) -> Result<Done, Failure> {
    let touch = |services: &Arc<Services>| {
        drop(services.settings.policy.lock());
        drop(services.state.lock());
        Ok(Done {})
    };
    services.blocking(touch).await.map_err(|error| failure(FailureKind::Failed, error.to_string()))
}

async fn answer_or_explain(
    services: &Arc<Services>,
    request: RequestFrame,
    delivery: Delivery,
) -> Result<Value, Failure> {
    match routes::answer(services, request, delivery).await {
        Err(Failure { kind: FailureKind::Failed, message }) => {
            let cause = services.blocking(|services| Ok(services.recovery.recover())).await.unwrap_or_default();
            Err(failure(FailureKind::Failed, [message].into_iter().chain(cause).collect::<Vec<_>>().join("\n")))
        }
        other => other,
    }
}

async fn converse(services: Arc<Services>, stream: Stream) -> io::Result<()> {
    let (mut reader, mut writer) = tokio::io::split(stream);

    let request = match tokio::time::timeout(REQUEST_TIMEOUT, read_request(&mut reader)).await? {
        Ok(request) => request,
        // A client that hangs up without a word has left something in the spool.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            return answer_nudge(&services).await.map_err(io::Error::other);
        }
        Err(error) => {
            return reply::<()>(
                &mut writer,
                Err(failure(FailureKind::Failed, format!("the request is unreadable: {error}"))),
            )
            .await;
        }
    };
    let is_handshake = [Ping::METHOD, Stop::METHOD, GetStatus::METHOD].contains(&request.method.as_str());
    if request.protocol != PROTOCOL || is_older_than(&request.version) && !is_handshake {
        let message = format!("the engine is version {VERSION}; `taffrail engine start` replaces it with this one");
        return reply::<()>(&mut writer, Err(failure(FailureKind::Unsupported, message))).await;
    }
    if request.method == Ping::METHOD {
        return reply(&mut writer, answer_ping(&services).await).await;
    }
    static ROOM: Semaphore = Semaphore::const_new(MAX_REQUESTS);
    let place = ROOM.try_acquire();
    if place.is_err() && ![GetStatus::METHOD, Stop::METHOD].contains(&request.method.as_str()) {
        let message = format!("the engine is at its limit of {MAX_REQUESTS} requests at once; try again shortly");
        return reply::<()>(&mut writer, Err(failure(FailureKind::Failed, message))).await;
    }
    let delivery = Delivery::default();
    let answer = async {
        if request.method == Watch::METHOD {
            return stream_updates(&services, serde_json::from_value(request.params)?, &mut writer).await;
        }
        reply(&mut writer, answer_or_explain(&services, request, delivery.clone()).await).await
    };
    // Dropping the answer is what withdraws the question of a hook that has gone.
    tokio::select! {
        answered = answer => answered?,
        _ = reader.read_u8() => return Ok(()),
    }
    if delivery.awaits_confirmation() {
        reader.read_u8().await?;
        delivery.confirm();
    }
    Ok(())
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

async fn stream_updates(
    services: &Arc<Services>,
    watch: Watch,
    writer: &mut (impl AsyncWrite + Unpin),
) -> io::Result<()> {
    let _watching = Counted::new(&services.activity.watchers);
    let _reviewing = watch.reviewer.then(|| Counted::new(&services.activity.reviewers));
    let (mut changes, mut last) = (services.board.subscribe(), None);
    loop {
        let update = services.blocking(|services| services.status.update()).await.map_err(io::Error::other)?;
        if last.as_ref() != Some(&update) {
            reply(writer, Ok(last.insert(update))).await?;
        }
        changes.changed().await.map_err(io::Error::other)?;
    }
}
