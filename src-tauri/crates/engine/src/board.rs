//! Where services post their problems and alerts, and say that something has changed.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use taffrail_model::{Alert, Time, Undoable, new_id};
use tokio::sync::watch;

const MAX_ALERTS: usize = 10;

#[derive(Default)]
pub(crate) struct StatusBoard {
    changes: watch::Sender<()>,
    /// By the part that reported each, which takes it back when it works again.
    problems: Mutex<BTreeMap<&'static str, String>>,
    pub alerts: Mutex<Vec<Alert>>,
    /// For the user, in whichever session is next heard from.
    pub untold: Mutex<Vec<String>>,
}

impl StatusBoard {
    pub fn changed(&self) {
        self.changes.send_replace(());
    }

    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub fn report(&self, part: &'static str, problem: Option<String>) {
        let mut problems = self.problems.lock();
        if problems.get(part) != problem.as_ref() {
            problems.remove(part);
            problems.extend(problem.inspect(|problem| tracing::warn!("{problem}")).map(|problem| (part, problem)));
            self.changed();
        }
    }

    pub fn problems_except(&self, parts: &[&str]) -> Vec<String> {
        self.problems.lock().iter().filter(|(part, _)| !parts.contains(part)).map(|(_, text)| text.clone()).collect()
    }

    pub fn keep_for_session(&self, text: String) {
        let mut untold = self.untold.lock();
        untold.truncate(MAX_ALERTS - 1);
        untold.push(text);
    }

    /// For the log and the desktop.
    pub fn announce(&self, text: String) {
        tracing::warn!("{text}");
        self.alert(text, None);
    }

    pub fn alert(&self, text: String, undo: Option<Undoable>) {
        let mut alerts = self.alerts.lock();
        alerts.push(Alert { id: new_id(), at: Time::now(), text, undo });
        let excess = alerts.len().saturating_sub(MAX_ALERTS);
        alerts.drain(..excess);
        self.changed();
    }
}
