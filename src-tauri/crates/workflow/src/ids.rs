//! Ids and file names.

use std::{collections::BTreeMap, fs, path::Path};

use taffrail_home::files;
use taffrail_model::{DocumentKind, documents::kind_of};

use crate::{Result, at};

const HIGHEST_NUMBER: u32 = 99_999;
const SLUG_CHARACTERS: usize = 40;

/// The highest number ever seen after each prefix, such as `P` or `P001_T`, in any of the project's checkouts.
#[derive(Default)]
pub(crate) struct Counters(BTreeMap<String, u32>);

impl Counters {
    /// If the file is lost, the documents that exist still count.
    pub fn load(file: &Path) -> Self {
        Self(fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
    }

    pub fn save(&self, file: &Path) -> Result<()> {
        let json = serde_json::json!(self.0).to_string();
        if fs::read_to_string(file).is_ok_and(|stored| stored == json) {
            return Ok(());
        }
        at(file, files::write_atomically(file, json))
    }

    pub fn note(&mut self, id: &str) {
        let (prefix, number) = split(id);
        // One stray file must not use up every id for good.
        if number <= HIGHEST_NUMBER {
            let highest = self.0.entry(prefix.to_owned()).or_default();
            *highest = number.max(*highest);
        }
    }

    pub fn next(&mut self, prefix: &str) -> Result<String> {
        let highest = self.0.entry(prefix.to_owned()).or_default();
        if *highest >= HIGHEST_NUMBER {
            refuse!("there is no id after {prefix}{HIGHEST_NUMBER}");
        }
        *highest += 1;
        Ok(format!("{prefix}{highest:03}"))
    }
}

/// For two projects that become one. No id of either is given out again.
pub fn merge_ids(from: &Path, into: &Path) -> Result<()> {
    if !from.exists() {
        return Ok(());
    }
    let mut counters = Counters::load(into);
    Counters::load(from).0.iter().for_each(|(prefix, highest)| counters.note(&format!("{prefix}{highest}")));
    counters.save(into)
}

fn split(id: &str) -> (&str, u32) {
    let prefix = id.trim_end_matches(|it: char| it.is_ascii_digit());
    (prefix, id[prefix.len()..].parse().unwrap_or_default())
}

pub(crate) fn parse(given: &str) -> Result<String> {
    let id = given.to_uppercase();
    if kind_of(&id).is_none() {
        refuse!("{given:?} is not an id; they look like D001, P001, P001_T001 and I001");
    }
    Ok(id)
}

pub(crate) fn plan_of(id: &str) -> Option<&str> {
    id.split_once('_').map(|(plan, _)| plan)
}

/// By kind, then by number, so that P1000 follows P999.
pub(crate) fn order(id: &str) -> (Option<DocumentKind>, Vec<u32>) {
    (kind_of(id), id.split('_').map(|part| split(part).1).collect())
}

pub(crate) fn named_in(text: &str) -> Vec<String> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.map(str::to_uppercase).filter(|word| kind_of(word).is_some()).collect()
}

pub(crate) fn file_name(id: &str, title: &str) -> String {
    let title = title.to_lowercase();
    let words: Vec<&str> = title.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("-").chars().take(SLUG_CHARACTERS).collect();
    format!("{id}-{}.md", if slug.is_empty() { "untitled" } else { slug.trim_end_matches('-') })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_title_makes_a_safe_name() {
        assert_eq!(file_name("P001", "../../Etc/passwd | x"), "P001-etc-passwd-x.md");
        assert_eq!(file_name("D002", "로그인 개선"), "D002-로그인-개선.md");
        assert_eq!(file_name("I003", "?!…"), "I003-untitled.md");
    }
}
