//! The logbook and its archives (L2). Each entry also becomes an episode, so that search finds it.

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use taffrail_model::{Memory, MemoryType, Time, text::one_line};

use super::{TOOL, summary};
use crate::{
    Result,
    import::{
        Bundle,
        bundle::{id_of, new_memory},
        page::cut_at,
        records::{Archive, Entry},
        source::{about, file_name, modified, read_text, utc},
    },
};

const EPISODE_IMPORTANCE: f64 = 0.4;

/// The files of one rotation, or of the logbook that is in use.
#[derive(Default)]
struct Volume<'a> {
    logbooks: Vec<&'a PathBuf>,
    summary: Option<&'a PathBuf>,
}

pub(super) fn read(files: &[PathBuf], bundle: &mut Bundle) -> Result<()> {
    let (mut entries, mut fragments) = (Vec::<Entry>::new(), Vec::<Entry>::new());
    // The logbook in use comes first, so that what a rotation carried over stays in it.
    for (archive, volume) in volumes(files) {
        let first = entries.len();
        for file in volume.logbooks {
            let text = read_text(file).map_err(|error| about(file, &error))?;
            let (opening, dated) = parse(&text, archive.as_deref(), modified(file));
            fragments.extend(opening);
            entries.extend(dated);
        }
        if let Some(name) = archive {
            let at = rotated_at(&name).or(entries[first..].last().map(|entry| entry.at)).unwrap_or_default();
            let summary = volume.summary.and_then(|file| summary::read(file, at, bundle));
            bundle.project.archives.push(Archive { name, at, summary });
        }
    }
    // A rotation cuts at a line, so a logbook may open with the end of an entry that an archive has whole.
    let whole: Vec<String> = entries.iter().map(|entry| one_line(&entry.text)).collect();
    fragments.retain(|fragment| {
        let end = one_line(&fragment.text);
        !whole.iter().any(|text| text.contains(&end))
    });
    let mut known = HashSet::new();
    for entry in entries.into_iter().chain(fragments).filter(|entry| known.insert(entry.uuid.clone())) {
        let episode = new_memory(TOOL, &[&entry.uuid], MemoryType::Episodic, &entry.text, entry.at)
            .map(|memory| Memory { tags: vec!["logbook".to_owned()], importance: EPISODE_IMPORTANCE, ..memory });
        bundle.remember_or_skip(&format!("the logbook entry of {}, as a memory", entry.at.date()), episode);
        bundle.project.entries.push(entry);
    }
    Ok(())
}

/// By the stamp in their names, which the logbook in use lacks.
fn volumes(files: &[PathBuf]) -> BTreeMap<Option<String>, Volume<'_>> {
    let mut volumes: BTreeMap<Option<String>, Volume> = BTreeMap::new();
    for file in files {
        let name = file_name(file);
        let Some(found) = pattern!(r"^(?:logbook|memory)(?:_(.+?))?(?:\.md|(\.summary\.json))$").captures(&name) else {
            continue;
        };
        let volume = volumes.entry(found.get(1).map(|stamp| stamp.as_str().to_lowercase())).or_default();
        if found.get(2).is_some() {
            volume.summary.get_or_insert(file);
        } else {
            volume.logbooks.push(file);
        }
    }
    volumes
}

fn rotated_at(stamp: &str) -> Option<Time> {
    let parts = pattern!(r"^([0-9]{4})([0-9]{2})([0-9]{2})_([0-9]{2})([0-9]{2})([0-9]{2})").captures(stamp)?;
    utc(&format!("{}-{}-{}T{}:{}:{}", &parts[1], &parts[2], &parts[3], &parts[4], &parts[5], &parts[6]))
}

/// What comes before the first heading, and the entries.
fn parse(logbook: &str, archive: Option<&str>, written_at: Time) -> (Option<Entry>, Vec<Entry>) {
    let entry = |stamp: &str, at: Time, text: &str| Entry {
        uuid: id_of(&[TOOL, "logbook", stamp, text]),
        session_id: TOOL.to_lowercase(),
        at,
        text: text.to_owned(),
        archive: archive.map(str::to_owned),
    };
    let (mut opening, mut entries) = (String::new(), Vec::<Entry>::new());
    for (heading, text) in cut_at(pattern!(r"(?m)^##[ \t]+([0-9]{4}-[0-9]{2}-[0-9]{2}.*)$"), logbook) {
        match heading {
            Some(heading) => {
                let at = time_of(heading).or(entries.last().map(|last| last.at)).unwrap_or(written_at);
                entries.push(entry(heading.split_whitespace().next().unwrap_or_default(), at, text));
            }
            None => opening = pattern!(r"\A# .*").replace(text, "").trim().to_owned(),
        }
    }
    let at = entries.first().map_or(written_at, |first| first.at);
    (opening.contains(char::is_alphanumeric).then(|| entry("", at, &opening)), entries)
}

/// The stamp is in UTC if the local time follows it, and is itself local otherwise.
fn time_of(heading: &str) -> Option<Time> {
    let parts = pattern!(r"^([0-9-]{10})(?:[_ T]([0-9]{2}):?([0-9]{2}))?").captures(heading)?;
    let digits = |group: usize| parts.get(group).map_or("00", |digits| digits.as_str());
    let zone = if heading.to_lowercase().contains("(local") { "Z" } else { "" };
    format!("{}T{}:{}:00{zone}", &parts[1], digits(2), digits(3)).parse().ok()
}
