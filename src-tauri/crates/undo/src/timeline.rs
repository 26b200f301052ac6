//! Reading the history: its steps, and the saved versions of a file.

use std::{fs, io, path::Path};

use taffrail_home::files;
use taffrail_model::{ChangeKind, GetTimeline, StepKind, Time, Timeline, TimelineStep, Version};

use crate::{
    Error, History, Limits, Result,
    state::{File, comparable, shown},
    step::{Author, Change, Step},
};

pub const DEFAULT_PAGE: usize = 50;

impl History {
    /// The steps have no summary or request, which are not kept here.
    pub fn timeline(&mut self, request: &GetTimeline, worktree: &Path, limits: &Limits) -> Timeline {
        self.catch_up_at(worktree, limits);
        let mut names = self.steps.names();
        if let Some(last) = &request.before {
            names = names.into_iter().skip_while(|name| name.id != *last).skip(1).collect();
        }
        let mut steps = names
            .iter()
            .filter_map(|name| self.steps.load(name).ok())
            .filter(|step| request.everywhere == Some(true) || step.is_in(worktree))
            .filter(|step| request.session_id.is_none() || step.author.session_id() == request.session_id.as_ref())
            .map(|step| self.describe(step))
            .filter(|step| !step.changes.items.is_empty());
        let page = steps.by_ref().take(request.limit.unwrap_or(DEFAULT_PAGE)).collect();
        Timeline { steps: page, has_more: steps.next().is_some() }
    }

    pub fn has_step(&self, id: &str) -> bool {
        self.steps.find(id).is_ok()
    }

    fn describe(&self, step: Step) -> TimelineStep {
        let changes = step.summary();
        let (kind, session_id, turn) = match step.author {
            Author::Call { session_id, turn } => (StepKind::Call, Some(session_id), Some(turn)),
            Author::Undo { .. } => (StepKind::Undo, None, None),
            Author::Outside => (StepKind::Outside, None, None),
        };
        TimelineStep {
            is_running: self.running.contains_key(&step.id),
            id: step.id,
            at: step.at,
            kind,
            worktree: step.worktree.to_path_buf(),
            session_id,
            turn,
            changes,
            undone_by: step.undone_by,
            ..TimelineStep::default()
        }
    }

    /// Newest first, and without summaries.
    pub fn versions(&mut self, path: &Path, worktree: &Path, limits: &Limits) -> Vec<Version> {
        self.catch_up_at(worktree, limits);
        let version = |step: Step| {
            let (change, file) = self.saved_version(&step, path)?;
            let is_removed = step.changes.iter().rfind(|it| it.key == change.key)?.after.is_absent();
            Some(Version {
                step_id: step.id.clone(),
                written_at: Time::from_millis(file.stamp.modified / 1_000_000),
                replaced_at: change.at,
                size: file.size,
                fate: if is_removed { ChangeKind::Removed } else { ChangeKind::Changed },
                summary: String::new(),
            })
        };
        let mut versions: Vec<Version> = self.steps.readable().filter_map(version).collect();
        versions.sort_by_key(|version| std::cmp::Reverse(version.replaced_at));
        versions
    }

    fn saved_version<'a>(&self, step: &'a Step, path: &Path) -> Option<(&'a Change, &'a File)> {
        let wanted = comparable(path);
        let changes = step.changes.iter().filter(|it| it.key.file().is_some_and(|file| comparable(file) == wanted));
        // A rename of letter case alone is two changes in one look.
        let change = changes.min_by_key(|it| (it.sequence, it.before.is_absent()))?;
        let file = change.before.file().filter(|file| file.object.is_some_and(|object| self.objects.has(object)))?;
        Some((change, file))
    }

    /// Writes the file as it was before the step to `output`, where nothing may be yet.
    pub fn copy_version(&self, step_id: &str, path: &Path, output: &Path) -> Result<()> {
        let step = self.steps.find(step_id)?;
        let object = self.saved_version(&step, path).and_then(|(_, file)| file.object);
        let object = object.ok_or_else(|| Error::NotChanged(shown(path, &step.worktree)))?;
        let explain = |error: io::Error| io::Error::other(format!("cannot write {}: {error}", output.display()));
        output.parent().map_or(Ok(()), fs::create_dir_all).map_err(explain)?;
        let mut copy = files::create_private_file(output).map_err(explain)?;
        Ok(self.objects.copy_to(object, &mut copy).inspect_err(|_| drop(fs::remove_file(output))).map_err(explain)?)
    }
}
