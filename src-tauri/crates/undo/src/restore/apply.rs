//! Carrying out a plan. An undo is a step like any call, which is how it can be undone.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use taffrail_model::{Time, UndoChange};

use super::{Item, Plan, files::is_only_locked};
use crate::{
    Call, Ending, History, Limits, Result, database,
    state::Key,
    step::{Author, Step},
    tree::outermost,
};

#[derive(Debug, Default)]
pub struct Outcome {
    pub restored: Vec<UndoChange>,
    /// The targets that have changed since, and were left so.
    pub kept: Vec<String>,
    /// What went wrong, each with its target.
    pub failures: Vec<String>,
    /// The steps that now count as undone, with the undo's id, or no longer do.
    pub marks: BTreeMap<String, Option<String>>,
}

impl Plan {
    /// Whether applying it with these targets overwritten would try anything.
    pub fn has_work(&self, overwrite: &[String]) -> bool {
        self.labelled().any(|(label, item)| !item.is_contested || overwrite.contains(label))
    }
}

impl History {
    /// `id` is the undo's own. Whatever it replaces is saved first, or else left alone.
    pub fn apply(&mut self, id: &str, mut plan: Plan, overwrite: &[String], limits: &Limits) -> Result<Outcome> {
        let overwrite: HashSet<&String> = overwrite.iter().collect();
        let mut outcome = Outcome { restored: plan.changes(), ..Outcome::default() };
        let is_kept = |change: &mut UndoChange| change.changed_since && !overwrite.contains(&change.target);
        outcome.kept = outcome.restored.extract_if(.., is_kept).map(|change| change.target).collect();
        plan.items.retain(|item| !item.is_contested || item.label.as_ref().is_some_and(|it| overwrite.contains(it)));

        let paths = plan.items.iter().flat_map(|item| item.moved_to.iter().cloned().chain([item.path().to_owned()]));
        let call = Call {
            id: id.to_owned(),
            worktree: plan.worktree.clone().into(),
            named: outermost(paths).into_iter().map(Into::into).collect(),
            is_exact: true,
            ..Call::default()
        };
        let author = Author::Undo { reverts: plan.steps.iter().map(|step| step.id.clone()).collect() };
        self.begin_as(author, call, limits)?;
        self.save_replaced(&plan.items, limits)?;

        let (mut failures, mut ready) = (vec![], vec![]);
        for item in &plan.items {
            match self.objection(item) {
                Some(why) => failures.push((item, why.to_owned())),
                None => ready.push(item),
            }
        }
        let (files, in_git): (Vec<&Item>, Vec<&Item>) = ready.into_iter().partition(|item| item.key.file().is_some());
        failures.extend(self.restore_files(&files));
        let mut by_repository: BTreeMap<&Path, Vec<&Item>> = BTreeMap::new();
        in_git.into_iter().for_each(|item| by_repository.entry(item.path()).or_default().push(item));
        by_repository.into_iter().for_each(|(folder, items)| failures.extend(self.restore_git(folder, &items)));

        failures.retain(|(item, _)| item.label.is_some());
        let failed: HashSet<&String> = failures.iter().filter_map(|(item, _)| item.label.as_ref()).collect();
        outcome.restored.retain(|change| !failed.contains(&change.target));
        outcome.failures =
            failures.iter().map(|(item, why)| format!("{}: {why}", item.key.show(&plan.worktree))).collect();
        self.finish(id, Ending { ended_at: Time::now(), ..Ending::default() }, limits)?;

        let rest = self.plan_for(plan.step_id, &plan.worktree, plan.steps, &[])?;
        if rest.labelled().next().is_none() && !rest.is_obstructed {
            rest.steps.iter().rev().for_each(|step| self.mark_undone(&step.id, Some(id), &mut outcome.marks));
        }
        self.flush().map(|()| outcome)
    }

    /// The cap on a checkout does not hold for what an undo replaces.
    fn save_replaced(&mut self, items: &[Item], limits: &Limits) -> Result<()> {
        let replaced = items.iter().filter(|item| item.current.file().is_some()).map(|item| item.path().to_owned());
        let saved = self.save_regardless(replaced.collect(), limits.total_bytes);
        saved.map_err(Into::into).and(self.flush())
    }

    /// Why the item must be left alone after all.
    fn objection(&mut self, item: &Item) -> Option<&'static str> {
        let Key::File(path) = &item.key else { return None };
        if item.target.object().is_some_and(|object| !self.objects.verify(object)) {
            return Some("its saved copy is damaged");
        }
        let planned = item.current.file().filter(|_| item.target.file().is_none_or(|it| !is_only_locked(path, it)))?;
        if !database::state_on_disk(path).is_ok_and(|now| now.file().is_some_and(|now| planned.is_untouched(now))) {
            return Some("it has just changed again");
        }
        let saved = self.tree.file(path).filter(|saved| saved.is_untouched(planned)).and_then(|saved| saved.object);
        saved.is_none_or(|it| !self.objects.verify(it)).then_some("what is there now could not be saved first")
    }

    /// Undoing an undo brings back what it had undone, and so on down the line.
    fn mark_undone(&mut self, id: &str, by: Option<&str>, marks: &mut BTreeMap<String, Option<String>>) {
        let unwritten = self.unwritten_steps.values().find(|step| step.id == id).cloned();
        let Some(step) = unwritten.or_else(|| self.steps.find(id).ok()) else { return };
        if step.undone_by.is_some() == by.is_some() {
            return;
        }
        let author = step.author.clone();
        marks.insert(id.to_owned(), by.map(str::to_owned));
        self.store_step(Step { undone_by: by.map(str::to_owned), ..step });
        match (author, by) {
            (Author::Undo { reverts }, Some(_)) => reverts.iter().for_each(|it| self.mark_undone(it, None, marks)),
            (Author::Undo { reverts }, None) => {
                reverts.iter().rev().for_each(|it| self.mark_undone(it, Some(id), marks))
            }
            _ => {}
        }
    }
}
