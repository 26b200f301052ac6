//! What is going on in the engine as a whole, so that work can give way or end.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::Duration,
};

use tokio::sync::{Notify, watch};

/// Background work gives way to requests, but for no longer than this at a time.
const MAX_YIELD: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(crate) struct Activity {
    /// How many requests are being answered.
    pub in_foreground: AtomicUsize,
    pub watchers: AtomicUsize,
    pub reviewers: AtomicUsize,
    /// Told when a client comes or goes, so that housekeeping need not poll.
    pub stirred: Notify,
    /// Told when there may be something to send or to receive.
    pub wants_sync: Notify,
    pub stopping: watch::Sender<bool>,
}

impl Activity {
    pub fn stand_aside(&self) {
        let pauses = std::iter::repeat_n(MAX_YIELD / 100, 100);
        pauses.take_while(|_| self.in_foreground.load(Ordering::SeqCst) > 0).for_each(thread::sleep);
    }
}

/// Keeps a counter raised for as long as it lives.
pub(crate) struct Counted<'a>(&'a AtomicUsize);

impl<'a> Counted<'a> {
    pub fn new(counter: &'a AtomicUsize) -> Self {
        counter.fetch_add(1, Ordering::SeqCst);
        Self(counter)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}
