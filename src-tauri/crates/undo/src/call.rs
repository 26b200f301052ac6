//! A call's life: announced, perhaps waiting for an answer, finished, perhaps going on in the background.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use taffrail_model::{Changes, Gap, LossKind, Lost, SessionId, Time};

use crate::{
    History, Limits, Result,
    look::{Look, Occasion, is_rebuilt},
    state::{AnyPath, State},
    step::{Author, Change, Step},
    store::{Record, entries},
    tree::{Maker, outermost},
};

/// The agent reports nothing of a call that its own rules refuse, so such calls pile up until the turn ends.
const MAX_RUNNING: usize = 64;
/// Anything larger that a call merely mentions is most likely its input.
const MENTIONED_BYTES: u64 = 32_000_000;
const MENTIONED_ENTRIES: usize = 3000;
/// The agent's times are a little late, since a hook has to start before it can read the clock.
const CLOCK_SLACK: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    pub session_id: SessionId,
    /// When the prompt came that began its turn.
    pub turn: Time,
    pub worktree: AnyPath,
    /// The repository's git folder, and the other worktrees of it that the call enters.
    pub other_checkouts: Vec<AnyPath>,
    /// What it says that it changes. Those outside the checkouts are saved too.
    pub named: BTreeSet<AnyPath>,
    /// Files that it mentions, and outside folders that it mentions or enters, for a purpose that is not known.
    pub mentioned: BTreeSet<AnyPath>,
    /// What else is saved for it, although it does not say that this will be lost.
    pub endangered: Vec<AnyPath>,
    /// Whether it can change nothing but what it names, as a file tool.
    pub is_exact: bool,
}

impl Call {
    pub(crate) fn checkouts(&self) -> impl Iterator<Item = &Path> {
        [&self.worktree].into_iter().chain(&self.other_checkouts).map(|root| &**root)
    }

    pub(crate) fn names(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.named.contains(folder))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Running {
    pub call: Call,
    pub author: Author,
    pub sequence: u64,
    pub at: Time,
    /// Its paths that no checkout covers, each with whether nothing was there.
    pub extras: Vec<(AnyPath, bool)>,
    pub phase: Phase,
    /// Its changes up to this look have been searched for losses.
    pub judged: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    /// A dialog is open. The agent does not say when it is answered, so the call may be running.
    Waiting,
    Foreground,
    Background,
    /// In the background after its turn, while the user is free to work on the same files.
    Lingering,
}

/// The agent's report that a call is over.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ending {
    pub started_at: Option<Time>,
    pub ended_at: Time,
    /// Whether something that it started is still running.
    pub continues: bool,
}

/// Why a call is over without such a report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Closing {
    NotRun,
    /// It was cut off, or has ended in the background.
    Ran,
    Unknown,
}

/// What a call has done so far.
#[derive(Debug, Clone)]
pub struct Report {
    pub call_id: String,
    pub session_id: SessionId,
    pub changes: Changes,
    /// The losses that no earlier report had.
    pub new_losses: Vec<Lost>,
    /// Whether the user was free to cause them too.
    pub is_doubtful: bool,
}

impl Running {
    pub fn is_in_background(&self) -> bool {
        matches!(self.phase, Phase::Background | Phase::Lingering)
    }

    pub fn empty_step(&self) -> Step {
        let (id, worktree, author) = (self.call.id.clone(), self.call.worktree.clone(), self.author.clone());
        Step { id, sequence: self.sequence, at: self.at, author, worktree, ..Step::default() }
    }
}

impl History {
    /// Saves all that the call could destroy. It must not have started: whatever has changed so far, even if it
    /// was announced before, is somebody else's doing.
    pub fn begin(&mut self, call: Call, limits: &Limits) -> Result<()> {
        let author = Author::Call { session_id: call.session_id.clone(), turn: call.turn };
        self.begin_as(author, call, limits)
    }

    pub(crate) fn begin_as(&mut self, author: Author, call: Call, limits: &Limits) -> Result<()> {
        self.settle(&call.id, Closing::NotRun);
        call.checkouts().for_each(|root| self.follow(root));
        let at_stake = call.named.iter().chain(&call.endangered).map(|path| path.to_path_buf());
        let urgent = outermost(at_stake.map(|path| outermost_missing(&path).to_owned()));
        let is_covered = |path: &Path| {
            path.is_dir() && call.checkouts().any(|root| root.starts_with(path) || path.starts_with(root))
        };
        let mentioned =
            call.mentioned.iter().map(|path| path.to_path_buf()).filter(|it| !is_covered(it) && is_small(it));
        let candidates = outermost(urgent.iter().cloned().chain(mentioned));

        // Only a look can tell what the checkouts cover.
        let mut looked = self.look(Look { urgent: &urgent, ..Look::new(Occasion::BeforeCall, limits) });
        let extras: Vec<PathBuf> = candidates.into_iter().filter(|path| self.is_extra(path, &call, limits)).collect();
        if !extras.is_empty() {
            let urgent: Vec<PathBuf> = extras.iter().filter(|path| urgent.contains(path)).cloned().collect();
            looked = self.look(Look { extras: &extras, urgent: &urgent, ..Look::new(Occasion::BeforeCall, limits) });
        }
        self.close_interrupted_undos();
        if let Some(oldest) = self.running.values().min_by_key(|it| (it.is_in_background(), it.sequence))
            && self.running.len() >= MAX_RUNNING
        {
            self.settle(&oldest.call.id.clone(), Closing::Unknown);
        }
        let with_absence = |path: PathBuf| (path.clone().into(), State::on_disk(&path).is_ok_and(|it| it.is_absent()));
        let (sequence, extras) = (self.next_sequence(), extras.into_iter().map(with_absence).collect());
        let running = Running { call, author, sequence, at: Time::now(), extras, phase: Phase::Foreground, judged: 0 };
        self.note_running(running);
        looked.and(self.flush())
    }

    /// Whether the path has to be followed for this call alone. In what a tool rebuilds, only single files are.
    fn is_extra(&self, path: &Path, call: &Call, limits: &Limits) -> bool {
        let root = call.checkouts().filter(|root| path.starts_with(root) && self.tree.get(root).is_some()).max();
        let is_barred =
            |barred: &PathBuf| path.starts_with(barred) && root.is_none_or(|root| !root.starts_with(barred));
        if limits.off_limits.iter().any(is_barred) {
            return false;
        }
        let Some(root) = root else { return true };
        let folders = path.ancestors().take_while(|folder| folder.starts_with(root));
        match folders.filter_map(|folder| self.tree.get(folder)?.unlisted).last() {
            None => false,
            Some(Gap::Rebuilt) => !path.is_dir() && (call.is_exact || path.is_file()),
            Some(_) => true,
        }
    }

    fn note_running(&mut self, running: Running) {
        self.note(Record::Call(running.call.id.clone(), Some(Box::new(running))));
    }

    fn change_running(&mut self, id: &str, change: impl FnOnce(&mut Running)) {
        if let Some(mut running) = self.running.get(id).cloned() {
            change(&mut running);
            self.note_running(running);
        }
    }

    /// Notes that a person is being asked about the call.
    pub fn await_answer(&mut self, id: &str) -> Result<()> {
        if self.running.get(id).is_some_and(|running| running.phase == Phase::Foreground) {
            self.change_running(id, |running| running.phase = Phase::Waiting);
        }
        self.flush()
    }

    /// Saves what has changed while the call waits, and says whether anything has. `is_held` says that the call
    /// certainly has not started.
    pub fn refresh(&mut self, id: &str, is_held: bool, limits: &Limits) -> Result<bool> {
        let Some(call) = self.running.get(id).map(|running| running.call.clone()) else { return Ok(false) };
        let urgent = outermost(call.named.iter().map(|path| path.to_path_buf()));
        let calls = [call.id];
        let looked = self.look(Look { calls: &calls, urgent: &urgent, ..Look::new(Occasion::BeforeCall, limits) });
        if is_held {
            self.disown(id, |_, _| true);
        }
        let has_changed = !self.unwritten_steps.is_empty();
        looked.and(self.flush()).map(|()| has_changed)
    }

    pub fn finish(&mut self, id: &str, ending: Ending, limits: &Limits) -> Result<()> {
        let Some(running) = self.running.get(id).cloned() else { return Ok(()) };
        let (calls, last_look) = ([id.to_owned()], self.sequence);
        let looked = self.look(Look { calls: &calls, ending: Some(id), ..Look::new(Occasion::AfterCall, limits) });
        if running.phase == Phase::Waiting {
            self.disown(id, |change, changes_again| {
                was_made_while_waiting(change, changes_again, change.sequence <= last_look, &running, ending)
            });
        }
        self.share_overlap(&running, ending.started_at);
        if ending.continues {
            self.change_running(id, |running| running.phase = Phase::Background);
            self.report(id);
        } else {
            // The report may have waited in the spool.
            self.doubt(id, |change| written_at(change).is_some_and(|written| written > ending.ended_at + CLOCK_SLACK));
            self.settle(id, Closing::Ran);
        }
        looked.and(self.flush())
    }

    /// Ends calls that the agent will report nothing more of.
    pub fn close(&mut self, calls: &[(String, Closing)], limits: &Limits) -> Result<()> {
        let ids: Vec<String> =
            calls.iter().map(|(id, _)| id.clone()).filter(|id| self.running.contains_key(id)).collect();
        if ids.is_empty() {
            return Ok(());
        }
        let ending = calls.iter().rfind(|(_, how)| *how == Closing::Ran).map(|(id, _)| id.as_str());
        let looked = self.look(Look { calls: &ids, ending, ..Look::new(Occasion::AfterCall, limits) });
        calls.iter().for_each(|(id, how)| self.settle(id, *how));
        looked.and(self.flush())
    }

    fn settle(&mut self, id: &str, how: Closing) {
        let Some(phase) = self.running.get(id).map(|running| running.phase) else { return };
        match how {
            Closing::NotRun => self.disown(id, |_, _| true),
            Closing::Unknown if phase == Phase::Waiting => self.disown(id, |_, _| true),
            Closing::Unknown => self.doubt(id, |_| true),
            Closing::Ran => {}
        }
        self.report(id);
        self.note(Record::Call(id.to_owned(), None));
    }

    /// An undo holds the history from start to end, so one that is still running was killed.
    pub(crate) fn close_interrupted_undos(&mut self) {
        let undos = self.running.values().filter(|running| matches!(running.author, Author::Undo { .. }));
        undos.map(|it| it.call.id.clone()).collect::<Vec<_>>().iter().for_each(|id| self.settle(id, Closing::Ran));
    }

    /// The calls that are not known to be over, each with when it began.
    pub fn running(&self) -> impl Iterator<Item = (&Call, Time)> {
        self.running.values().map(|running| (&running.call, running.at))
    }

    /// Sees what the calls in the background have done since the last look.
    pub fn follow_background(&mut self, limits: &Limits) -> Result<()> {
        let in_background = self.running.values().filter(|running| running.is_in_background());
        let calls: Vec<String> = in_background.map(|running| running.call.id.clone()).collect();
        let looked = self.look(Look { calls: &calls, ..Look::new(Occasion::AfterCall, limits) });
        looked.and(self.flush())
    }

    /// Notes that these calls' turn is over, after a last look at what is certainly theirs.
    pub fn outlast_turn(&mut self, ids: &[String], limits: &Limits) -> Result<()> {
        self.follow_background(limits)?;
        ids.iter().for_each(|id| self.change_running(id, |running| running.phase = Phase::Lingering));
        self.flush()
    }

    pub(crate) fn report(&mut self, id: &str) {
        let Some(running) = self.running.get(id).cloned() else { return };
        let mut step = self.step_of(&running);
        if step.changes.is_empty() {
            return;
        }
        let mut new_losses = self.losses(&step, &running);
        new_losses.retain(|loss| step.lost.iter().all(|known| known.target != loss.target));
        // All that is in a file that the session has replaced is the session's own.
        for loss in new_losses.iter().filter(|loss| loss.how != LossKind::Removed) {
            let maker = Maker::of(&running.call.session_id);
            self.tree.change(&step.worktree.join(&loss.target), |entry| entry.maker = Some(maker));
        }
        step.lost.extend(new_losses.iter().cloned());
        let changes = step.summary();
        if !new_losses.is_empty() {
            self.store_step(step);
        }
        let judged = self.sequence;
        self.running.entry(id.to_owned()).and_modify(|running| running.judged = judged);
        if !changes.items.is_empty() {
            self.reports.push(Report {
                call_id: id.to_owned(),
                session_id: running.call.session_id,
                changes,
                new_losses,
                is_doubtful: running.phase == Phase::Lingering,
            });
        }
    }

    /// What calls have been found to have done since this was last asked.
    pub fn take_reports(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.reports)
    }
}

fn is_small(top: &Path) -> bool {
    let (mut bytes, mut count, mut waiting) = (0, 0, vec![top.to_owned()]);
    while let Some(path) = waiting.pop() {
        let Ok(found) = path.symlink_metadata() else { continue };
        let inside: Vec<PathBuf> =
            entries(&path).take(if found.is_dir() { MENTIONED_ENTRIES + 1 } else { 0 }).collect();
        if !is_rebuilt(&path, inside.iter().filter_map(|it| it.file_name())) {
            (bytes, count) = (bytes + found.len(), count + inside.len());
            waiting.extend(inside);
        }
        if bytes > MENTIONED_BYTES || count > MENTIONED_ENTRIES {
            return false;
        }
    }
    top.exists()
}

/// Making a file makes its missing folders too.
fn outermost_missing(path: &Path) -> &Path {
    path.ancestors().take_while(|folder| folder.symlink_metadata().is_err()).last().unwrap_or(path)
}

fn written_at(change: &Change) -> Option<Time> {
    change.after.file().map(|file| Time::from_millis(file.stamp.changed / 1_000_000))
}

/// Whether a change from the time of a call's dialog was the user's, made before they answered.
fn was_made_while_waiting(
    change: &Change,
    changes_again: bool,
    is_early: bool,
    call: &Running,
    ending: Ending,
) -> bool {
    let is_before_start = |moment: Time| ending.started_at.is_some_and(|started| moment + CLOCK_SLACK < started);
    let may_be_before_start = is_early && ending.started_at.is_none_or(|started| change.at < started);
    let was_written_before = written_at(change).is_some_and(|written| call.at <= written && is_before_start(written));
    is_early && is_before_start(change.at)
        || may_be_before_start && changes_again && !change.after.is_absent()
        || was_written_before && !change.marks.is_named
}
