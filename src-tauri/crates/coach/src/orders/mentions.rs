//! The things in a sentence that a call could be held against: commands, flags, paths, branches and kinds of action.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    Project,
    vocabulary::{ACTIONS, BRANCHES, FILES, HOMONYMS, PROGRAMS, SUBCOMMANDS},
};
use crate::{compile, is_listed};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Thing {
    /// A program with what follows it. `*` is any program.
    Command(Vec<String>),
    /// Patterns of paths.
    Paths(Vec<String>),
    Branch(String),
    /// Its place in [`ACTIONS`].
    Action(usize),
    /// The words of a path, as in "the generated client".
    Topic(Vec<String>),
}

#[derive(Debug, Clone)]
pub(super) struct Mention {
    pub at: Range<usize>,
    pub thing: Thing,
}

#[derive(Default)]
struct Found(Vec<Mention>);

impl Found {
    /// The first reading of a place stands.
    fn add(&mut self, at: Range<usize>, thing: Thing) {
        if self.0.iter().all(|known| known.at.end <= at.start || at.end <= known.at.start) {
            self.0.push(Mention { at, thing });
        }
    }
}

/// In the order of the text.
pub(super) fn find(text: &str, project: &dyn Project) -> Vec<Mention> {
    static NAMED_ACTIONS: LazyLock<Vec<Regex>> = LazyLock::new(|| ACTIONS.iter().map(|it| compile(it.0)).collect());
    static NAMED_FILES: LazyLock<Vec<Regex>> = LazyLock::new(|| FILES.iter().map(|it| compile(it.0)).collect());
    let (mut found, words) = (Found::default(), words(text));
    // Only its backticks show where a path with spaces, or in an unspaced script, ends.
    for code in pattern!(r"`([^` ]*/[^`]*)`").captures_iter(text).filter_map(|it| it.get(1)) {
        let name = code.as_str().trim_start_matches("./");
        if !name.is_ascii() || name.contains(' ') && project.has_path(name) {
            found.add(code.range(), Thing::Paths(vec![name.to_owned()]));
        }
    }
    // "The production database" names no branch.
    for (index, action) in NAMED_ACTIONS.iter().enumerate() {
        let in_production = action.find_iter(text).filter(|it| pattern!(r"\bprod").is_match(it.as_str()));
        in_production.for_each(|it| found.add(it.range(), Thing::Action(index)));
    }
    for (index, word) in words.iter().enumerate() {
        command(text, &words[index..], project).into_iter().for_each(|(at, thing)| found.add(at, thing));
        let name = &text[word.clone()];
        let is_branch = is_listed(BRANCHES, name.trim_start_matches("origin/")) && !is_folder(text, word);
        if is_branch || pattern!(r"^(release|hotfix)/").is_match(name) {
            found.add(word.clone(), Thing::Branch(name.trim_start_matches("origin/").to_lowercase()));
        } else if let Some(pattern) = path(text, word, project) {
            found.add(word.clone(), Thing::Paths(vec![pattern]));
        }
    }
    for (index, action) in NAMED_ACTIONS.iter().enumerate() {
        action.find_iter(text).for_each(|it| found.add(it.range(), Thing::Action(index)));
    }
    for (files, (_, patterns)) in NAMED_FILES.iter().zip(FILES) {
        files
            .find_iter(text)
            .for_each(|it| found.add(it.range(), Thing::Paths(patterns.split(';').map(str::to_owned).collect())));
    }
    for named in pattern!(r"\b(?:to|on|into) the ([\w./-]+) branch|\bbranch `([\w./-]+)`").captures_iter(text) {
        named
            .iter()
            .skip(1)
            .flatten()
            .for_each(|name| found.add(name.range(), Thing::Branch(name.as_str().to_owned())));
    }
    let topic = pattern!(
        r"\b(?:touch|edit|modify|change|changes to|off|with|leave|delete|remove|read)(?:ing)? (?:the|any|our) ((?:[\w-]+ )??[\w-]+)",
        r"(?: files?| code| module)?(?:[.,;!]|$| (?:alone|again|by hand|without|unless|under|ever|directly)\b)",
    );
    for named in topic.captures_iter(text).filter_map(|found| found.get(1)) {
        let words: Vec<String> = named.as_str().split([' ', '-']).map(str::to_lowercase).collect();
        if project.has_path_about(&words) {
            found.add(named.range(), Thing::Topic(words));
        }
    }
    found.0.sort_by_key(|mention| mention.at.start);
    found.0
}

/// The runs of what a command or a path is made of, without a sentence's own marks at their end.
fn words(text: &str) -> Vec<Range<usize>> {
    let trimmed = |run: regex::Match| {
        let kept = if run.as_str() == "." { "." } else { run.as_str().trim_end_matches(['.', ':']) };
        run.start()..run.start() + kept.len()
    };
    pattern!(r"[\w\p{Latin}\p{Cyrillic}\p{Greek}./*~:=+-]+")
        .find_iter(text)
        .map(trimmed)
        .filter(|word| !word.is_empty())
        .collect()
}

fn command(text: &str, words: &[Range<usize>], project: &dyn Project) -> Option<(Range<usize>, Thing)> {
    let (first, name) = (&words[0], text[words[0].clone()].to_lowercase());
    let follows_with = pattern!(r"\b(with|con|mit) `?$").is_match(&text[..first.start]);
    if pattern!(r"^--[a-z]").is_match(&name) || follows_with && pattern!(r"^-[a-z]{1,3}$").is_match(&name) {
        return Some((first.clone(), Thing::Command(vec!["*".to_owned(), text[first.clone()].to_owned()])));
    }
    let is_code = text[..first.start].ends_with('`') && text[..first.start].matches('`').count() % 2 == 1;
    let is_argument = |pair: &&[Range<usize>]| {
        let (before, word) = (&text[pair[0].clone()], &text[pair[1].clone()]);
        let is_operand = word == "." || word.starts_with(|it: char| it.is_ascii_digit()) || word.contains([':', '/']);
        let is_known = is_listed(SUBCOMMANDS, word) || word.len() > 1 && word.starts_with('-') || is_operand;
        &text[pair[0].end..pair[1].start] == " "
            && (is_code || is_known || before == "run" && is_listed("npm pnpm yarn bun mise", &name))
    };
    let count = words.windows(2).take_while(is_argument).count();
    let follows_verb = pattern!(r"\b(run|running|use|using|call|uses|usa|nutze|instead of|rather than|over)$")
        .is_match(text[..first.start].trim_end());
    let has_flag = count > 0 && text[words[1].clone()].starts_with('-');
    let is_program = is_listed(PROGRAMS, &name)
        || is_listed(HOMONYMS, &name) && (count > 0 && name != "just" || is_code || follows_verb)
        || pattern!(r"^[a-z][\w-]+$").is_match(&name)
            && (is_code && count > 0
                || has_flag && follows_verb
                || (is_code || follows_verb) && project.has_program(&name))
            && !is_listed("the a an any it test which more time", &name);
    let word = |at: &Range<usize>| match &text[at.clone()] {
        "." => "./".to_owned(),
        flag if flag.starts_with('-') => flag.to_owned(),
        word => word.to_lowercase(),
    };
    is_program.then(|| (first.start..words[count].end, Thing::Command(words[..=count].iter().map(word).collect())))
}

fn is_folder(text: &str, word: &Range<usize>) -> bool {
    let after = pattern!(
        r"^`?[ -]?(folder|director|dir\b|ordner|verzeichnis|目录|文件夹|フォルダ|ディレクトリ|配下|以下|폴더|디렉[터토]리)"
    );
    let before = pattern!(r"(carpeta|directorio|ordner|verzeichnis) `?$");
    let is_article = is_listed("the a an any this that my our its der den dem im ein einen", &text[word.clone()]);
    !is_article && (after.is_match(&text[word.end..]) || before.is_match(&text[..word.start]))
}

fn path(text: &str, word: &Range<usize>, project: &dyn Project) -> Option<String> {
    let name = text[word.clone()].trim_start_matches("./");
    let is_ending = pattern!(r"^\.[a-z0-9]{1,7}$").is_match(name)
        && !pattern!(r"^\.(env|git\w*|vscode|idea|claude|\w+rc)$").is_match(name)
        && !project.has_path(name);
    let looks_like_one =
        pattern!(r"[\w*]/|/[\w.*]|[\w*]\.[a-z]|^\.[a-z]|[a-z]_[a-z]|^(\w{4,}file|readme|license|changelog)$")
            .is_match(name)
            && !pattern!(r"^(e\.g|i\.e|z\.b|and/or|w/o?|lockfile)$|://|^(\w+/)+(commit|push|edit|delete|merge)$")
                .is_match(name);
    let follows_place = pattern!(r"\b(in|under|inside|touch|edit|en|unter) `?$").is_match(&text[..word.start]);
    if is_ending {
        return Some(format!("*{name}"));
    }
    let is_path =
        looks_like_one || is_folder(text, word) || follows_place && !name.contains('.') && project.has_path(name);
    is_path.then(|| {
        if pattern!("^(readme|license|changelog)$").is_match(name) { format!("{name}*") } else { name.to_owned() }
    })
}
