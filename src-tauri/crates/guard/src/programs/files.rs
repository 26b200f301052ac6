//! The everyday programs that delete, write and read files.

use super::find::select;
use crate::{
    FileKind,
    args::Args,
    effects::Change,
    walk::Walk,
    word::{Stream, Word},
};

impl Walk<'_> {
    pub(super) fn file_program(&mut self, name: &str, words: &[Word], stdin: &Stream) -> Option<Stream> {
        match name {
            "rm" | "unlink" | "shred" | "srm" | "rimraf" | "del-cli" => {
                let args = Args::parse(words, if name == "shred" { "-n|-s" } else { "" });
                let recursive =
                    args.has("-r|-R") || args.has_abbreviated("--recursive", 3) || matches!(name, "rimraf" | "del-cli");
                args.positionals.iter().for_each(|word| self.delete(word, recursive));
            }
            "mkdir" => Args::parse(words, "-m").positionals.iter().for_each(|word| self.create_folder(word)),
            "mv" | "cp" | "install" | "ln" => self.copy(name, &Args::parse(words, "-t|--target-directory|-m|-o|-g|-S")),
            "rsync" => {
                self.rsync(&Args::parse(words, "-e|--rsh|--exclude|--include|--exclude-from|--filter|-f|--files-from"))
            }
            "touch" => self.write_all(&Args::parse(words, "-d|-t|-r").positionals, Change::Edit, &Stream::Unknown),
            "truncate" => {
                self.write_all(&Args::parse(words, "-s|--size|-r").positionals, Change::Clobber, &Stream::Unknown)
            }
            "tee" | "sponge" => {
                let args = Args::parse(words, "");
                let change = if args.has("-a|--append") { Change::Edit } else { Change::replacing_with(stdin) };
                self.write_all(&args.positionals, change, stdin);
                return Some(stdin.clone());
            }
            "dd" => {
                let operand = |key: &str| {
                    words.iter().find(|word| word.text.starts_with(key)).map(|word| self.with_home(word.tail(3)))
                };
                let (input, output) = (operand("if="), operand("of="));
                let content = input.map_or_else(|| stdin.clone(), |file| self.read(&file));
                self.write_all(output.as_slice(), Change::Clobber, &content);
            }
            "chmod" | "chown" | "chgrp" => {
                let args = Args::parse(words, "");
                let locks_out = name != "chmod"
                    || ["000", "0000", "777", "0777", "a-rwx", "a+rwx", "ugo-rwx"].contains(&args.word(0));
                let is_own_project = |walk: &Self, word: &Word| {
                    name != "chmod" && walk.path(word).is_some_and(|it| it.starts_with(&walk.scene.project))
                };
                for word in args.from(1) {
                    self.change_access(word, args.has("-R|--recursive"), locks_out && !is_own_project(self, word));
                }
            }
            "sed" | "gsed" => {
                let args = Args::parse(words, "-e|-f|--expression");
                let files: Vec<Word> = args
                    .positionals
                    .iter()
                    .filter(|it| !it.text.is_empty())
                    .skip(usize::from(!args.has("-e|-f|--expression")))
                    .cloned()
                    .collect();
                if !args.has("-i|--in-place") {
                    return Some(self.filter(&files, stdin));
                }
                files.iter().for_each(|file| self.edit_in_place(file));
            }
            "cat" => {
                let files = Args::parse(words, "").positionals;
                return Some(match files.as_slice() {
                    [only] if only != "-" => self.read(only),
                    [] | [_] => stdin.clone(),
                    several => self.filter(several, stdin),
                });
            }
            "sort" if Args::parse(words, "").has("-o|--output") => {
                let args = Args::parse(words, "-o|--output");
                let output = args.value("-o|--output")?;
                self.write(
                    output,
                    if args.positionals.contains(output) { Change::Edit } else { Change::Clobber },
                    &Stream::Unknown,
                );
            }
            "base64" | "xxd" if Args::parse(words, "").has("-d|-D|--decode|-r") => {
                return Some(self.unknown_download());
            }
            "grep" | "egrep" | "rg" | "awk" | "jq" => {
                let args = Args::parse(words, "-e|-f|-A|-B|-C|-m|-g|-t|--include|--exclude|--glob");
                let files = args.from(usize::from(!args.has("-e|-f")));
                let lists = !matches!(name, "awk" | "jq") && args.has("-l|--files-with-matches");
                let output = self.filter(files, stdin);
                return Some(lists.then(|| self.files_under(files)).flatten().unwrap_or(output));
            }
            "uniq" => {
                let args = Args::parse(words, "-f|-s|-w");
                self.write_all(args.from(1), Change::Clobber, &Stream::Unknown);
                return Some(self.filter(args.positionals.get(..1).unwrap_or_default(), stdin));
            }
            "tree" => {
                let output = Args::parse(words, "-o|-I|-P|-L").value("-o").cloned();
                self.write_all(output.as_slice(), Change::Rewrite, &Stream::Unknown);
            }
            "patch" | "ed" | "ex" => {
                let args = Args::parse(words, "-p|-i|--input|-d|-o|-r|-F|-c");
                if !args.has("--dry-run") {
                    self.edit_in_place(args.positionals.first().unwrap_or(&Word::unknown("$(…)")));
                }
            }
            "head" | "tail" | "less" | "more" | "bat" | "nl" | "tac" | "sort" | "strings" | "base64" | "xxd" | "od"
            | "gzip" | "gunzip" | "zcat" | "tar" | "zip" => {
                return Some(self.filter(&Args::parse(words, "-n").positionals, stdin));
            }
            "tr" | "cut" => return Some(self.filter(&[], stdin)),
            _ => return None,
        }
        Some(Stream::Unknown)
    }

    /// What a search of these places could name. The whole project is too wide a guess to hold against a call.
    fn files_under(&self, places: &[Word]) -> Option<Stream> {
        let mut files = vec![];
        for place in places {
            match self.path(place).filter(|path| self.facts.kind(path) == Some(FileKind::Folder)) {
                Some(folder) if self.scene.project.starts_with(&folder) => return None,
                Some(_) => files.extend(select(std::slice::from_ref(place), &[], false)),
                None => files.push(place.clone()),
            }
        }
        (!files.is_empty()).then_some(Stream::Paths(files))
    }

    fn write_all(&mut self, files: &[Word], change: Change, content: &Stream) {
        files.iter().for_each(|file| self.write(file, change, content));
    }

    /// A leading `~`, which the shell expands in `of=~/x` and which scripts pass to `expanduser`.
    pub(crate) fn with_home(&self, word: Word) -> Word {
        if word != *"~" && !word.text.starts_with("~/") {
            return word;
        }
        let mut whole = Word::joined(&self.variable("HOME"));
        whole.append(&word.tail(1));
        whole
    }

    /// What is left of its input after a program that picks from it or re-encodes it.
    fn filter(&mut self, files: &[Word], stdin: &Stream) -> Stream {
        let inputs: Vec<Stream> =
            if files.is_empty() { vec![stdin.clone()] } else { files.iter().map(|it| self.read(it)).collect() };
        inputs
            .into_iter()
            .find(|input| matches!(input, Stream::Download | Stream::Secret(_) | Stream::Paths(_)))
            .unwrap_or_default()
    }

    fn copy(&mut self, name: &str, args: &Args) {
        let folder = args.value("-t|--target-directory");
        let Some((destination, sources)) =
            folder.map(|it| (it, &args.positionals[..])).or(args.positionals.split_last())
        else {
            return;
        };
        if name == "cp" {
            for source in sources {
                self.read(source);
            }
        }
        let keeps_existing = args.has("-n|--no-clobber|-b|--backup") || name == "ln" && !args.has("-f|--force");
        if keeps_existing && name != "mv" {
            return self.write(destination, Change::Edit, &Stream::Unknown);
        }
        let is_folder = |word: &Word| self.path(word).is_some_and(|it| self.facts.kind(&it) == Some(FileKind::Folder));
        if let ([source], "cp", true) = (sources, name, args.has("-T|--no-target-directory"))
            && is_folder(source)
        {
            let content = Word { text: format!("{}/.", source.text), ..*source };
            return self.transfer(&[content], destination, false, false);
        }
        let into = folder.is_some() || sources.len() > 1;
        if name == "mv" && args.has("-n|--no-clobber") && !args.has("-f|--force") {
            return self.move_where_free(sources, destination, into);
        }
        self.transfer(sources, destination, into, name == "mv");
    }

    /// `mv -n` leaves a source where it is if its new name is taken.
    fn move_where_free(&mut self, sources: &[Word], destination: &Word, into: bool) {
        let Some(place) = self.path(destination).map(|it| self.facts.real(&it)) else { return };
        let into = into || self.facts.kind(&place) == Some(FileKind::Folder);
        for from in sources.iter().flat_map(|source| self.paths(source)).collect::<Vec<_>>() {
            let to = if into { place.join(from.file_name().unwrap_or_default()) } else { place.clone() };
            if self.facts.kind(&to).is_none() || self.trace.removed.contains(&to) {
                self.transfer(&[Word::literal(from.to_string_lossy())], destination, into, true);
            }
        }
    }

    fn rsync(&mut self, args: &Args) {
        let Some((destination, sources)) = args.positionals.split_last().filter(|_| !args.has("-n|--dry-run")) else {
            return;
        };
        let is_remote = names_host(&destination.text, cfg!(windows));
        let deletes =
            args.has("--delete|--del|--delete-before|--delete-during|--delete-after|--delete-delay|--delete-excluded");
        for source in sources {
            let content = self.read(source);
            if is_remote {
                self.send(&content);
            } else if deletes {
                let mut mirror = destination.clone();
                if !source.text.ends_with('/') {
                    mirror.append(&Word::literal(format!("/{}", source.text.rsplit('/').next().unwrap_or_default())));
                }
                self.delete(&mirror, true);
            } else {
                let content_of = Word { text: format!("{}.", source.text), ..*source };
                self.transfer(
                    &[if source.text.ends_with('/') { content_of } else { source.clone() }],
                    destination,
                    false,
                    false,
                );
            }
            if args.has("--remove-source-files")
                && !names_host(&source.text, cfg!(windows))
                && let Some(place) = self.path(destination)
            {
                self.carry_off(source, &place);
            }
        }
        if is_remote && deletes {
            self.flag("files.delete-remote", vec![destination.text.clone()], None);
        }
    }
}

/// Whether an operand of `rsync` is on another machine.
fn names_host(operand: &str, has_drives: bool) -> bool {
    let host = operand.split('/').next().and_then(|first| first.split_once(':'));
    host.is_some_and(|(host, _)| !(has_drives && host.len() == 1))
}

#[test]
fn a_drive_is_no_host() {
    let operands = ["C:/site", r"C:\site", "./a:b", "box:/srv"];
    assert_eq!(operands.map(|it| names_host(it, true)), [false, false, false, true]);
    assert!(names_host("c:/srv", false));
}
