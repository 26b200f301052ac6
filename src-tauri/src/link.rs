//! Starts the engine, watches it, and starts it again if it dies.

use std::{thread, time::Duration};

use parking_lot::Mutex;
use serde::Serialize;
use taffrail_client::{Client, Error};
use taffrail_model::{Approval, Update, Watch};

use crate::presenter::Presenter;

const FIRST_RETRY: Duration = Duration::from_millis(100);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// How often to look whether something else has started an engine that was stopped on purpose.
const WHILE_STOPPED: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Link {
    #[default]
    Connecting,
    Connected {
        update: Box<Update>,
    },
    Stopped,
    Failed {
        error: String,
    },
}

impl Link {
    pub fn update(&self) -> Option<&Update> {
        if let Self::Connected { update } = self { Some(update) } else { None }
    }

    /// The requests that nobody has answered, oldest first.
    pub fn waiting(&self) -> Vec<&Approval> {
        self.update().iter().flat_map(|update| &update.approvals).filter(|approval| approval.sent.is_none()).collect()
    }
}

#[derive(Default)]
pub struct Current(pub Mutex<Link>);

pub fn supervise(client: Client, presenter: Presenter) {
    thread::spawn(move || {
        // Starting the app is itself a wish for the engine to run.
        let (mut may_start, mut pause) = (true, FIRST_RETRY);
        loop {
            let client = if may_start { client.clone() } else { client.passive() };
            let failure = match client.watch(&Watch { reviewer: true }) {
                Ok(updates) => {
                    for update in updates {
                        pause = FIRST_RETRY;
                        presenter.show(Link::Connected { update: Box::new(update) });
                    }
                    None
                }
                Err(Error::NotRunning) => None,
                Err(error) => Some(error.to_string()),
            };
            let is_stopped = || client.home.stopped_marker().exists();
            presenter.show(if is_stopped() {
                Link::Stopped
            } else {
                failure.map_or(Link::Connecting, |error| Link::Failed { error })
            });
            thread::sleep(if is_stopped() { WHILE_STOPPED } else { pause });
            (may_start, pause) = (!is_stopped(), LONGEST_RETRY.min(pause * 2));
        }
    });
}
