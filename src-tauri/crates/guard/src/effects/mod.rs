//! What happens to files, whichever program or tool makes it happen.

mod delete;
mod read;
mod write;

use std::path::{Path, PathBuf};

pub(crate) use write::Change;

use crate::{
    walk::{Dialect, Walk},
    word::Word,
    zones::normalise,
};

/// Where a word points.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Target {
    Exact(PathBuf),
    Glob {
        folder: PathBuf,
        pattern: String,
    },
    /// Somewhere below this folder: the rest of the word cannot be known.
    Below(PathBuf),
    Unknown,
}

impl Walk<'_> {
    pub(crate) fn target(&self, word: &Word) -> Target {
        let text = if self.shell.dialect == Dialect::Posix { word.text.clone() } else { word.text.replace('\\', "/") };
        let wildcard = word.is_glob.then(|| self.first_wildcard(&text)).flatten();
        let Some(vague_from) = [word.unknown_from, wildcard].into_iter().flatten().min() else {
            return self.absolute(&text).map_or(Target::Unknown, Target::Exact);
        };
        let cut = text.get(..vague_from).and_then(|known| known.rfind('/')).map_or(0, |slash| slash + 1);
        let (known, rest) = text.split_at(cut);
        if word.unknown_from == Some(0) || rest.split('/').any(|part| part == "..") {
            return Target::Unknown;
        }
        match self.absolute(known) {
            Some(folder) if word.is_known() => Target::Glob { folder, pattern: rest.trim_end_matches('/').to_owned() },
            Some(folder) => Target::Below(folder),
            None => Target::Unknown,
        }
    }

    /// The brackets in a name that is on the disk, such as a route's `[id]`, are none.
    fn first_wildcard(&self, text: &str) -> Option<usize> {
        let is_on_disk = |at: usize| {
            let end = text[at..].find('/').map_or(text.len(), |length| at + length);
            !self.shell.is_remote && self.absolute(&text[..end]).is_some_and(|path| self.facts.kind(&path).is_some())
        };
        text.match_indices(['*', '?', '[']).find(|(at, sign)| *sign != "[" || !is_on_disk(*at)).map(|(at, _)| at)
    }

    /// The one path that a word names, if it can be known.
    pub(crate) fn path(&self, word: &Word) -> Option<PathBuf> {
        match self.target(word) {
            Target::Exact(path) => Some(path),
            _ => None,
        }
    }

    /// Every path that a word names. Where those cannot be listed, a stand-in below the known folder.
    pub(crate) fn paths(&self, word: &Word) -> Vec<PathBuf> {
        match self.target(word) {
            Target::Exact(path) => vec![path],
            Target::Glob { folder, pattern } => {
                let matches = self.facts.glob(&folder, &pattern).filter(|found| !found.is_empty());
                matches.unwrap_or_else(|| vec![folder.join(pattern)])
            }
            Target::Below(folder) => vec![folder.join("…")],
            Target::Unknown => vec![],
        }
    }

    fn absolute(&self, text: &str) -> Option<PathBuf> {
        self.as_written(text).map(|path| if self.shell.is_remote { path } else { self.facts.spelled(path) })
    }

    fn as_written(&self, text: &str) -> Option<PathBuf> {
        let bytes = text.as_bytes();
        let has_drive = bytes.len() >= 2 && bytes[0].is_ascii_alphabetic() && bytes[1] == b':';
        if cfg!(windows) && bytes.len() >= 3 && bytes[0] == b'/' && bytes[1].is_ascii_alphabetic() && bytes[2] == b'/' {
            // Git Bash writes C:\ as /c/.
            return Some(normalise(Path::new(&format!("{}:{}", text[1..2].to_uppercase(), &text[2..]))));
        }
        if has_drive || text.starts_with('/') {
            return Some(normalise(Path::new(text)));
        }
        Some(normalise(&self.shell.cwd.as_ref()?.join(text)))
    }

    /// The path with links resolved in its folders, and with `follow` at its end too.
    fn through_links(&self, path: &Path, follow: bool) -> PathBuf {
        match (path.parent(), path.file_name()) {
            _ if self.shell.is_remote || path.starts_with("/dev") => path.to_owned(),
            (Some(folder), Some(name)) if !follow => self.facts.real(folder).join(name),
            _ => self.facts.real(path),
        }
    }

    /// Where the content at this path is now, if an earlier part of the call moves it there.
    fn before_moves(&self, path: &Path) -> Option<PathBuf> {
        let (place, source) = self.moved.iter().rev().find(|(place, _)| path.starts_with(place))?;
        Some(Path::new(&source.text).components().chain(path.strip_prefix(place).ok()?.components()).collect())
    }

    /// Where a write really goes. Settings that are linked into a folder of dotfiles keep their own name.
    pub(crate) fn written_path(&self, path: &Path) -> PathBuf {
        let (real, scene) = (self.through_links(path, true), self.scene);
        let of_agents = scene.agents.iter().flat_map(|agent| {
            let folders = [agent.config_folder.clone(), scene.project.join(agent.project_folder)];
            folders.into_iter().flat_map(|folder| agent.settings.iter().map(move |name| folder.join(name)))
        });
        let mut settings =
            of_agents.chain([scene.taffrail_home.join("config.json"), scene.project.join(".taffrail/config.json")]);
        let is_json = real.extension().is_some_and(|ending| ending == "json") || real != path;
        settings.find(|file| is_json && self.facts.real(file) == real).unwrap_or(real)
    }

    /// Whether the call itself made this path or a folder around it.
    pub(crate) fn is_fresh(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.fresh.contains(folder))
    }

    /// Whether a path in the project is build output or a by-product.
    pub(crate) fn is_disposable(&self, path: &Path) -> bool {
        let Ok(relative) = path.strip_prefix(&self.scene.project) else { return false };
        let in_build_folder = self.scene.build_folder(relative).is_some_and(|(folder, is_certain)| {
            let folder = self.scene.project.join(folder);
            is_certain || self.facts.kind(&folder).is_none() || self.facts.is_build_output(&folder)
        });
        in_build_folder || self.is_by_product(path)
    }

    /// Few by-products are folders, so a folder such as `wip.log` is somebody's own.
    fn is_by_product(&self, path: &Path) -> bool {
        let name = crate::zones::file_name(path);
        let may_be_folder = name.ends_with(".egg-info") || name == ".coverage";
        crate::zones::is_litter(&name) && (may_be_folder || self.facts.kind(path) != Some(crate::FileKind::Folder))
    }
}
