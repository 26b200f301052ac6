//! Working out what taking some steps back would change.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use taffrail_home::files::real_path;

use super::{
    Item, Plan,
    files::is_behind_link,
    repository::{Readings, merge_stashes},
};
use crate::{
    Error, History, Result, database,
    git::Part,
    look::DRAFT_NAME,
    state::{IGNORES_CASE, Key, Stamp, State, comparable, shown},
    step::{Author, Chain, Change, Net, Step},
    store::{ObjectId, entries},
};

/// Larger databases are not read whole just to compare them.
const COMPARED_DATABASE_BYTES: u64 = 64_000_000;

struct Planner<'a> {
    history: &'a History,
    net: &'a Net<'a>,
    worktree: &'a Path,
    readings: Readings,
    behind_link: HashMap<PathBuf, bool>,
    /// Content that was saved only after the step that made it had been recorded.
    saved_later: OnceCell<HashMap<(Stamp, u64), ObjectId>>,
}

impl History {
    pub(super) fn plan_for(
        &self,
        step_id: String,
        worktree: &Path,
        mut steps: Vec<Step>,
        only: &[String],
    ) -> Result<Plan> {
        for step in steps.iter_mut().filter(|step| self.is_in_limbo(step)) {
            step.changes.iter_mut().for_each(|change| change.marks.is_doubtful = true);
        }
        let own = || steps.iter().flat_map(|step| &step.changes);
        let opaque = Net::of(own()).opaque;
        let later = self.later_changes(&opaque, &steps);
        let net = Net { opaque, ..Net::of(own().chain(&later)) };
        let (readings, behind_link, saved_later) = Default::default();
        let mut planner = Planner { history: self, net: &net, worktree, readings, behind_link, saved_later };
        let mut plan = Plan {
            step_id,
            worktree: worktree.to_owned(),
            skipped: steps.iter().flat_map(|step| &step.unsaved).map(|what| format!("{what} was not saved")).collect(),
            steps: vec![],
            items: vec![],
            is_obstructed: false,
            has_lost_for_good: false,
        };
        for chain in planner.chosen(only)? {
            match planner.item(chain) {
                Ok(item) => plan.items.extend(item),
                Err(why) => plan.obstruct(&chain.first().key, &why),
            }
            if chain.first().marks.is_unlisted {
                plan.skipped.push(format!("what was in {} was not saved", chain.first().key.show(worktree)));
                plan.has_lost_for_good = true;
            }
        }
        planner.add_leftovers(&mut plan);
        planner.find_moved_files(&mut plan);
        planner.drop_unsaved(&mut plan);
        planner.clear_the_way(&mut plan);
        planner.contest_together(&mut plan);
        let mut seen = HashSet::new();
        plan.skipped.retain(|why| seen.insert(why.clone()));
        Ok(Plan { steps, ..plan })
    }

    /// A repository's files make sense only together, so what has happened to them since the steps goes back too.
    fn later_changes(&self, repositories: &BTreeSet<&Path>, steps: &[Step]) -> Vec<Change> {
        let Some(start) = steps.iter().map(|step| step.sequence).min().filter(|_| !repositories.is_empty()) else {
            return vec![];
        };
        let mut later = vec![];
        for step in self.steps.readable().filter(|other| steps.iter().all(|step| step.id != other.id)) {
            let stands = step.undone_by.is_none() && !matches!(step.author, Author::Undo { .. });
            for mut change in step.changes.into_iter().filter(|change| change.sequence >= start) {
                if change.part().is_some() && repositories.iter().any(|folder| change.key.path().starts_with(folder)) {
                    change.marks.is_doubtful = stands;
                    later.push(change);
                }
            }
        }
        later
    }
}

impl Plan {
    fn obstruct(&mut self, key: &Key, why: &str) {
        self.skipped.push(format!("{}: {why}", key.show(&self.worktree)));
        self.is_obstructed = true;
    }
}

impl<'a> Planner<'a> {
    fn label(&self, chain: &Chain) -> Option<String> {
        let change = chain.first();
        match (self.net.opaque_repository(change), change.part()) {
            (Some(repository), _) => Some(shown(repository, self.worktree)),
            (_, Some(Part::Object)) => Some(shown(&change.git_folder()?.join("objects"), self.worktree)),
            (_, Some(part)) if part != Part::Plain || change.before.is_folder() || change.after.is_folder() => None,
            _ => Some(change.key.show(self.worktree)),
        }
    }

    /// Those that `only` asks for, with the folders around them and the git objects behind them.
    fn chosen(&self, only: &[String]) -> Result<Vec<&'a Chain<'a>>> {
        let all = self.net.chains.values();
        if only.is_empty() {
            return Ok(all.collect());
        }
        let wanted: HashMap<PathBuf, &String> =
            only.iter().map(|it| (comparable(&self.worktree.join(it)), it)).collect();
        let (mut unmatched, mut matched): (HashSet<&String>, HashSet<&Key>) =
            (wanted.values().copied().collect(), HashSet::new());
        for chain in all.clone() {
            let Some(label) = self.label(chain).map(|label| comparable(&self.worktree.join(label))) else { continue };
            for request in label.ancestors().filter_map(|path| wanted.get(path)) {
                unmatched.remove(request);
                matched.insert(&chain.first().key);
            }
        }
        if let Some(request) = unmatched.into_iter().next() {
            return Err(Error::NotChanged(shown(request.as_ref(), self.worktree)));
        }
        let around: HashSet<&Path> = matched.iter().flat_map(|key| key.path().ancestors()).collect();
        let is_needed = |chain: &&Chain| {
            let change = chain.first();
            matched.contains(&change.key)
                || change.before.is_folder() && around.contains(change.key.path())
                || change.part().is_some_and(|it| it != Part::Plain)
                    && change.git_folder().is_some_and(|it| around.contains(it))
        };
        Ok(all.filter(is_needed).collect())
    }

    /// `None` if there is nothing to do, and an error if nothing can be done for now.
    fn item(&mut self, chain: &Chain) -> std::result::Result<Option<Item>, String> {
        let (first, last) = (chain.first(), chain.last());
        let repository = self.net.opaque_repository(first);
        let is_passed_over = match (repository, first.part()) {
            (Some(_), None) => true,
            _ if matches!(first.key, Key::Repository { .. }) => true,
            // Objects go only with their repository.
            (Some(folder), Some(Part::Object)) => first.before.is_absent() && !self.is_made_by_steps(folder),
            (None, Some(Part::State)) => true,
            (None, Some(Part::Object)) => first.before.is_absent(),
            (None, Some(Part::Trace)) => !last.after.is_absent() || !first.key.path().iter().any(|it| it == "logs"),
            _ => false,
        };
        if is_passed_over || chain.kind().is_none() {
            return Ok(None);
        }
        let mut target = first.before.clone();
        let current = match &first.key {
            Key::File(path) => self.on_disk(path, chain).map_err(|error| error.to_string())?,
            key => self.readings.state_of(key).ok_or("git cannot read the repository")?,
        };
        if let Key::Stashes { .. } = first.key {
            target = merge_stashes(&target, &last.after, &current);
        }
        let is_lone_trace = repository.is_none() && first.part() == Some(Part::Trace);
        if self.is_same(&current, &target) || is_lone_trace && !current.is_absent() {
            return Ok(None);
        }
        if self.readings.is_checked_out_elsewhere(&first.key, self.worktree, self.net) {
            return Err("it is now checked out in another worktree".to_owned());
        }
        // Where nothing is, or only a folder, nothing gets overwritten.
        let holds_work = !current.is_absent() && !current.is_folder() && !matches!(first.key, Key::Stashes { .. });
        let is_contested = match (repository, first.part()) {
            (Some(folder), Some(part)) if part != Part::Plain => self.has_work_since(folder),
            _ => holds_work && self.has_others_work(chain, &current),
        };
        Ok(Some(Item {
            key: first.key.clone(),
            label: self.label(chain),
            is_contested,
            git_folder: first.git_folder().map(Path::to_owned),
            pack: chain.0.iter().find_map(|change| change.pack),
            moved_to: None,
            current,
            target,
        }))
    }

    /// Git rearranges its files whenever it likes, so this goes by the refs, the index and the stashes.
    fn has_work_since(&mut self, folder: &Path) -> bool {
        let key = Key::Repository { git_folder: folder.into() };
        let Some(current) = self.readings.state_of(&key) else { return false };
        self.net.chains.get(&key).is_none_or(|chain| self.has_others_work(chain, &current))
    }

    /// Git's notes to itself go with their repository, although nobody's step has them.
    fn add_leftovers(&self, plan: &mut Plan) {
        let known: HashSet<Key> = plan.items.iter().map(|item| item.key.clone()).collect();
        let is_removed =
            |folder: &&&Path| self.is_made_by_steps(folder) && known.contains(&Key::File((**folder).into()));
        for folder in self.net.opaque.iter().filter(is_removed) {
            let label = self.label(&self.net.chains[&Key::File((*folder).into())]);
            let entries = self.history.tree.entries(folder).map(|(path, entry)| (Key::File(path.into()), entry));
            plan.items.extend(entries.filter(|(key, _)| !known.contains(key)).map(|(key, entry)| Item {
                key,
                current: entry.state.clone(),
                target: State::Absent,
                label: label.clone(),
                is_contested: false,
                git_folder: Some(folder.to_path_buf()),
                pack: None,
                moved_to: None,
            }));
        }
        plan.items.sort_by(|one, other| one.key.cmp(&other.key));
        plan.items.dedup_by(|one, other| one.key == other.key);
    }

    fn is_made_by_steps(&self, folder: &Path) -> bool {
        self.net.chains.get(&Key::File(folder.into())).is_some_and(|chain| chain.first().before.is_absent())
    }

    /// With its content's id if that is known, or if it could be one of the chain's.
    fn on_disk(&mut self, path: &Path, chain: &Chain) -> std::io::Result<State> {
        let folder = path.parent().unwrap_or(path);
        if *self.behind_link.entry(folder.to_owned()).or_insert_with(|| is_behind_link(path))
            || self.is_other_spelling(path)
        {
            return Ok(State::Absent);
        }
        let mut state = database::state_on_disk(path)?;
        if let State::File(file) = &mut state {
            let states = || chain.0.iter().flat_map(|it| [&it.before, &it.after]).filter_map(State::file);
            let seen = self.history.tree.file(path).into_iter().chain(states());
            file.object = seen.filter(|seen| seen.is_untouched(file)).find_map(|seen| seen.object);
            if file.object.is_none() && states().any(|it| it.size == file.size && it.object.is_some()) {
                file.object = fs::File::open(path).and_then(ObjectId::of_content).ok();
            }
        }
        Ok(state)
    }

    /// After a rename that changed only letter case, both names may lead to the file. It is under one of them alone.
    fn is_other_spelling(&self, path: &Path) -> bool {
        let Some(real) = IGNORES_CASE.then(|| real_path(path)).filter(|real| real != path) else { return false };
        comparable(&real) == comparable(path)
            && !path.is_symlink()
            && self.net.chains.contains_key(&Key::File(real.into()))
    }

    /// Whether the key has been in a state that the chain does not account for.
    fn has_others_work(&self, chain: &Chain, current: &State) -> bool {
        let is_known = |state: &State, among: usize| {
            let made = chain.0[..among].iter().rev().map(|change| &change.after);
            made.chain([&chain.first().before]).any(|known| self.is_same(known, state))
        };
        let is_interrupted =
            (1..chain.0.len()).any(|at| !chain.0[at].before.is_absent() && !is_known(&chain.0[at].before, at));
        chain.0.iter().any(|change| change.marks.is_doubtful) || is_interrupted || !is_known(current, chain.0.len())
    }

    fn is_same(&self, one: &State, other: &State) -> bool {
        let (Some(a), Some(b)) = (one.file(), other.file()) else { return one == other };
        if one.is_like(other) || a.mode != b.mode {
            return a.mode == b.mode;
        }
        let saved_later = || {
            let changes = self.history.steps.readable().flat_map(|step| step.changes);
            let files = changes.filter_map(|change| change.before.file().copied());
            files.filter_map(|file| Some(((file.stamp, file.size), file.object?))).collect()
        };
        let objects = [a, b].map(|file| {
            let find = || self.saved_later.get_or_init(saved_later).get(&(file.stamp, file.size)).copied();
            file.object.or_else(|| (a.size == b.size).then(find).flatten())
        });
        let [Some(first), Some(second)] = objects else { return false };
        let store = &self.history.objects;
        let is_database = |object| store.beginning(object).is_ok_and(|it| it.starts_with(database::SIGNATURE));
        let has_same_pages =
            || store.read(first).is_ok_and(|a| store.read(second).is_ok_and(|b| database::has_same_pages(&a, &b)));
        first == second || a.size.max(b.size) <= COMPARED_DATABASE_BYTES && is_database(first) && has_same_pages()
    }

    /// A file that was never saved can still be moved back.
    fn find_moved_files(&self, plan: &mut Plan) {
        let is_unsaved =
            |item: &Item| item.current.is_absent() && item.target.file().is_some_and(|it| it.object.is_none());
        if !plan.items.iter().any(is_unsaved) {
            return;
        }
        let doomed = plan.items.iter().filter(|item| item.target.is_absent());
        let mut places: HashMap<_, PathBuf> =
            doomed.filter_map(|item| Some((item.current.file()?.identity(), item.path().to_owned()))).collect();
        let mut moved = HashSet::new();
        for item in plan.items.iter_mut().filter(|item| is_unsaved(item)) {
            item.moved_to = item.target.file().and_then(|file| places.remove(&file.identity()));
            moved.extend(item.moved_to.clone());
        }
        plan.items.retain(|item| !moved.contains(item.path()));
    }

    fn drop_unsaved(&self, plan: &mut Plan) {
        let is_gone = |item: &mut Item| {
            let content = item.target.file().filter(|_| item.moved_to.is_none());
            let is_thinned = self.net.chains.get(&item.key).is_some_and(|chain| chain.first().marks.is_thinned);
            content.is_some_and(|file| file.object.is_none_or(|it| is_thinned && !self.history.objects.has(it)))
        };
        let gone: Vec<Item> = plan.items.extract_if(.., is_gone).collect();
        for item in gone.iter().filter(|item| item.label.is_some()) {
            let why =
                if item.target.object().is_some() { "that version is no longer kept" } else { "it was not saved" };
            plan.skipped.push(format!("{}: {why}", item.key.show(&plan.worktree)));
            let has_grown = item.current.file().zip(item.target.file()).is_some_and(|(now, then)| now.size > then.size);
            plan.has_lost_for_good |= !has_grown;
        }
        // Restoring a database deals with the files beside it.
        let restored: HashSet<PathBuf> =
            plan.items.iter().filter(|it| it.target.file().is_some()).map(|it| it.path().into()).collect();
        plan.items.retain(|item| {
            let owner = item.path().file_name().and_then(database::owner_of).map(|it| item.path().with_file_name(it));
            !(item.target.is_absent()
                && owner.is_some_and(|owner| restored.contains(&owner) && self.was_database(&owner)))
        });
    }

    fn was_database(&self, path: &Path) -> bool {
        let object = self.net.chains.get(&Key::File(path.into())).and_then(|chain| chain.first().before.object());
        object.is_some_and(|it| self.history.objects.beginning(it).is_ok_and(|it| it.starts_with(database::SIGNATURE)))
    }

    /// Leaves out what something else stands in the way of. A folder with other files in it stays.
    fn clear_the_way(&self, plan: &mut Plan) {
        let mut leaving: HashSet<PathBuf> = plan.items.iter().filter_map(|item| item.moved_to.clone()).collect();
        let mut blocked: BTreeMap<Key, Option<&str>> = BTreeMap::new();
        for item in plan.items.iter_mut().rev().filter(|item| item.key.file().is_some() && !item.target.is_folder()) {
            let mut inside = entries(item.path()).filter(|_| item.current.is_folder());
            if !inside.any(|path| !leaving.contains(&path) && !path.ends_with(DRAFT_NAME)) {
                leaving.extend(item.target.is_absent().then(|| item.path().to_owned()));
            } else if item.git_folder.as_deref() == Some(item.path()) {
                item.is_contested = true;
            } else {
                let why = (!item.target.is_absent()).then_some("it is now a folder with other files in it");
                blocked.insert(item.key.clone(), why);
            }
        }
        let made: HashSet<&Path> = plan.items.iter().filter(|item| item.target.is_folder()).map(Item::path).collect();
        let mut obstacles: HashMap<&Path, Option<&str>> = HashMap::new();
        for item in plan.items.iter().filter(|item| item.key.file().is_some() && !item.target.is_absent()) {
            let folder = item.path().parent().unwrap_or(item.path());
            let obstacle = *obstacles.entry(folder).or_insert_with(|| {
                let from_top = folder.ancestors().collect::<Vec<_>>().into_iter().rev();
                let mut kinds = from_top.map_while(|path| Some((path, path.symlink_metadata().ok()?.file_type())));
                let (_, kind) = kinds.find(|(_, kind)| !kind.is_dir()).filter(|(path, _)| !made.contains(path))?;
                Some(if kind.is_symlink() {
                    "a symbolic link now stands in its path"
                } else {
                    "a file now stands in its path"
                })
            });
            blocked.extend(obstacle.map(|why| (item.key.clone(), Some(why))));
        }
        plan.items.retain(|item| !blocked.contains_key(&item.key));
        blocked.into_iter().for_each(|(key, why)| why.into_iter().for_each(|why| plan.obstruct(&key, why)));
    }

    /// A repository goes back whole or not at all, and so does a file that has taken a folder's place or the reverse.
    fn contest_together(&self, plan: &mut Plan) {
        let contested = || plan.items.iter().filter(|item| item.is_contested);
        let labels: HashSet<String> = contested().filter_map(|item| item.label.clone()).collect();
        let paths: HashSet<PathBuf> = contested().filter_map(|item| item.key.file()).map(Path::to_owned).collect();
        let around: HashSet<&Path> = paths.iter().flat_map(|path| path.ancestors()).collect();
        for item in &mut plan.items {
            let is_inside = item.key.file().is_some_and(|path| path.ancestors().any(|folder| paths.contains(folder)));
            let is_around = item.current.is_folder() && !item.target.is_folder() && around.contains(item.path());
            item.is_contested |= is_inside || is_around || item.label.as_ref().is_some_and(|it| labels.contains(it));
        }
    }
}
