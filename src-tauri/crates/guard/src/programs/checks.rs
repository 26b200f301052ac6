//! The checks that `taffrail doc` would run, which are judged as a package's scripts are.

use std::path::{Path, PathBuf};

use taffrail_model::{DocumentKind, documents};

use crate::{args::Args, rules, walk::Walk, word::Word};

const VALUE_FLAGS: &str =
    "--plan|--related|--intent|--criterion|--verify|--predict|--expect|--timeout|--reason|--section";

impl Walk<'_> {
    pub(super) fn stored_checks(&mut self, words: &[Word]) {
        let args = Args::parse(words, VALUE_FLAGS);
        let could_be = |index: usize, text: &str| {
            args.positionals.get(index).is_some_and(|word| !word.is_known() || word.text.eq_ignore_ascii_case(text))
        };
        self.new_checks.extend(args.values("--verify").cloned());
        if !(could_be(0, "doc") && (could_be(1, "verify") || could_be(1, "set") && could_be(3, "verified"))) {
            return;
        }
        let Some(cwd) = &self.shell.cwd else {
            return self.record(rules::unreadable("runs the checks of a project that cannot be worked out"));
        };
        let root = cwd.ancestors().find(|it| self.facts.kind(&it.join(".git")).is_some()).unwrap_or(cwd).to_owned();
        let id = args.positionals.get(2).filter(|word| word.is_known()).map(|word| word.text.trim().to_uppercase());
        let mut commands = self.new_checks.clone();
        for file in self.documents_named(&root, id.as_deref().unwrap_or_default()) {
            match self.facts.read(&file).filter(|_| !self.written.contains_key(&file)) {
                Some(text) => {
                    commands.extend(documents::checks_in(&text).into_iter().map(|it| Word::literal(it.command)))
                }
                None => self.record(rules::unreadable("runs a check that cannot be read beforehand")),
            }
        }
        for command in commands {
            if command.is_known() {
                self.follow_once(root.clone(), &command.text);
            } else {
                self.record(rules::unreadable("runs a check that cannot be read beforehand"));
            }
        }
    }

    /// A plan's id names its tickets too, and no id names every document.
    fn documents_named(&self, root: &Path, id: &str) -> Vec<PathBuf> {
        let main_checkout = if root == self.scene.project { &self.scene.main_checkout } else { root };
        let folder = documents::folder(root, main_checkout, |path| self.facts.kind(path).is_some());
        let folders = DocumentKind::ALL.map(|kind| folder.join(kind.folder()));
        let on_disk = folders.iter().flat_map(|folder| self.facts.glob(folder, "*").unwrap_or_default());
        let written = self.written.keys().filter(|path| path.starts_with(&folder)).cloned();
        on_disk.chain(written).filter(|file| documents::id_of(file).is_some_and(|it| it.starts_with(id))).collect()
    }
}
