//! The tests of `find` that are about a whole path, as globs.

use std::path::Path;

use super::find::select;
use crate::word::Word;

const MAX_REGEX_BYTES: usize = 200;
const MAX_CHOICES: usize = 8;

/// A glob for all that passes both tests.
pub(super) fn narrowed(known: &str, test: &str) -> String {
    match (known.contains('/'), test.contains('/')) {
        (true, false) if known.ends_with("/*") => format!("{known}/{test}"),
        (false, true) if known != "*" && test.ends_with("/*") => format!("{test}/{known}"),
        (false, true) if known != "*" => known.to_owned(),
        _ => test.to_owned(),
    }
}

/// What `-path` selects below a root. Its `*` also matches a `/`.
pub(super) fn select_path(root: &Word, pattern: &str) -> Vec<Word> {
    let cut = pattern.find(['*', '?', '[']).map_or(pattern.len(), |at| pattern[..at].rfind('/').unwrap_or(0));
    let (fixed, rest) = pattern.split_at(cut);
    let start = if Path::new(fixed).starts_with(&root.text) { Word::literal(fixed) } else { root.clone() };
    // The first parts may be matched by the folder in which the search starts.
    let is_passed = |part: &&str| {
        let fits = |folder: &str| glob::Pattern::new(part).is_ok_and(|it| it.matches(folder));
        root.text.split('/').any(|folder| folder != "." && fits(folder))
    };
    let parts: Vec<&str> = rest.split('/').filter(|part| !matches!(*part, "" | "*")).skip_while(is_passed).collect();
    match parts.join("/**/") {
        _ if rest.is_empty() && start.text == fixed => vec![start],
        name if name.is_empty() => select(&[start], &[], false),
        name => select(&[start], &[name], false),
    }
}

/// Patterns of `-path` for all that a regular expression matches, unless it is too intricate.
pub(super) fn globs_of_regex(regex: &str) -> Option<Vec<String>> {
    if regex.len() > MAX_REGEX_BYTES || regex.matches('|').count() > MAX_CHOICES || regex.contains("[:") {
        return None;
    }
    let regex = "()|+?{".chars().fold(regex.to_owned(), |text, it| text.replace(&format!("\\{it}"), &it.to_string()));
    let Some((before, rest)) = regex.split_once('(') else { return regex.split('|').map(glob_of).collect() };
    let (choices, after) = rest.split_once(')')?;
    if choices.contains('(') || after.starts_with(['*', '+', '?', '{']) {
        return None;
    }
    let each: Option<Vec<Vec<String>>> =
        choices.split('|').map(|choice| globs_of_regex(&format!("{before}{choice}{after}"))).collect();
    Some(each?.concat())
}

fn glob_of(regex: &str) -> Option<String> {
    let regex = regex.trim_start_matches('^').trim_end_matches('$');
    let mut atoms: Vec<String> = vec![];
    let mut characters = regex.chars();
    while let Some(character) = characters.next() {
        let atom = match character {
            '{' => return None,
            '*' | '+' | '?' => atoms.pop().map(|_| "*".to_owned())?,
            '.' if !(atoms.is_empty() && regex.starts_with("./")) => "?".to_owned(),
            '\\' => characters.next().filter(|it| "./-_".contains(*it)).unwrap_or('?').to_string(),
            '[' => {
                let class: String = characters.by_ref().take_while(|it| *it != ']').collect();
                format!("[{}]", class.strip_prefix('^').map_or_else(|| class.clone(), |rest| format!("!{rest}")))
            }
            other => other.to_string(),
        };
        atoms.push(atom);
    }
    atoms.dedup_by(|next, kept| *next == "*" && *kept == "*");
    Some(atoms.concat())
}
