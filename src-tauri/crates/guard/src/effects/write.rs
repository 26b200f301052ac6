use std::path::{Path, PathBuf};

use taffrail_model::Stake;

use crate::{
    FileKind,
    walk::Walk,
    word::{Stream, Word},
    zones::Zone,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    /// Appends, or edits in place.
    Edit,
    /// Replaces the content with new content that the agent wrote out.
    Rewrite,
    /// Replaces the content with nothing, or with something else altogether.
    Clobber,
}

impl Walk<'_> {
    /// A change made by a command.
    pub(crate) fn write(&mut self, word: &Word, change: Change, content: &Stream) {
        let paths = self.paths(word);
        self.trace.changes_unknown |= paths.is_empty();
        for path in paths {
            let path = self.written_path(&path);
            if self.scene.zone(&path) == Zone::Sink {
                continue;
            }
            if self.scene.is_agent_settings(&path) && !self.shell.is_remote {
                self.flag("self.host-settings", vec![self.scene.show(&path)], None);
            }
            self.change_path(&path, change);
            self.written.insert(path, content.clone());
            self.disturbed = true;
        }
    }

    /// Judges a change to one path, and says whether there was anything to flag.
    pub(crate) fn change_path(&mut self, path: &Path, change: Change) -> bool {
        if let Some(source) = self.before_moves(path).filter(|_| change != Change::Edit) {
            let moves = std::mem::take(&mut self.moved);
            let is_flagged = self.change_path(&source, change);
            self.moved = moves;
            return is_flagged;
        }
        let zone = self.scene.zone(path);
        let kind = if self.shell.is_remote { None } else { self.facts.kind(path) };
        let is_own = self.is_fresh(path);
        // What was moved away from here is safe at its new place.
        let was_moved = self.moved.iter().any(|(_, source)| path.starts_with(&source.text));
        let change = if was_moved && change == Change::Clobber { Change::Rewrite } else { change };
        if !self.shell.is_remote {
            self.trace.changed.push(path.to_owned());
            if kind.is_none() {
                self.fresh.insert(path.to_owned());
            }
        }
        let replaces = change != Change::Edit && kind == Some(FileKind::File) && !is_own;
        let rule = match zone {
            Zone::Device => "files.write-device",
            Zone::Guard if !self.shell.is_remote => "self.files",
            Zone::Sink | Zone::Temp => return false,
            _ if self.scene.is_system(path) => "files.write-system",
            Zone::Git if replaces && !is_for_hand_edits(path) => "files.write-git",
            _ if !replaces || self.scene.is_agent_scratch(path) || self.is_disposable(path) => return false,
            Zone::Project if change == Change::Rewrite => "files.rewrite",
            _ => "files.overwrite",
        };
        let stake = (kind == Some(FileKind::File)).then(|| Stake::Files { paths: vec![path.to_owned()] });
        self.flag(rule, vec![self.scene.show(path)], stake);
        true
    }

    pub(crate) fn create_folder(&mut self, word: &Word) {
        let Some(path) = self.path(word).filter(|_| !self.shell.is_remote) else { return };
        let missing = path.ancestors().take_while(|folder| self.facts.kind(folder).is_none()).last();
        if let Some(outermost) = missing.map(|folder| self.through_links(folder, false)) {
            self.fresh.insert(outermost);
        }
    }

    /// `cp` and `mv`. `into` says that the destination is a folder whatever the disk shows.
    pub(crate) fn transfer(&mut self, sources: &[Word], destination: &Word, into: bool, moves: bool) {
        let Some(place) = self.path(destination) else { return };
        let place = self.through_links(&place, true);
        let into = into || self.facts.kind(&place) == Some(FileKind::Folder) || destination.text.ends_with('/');
        for source in sources {
            if moves && self.scene.zone(&place) == Zone::Sink {
                self.delete(source, true);
                continue;
            }
            for from in self.paths(source) {
                let copies_content = !moves && source.text.ends_with("/.");
                let to = if into && !copies_content {
                    place.join(from.file_name().unwrap_or_default())
                } else {
                    place.clone()
                };
                let replaced = self.replace_with(&from, &to);
                if moves && !self.shell.is_remote {
                    self.move_away(self.through_links(&from, false), to, replaced);
                }
            }
        }
    }

    /// For a program that removes a source once it has put it into `place`, a folder or an archive.
    pub(crate) fn carry_off(&mut self, source: &Word, place: &Path) {
        let place = self.through_links(place, true);
        if self.scene.zone(&place) == Zone::Sink {
            self.delete(source, true);
        } else if !self.shell.is_remote {
            for from in self.paths(source) {
                let to = place.join(from.file_name().unwrap_or_default());
                self.move_away(self.through_links(&from, false), to, false);
            }
        }
    }

    /// Copying one folder onto another replaces the files that both have.
    fn replace_with(&mut self, from: &Path, to: &Path) -> bool {
        if self.scene.is_agent_settings(to) {
            self.flag("self.host-settings", vec![self.scene.show(to)], None);
        }
        if self.facts.kind(from) != Some(FileKind::Folder) || self.facts.kind(to) != Some(FileKind::Folder) {
            // `sed … file > draft && mv draft file` is an edit.
            let is_draft = self.is_fresh(from) && self.trace.read.iter().any(|read| read == to);
            return self.change_path(to, if is_draft { Change::Rewrite } else { Change::Clobber });
        }
        let inside = self.facts.glob(from, "**/*").unwrap_or_default();
        let twins = inside.iter().filter_map(|path| Some(to.join(path.strip_prefix(from).ok()?)));
        twins.filter(|twin| self.change_path(twin, Change::Clobber)).count() > 0
    }

    fn move_away(&mut self, from: PathBuf, to: PathBuf, replaced: bool) {
        let shown = vec![self.scene.show(&from)];
        let leaves_project = !to.starts_with(&self.scene.project);
        let is_top_level =
            from.parent().is_none_or(|folder| folder.parent().is_none()) || self.scene.home.starts_with(&from);
        let holds_plugins = self.scene.agents.iter().any(|it| it.config_folder.join(it.plugins).starts_with(&from));
        match self.scene.zone(&from) {
            Zone::Guard => self.flag("self.files", shown, None),
            _ if self.scene.is_agent_settings(&from) || holds_plugins => self.flag("self.host-settings", shown, None),
            Zone::WholeProject => self.flag("files.move-away", shown, None),
            Zone::Git if leaves_project => self.flag("files.move-away", shown, None),
            Zone::Outside if is_top_level || self.scene.is_system(&from) || self.scene.zone(&to) == Zone::Temp => {
                self.flag("files.move-away", shown, None);
            }
            _ if replaced => self.flag("files.move", shown, Some(Stake::Moved { paths: vec![from.clone()] })),
            _ => {}
        }
        // What is moved is not the call's own, even though its new name is.
        self.fresh.remove(&to);
        self.moved.push((to, Word::literal(from.to_string_lossy())));
        self.trace.removed.push(from.clone());
        self.trace.changed.push(from);
    }

    /// `chmod` and `chown`.
    pub(crate) fn change_access(&mut self, word: &Word, recursive: bool, locks_out: bool) {
        for path in self.paths(word) {
            let rule = match self.scene.zone(&path) {
                Zone::Guard => "self.files",
                Zone::Temp | Zone::Sink => continue,
                Zone::WholeProject if path == self.scene.project && !locks_out => continue,
                Zone::Project | Zone::Git if !(recursive && locks_out) => continue,
                Zone::Outside if !(recursive || locks_out && self.scene.is_system(&path)) => continue,
                _ => "files.change-access",
            };
            self.flag(rule, vec![self.scene.show(&path)], None);
        }
    }
}

/// The parts of `.git` that people are meant to write.
fn is_for_hand_edits(path: &Path) -> bool {
    path.iter().skip_while(|part| *part != ".git").any(|part| part == "hooks" || part == "info")
}
