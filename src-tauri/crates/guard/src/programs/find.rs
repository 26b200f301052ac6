//! Programs that list paths, and those that run a command for each.

use std::{collections::BTreeSet, mem};

use super::find_paths::{globs_of_regex, narrowed, select_path};
use crate::{
    args::{Args, is_option, split_options},
    walk::Walk,
    word::{Stream, Word},
};

const MAX_RUNS: usize = 200;

/// Globs for the names of all that can pass some of `find`'s tests. One with a `/` is for the whole path.
type Names = BTreeSet<String>;

/// `find`'s whole expression, or a part of it in parentheses.
struct Group {
    /// What reaches it, and so each of its alternatives.
    reaching: Names,
    /// What the alternatives before the present one let through.
    passed: Names,
    is_negated: bool,
}

impl Walk<'_> {
    pub(super) fn finder(&mut self, name: &str, words: &[Word], stdin: &Stream) -> Option<Stream> {
        Some(match name {
            "find" | "gfind" => self.find(words),
            "fd" | "fdfind" => self.fd(words),
            "ls" => {
                let listed = Args::parse(words, "").positionals;
                Stream::Paths(if listed.is_empty() { vec![Word::pattern("*")] } else { listed })
            }
            "xargs" => {
                let value_flags = "-I|-J|-n|-P|-L|-d|-s|-E|-a|--max-args|--max-procs|--delimiter";
                let (options, command) = split_options(words, value_flags);
                let options = Args::parse(options, value_flags);
                let placeholder = options.value("-I|-J|--replace").map_or("{}", |word| &word.text);
                self.run_for_each(command, placeholder, &stdin.words())
            }
            "parallel" => {
                let rest = split_options(words, "-j|-P|-n|-N|--jobs").1;
                let (command, given) = rest.split_at(rest.iter().position(|word| word == ":::").unwrap_or(rest.len()));
                let items = given.get(1..).map_or_else(|| stdin.words(), <[Word]>::to_vec);
                let command: Vec<Word> = command.iter().flat_map(|word| Stream::Text(word.clone()).words()).collect();
                self.run_for_each(&command, "{}", &items)
            }
            _ => return None,
        })
    }

    /// Runs `command` with each item in place of the placeholder, or with all of them appended.
    fn run_for_each(&mut self, command: &[Word], placeholder: &str, items: &[Word]) -> Stream {
        if placeholder.is_empty() || !command.iter().any(|word| word.text.contains(placeholder)) {
            return if command.is_empty() {
                Stream::Paths(items.to_vec())
            } else {
                self.subshell(|walk| walk.run(&[command, items].concat(), &Stream::Unknown))
            };
        }
        let too_many = [Word::unknown("$(…)")];
        for item in if items.len() > MAX_RUNS { &too_many } else { items } {
            let argv: Vec<Word> = command.iter().map(|word| word.replacing(placeholder, item)).collect();
            self.subshell(|walk| walk.run(&argv, &Stream::Unknown));
        }
        Stream::Unknown
    }

    /// Takes `find` to select everything that its tests of names and paths allow; other tests only narrow that.
    fn find(&mut self, words: &[Word]) -> Stream {
        let words =
            &words[words.iter().take_while(|word| matches!(word.text.as_str(), "-H" | "-L" | "-P" | "-E")).count()..];
        let is_expression = |word: &Word| is_option(&word.text) || matches!(word.text.as_str(), "(" | "!");
        let (roots, expression) = words.split_at(words.iter().position(is_expression).unwrap_or(words.len()));
        let mut names = Names::from(["*".to_owned()]);
        let mut group = Group { reaching: names.clone(), passed: Names::new(), is_negated: false };
        let mut enclosing: Vec<Group> = vec![];
        let mut commands: Vec<(Vec<Word>, Names)> = vec![];
        let (mut deleted, mut printed) = (Names::new(), None::<Names>);
        let (mut is_negated, mut is_shallow) = (false, false);
        let mut rest = expression.iter().peekable();
        while let Some(word) = rest.next() {
            match word.text.as_str() {
                test @ ("-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-regex" | "-iregex") => {
                    let globs = rest.next().filter(|_| !is_negated).and_then(|pattern| match test {
                        "-name" | "-iname" => Some(vec![pattern.text.clone()]),
                        _ if !pattern.is_known() => None,
                        "-regex" | "-iregex" => globs_of_regex(&pattern.text),
                        _ => Some(vec![pattern.text.clone()]),
                    });
                    if let Some(globs) = globs.filter(|globs| globs.len() * names.len() <= MAX_RUNS) {
                        let is_name = matches!(test, "-name" | "-iname");
                        let marked =
                            |glob: String| if is_name || glob.contains('/') { glob } else { format!("*/{glob}") };
                        let globs: Vec<String> = globs.into_iter().map(marked).collect();
                        names =
                            names.iter().flat_map(|known| globs.iter().map(move |it| narrowed(known, it))).collect();
                    }
                }
                "-printf" | "-newer" => drop(rest.next()),
                "-maxdepth" => is_shallow = rest.next().is_some_and(|depth| depth == "1"),
                // `-name x -prune -o …` acts on everything else.
                "-prune" if rest.peek().is_some_and(|next| *next == "-o") => names.clear(),
                "-empty" if !is_negated => names.clear(),
                "-o" | "-or" | "," => group.passed.extend(mem::replace(&mut names, group.reaching.clone())),
                "(" => {
                    let inner = Group { reaching: names.clone(), passed: Names::new(), is_negated };
                    enclosing.push(mem::replace(&mut group, inner));
                }
                ")" => {
                    if let Some(outer) = enclosing.pop() {
                        let inner = mem::replace(&mut group, outer);
                        names = if inner.is_negated { inner.reaching } else { &inner.passed | &names };
                    }
                }
                "-print" | "-print0" => printed.get_or_insert_default().extend(names.clone()),
                "-delete" => deleted.extend(names.clone()),
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let command = rest.by_ref().take_while(|it| *it != ";" && *it != "+").cloned().collect();
                    commands.push((command, names.clone()));
                }
                _ => {}
            }
            is_negated = matches!(word.text.as_str(), "!" | "-not");
        }
        let here = [Word::literal(".")];
        let roots = if roots.is_empty() { &here[..] } else { roots };
        let selected = |names: Names| -> Vec<Word> {
            let (paths, names): (Vec<String>, Vec<String>) = names.into_iter().partition(|it| it.contains('/'));
            let mut found = if names.is_empty() { vec![] } else { select(roots, &names, is_shallow) };
            for root in roots {
                found.extend(paths.iter().flat_map(|path| select_path(root, path)));
            }
            found
        };
        let (contents, named): (Names, Names) = deleted.into_iter().partition(|it| it.ends_with("/*"));
        selected(contents).iter().for_each(|folder| self.delete(folder, true));
        for word in selected(named) {
            // `-delete` spares a folder that is merely named like a by-product, since it is not empty.
            self.delete(&word, !(word.is_known() && crate::zones::is_litter(&word.text)));
        }
        for (command, names) in commands {
            self.run_for_each(&command, "{}", &selected(names));
        }
        Stream::Paths(selected(printed.unwrap_or_else(|| &group.passed | &names)))
    }

    fn fd(&mut self, words: &[Word]) -> Stream {
        let is_exec = |word: &Word| matches!(word.text.as_str(), "-x" | "-X" | "--exec" | "--exec-batch");
        let (own, command) = words.split_at(words.iter().position(is_exec).unwrap_or(words.len()));
        let args = Args::parse(own, "-e|--extension|-t|--type|-d|--max-depth|-E|--exclude");
        let mut names: Vec<String> = args.values("-e|--extension").map(|it| format!("*.{}", it.text)).collect();
        let is_plain =
            |pattern: &&str| pattern.len() > 1 && pattern.chars().all(|it| it.is_alphanumeric() || "_.-".contains(it));
        names.extend(
            Some(args.word(0)).filter(is_plain).filter(|_| names.is_empty()).map(|pattern| format!("*{pattern}*")),
        );
        self.run_for_each(command.get(1..).unwrap_or_default(), "{}", &select(args.from(1), &names, false))
    }
}

/// Globs for the given names at any depth below the roots.
pub(super) fn select(roots: &[Word], names: &[String], is_shallow: bool) -> Vec<Word> {
    let (here, everything) = ([Word::literal(".")], ["*".to_owned()]);
    let names = if names.is_empty() { &everything } else { names };
    let below = |root: &Word, name: &String| {
        let mut word = root.clone();
        // A shell's `*` would leave out the dot files that `find` selects.
        word.append(&Word::pattern(format!("{}{name}", if is_shallow && name != "*" { "/" } else { "/**/" })));
        word
    };
    (if roots.is_empty() { &here } else { roots })
        .iter()
        .flat_map(|root| names.iter().map(move |name| below(root, name)))
        .collect()
}
