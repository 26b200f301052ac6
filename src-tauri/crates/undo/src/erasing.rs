//! Giving up the saved content that holds a text.

use std::{
    collections::HashMap,
    io::{self, Write},
    path::PathBuf,
};

use taffrail_model::Gap;

use crate::{History, Limits, Result, git::Part, step::Change, store::ObjectId};

/// So that a text is found where two chunks meet.
const OVERLAP: usize = 4096;

#[derive(Debug, Default)]
pub struct Erased {
    pub versions: usize,
    /// The files that hold it now.
    pub present: Vec<PathBuf>,
}

struct Search<'a> {
    holds: &'a dyn Fn(&str) -> bool,
    window: Vec<u8>,
    is_found: bool,
}

impl Write for Search<'_> {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        self.window.drain(..self.window.len().saturating_sub(OVERLAP));
        self.window.extend(chunk);
        self.is_found = self.is_found || (self.holds)(&String::from_utf8_lossy(&self.window));
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl History {
    /// Git compresses its objects, so those that a repository no longer has are given up unread.
    pub fn erase(&mut self, holds: &dyn Fn(&str) -> bool, is_dry_run: bool, limits: &Limits) -> Result<Erased> {
        self.checkouts.keys().filter(|root| root.exists()).for_each(|root| _ = self.active.insert(root.clone()));
        self.catch_up(limits)?;
        let mut verdicts: HashMap<ObjectId, bool> = HashMap::new();
        let mut is_doomed = |object: ObjectId| {
            *verdicts.entry(object).or_insert_with(|| {
                let mut search = Search { holds, window: vec![], is_found: false };
                self.objects.copy_to(object, &mut search).ok();
                search.is_found
            })
        };
        let mut erased = Erased::default();
        for mut step in self.steps.readable() {
            let before = (erased.versions, step.lost.len() + step.unsaved.len());
            let is_named = |change: &mut Change| {
                serde_json::to_string(&(&change.key, change.before.git_value(), change.after.git_value()))
                    .is_ok_and(|it| holds(&it))
            };
            erased.versions += step.changes.extract_if(.., is_named).count();
            for change in step.changes.iter_mut() {
                let is_gits = change.part() == Some(Part::Object) || change.pack.is_some();
                if change.objects().any(|object| is_gits || is_doomed(object)) {
                    (change.marks.is_thinned, change.pack, erased.versions) = (true, None, erased.versions + 1);
                }
            }
            step.lost.retain(|lost| !holds(&lost.target));
            step.unsaved.retain(|what| !holds(what));
            if before != (erased.versions, step.lost.len() + step.unsaved.len()) && !is_dry_run {
                self.steps.save(&step)?;
            }
        }
        let saved = self.tree.find(|entry| entry.state.object().is_some());
        erased.present =
            saved.filter(|(_, it)| it.state.object().is_some_and(&mut is_doomed)).map(|(path, _)| path).collect();
        if !is_dry_run {
            for path in &erased.present {
                self.tree.set_object(path, None);
                self.tree.leave_out(path, Gap::Erased);
            }
            self.rewrite_index()?;
            self.sweep(0.0)?;
        }
        Ok(erased)
    }
}
