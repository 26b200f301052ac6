//! The refs of a remote, which only the user's own process puts back.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use taffrail_copies::{
    Allowance, PUSHES, Shelf,
    pushed::{Pushed, Remote},
};
use taffrail_ledger::Amendment;
use taffrail_model::{
    CheckpointSummary, Coverage, Done, Environment, NotePushedBack, PushBack, Receipt, Scope, Stake, TimelineStep,
    Undo, UndoAction, UndoChange, UndoReport, new_id,
    text::{count, list},
};

use super::{Anchor, Before, Kind, Saved, Undoing, shelved};
use crate::{
    projects::{ProjectService, Site},
    sessions::Session,
    undo::CheckpointService,
};

const FETCH_TIME: Duration = Duration::from_secs(12);
const LISTING_TIME: Duration = Duration::from_secs(8);
/// With these a push is about more refs than it names.
const SWEEPING: [&str; 4] = ["--mirror", "--all", "--tags", "--prune"];

pub(crate) struct Pushes {
    pub projects: Arc<ProjectService>,
    pub checkpoints: Arc<CheckpointService>,
    /// That of the latest push, for looking at its remote afterwards.
    pub environment: Mutex<Environment>,
}

fn shelf(site: &Site) -> Shelf<Pushed> {
    Shelf::at(site.stores.copies().join(PUSHES))
}

fn label(remote: &str, name: &str) -> String {
    format!("{} on {remote}", name.strip_prefix("refs/heads/").unwrap_or(name))
}

impl Pushes {
    pub fn note_pushed_back(&self, scope: &Scope, NotePushedBack { copy_id, name }: NotePushedBack) -> Result<Done> {
        let site = self.projects.site(scope)?;
        for mut copy in shelf(&site).copies().into_iter().filter(|copy| copy.id == copy_id) {
            copy.subject.refs.retain(|moved| moved.name != name);
            copy.undone_by = copy.subject.refs.is_empty().then(new_id);
            shelf(&site).put(&copy)?;
            if copy.undone_by.is_some() && site.receipt(&copy.receipt_id).is_some() {
                site.stores.ledger()?.amend(&copy.receipt_id, &Amendment::UndoneBy(copy.undone_by))?;
            }
        }
        Ok(Done {})
    }
}

impl Kind for Pushes {
    fn save(&self, before: &Before, receipt: &mut Receipt, saved: &mut Saved) {
        let (site, environment, deadline) = (before.site, &before.request.environment, Instant::now() + FETCH_TIME);
        for finding in receipt.findings.iter().filter(|_| before.wants_copies(receipt)) {
            let Some(Stake::Pushed { folder, remote, refspecs }) = &finding.stake else { continue };
            self.environment.lock().clone_from(environment);
            let flags: Vec<&str> =
                SWEEPING.into_iter().filter(|flag| finding.scope.iter().any(|it| it == flag)).collect();
            let mut save = || {
                let (data, allowance) = (shelf(site).new_data()?, Allowance { deadline, ..shelved::allowance(site) });
                let pack = shelf(site).path(&data);
                let (repository, command) = (Remote { folder, environment, deadline }, before.request.call.subject());
                let is_computed = refspecs.iter().any(|it| it.contains('$'));
                let is_current = refspecs.is_empty()
                    || refspecs.iter().any(|it| ["HEAD", "@"].contains(&it.trim_start_matches('+')));
                // An earlier part of the command may go to another branch.
                let is_unsure = is_computed || is_current && finding.unprovable && flags.is_empty();
                let mut wanted = refspecs.clone();
                if is_unsure {
                    wanted = repository.likely_branches(&command)?;
                    wanted.extend(repository.upstream().ok());
                }
                let (mut pushed, unseen) = repository.save(remote.as_deref(), &flags, &wanted, &pack, allowance)?;
                ensure!(
                    !is_computed || !pushed.refs.is_empty(),
                    "which ref is meant is worked out only when the command runs"
                );
                // Only the call's end shows which of them it has moved.
                pushed.refs.iter_mut().filter(|_| is_unsure).for_each(|it| it.after.clone_from(&it.before));
                let unseen = if is_unsure && pushed.refs.len() > 1 { 0 } else { unseen };
                let names: Vec<String> = pushed.refs.iter().map(|it| label(&pushed.remote, &it.name)).collect();
                if names.is_empty() {
                    return anyhow::Ok(shelved::summary(
                        Some(0),
                        "The remote has no such ref yet, so nothing there is lost.".to_owned(),
                    ));
                }
                saved.losses.extend((unseen > 0).then(|| {
                    format!(
                        "The remote has {} there that this clone has never fetched.",
                        count(unseen, "commit", "commits")
                    )
                }));
                shelf(site).put(&before.copy(Some(data), pushed))?;
                self.checkpoints.queue_trim(false)?;
                let summary =
                    shelved::summary(Some(pack.metadata()?.len()), format!("A copy of {} was saved.", list(&names, 3)));
                Ok(CheckpointSummary {
                    coverage: if is_computed { Coverage::Partial } else { Coverage::Full },
                    ..summary
                })
            };
            let summary = save().unwrap_or_else(|why| {
                shelved::summary(None, format!("There is no copy of what the remote has: {why:#}."))
            });
            saved.summaries.push(summary);
            saved.spoken_for.push(finding.rule.clone());
        }
    }

    fn note_end(&self, site: &Site, _: &Session, receipt_id: Option<&str>) {
        for mut copy in shelf(site).copies().into_iter().filter(|copy| Some(&*copy.receipt_id) == receipt_id) {
            let (environment, deadline) = (self.environment.lock().clone(), Instant::now() + LISTING_TIME);
            let remote = Remote { folder: &copy.subject.folder, environment: &environment, deadline };
            let Ok(now) = remote.refs(&copy.subject.remote) else { continue };
            for moved in &mut copy.subject.refs {
                moved.after = now.get(&moved.name).cloned().unwrap_or_default();
            }
            // A ref that is at a commit which this clone lacks was moved by someone else.
            copy.subject
                .refs
                .retain(|moved| moved.after != moved.before && (moved.after.is_empty() || remote.has(&moved.after)));
            copy.is_idle = copy.subject.refs.is_empty();
            shelf(site).put(&copy).ok();
        }
    }

    fn has_any(&self, site: &Site) -> bool {
        shelf(site).path("").exists()
    }

    fn steps(&self, site: &Site) -> Vec<TimelineStep> {
        let targets = |it: &Pushed| it.refs.iter().map(|moved| label(&it.remote, &moved.name)).collect();
        shelved::steps(shelf(site).copies(), site, targets)
    }

    fn anchor(&self, site: &Site, request: &Undo) -> Result<Option<Anchor>> {
        Ok(shelved::anchor(&shelf(site).copies(), site, request))
    }

    /// Of several pushes to one ref, the first says where it was and the last where it is.
    fn undo(&self, undoing: &Undoing, anchor: Option<&Anchor>, report: &mut UndoReport) -> Result<()> {
        let (shelf, mut pushes) = (shelf(undoing.site), Vec::<PushBack>::new());
        for copy in shelved::chosen(shelf.copies(), undoing, anchor) {
            let (Pushed { folder, remote, refs }, pack) = (copy.subject, shelf.path(&copy.data.unwrap_or_default()));
            for moved in refs.into_iter().filter(|it| it.after != it.before) {
                let target = label(&remote, &moved.name);
                // Going further back would take away what someone pushed in between.
                let is_same = |push: &PushBack| push.target == target && push.folder == folder;
                for earlier in pushes.extract_if(.., |push| is_same(push) && push.expected != moved.before) {
                    report
                        .skipped
                        .push(format!("{}: an earlier push stays, since someone pushed after it", earlier.target));
                }
                match pushes.iter_mut().find(|push| is_same(push)) {
                    Some(first) => {
                        first.expected = moved.after;
                        first.copy_ids.push(copy.id.clone());
                    }
                    None => pushes.push(PushBack {
                        copy_ids: vec![copy.id.clone()],
                        target,
                        folder: folder.clone(),
                        remote: remote.clone(),
                        name: moved.name,
                        commit: moved.before,
                        expected: moved.after,
                        pack: pack.clone(),
                    }),
                }
            }
        }
        for push in pushes.into_iter().filter(|push| undoing.wants(&push.target)) {
            if !undoing.request.can_push {
                let id = anchor.map_or("", |anchor| &anchor.receipt_id);
                report.skipped.insert(
                    0,
                    format!("{}: run `taffrail undo {id}` in a terminal, which pushes with your own git", push.target),
                );
            } else if undoing.request.apply {
                report.pushes.push(push);
            } else {
                let diff = Some(format!("[pushes {:.10} back, unless someone has pushed since]", push.commit));
                let action = if push.expected.is_empty() { UndoAction::Restore } else { UndoAction::Replace };
                report.changes.push(UndoChange { target: push.target, action, changed_since: false, diff });
            }
        }
        Ok(())
    }
}
