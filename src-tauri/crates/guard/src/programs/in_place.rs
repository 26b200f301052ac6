//! Programs that rewrite files where they lie. To standing orders and holds, that is an edit.

use std::path::PathBuf;

use crate::{
    FileKind,
    args::Args,
    effects::Change,
    walk::Walk,
    word::{Stream, Word},
    zones::Zone,
};

/// Programs, their subcommand if they need one, and the options of which one makes them write.
const FORMATTERS: &[(&str, &str, &str)] = &[
    ("prettier|biome|gofmt|goimports|shfmt", "", "-w|--write"),
    ("eslint|stylelint|ruff|oxlint", "", "--fix"),
    ("clang-format|autopep8|yapf|autoflake|perl", "", "-i|--in-place"),
    ("rubocop", "", "-a|-A|--autocorrect"),
    ("cargo", "clippy", "--fix"),
    ("cargo|go|deno|terraform|dprint|zig", "fmt", ""),
    ("cargo", "fix", ""),
    ("ruff|dart|dotnet|mix", "format", ""),
    ("black|isort|rustfmt|stylua", "", ""),
];

impl Walk<'_> {
    pub(super) fn reformat(&mut self, name: &str, words: &[Word]) {
        let mut known = FORMATTERS.iter().filter(|(names, ..)| names.split('|').any(|it| it == name)).peekable();
        if known.peek().is_none() || self.shell.is_remote {
            return;
        }
        let args = Args::parse(words, "-e|-E|--config");
        let writes = known.any(|(_, subcommand, flags)| {
            (subcommand.is_empty() || args.word(0) == *subcommand) && (flags.is_empty() || args.has(flags))
        });
        if !writes || args.has("--check|--diff|--dry-run|--version|--help") {
            return;
        }
        let named: Vec<PathBuf> = args.positionals.iter().flat_map(|word| self.paths(word)).collect();
        let (files, others): (Vec<_>, Vec<_>) =
            named.into_iter().partition(|path| self.facts.kind(path) == Some(FileKind::File));
        let mut folders: Vec<PathBuf> = others.into_iter().filter(|path| self.facts.kind(path).is_some()).collect();
        if files.is_empty() && folders.is_empty() {
            folders.extend(self.shell.cwd.clone());
        }
        files.iter().for_each(|file| self.edit_in_place(&Word::literal(file.to_string_lossy())));
        folders.into_iter().for_each(|folder| self.edit_below(folder));
    }

    pub(super) fn edit_in_place(&mut self, file: &Word) {
        if self.paths(file).is_empty() {
            self.edit_here();
        }
        for path in self.paths(file).iter().map(|path| self.written_path(path)).collect::<Vec<_>>() {
            let is_kept = matches!(self.scene.zone(&path), Zone::Project | Zone::Outside)
                && !(self.is_fresh(&path) || self.is_disposable(&path) || self.scene.is_system(&path));
            if is_kept && !self.shell.is_remote && self.facts.kind(&path) == Some(FileKind::File) {
                self.flag("files.edit-in-place", vec![self.scene.show(&path)], None);
            }
        }
        self.write(file, Change::Edit, &Stream::Unknown);
    }

    pub(super) fn edit_here(&mut self) {
        if let Some(folder) = self.shell.cwd.clone().filter(|_| !self.shell.is_remote) {
            self.edit_below(folder);
        }
    }

    /// For when it is not known which files change.
    pub(super) fn edit_below(&mut self, folder: PathBuf) {
        if folder.starts_with(&self.scene.project) {
            self.flag("files.edit-in-place", vec![self.scene.show(&folder)], None);
        }
    }
}
