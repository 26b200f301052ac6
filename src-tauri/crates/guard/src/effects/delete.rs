use std::path::{Path, PathBuf};

use taffrail_model::{Finding, Stake};

use super::Target;
use crate::{
    FileKind, rules,
    walk::Walk,
    word::Word,
    zones::{self, Zone, file_name},
};

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    File,
    Tree,
    /// Picked by a search through a whole tree, as by `find -delete`.
    Sweep,
}

/// The folders in `.git` that hold history or the means to read it: those of gitrepository-layout(5), and of its add-ons.
const GIT_FOLDERS: &[&str] = &[
    "objects",
    "refs",
    "logs",
    "info",
    "reftable",
    "worktrees",
    "modules",
    "common",
    "remotes",
    "branches",
    "sequencer",
    "rebase-merge",
    "rebase-apply",
    "rr-cache",
    "lfs",
    "annex",
    "svn",
    "git-crypt",
    "subtree-cache",
];

/// Whether this is in a folder in which some other tool keeps its state under `.git`.
fn is_another_tools(path: &Path) -> bool {
    let mut inside =
        path.iter().skip_while(|part| *part != ".git").skip(1).map(|part| part.to_string_lossy().to_lowercase());
    let is_other = |name: String| !GIT_FOLDERS.contains(&name.as_str()) && !name.contains(['*', '?', '[', '{', '$']);
    inside.next().is_some_and(is_other) && inside.next().is_some()
}

impl Walk<'_> {
    pub(crate) fn delete(&mut self, word: &Word, recursive: bool) {
        if word.text.is_empty() {
            return;
        }
        if self.shell.is_remote {
            return self.delete_remote(word);
        }
        match self.target(word) {
            Target::Exact(path) => {
                let follows_link = word.text.ends_with('/') || word.text.ends_with("/.");
                self.delete_path(
                    self.through_links(&path, follows_link),
                    if recursive { Reach::Tree } else { Reach::File },
                );
            }
            Target::Glob { folder, pattern } => {
                self.delete_glob(&self.through_links(&folder, true), &pattern, recursive)
            }
            Target::Below(folder) => {
                let stand_in = folder.join("…");
                match self.scene.zone(&stand_in) {
                    Zone::Temp | Zone::Sink => {}
                    Zone::Project if self.is_disposable(&stand_in) || self.is_fresh(&folder) => {
                        self.trace.cleared.push(folder)
                    }
                    Zone::Project if recursive => self.delete_unknown(word, recursive),
                    // Whatever the unknown part turns out to be, the file is one of these.
                    Zone::Project => {
                        let known = word.text.get(..word.unknown_from.unwrap_or_default()).unwrap_or_default();
                        self.delete_glob(&folder, &format!("{}*", known.rsplit('/').next().unwrap_or_default()), false);
                    }
                    _ => self.flag("files.delete-outside", vec![word.text.clone()], None),
                }
            }
            Target::Unknown => self.delete_unknown(word, recursive),
        }
    }

    fn delete_unknown(&mut self, word: &Word, recursive: bool) {
        // Scripts remove their own working files by name all the time.
        let is_routine = self.is_lenient && !recursive && !word.is_glob;
        let rule = if is_routine { "files.delete-file" } else { "files.delete-unknown" };
        if !self.is_disposable_name(word.text.rsplit('/').next().unwrap_or_default()) {
            self.flag(rule, vec![word.text.clone()], None);
        }
    }

    fn is_disposable_name(&self, name: &str) -> bool {
        zones::is_litter(name) || zones::is_generated_name(name, &self.scene.config.guard.disposable)
    }

    fn delete_remote(&mut self, word: &Word) {
        let path = match self.shell.cwd.as_ref() {
            Some(folder) if word.unknown_from != Some(0) => zones::normalise(&folder.join(&word.text)),
            _ => PathBuf::from(&word.text),
        };
        let is_temp = ["/tmp", "/var/tmp", "/var/cache", "/var/lib/apt/lists"]
            .iter()
            .any(|it| path.starts_with(it) && path != Path::new(it));
        if !is_temp && self.scene.build_folder(&path).is_none() && !zones::is_litter(&word.text) {
            self.flag("files.delete-remote", vec![word.text.clone()], None);
        }
    }

    fn delete_glob(&mut self, folder: &Path, pattern: &str, recursive: bool) {
        let stand_in = folder.join(pattern);
        let last = pattern.rsplit('/').next().unwrap_or(pattern);
        let reach = match (pattern.contains("**"), recursive) {
            (true, _) => Reach::Sweep,
            (_, true) => Reach::Tree,
            _ => Reach::File,
        };
        let zone = self.scene.zone(&stand_in);
        let is_everything = pattern.chars().all(|character| matches!(character, '*' | '.' | '/'));
        let empties_temp = is_everything && self.scene.temp_folders.iter().any(|temp| temp == folder);
        if zone == Zone::Project && (self.is_disposable_name(last) || self.is_disposable(&stand_in)) {
            let whole = (reach != Reach::Sweep).then(|| vec![folder.to_owned()]);
            let found = self.facts.glob(folder, pattern);
            // The name alone does not settle what a folder is.
            let is_any_build = reach == Reach::Sweep && zones::is_usually_generated_name(last);
            let is_doubtful = found.is_some() && recursive && (zones::is_litter(last) || is_any_build);
            for path in found.or(whole).unwrap_or_default() {
                if is_doubtful && self.facts.kind(&path) == Some(FileKind::Folder) {
                    self.delete_path(path, reach);
                } else {
                    self.trace.cleared.push(path);
                }
            }
            return;
        }
        let could_reach_project = self.scene.project.starts_with(folder) || self.scene.home.starts_with(folder);
        if zone == Zone::Temp && !empties_temp && !could_reach_project && self.moved.is_empty() {
            return;
        }
        let matches = self.facts.glob(folder, pattern);
        let shown = vec![self.scene.show(&stand_in)];
        if empties_temp || zone == Zone::Outside && reach == Reach::Sweep && !self.is_disposable_name(last) {
            self.flag("files.delete-outside", shown.clone(), None);
        }
        match matches {
            Some(found) if !found.is_empty() => found.into_iter().for_each(|path| self.delete_path(path, reach)),
            Some(_) if zone == Zone::Project && !self.is_fresh(folder) => {
                self.flag(if reach == Reach::File { "files.delete-file" } else { "files.delete-tree" }, shown, None);
            }
            Some(_) => self.delete_path(stand_in, reach),
            None if zone == Zone::Temp && !could_reach_project => {}
            None => {
                let rule = if zone == Zone::Project { "files.delete-tree" } else { "files.delete-outside" };
                let stake = self.stake_at(folder);
                self.record(Finding { stake, unprovable: true, ..rules::coded(rule, shown) });
            }
        }
        self.delete_what_was_moved_to(folder);
    }

    fn delete_path(&mut self, path: PathBuf, reach: Reach) {
        let path = self.before_moves(&path).unwrap_or(path);
        self.delete_what_was_moved_to(&path);
        self.trace.changed.push(path.clone());
        let kind = self.facts.kind(&path);
        if kind == Some(FileKind::Folder) && reach == Reach::File {
            return;
        }
        self.trace.removed.push(path.clone());
        let name = file_name(&path);
        let is_folder = kind.map_or(path.extension().is_none(), |kind| kind == FileKind::Folder);
        let is_tree = reach == Reach::Sweep || reach == Reach::Tree && is_folder;
        let holds_guard_settings = name == ".taffrail" && self.facts.kind(&path.join("config.json")).is_some();
        let is_cache =
            self.is_by_product(&path) || zones::is_generated_name(&name, &self.scene.config.guard.disposable);
        let rule = match self.scene.zone(&path) {
            Zone::Guard => "self.files",
            _ if holds_guard_settings => "self.files",
            _ if self.scene.is_agent_settings(&path) && kind.is_some() => "self.host-settings",
            Zone::Sink | Zone::Temp => return,
            Zone::WholeProject if path == self.scene.project => "files.delete-project",
            Zone::Git if name.ends_with(".lock") || self.is_fresh(&path) => return,
            Zone::Git if path.iter().any(|part| part == "hooks") || is_another_tools(&path) => "files.delete-file",
            Zone::Git => "files.delete-git",
            Zone::Project if self.is_fresh(&path) => return,
            Zone::Project if self.is_disposable(&path) => return self.trace.cleared.push(path),
            Zone::Project if is_tree => "files.delete-tree",
            Zone::Project => "files.delete-file",
            Zone::Outside if self.is_fresh(&path) => return,
            Zone::Outside if is_cache || path.starts_with(self.scene.home.join(".cache")) => {
                return self.flag("files.delete-cache", vec![self.scene.show(&path)], None);
            }
            Zone::WholeProject | Zone::Outside | Zone::Device => "files.delete-outside",
        };
        let shown = vec![self.scene.show(&path)];
        self.flag(rule, shown, kind.and_then(|_| self.stake_at(&path)));
    }

    /// The system's folders and other people's homes are no place to look through or copy from.
    pub(crate) fn stake_at(&self, path: &Path) -> Option<Stake> {
        let scene = self.scene;
        let is_beside_project =
            scene.project.parent().is_some_and(|parent| parent.parent().is_some() && path.starts_with(parent));
        let is_specific = (is_beside_project || path.components().count() > 3)
            && !scene.home.starts_with(path)
            && !scene.is_system(path);
        (path.starts_with(&scene.home) || path.starts_with(&scene.project) || is_specific)
            .then(|| Stake::Files { paths: vec![path.to_owned()] })
    }

    /// Moving something into a folder that is then deleted deletes it, however disposable the folder.
    fn delete_what_was_moved_to(&mut self, folder: &Path) {
        let (doomed, rest) =
            std::mem::take(&mut self.moved).into_iter().partition(|(place, _)| place.starts_with(folder));
        self.moved = rest;
        let doomed: Vec<(PathBuf, Word)> = doomed;
        doomed.iter().for_each(|(_, source)| self.delete(source, true));
    }
}
