//! Which project some evidence points to.
//!
//! A project has an id of its own, and keys that lead to it: `id:` from the settings, `git:` and `folder:` for the
//! very directory on disk, `path:`, `origin:`, and `root:` for a first commit. Only a root can be several projects'.
//! Other keys only note something: `worktree:` where a linked worktree lies, `merged:` an earlier id, and `offered:` a
//! merge that was suggested.

use std::path::{Path, PathBuf};

use anyhow::Result;
use taffrail_config::ProjectPolicy;
use taffrail_home::Home;
use taffrail_model::{Project, Time, new_id};
use taffrail_probe::Checkout;

use super::evidence::{Evidence, Sighting};
use crate::state::{State, Table};

pub(crate) struct Found {
    pub project: Project,
    /// Where the folder was before it moved.
    pub moved_from: Option<PathBuf>,
}

impl State {
    pub(crate) fn owner(&self, kind: &str, value: Option<&String>) -> Result<Option<String>> {
        let Some(value) = value else { return Ok(None) };
        Ok(self.texts("SELECT project_id FROM project_keys WHERE key = ?", [format!("{kind}:{value}")])?.pop())
    }

    /// The values of a project's keys of one kind.
    pub(crate) fn keys(&self, id: &str, kind: &str) -> Result<Vec<String>> {
        let keys = self.texts("SELECT key FROM project_keys WHERE project_id = ? ORDER BY key", [id])?;
        let values = keys.iter().filter_map(|key| key.strip_prefix(kind)?.strip_prefix(':'));
        Ok(values
            .map(|value| if kind == "root" { value.split(' ').next().unwrap_or(value) } else { value }.to_owned())
            .collect())
    }

    /// Takes the key from whichever project had it.
    pub(crate) fn claim(&self, id: &str, kind: &str, value: &str) -> Result<()> {
        let claim =
            "INSERT INTO project_keys VALUES (?1, ?2) ON CONFLICT DO UPDATE SET project_id = ?2 WHERE project_id != ?2";
        self.execute(claim, [&format!("{kind}:{value}"), id]).map(drop)
    }

    pub(crate) fn release(&self, kind: &str, value: &str) -> Result<()> {
        self.execute("DELETE FROM project_keys WHERE key = ?", [format!("{kind}:{value}")]).map(drop)
    }

    /// Makes the folder the project's, wherever it goes.
    pub(crate) fn claim_folder(&self, id: &str, sighting: &Sighting) -> Result<()> {
        self.claim(id, "path", &sighting.main_root.to_string_lossy())?;
        let marks = [("folder", &sighting.folder_mark), ("git", &sighting.git_mark)];
        marks.into_iter().try_for_each(|(kind, mark)| mark.iter().try_for_each(|mark| self.claim(id, kind, mark)))
    }

    pub(crate) fn publish_policy(&self, home: &Home, id: &str, policy: &ProjectPolicy) -> Result<()> {
        Ok(self.keys(id, "path")?.iter().try_for_each(|root| policy.publish(home, root.as_ref()))?)
    }

    fn with_root_among(&self, roots: &[String]) -> Result<Vec<String>> {
        let owners = roots
            .iter()
            .map(|root| self.texts("SELECT project_id FROM project_keys WHERE key GLOB ?", [format!("root:{root} *")]));
        Ok(owners.collect::<Result<Vec<_>>>()?.concat())
    }
}

pub(crate) fn knows_roots(state: &State, sighting: &Sighting) -> Result<bool> {
    state.owner("git", sighting.git_mark.as_ref())?.map_or(Ok(false), |id| Ok(!state.keys(&id, "root")?.is_empty()))
}

pub(crate) fn resolve(state: &State, evidence: &Evidence) -> Result<Found> {
    let sighting = &evidence.sighting;
    let path = sighting.main_root.to_string_lossy().into_owned();
    let found = match (&sighting.chosen, recognise(state, evidence)?) {
        (None, found) => found,
        // Folders with the same chosen id share the project of the first one.
        (chosen, found) => match state.owner("id", chosen.as_ref())? {
            None => found.filter(|id| {
                state.keys(id, "id").is_ok_and(|it| it.is_empty())
                    && state.keys(id, "path").is_ok_and(|it| it == [path.clone()])
            }),
            owner => owner,
        },
    };
    let id = found.unwrap_or_else(new_id);
    let stored: Option<Project> = state.get(Table::Projects, &id)?;
    let is_same_folder =
        [state.owner("git", sighting.git_mark.as_ref())?, state.owner("folder", sighting.folder_mark.as_ref())?]
            .contains(&Some(id.clone()));
    let paths = state.keys(&id, "path")?;
    let is_gone = |old: &PathBuf| match old.exists() {
        // A move to another disk makes a new folder. A disk that is not mounted takes the old one's parent with it.
        false => is_same_folder || old.parent().is_some_and(Path::exists),
        true => is_same_folder && !is_still_at(state, &id, old),
    };
    let gone = paths.iter().map(PathBuf::from).filter(|old| !paths.contains(&path) && is_gone(old));
    let moved_from = gone.max_by_key(|old| stored.as_ref().is_some_and(|project| project.folder.starts_with(old)));

    let name_of = |folder: &Path| folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned();
    let is_folders_name = |name: &String| {
        sighting.chosen.is_some() && *name == name_of(&sighting.main_root)
            || moved_from.as_deref().is_some_and(|old| *name == name_of(old))
    };
    let name = stored.as_ref().map(|project| project.name.clone()).filter(|name| !is_folders_name(name));
    let name = name.or(sighting.chosen.clone()).unwrap_or_else(|| name_of(&sighting.main_root));
    let project = Project { id: id.into(), name, folder: sighting.main_root.clone(), last_seen: Time::now() };
    let noted = note(state, &project, evidence, moved_from.as_deref());
    // On a full disk, a known project can still be read.
    if stored.is_none() {
        noted?;
    }
    Ok(Found { project, moved_from })
}

/// Whether that path still has a folder of the project's, and not a link or another folder in its place.
fn is_still_at(state: &State, id: &str, path: &Path) -> bool {
    let seen = Sighting::of(&Checkout::around(path), None);
    let is_ours =
        |kind: &str, mark: &Option<String>| state.owner(kind, mark.as_ref()).is_ok_and(|it| it.as_deref() == Some(id));
    seen.main_root == path && (is_ours("folder", &seen.folder_mark) || is_ours("git", &seen.git_mark))
}

/// The strongest evidence comes first.
fn recognise(state: &State, evidence: &Evidence) -> Result<Option<String>> {
    let sighting = &evidence.sighting;
    let by_path = |path: &String| state.owner("path", Some(path));
    if let Some(id) = state.owner("git", sighting.git_mark.as_ref())? {
        return Ok(Some(id));
    }
    let by_folder = state.owner("folder", sighting.folder_mark.as_ref())?;
    if let Some(id) = by_folder.clone().or(by_path(&sighting.main_root.to_string_lossy().into_owned())?)
        && !is_another_repository(state, &id, evidence, by_folder.is_some())?
    {
        return Ok(Some(id));
    }
    // A clone of a folder on this machine has that as its origin.
    let local = evidence.origin().map(|origin| by_path(&origin.trim_end_matches("/.git").to_owned())).transpose()?;
    if let Some(id) = state.owner("origin", evidence.origin())?.or(local.flatten()) {
        return Ok(Some(id));
    }
    let related = state.with_root_among(&evidence.roots)?;
    for address in evidence.addresses() {
        // A fork, whose other remote is the project's origin. One of 0.2.0 has no roots to confirm that.
        if let Some(id) = state.owner("origin", Some(address))?
            && (related.contains(&id) || state.keys(&id, "root")?.is_empty())
        {
            return Ok(Some(id));
        }
    }
    // Projects made from one template have one root, so that counts only for a project that is nowhere else.
    let is_homeless = |id: &String| {
        let has_other_origin = evidence.origin().is_some() && state.keys(id, "origin").is_ok_and(|it| !it.is_empty());
        !has_other_origin && state.keys(id, "path").is_ok_and(|paths| paths.iter().all(|it| !Path::new(it).exists()))
    };
    Ok(related.into_iter().find(is_homeless))
}

/// For a folder that was the project's, and now has a git folder that was not.
fn is_another_repository(state: &State, id: &str, evidence: &Evidence, is_same_folder: bool) -> Result<bool> {
    let (origins, roots) = (state.keys(id, "origin")?, state.keys(id, "root")?);
    if origins.iter().any(|it| evidence.addresses().contains(it)) || roots.iter().any(|it| evidence.roots.contains(it))
    {
        return Ok(false);
    }
    let has_other_origin = !origins.is_empty() && evidence.origin().is_some();
    if !roots.is_empty() && !evidence.roots.is_empty() {
        return Ok(has_other_origin || !is_same_folder);
    }
    let last_seen = state.get::<Project>(Table::Projects, id)?.map(|project| project.last_seen);
    Ok(has_other_origin && evidence.sighting.git_made_at > last_seen)
}

fn note(state: &State, project: &Project, evidence: &Evidence, moved_from: Option<&Path>) -> Result<()> {
    let (id, transaction) = (&project.id, state.db.unchecked_transaction()?);
    let was_here = state.keys(id, "path")?.iter().map(Path::new).any(|it| it == evidence.sighting.main_root);
    state.put(Table::Projects, id, project)?;
    // An empty folder in a repository's place may become another repository, so it is judged again once it has commits.
    let is_blank = evidence.roots.is_empty() && evidence.origin().is_none();
    if !(was_here && is_blank && !state.keys(id, "root")?.is_empty()) {
        state.claim_folder(id, &evidence.sighting)?;
    }
    moved_from.iter().try_for_each(|old| state.release("path", &old.to_string_lossy()))?;
    evidence.sighting.chosen.iter().try_for_each(|chosen| state.claim(id, "id", chosen))?;
    evidence.roots.iter().try_for_each(|root| state.claim(id, "root", &format!("{root} {id}")))?;
    if let Some(origin) = evidence.origin() {
        // The address that its only checkout was cloned from may be a template's, and the next clone another project.
        if was_here && state.keys(id, "path")?.len() == 1 {
            let origins = state.keys(id, "origin")?;
            origins.iter().filter(|it| *it != origin).try_for_each(|it| state.release("origin", it))?;
        }
        if state.owner("origin", Some(origin))?.is_none() {
            state.claim(id, "origin", origin)?;
        }
    }
    Ok(transaction.commit()?)
}
