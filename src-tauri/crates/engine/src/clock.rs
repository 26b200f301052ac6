//! A clock that jumps must neither prolong trust nor make everything look old enough to remove.

use std::{
    fs,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use taffrail_home::Home;
use taffrail_model::Time;

use crate::{board::StatusBoard, jobs::JobQueue, settings::SettingsService};

/// Less than this is a correction, not a jump.
const SLACK: Duration = Duration::from_secs(60);
/// A longer gap may be a holiday or a wrong clock. Only time can tell which.
const BELIEVED_GAP: Duration = Duration::from_secs(3 * 86_400);

pub(crate) struct Reading {
    record: Record,
    taken: Instant,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Record {
    at: Time,
    doubted_until: Option<Time>,
}

impl Reading {
    pub fn load(home: &Home) -> Self {
        let saved = fs::read(home.clock()).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let record = saved.unwrap_or(Record { at: Time::now(), doubted_until: None });
        Self { record, taken: Instant::now() }
    }
}

pub(crate) struct Clock {
    pub home: Home,
    pub board: Arc<StatusBoard>,
    pub settings: Arc<SettingsService>,
    pub jobs: Arc<JobQueue>,
    pub reading: Mutex<Reading>,
}

impl Clock {
    /// Deals with any jump since the last look, and says whether the clock can be believed.
    pub fn watch(&self) -> bool {
        let mut reading = self.reading.lock();
        let (last, now) = (reading.record, Time::now());
        let expected = last.at + reading.taken.elapsed();
        let (is_behind, is_ahead) = (expected.since(now) > SLACK, now.since(expected) > BELIEVED_GAP);
        let tomorrow = now + Time::DAY;
        let doubted_until = if is_ahead {
            Some(tomorrow)
        } else {
            last.doubted_until.filter(|until| *until > now).map(|it| it.min(tomorrow))
        };
        if is_behind || now.since(last.at) > SLACK || !self.home.clock().exists() {
            *reading = Reading { record: Record { at: now, doubted_until }, taken: Instant::now() };
            fs::write(self.home.clock(), serde_json::to_vec(&reading.record).unwrap_or_default()).ok();
        }
        if is_behind {
            self.settings.change_controls(|controls| controls.trust_until = None).ok();
            self.jobs.hurry().ok();
            let minutes = expected.since(now).as_secs() / 60;
            self.board.announce(format!("The clock went back by {minutes} min. Trust mode, if it was on, has ended."));
        } else if is_ahead {
            let days = now.since(expected).as_secs() / Time::DAY.as_secs();
            tracing::warn!(
                "The clock is {days} days ahead of the last look. For a day, nothing is removed for its age."
            );
        }
        doubted_until.is_none()
    }
}
