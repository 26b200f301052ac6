//! The kinds of thing that can be saved before a call and put back after it. Another kind is a module here, and an entry
//! in [`Kinds::all`].

mod databases;
mod files;
mod pushes;
mod shelved;

use std::{cell::RefCell, sync::Arc};

use anyhow::Result;
use taffrail_model::{
    CheckCall, CheckpointSummary, Coverage, Loss, Receipt, RuleName, SessionId, Time, TimelineStep, Undo, UndoReport,
};

pub(crate) use self::{databases::DatabaseService, files::Files, pushes::Pushes};
use crate::{projects::Site, sessions::Session};

pub(crate) trait Kind: Send + Sync {
    /// Saves what the call could destroy.
    fn save(&self, before: &Before, receipt: &mut Receipt, saved: &mut Saved);

    /// Is told of the end of a call, or with no receipt of the end of a turn.
    fn note_end(&self, _site: &Site, _session: &Session, _receipt_id: Option<&str>) {}

    /// Whether the project has anything of this kind. One that has not costs nothing further.
    fn has_any(&self, site: &Site) -> bool;

    /// What the history of files does not know of.
    fn steps(&self, _site: &Site) -> Vec<TimelineStep> {
        vec![]
    }

    /// The call that the request is about, as far as this kind knows.
    fn anchor(&self, site: &Site, request: &Undo) -> Result<Option<Anchor>>;

    /// Adds its part to the report, and with `request.apply` puts that back. With no anchor it is the only kind there is.
    fn undo(&self, undoing: &Undoing, anchor: Option<&Anchor>, report: &mut UndoReport) -> Result<()>;
}

/// A call that is about to run.
pub(crate) struct Before<'a> {
    pub site: &'a Site,
    pub request: &'a CheckCall,
    pub session: &'a Session,
}

/// What the kinds have done before a call.
#[derive(Default)]
pub(crate) struct Saved {
    /// The findings that a kind has spoken for, whether or not it could save anything.
    pub spoken_for: Vec<RuleName>,
    pub losses: Vec<String>,
    pub summaries: Vec<CheckpointSummary>,
    /// Whether the call's end is awaited.
    pub is_watched: bool,
    /// Why the files could not be saved.
    pub failure: Option<String>,
    /// For the user.
    pub notices: Vec<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Anchor {
    pub receipt_id: String,
    pub at: Time,
    pub turn: Option<(SessionId, Time)>,
}

/// An undo, or its preview.
pub(crate) struct Undoing<'a> {
    pub site: &'a Site,
    pub request: &'a Undo,
    /// That of its own receipt.
    pub id: String,
    /// Is called before anything is changed, so that an undo that is cut off can be found and reversed.
    pub begin: &'a dyn Fn(&UndoReport) -> Result<()>,
    /// The receipts that are undone by another, or no longer are.
    pub marks: RefCell<Vec<(String, Option<String>)>>,
}

pub(crate) struct Kinds {
    pub files: Arc<Files>,
    pub databases: Arc<DatabaseService>,
    pub pushes: Arc<Pushes>,
}

impl Kinds {
    pub fn all(&self) -> [&dyn Kind; 3] {
        [&*self.files, &*self.databases, &*self.pushes]
    }

    /// Fills in the receipt's loss, severities and checkpoint. The files come last, and say what nobody has spoken for.
    pub fn save(&self, before: &Before, receipt: &mut Receipt) -> Saved {
        let mut saved = Saved::default();
        self.all().iter().rev().for_each(|kind| kind.save(before, receipt, &mut saved));
        if !saved.losses.is_empty() {
            let loss = receipt.loss.get_or_insert_with(Loss::default);
            loss.sentence = format!("{} {}", loss.sentence, saved.losses.join(" ")).trim().to_owned();
        }
        receipt.checkpoint = saved.summaries.drain(..).rev().reduce(|all, one| CheckpointSummary {
            coverage: if all.coverage == one.coverage { all.coverage } else { Coverage::Partial },
            files: all.files + one.files,
            bytes: all.bytes + one.bytes,
            sentence: format!("{} {}", all.sentence, one.sentence),
        });
        saved
    }

    pub fn note_end(&self, site: &Site, session: &Session, receipt_id: Option<&str>) {
        self.all().iter().filter(|kind| kind.has_any(site)).for_each(|kind| kind.note_end(site, session, receipt_id));
    }
}
