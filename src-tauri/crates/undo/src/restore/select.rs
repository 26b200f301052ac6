//! Which steps an undo is about.

use std::{path::Path, time::Duration};

use taffrail_model::{Time, Undo, UndoSpan};

use super::Plan;
use crate::{
    Error, History, Limits, Result,
    call::Phase,
    state::Key,
    step::{Author, Net, Step},
};

/// Of the calls in the worktree that have not been undone.
const MAX_LOOK_BACK: usize = 200;
/// The agent ends a command in the foreground after this long, so one that has not been reported by then is over.
const LONGEST_CALL: Duration = Duration::from_secs(600);

impl History {
    /// Changes nothing but the history's own records. `worktree` is where the request was made.
    pub fn plan(&mut self, request: &Undo, worktree: &Path, limits: &Limits) -> Result<Plan> {
        self.catch_up_at(worktree, limits);
        let anchor = match (&request.receipt_id, request.moment) {
            (_, Some(moment)) => {
                let steps = self.changed_since(worktree, |_, at| at >= moment);
                let first = steps.first().ok_or(Error::NothingToUndo)?.id.clone();
                return self.plan_for(first, worktree, steps, &request.only);
            }
            (Some(id), _) => self.steps.find(id)?,
            (None, _) => return self.plan_latest(request, worktree),
        };
        self.catch_up_at(&anchor.worktree, limits);
        self.plan_around(self.steps.load(&anchor.name())?, request)
    }

    /// An undo must work on a full disk too, as far as it can, so a failure to record is no reason to stop.
    pub fn catch_up_at(&mut self, worktree: &Path, limits: &Limits) {
        let git_folder = taffrail_probe::Checkout::around(worktree).common_folder();
        for root in [worktree].into_iter().chain(git_folder.as_deref()) {
            if self.checkouts.contains_key(root) {
                self.follow(root);
            }
        }
        self.catch_up(limits).ok();
    }

    /// An undo is reversed only by its id, so that undoing twice goes two steps back.
    fn plan_latest(&self, request: &Undo, worktree: &Path) -> Result<Plan> {
        let (mut damaged, mut tried) = (vec![], 0);
        for name in self.steps.names() {
            let step = match self.steps.load(&name) {
                Err(error @ Error::Damaged(_)) => {
                    damaged.push(error);
                    continue;
                }
                step => step?,
            };
            if step.author.session_id().is_none()
                || step.undone_by.is_some()
                || !step.is_in(worktree)
                || only_fetches(&step)
            {
                continue;
            }
            tried += 1;
            if tried > MAX_LOOK_BACK {
                break;
            }
            let mut plan = match self.plan_around(step, request) {
                Err(Error::NotChanged(_)) => continue,
                plan => plan?,
            };
            if plan.labelled().next().is_some() || plan.is_obstructed || plan.has_lost_for_good {
                plan.skipped.extend(damaged.iter().map(Error::to_string));
                return Ok(plan);
            }
        }
        Err(damaged.into_iter().next().unwrap_or(Error::NothingToUndo))
    }

    fn plan_around(&self, anchor: Step, request: &Undo) -> Result<Plan> {
        let (id, worktree) = (anchor.id.clone(), anchor.worktree.clone());
        let steps = match (request.span, &anchor.author) {
            (UndoSpan::Since, _) => self.changed_since(&worktree, |sequence, _| sequence >= anchor.sequence),
            (UndoSpan::Turn, Author::Call { turn, .. }) => {
                let since_prompt =
                    self.steps.readable().take_while(|step| step.at >= *turn || step.sequence >= anchor.sequence);
                let mut steps: Vec<Step> =
                    since_prompt.filter(|step| step.author == anchor.author && step.is_in(&worktree)).collect();
                steps.reverse();
                steps
            }
            _ => vec![anchor],
        };
        self.plan_for(id, &worktree, steps, &request.only)
    }

    /// The steps with a late enough change, each cut down to those. What the latest session did not do is doubtful.
    fn changed_since(&self, worktree: &Path, is_late: impl Fn(u64, Time) -> bool) -> Vec<Step> {
        let mut steps: Vec<Step> = self.steps.readable().filter(|step| step.is_in(worktree)).collect();
        let latest_session = steps.iter().find_map(|step| step.author.session_id()).cloned();
        for step in &mut steps {
            let is_foreign = match &step.author {
                Author::Call { session_id, .. } => Some(session_id) != latest_session.as_ref(),
                Author::Undo { .. } => false,
                Author::Outside => true,
            };
            // The user's own change is seen only at the next look, so it goes by when the file was written.
            let happened = |change: &crate::step::Change| match change.after.file() {
                Some(file) if step.author == Author::Outside => Time::from_millis(file.stamp.changed / 1_000_000),
                _ => change.at,
            };
            let late = std::mem::take(&mut step.changes).into_iter().filter(|it| is_late(it.sequence, happened(it)));
            step.changes = late.collect();
            step.changes.iter_mut().for_each(|change| change.marks.is_doubtful |= is_foreign);
        }
        steps.into_iter().rev().filter(|step| !step.changes.is_empty()).collect()
    }

    /// Whether it is unknown if the step's call is running at all.
    pub(super) fn is_in_limbo(&self, step: &Step) -> bool {
        self.running.get(&step.id).is_some_and(|running| match running.phase {
            Phase::Waiting => true,
            Phase::Foreground => Time::now().since(running.at) > LONGEST_CALL,
            Phase::Background | Phase::Lingering => false,
        })
    }
}

/// Moving a remote-tracking ref back would take back neither a fetch nor a push.
fn only_fetches(step: &Step) -> bool {
    let is_tracking = |key: &Key| matches!(key, Key::Ref { name, .. } if name.starts_with("refs/remotes/"));
    Net::of(step.changes.iter().filter(|change| !is_tracking(&change.key))).visible(&step.worktree).is_empty()
}
