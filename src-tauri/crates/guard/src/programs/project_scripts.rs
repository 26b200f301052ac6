//! A project's own scripts: those in `package.json`, and the recipes of `make` and `just`.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::{
    args::{Args, texts},
    walk::{Dialect, Walk},
    word::{Stream, Word},
};

const FOLDER_FLAGS: &str = "-C|--prefix|--dir|--cwd|--directory";
const FILE_FLAGS: &str = "-f|--file|--makefile|--justfile";
/// Of one recipe.
const MAX_NAMES: usize = 20;

impl Walk<'_> {
    pub(super) fn project_script(&mut self, name: &str, words: &[Word]) {
        if self.shell.is_remote || !matches!(name, "npm" | "pnpm" | "yarn" | "bun" | "make" | "just") {
            return;
        }
        let args = Args::parse(words, &format!("{FOLDER_FLAGS}|-w|--workspace|--filter|-F|{FILE_FLAGS}"));
        let Some(folder) = args.value(FOLDER_FLAGS).map_or_else(|| self.shell.cwd.clone(), |word| self.path(word))
        else {
            return;
        };
        match name {
            "make" | "just" if args.has("-n|--dry-run|--just-print|--list|-l") => {}
            "make" => self.recipes(&folder, &["GNUmakefile", "makefile", "Makefile"], false, &args),
            "just" => self.recipes(&folder, &["justfile", "Justfile", "JUSTFILE", ".justfile"], true, &args),
            _ => self.package_script(name, &folder, &args),
        }
    }

    fn package_script(&mut self, manager: &str, folder: &Path, args: &Args) {
        let index = usize::from(matches!(args.word(0), "run" | "run-script"));
        let script = args.word(index);
        if script.is_empty()
            || index == 0 && manager == "npm" && !matches!(script, "test" | "start" | "stop" | "restart")
        {
            return;
        }
        let manifest =
            folder.ancestors().find_map(|folder| Some((folder, self.facts.read(&folder.join("package.json"))?)));
        let Some((folder, Ok(manifest))) =
            manifest.map(|(folder, text)| (folder, serde_json::from_str::<Value>(&text)))
        else {
            return;
        };
        let extra = texts(args.from(index + 1));
        let extra = shlex::try_join(extra.iter().map(String::as_str)).unwrap_or_default();
        for (prefix, extra) in [("pre", ""), ("", extra.as_str()), ("post", "")] {
            if let Some(command) = manifest["scripts"][format!("{prefix}{script}")].as_str() {
                self.follow_once(folder.to_owned(), &format!("{command} {extra}"));
            }
        }
    }

    /// Reads the file that is given, or else the first of the usual ones.
    fn recipes(&mut self, folder: &Path, usual: &[&str], has_parameters: bool, args: &Args) {
        let files = args.value(FILE_FLAGS).map_or_else(|| usual.to_vec(), |word| vec![word.text.as_str()]);
        let Some(source) = files.iter().find_map(|file| self.facts.read(&folder.join(file))) else { return };
        let mut book = RecipeBook::read(&source, has_parameters);
        for (name, value) in args.positionals.iter().filter_map(|word| word.text.split_once('=')) {
            book.variables.retain(|(known, _)| *known != name);
            book.variables.insert(0, (name, value));
        }
        let mut wanted: Vec<&str> =
            args.positionals.iter().map(|word| word.text.as_str()).filter(|it| !it.contains('=')).collect();
        if wanted.is_empty() {
            wanted.extend(book.first);
        }
        let mut done = 0;
        while let Some(target) = wanted.get(done) {
            done += 1;
            let Some((needs, lines)) = book.recipes.get(target) else { continue };
            wanted.extend(needs.iter().filter(|need| !wanted.contains(need)).collect::<Vec<_>>());
            for line in lines.join("\n").replace("\\\n", " ").lines().filter_map(|line| book.expand(line)) {
                self.follow_once(folder.to_owned(), &line);
            }
        }
    }

    /// Scripts may call each other in a circle, so each is followed once.
    pub(super) fn follow_once(&mut self, folder: PathBuf, command: &str) {
        if !self.followed_scripts.insert((folder.clone(), command.to_owned())) {
            return;
        }
        let was_inside = std::mem::replace(&mut self.is_lenient, true);
        let commands = self.trace.commands.len();
        self.subshell(|walk| {
            walk.shell.cwd = Some(folder);
            walk.run_script(Dialect::Posix, &Word::literal(command), &Stream::Unknown)
        });
        // "Use pnpm, not npm" is about what the agent types, not about what the project's scripts call.
        let called = self.trace.commands.split_off(commands);
        self.trace.commands.extend(called.into_iter().filter(|argv| argv[0] == "git"));
        self.is_lenient = was_inside;
    }
}

#[derive(Default)]
struct RecipeBook<'a> {
    first: Option<&'a str>,
    /// Each target's prerequisites and lines.
    recipes: HashMap<&'a str, (Vec<&'a str>, Vec<&'a str>)>,
    variables: Vec<(&'a str, &'a str)>,
}

impl<'a> RecipeBook<'a> {
    /// The words after a recipe's name are its parameters for `just`, and further names for `make`.
    fn read(source: &'a str, has_parameters: bool) -> Self {
        let mut book = Self::default();
        let mut current: Vec<&'a str> = vec![];
        for line in source.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
            if line.starts_with([' ', '\t']) {
                for target in current.iter().copied() {
                    book.recipes.entry(target).or_default().1.push(line.trim());
                }
            } else if let Some((name, value)) =
                line.split_once('=').filter(|(name, _)| !name.trim_end_matches(':').contains(':'))
            {
                book.variables.push((name.trim_end_matches([':', '?', ' ']), value.trim().trim_matches('"')));
            } else if let Some((targets, needs)) = line.split_once(':') {
                current = targets.split_whitespace().take(if has_parameters { 1 } else { MAX_NAMES }).collect();
                book.first = book.first.or(current.first().copied().filter(|target| !target.starts_with('.')));
                for target in current.iter().copied() {
                    book.recipes.entry(target).or_default().0.extend(needs.split_whitespace());
                }
            }
        }
        book
    }

    /// The line as the shell gets it, or `None` if that depends on something that only `make` knows.
    fn expand(&self, line: &str) -> Option<String> {
        let mut line = line
            .trim_start_matches(['@', '-', '+'])
            .replace("$$", "\0")
            .replace("$(MAKE)", "make")
            .replace("$(RM)", "rm -f");
        for (name, value) in self.variables.iter().rev() {
            for spelling in [format!("$({name})"), format!("${{{name}}}"), format!("{{{{{name}}}}}")] {
                if line.len() < 100_000 {
                    line = line.replace(&spelling, value);
                }
            }
        }
        (!line.contains('$') && !line.contains("{{")).then(|| line.replace('\0', "$"))
    }
}
