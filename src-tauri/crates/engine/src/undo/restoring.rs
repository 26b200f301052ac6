//! What a person asks of the history: the timeline, a file's versions, what is protected, and an undo.

use std::{
    cell::Cell,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use taffrail_home::{Home, files::real_path};
use taffrail_ledger::Amendment;
use taffrail_model::{Diff, GetDiff, Time, new_id, text::clip, *};
use taffrail_redact::redact_in_place;

use super::{
    CheckpointService,
    kinds::{Anchor, Kind, Kinds, Undoing},
};
use crate::{
    output::check_output,
    projects::{ProjectService, Site},
    sessions::SessionService,
};

/// An undo has a receipt too, which belongs to no conversation.
pub(crate) const UNDO_SESSION: &str = "undo";
const OUTSIDE_SUMMARY: &str = "Changed by you or another program";

impl Site {
    pub(super) fn summary_of(&self, step_id: &str) -> String {
        self.receipt(step_id).map_or_else(
            || OUTSIDE_SUMMARY.to_owned(),
            |Receipt { summary, place, .. }| {
                Path::new(&summary)
                    .strip_prefix(place.worktree)
                    .map_or(summary.clone(), |inside| inside.display().to_string())
            },
        )
    }

    pub(super) fn receipt(&self, id: &str) -> Option<Receipt> {
        self.stores.ledger().ok()?.get(id).ok()?
    }

    /// As the history knows it: with links resolved in its folders, but not at its end.
    fn resolve(&self, path: &Path) -> PathBuf {
        let path = self.checkout.root.join(path);
        path.parent()
            .zip(path.file_name())
            .map_or_else(|| real_path(&path), |(folder, name)| real_path(folder).join(name))
    }
}

pub(crate) struct UndoService {
    pub home: Home,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub checkpoints: Arc<CheckpointService>,
    pub kinds: Arc<Kinds>,
}

impl UndoService {
    pub fn undo(&self, scope: &Scope, mut request: Undo) -> Result<UndoReport> {
        let site = self.projects.site(scope)?;
        for path in request.only.iter_mut().filter(|target| Path::new(target).is_absolute()) {
            *path = site.resolve(path.as_ref()).to_string_lossy().into_owned();
        }
        let kinds: Vec<&dyn Kind> = self.kinds.all().into_iter().filter(|kind| kind.has_any(&site)).collect();
        let anchors = kinds.iter().filter(|_| kinds.len() > 1).map(|kind| kind.anchor(&site, &request));
        let anchors = anchors.collect::<Result<Vec<_>>>()?.into_iter().flatten();
        let anchor =
            if request.moment.is_some() { anchors.min_by_key(|it| it.at) } else { anchors.max_by_key(|it| it.at) };

        let (id, has_begun) = (new_id(), Cell::new(false));
        let begin = |report: &UndoReport| {
            let receipt = undo_receipt(
                &id,
                report,
                site.receipt(&report.receipt_id).map_or(site.checkout.place(), |it| it.place),
            );
            if has_begun.replace(true) { Ok(()) } else { Ok(site.stores.ledger()?.record(&receipt).map(drop)?) }
        };
        let undoing =
            Undoing { site: &site, request: &request, id: id.clone(), begin: &begin, marks: Default::default() };
        let mut report = UndoReport::default();
        if let Some(Anchor { receipt_id, .. }) = &anchor {
            (report.receipt_id, report.summary) = (receipt_id.clone(), site.summary_of(receipt_id));
        }
        kinds.iter().try_for_each(|kind| kind.undo(&undoing, anchor.as_ref(), &mut report))?;
        report.receipt_id = anchor.map_or(report.receipt_id, |anchor| anchor.receipt_id);
        if has_begun.get() {
            let ledger = site.stores.ledger()?;
            ledger.amend(
                &id,
                &Amendment::Outcome(if report.failures == 0 { Outcome::Succeeded } else { Outcome::Failed }),
            )?;
            for (undone, by) in
                undoing.marks.take().into_iter().filter(|(undone, _)| ledger.get(undone).is_ok_and(|it| it.is_some()))
            {
                ledger.amend(&undone, &Amendment::UndoneBy(by))?;
            }
        }
        Ok(UndoReport { undo_receipt_id: has_begun.get().then(|| id.clone()), ..report })
    }

    pub fn diff(&self, scope: &Scope, GetDiff { step_ids }: GetDiff) -> Result<Diff> {
        let site = self.projects.site(scope)?;
        let mut files = self.checkpoints.with_whole_history(&site, |history, _| history.diff_of_steps(&step_ids))?;
        files.iter_mut().flat_map(|file| file.diff.iter_mut().chain([&mut file.target])).for_each(redact_in_place);
        Ok(Diff { files })
    }

    pub fn versions(&self, scope: &Scope, ListVersions { path }: ListVersions) -> Result<Versions> {
        let site = self.projects.site(scope)?;
        let path = site.resolve(&path);
        let mut versions = self
            .checkpoints
            .with_whole_history(&site, |history, limits| Ok(history.versions(&path, &site.checkout.root, limits)))?;
        versions.iter_mut().for_each(|version| version.summary = site.summary_of(&version.step_id));
        Ok(Versions { path, versions })
    }

    pub fn copy_version(&self, scope: &Scope, CopyVersion { path, step_id, output }: CopyVersion) -> Result<Done> {
        check_output(&self.home, &output)?;
        let site = self.projects.site(scope)?;
        self.checkpoints
            .with_whole_history(&site, |history, _| history.copy_version(&step_id, &site.resolve(&path), &output))?;
        Ok(Done {})
    }

    pub fn protection(&self, scope: &Scope, _: GetProtection) -> Result<Protection> {
        let site = self.projects.site(scope)?;
        if !site.saves_checkpoints() {
            let (worktree, stored_bytes) =
                (site.checkout.root, taffrail_undo::stored_bytes(&site.stores.checkpoints()));
            return Ok(Protection { state: ProtectionState::Off, worktree, stored_bytes, ..Protection::default() });
        }
        self.checkpoints.with_history(&site, |history, limits| Ok(history.protection(&site.checkout.root, limits)))
    }
}

fn undo_receipt(id: &str, report: &UndoReport, place: Place) -> Receipt {
    let sentence = "What the undo replaces is saved first.".to_owned();
    Receipt {
        id: id.to_owned(),
        at: Time::now(),
        session_id: UNDO_SESSION.into(),
        place,
        tool: "Undo".to_owned(),
        input: serde_json::json!({"receipt_id": report.receipt_id}),
        summary: clip(&format!("undo of: {}", report.summary), 300),
        severity: Severity::Medium,
        routed_because: "The user asked for it.".to_owned(),
        checkpoint: Some(CheckpointSummary { coverage: Coverage::Full, sentence, ..CheckpointSummary::default() }),
        decision: Decision { result: Decided::Approved, by: Decider::Person, ..Decision::default() },
        ..Receipt::default()
    }
}
