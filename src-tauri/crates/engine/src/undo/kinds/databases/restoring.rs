//! Putting a database back, after saving it as it is.

use std::{
    fs::{self, File},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use taffrail_copies::{Allowance, Copy, database::Server};
use taffrail_home::files;
use taffrail_model::{Scope, UndoAction, UndoChange, UndoReport};

use super::{DatabaseService, Dumped, is_whole, shelf, size};
use crate::{
    projects::Site,
    undo::kinds::{Undoing, shelved},
};

/// The user is waiting, but no agent is.
const SAVING_TIME: Duration = Duration::from_secs(600);
/// The ending of a file that is named after a copy while that is being restored.
const PROGRESS: &str = "restoring";

impl DatabaseService {
    /// Each database goes back to the first of its copies.
    pub(super) fn take_back(&self, undoing: &Undoing, copies: &[Copy<Dumped>], report: &mut UndoReport) -> Result<()> {
        let (_alone, site) = (self.restoring.lock(), undoing.site);
        for (place, copy) in copies.iter().enumerate() {
            let (address, target) = (&copy.subject.address, copy.subject.target());
            let is_same = |other: &&Copy<Dumped>| other.subject.address.is_same(address);
            if copies[..place].iter().any(|other| is_same(&other)) || !undoing.wants(&target) {
                continue;
            }
            let take_back = || {
                ensure!(is_whole(&shelf(site), copy), "its copy is damaged");
                let server = self.reach_again(site, address, &undoing.request.environment)?;
                let look = server.look()?;
                if look == copy.subject.look {
                    return Ok(None);
                }
                let action = match (&look, &copy.data) {
                    (None, _) => UndoAction::Restore,
                    (_, None) => UndoAction::Remove,
                    _ => UndoAction::Replace,
                };
                if undoing.request.apply {
                    (undoing.begin)(report)?;
                    self.restore(site, &server, copy, &undoing.id).map_err(|why| match &copy.data {
                        Some(data) => anyhow::anyhow!("{why:#}. Its dump is {}", shelf(site).path(data).display()),
                        None => why,
                    })?;
                    self.mark_undone(undoing, copies.iter().filter(is_same))?;
                }
                Ok(Some(action))
            };
            match take_back() {
                Ok(action) => report.changes.extend(action.map(|action| {
                    let was = copy
                        .data
                        .as_ref()
                        .map_or_else(|| "not there".to_owned(), |_| size(copy.subject.tables.values()));
                    let diff = format!(
                        "[as at {}: {was}. What has been written since is replaced, and saved first]",
                        copy.at.local("%Y-%m-%d %H:%M:%S")
                    );
                    UndoChange { target, action, changed_since: false, diff: undoing.request.diffs.then_some(diff) }
                })),
                Err(error) => undoing.fail(report, &target, &error),
            }
        }
        Ok(())
    }

    fn restore(&self, site: &Site, server: &Server, copy: &Copy<Dumped>, undo_id: &str) -> Result<()> {
        let (shelf, allowance) =
            (shelf(site), Allowance { deadline: Instant::now() + SAVING_TIME, ..shelved::allowance(site) });
        let path = |data: &Option<String>| data.as_ref().map(|name| shelf.path(name));
        let marker = shelf.path(&format!("{}.{PROGRESS}", copy.id));
        // An earlier try may still be running, in a program that has outlived its engine.
        let progress = files::open_lock(&marker)?;
        progress.lock()?;
        progress.set_len(0)?;
        let restore = || {
            let saved = self.dump(site, server, &copy.subject.address, allowance);
            let (data, present) = saved.map_err(|why| why.context("its present state could not be saved first"))?;
            shelf.put(&shelved::new_copy(site, undo_id, data.clone(), present))?;
            server.restore(
                path(&copy.data).as_deref().zip(copy.subject.look.as_ref()),
                path(&data).as_deref(),
                &progress,
            )
        };
        let restored = restore();
        fs::remove_file(marker)?;
        restored
    }

    /// Reversing an undo makes what it took back a step again.
    fn mark_undone<'a>(&self, undoing: &Undoing, undone: impl Iterator<Item = &'a Copy<Dumped>>) -> Result<()> {
        let shelf = shelf(undoing.site);
        for copy in undone {
            let again = shelf
                .copies()
                .into_iter()
                .filter(|it| it.undone_by.as_ref() == Some(&copy.receipt_id))
                .map(|it| (it, None));
            for (copy, undone_by) in again.chain([(copy.clone(), Some(undoing.id.clone()))]) {
                undoing
                    .marks
                    .borrow_mut()
                    .extend((!copy.is_of_turn).then(|| (copy.receipt_id.clone(), undone_by.clone())));
                shelf.put(&Copy { undone_by, ..copy })?;
            }
        }
        Ok(())
    }

    /// A MySQL restore that died with its engine has left half a database, so it is run again. Gives what to tell the user.
    pub fn finish_interrupted(&self) -> Result<Vec<String>> {
        let (_alone, mut told) = (self.restoring.lock(), vec![]);
        for project in self.projects.all()?.into_iter().filter(|it| self.projects.stores(&it.id).copies().exists()) {
            let site = self.projects.site(&Scope::Project(project.id))?;
            for copy in shelf(&site).copies() {
                let marker = shelf(&site).path(&format!("{}.{PROGRESS}", copy.id));
                let Ok(progress) = File::open(&marker) else { continue };
                progress.lock()?;
                let address = &copy.subject.address;
                if progress.metadata()?.len() > 0 || address.family.restores_atomically() {
                    fs::remove_file(marker)?;
                    continue;
                }
                drop(progress);
                let server = self.reach_again(&site, address, &Default::default());
                told.push(match server.and_then(|server| self.restore(&site, &server, &copy, &taffrail_model::new_id())) {
                    Ok(()) => format!("A restore of {address} was cut off, and has now been finished."),
                    Err(why) => format!("A restore of {address} was cut off, and may have left it incomplete ({why:#}). Run the undo again."),
                });
            }
        }
        Ok(told)
    }
}
