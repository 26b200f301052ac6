//! The signal by which a starting engine asks this one to look at its socket.

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

pub(super) struct WakeSignal(#[cfg(unix)] Option<Signal>);

impl WakeSignal {
    pub fn new() -> Self {
        Self(
            #[cfg(unix)]
            signal(SignalKind::from_raw(libc::SIGCONT)).ok(),
        )
    }

    pub async fn next(&mut self) {
        #[cfg(unix)]
        if let Some(signals) = &mut self.0
            && signals.recv().await.is_some()
        {
            return;
        }
        std::future::pending().await
    }
}
