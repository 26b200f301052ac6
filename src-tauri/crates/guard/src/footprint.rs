//! What undo needs from the parser: whether a call is proved to change no file, and which files it names.

use std::path::{Path, PathBuf};

use taffrail_model::{Action, Footprint};

use crate::{
    FileKind,
    holds::{is_own_reading_tool, is_reading_command},
    walk::Walk,
    word::Word,
    zones::Zone,
};

/// Programs that only read, unless an argument begins with one of these.
const WRITING_OPTIONS: &[(&str, &[&str])] = &[
    ("find", &["-exec", "-ok", "-fls"]),
    ("git", &["-O", "--open-files-in-pager", "--ext-diff", "--output"]),
    ("rg", &["--pre", "--hostname-bin"]),
    ("sort", &["--compress-program", "--o"]),
    ("file", &["-C", "--compile"]),
    ("less", &["-o", "-O", "--log", "--LOG", "+"]),
    ("mktemp", &[""]),
];
const MAX_PATHS: usize = 5000;
/// Each costs a look at the disk.
const MAX_MENTIONS: usize = 200;

/// Whether setting the variable can change which program a name runs, or make a reading program run another.
pub(crate) fn steers_programs(variable: &str) -> bool {
    let is_pager_off = variable == "GIT_PAGER";
    variable == "PATH"
        || !is_pager_off && ["GIT_", "LD_", "DYLD_", "LESS", "RIPGREP_"].iter().any(|it| variable.starts_with(it))
}

/// The path, or the nearest folder around it that JSON can carry.
pub(crate) fn nearest_in_unicode(path: &Path) -> &Path {
    path.ancestors().find(|path| path.to_str().is_some()).unwrap_or(path)
}

/// A sed script can write and run programs, so only one that prints some lines counts.
fn only_prints(argv: &[String]) -> bool {
    let is_address = |address: &str| {
        let pattern = address.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
        pattern
            .map_or_else(|| address.chars().all(|it| it.is_ascii_digit() || "$+".contains(it)), |it| !it.contains('/'))
    };
    let range = argv.get(2).and_then(|script| script.strip_suffix('p'));
    range.is_some_and(|range| range.split(',').all(is_address)) && argv[3..].iter().all(|word| !word.starts_with('-'))
}

fn is_proved_to_read(argv: &[String]) -> bool {
    let options = WRITING_OPTIONS.iter().filter(|(program, _)| *program == argv[0]).flat_map(|(_, options)| *options);
    let mut writing =
        options.filter(|option| option.is_empty() || argv[1..].iter().any(|word| word.starts_with(**option)));
    is_reading_command(argv) && writing.next().is_none() && (argv[0] != "sed" || only_prints(argv))
}

impl Walk<'_> {
    /// Another server's tool is never proved harmless, whatever it is called.
    pub(crate) fn is_read_only(&self, action: &Action) -> bool {
        match action {
            Action::Read { .. }
            | Action::Fetch
            | Action::Ask
            | Action::Plan
            | Action::Delegate
            | Action::Schedule { .. } => true,
            Action::Write { .. }
            | Action::Edit { .. }
            | Action::Delete { .. }
            | Action::Move { .. }
            | Action::Patch { .. }
            | Action::CallTool { .. }
            | Action::Unknown => false,
            Action::CallOwnTool { name } => is_own_reading_tool(name),
            Action::Run { .. } => {
                let trace = &self.trace;
                trace.changed.is_empty()
                    && !(trace.changes_unknown || trace.is_murky)
                    && trace.commands.iter().all(|argv| is_proved_to_read(argv))
                    && self.findings.iter().all(|finding| finding.rule != "shell.unreadable")
            }
        }
    }

    /// Notes where a program that may write is run, and which files it is given.
    pub(crate) fn note_arguments(&mut self, words: &[Word]) {
        if self.shell.is_remote {
            return;
        }
        let folder = self.shell.cwd.as_ref().filter(|folder| !self.trace.folders.contains(folder));
        self.trace.folders.extend(folder.cloned());
        let room = MAX_MENTIONS.saturating_sub(self.trace.mentioned.len());
        let values = words.iter().map(|word| word.tail(word.text.find('=').map_or(0, |at| at + 1)));
        let values = values.filter(|word| !word.text.starts_with('-') && !word.text.contains('\n')).take(room);
        let paths: Vec<PathBuf> = values.filter_map(|word| self.path(&self.with_home(word))).collect();
        self.trace.mentioned.extend(paths);
    }

    pub(crate) fn footprint(&self, action: &Action) -> Footprint {
        let trace = &self.trace;
        let is_users = |path: &&PathBuf| match self.scene.zone(path) {
            Zone::Project | Zone::Git => true,
            Zone::WholeProject | Zone::Outside => self.stake_at(path).is_some() && !self.scene.is_system(path),
            Zone::Sink | Zone::Device | Zone::Guard | Zone::Temp => false,
        };
        let sendable = |paths: &mut dyn Iterator<Item = &PathBuf>| {
            let mut paths: Vec<PathBuf> = paths.map(|path| nearest_in_unicode(path).to_owned()).collect();
            paths.sort();
            paths.dedup();
            paths.truncate(MAX_PATHS);
            paths
        };
        // Writing into a folder says nothing of which files go.
        let (folders, files): (Vec<_>, Vec<_>) =
            trace.changed.iter().take(MAX_PATHS).partition(|path| self.facts.kind(path) == Some(FileKind::Folder));
        let named = files.into_iter().chain(&trace.removed).chain(&trace.cleared).chain(&self.fresh);
        let endangered = folders.into_iter().filter(|folder| self.scene.zone(folder) == Zone::Outside);
        let mentioned = trace.mentioned.iter().chain(&trace.folders).filter_map(|path| {
            let (kind, path) = (self.facts.kind(path)?, self.facts.real(path));
            (kind == FileKind::File || self.scene.zone(&path) == Zone::Outside).then_some(path)
        });
        let mentioned: Vec<PathBuf> = mentioned.collect();
        let is_in_doubt = |path: &&PathBuf| {
            let inside = path.strip_prefix(&self.scene.project).unwrap_or(path);
            self.scene.build_folder(inside).is_none_or(|(_, is_certain)| !is_certain)
        };
        Footprint {
            named: sendable(&mut named.filter(is_users)),
            mentioned: sendable(&mut mentioned.iter().filter(is_users)),
            endangered: sendable(&mut endangered.chain(&trace.endangered).filter(is_users)),
            cleared: sendable(&mut trace.cleared.iter().filter(is_users).filter(is_in_doubt)),
            folders: sendable(&mut trace.folders.iter()),
            is_exact: action.changes_a_file(),
        }
    }
}
