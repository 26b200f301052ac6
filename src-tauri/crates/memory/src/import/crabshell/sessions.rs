//! Refined transcripts (L1), and the delta that was still waiting to be summarised.

use std::{
    cmp::Reverse,
    collections::HashSet,
    path::{Path, PathBuf},
};

use serde_json::Value;
use taffrail_model::{
    Time,
    text::{count, list},
};

use super::{TOOL, date_in};
use crate::import::{
    Bundle,
    bundle::{id_of, new_turn},
    page::cut_at,
    records::{Kind, Turn},
    source::{file_name, modified, name_of, read_text, size_of_file, utc},
};

const PENDING_SESSION: &str = "crabshell-pending";

pub(super) fn read(files: &[PathBuf], bundle: &mut Bundle) {
    let ending_in = |ending: &str| files.iter().filter(|file| name_of(file).ends_with(ending)).collect::<Vec<_>>();
    // Each save writes the whole session again, so its largest file has all of it.
    let mut refined = ending_in(".l1.jsonl");
    refined.sort_by_cached_key(|file| Reverse(size_of_file(file)));
    let mut sessions = HashSet::new();
    for file in refined {
        let rows = rows(file, bundle);
        let Some(first) = rows.first() else { continue };
        let start = first["ts"].as_str().map_or_else(|| first.to_string(), str::to_owned);
        let session_id = format!("crabshell-{}", id_of(&[&start]));
        if sessions.insert(session_id.clone()) {
            let named_day = date_in(&file_name(file)).and_then(utc);
            bundle.converse(turns(&rows, &session_id, named_day.unwrap_or_else(|| modified(file))));
        }
    }
    for file in ending_in("delta_temp.txt") {
        read_delta(file, bundle);
    }
    let raw = ending_in(".raw.jsonl").len();
    if raw > 0 {
        bundle.skip(&count(raw, "raw transcript", "raw transcripts"), "`taffrail ingest` reads these");
    }
}

fn rows(file: &Path, bundle: &mut Bundle) -> Vec<Value> {
    let text = bundle.or_skip(&file_name(file), read_text(file)).unwrap_or_default();
    let (mut rows, mut unreadable) = (vec![], vec![]);
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        match serde_json::from_str::<Value>(line) {
            Ok(row) if row["role"].is_string() => rows.push(row),
            _ => unreadable.push((index + 1).to_string()),
        }
    }
    if !unreadable.is_empty() {
        bundle.skip(&format!("{}, line {}", file_name(file), list(&unreadable, 10)), "it is not JSON with a `role`");
    }
    rows
}

fn turns(rows: &[Value], session_id: &str, mut at: Time) -> Vec<Turn> {
    let mut turns = vec![];
    for row in rows {
        let field = |key: &str| row[key].as_str().unwrap_or_default();
        at = utc(field("ts")).unwrap_or(at);
        let (kind, text) = match field("role").to_lowercase().as_str() {
            "user" => (Kind::User, field("text").to_owned()),
            "assistant" => (Kind::Assistant, field("text").to_owned()),
            "tool" => {
                let subject = ["cmd", "target", "pattern"].into_iter().find_map(|key| row[key].as_str());
                (Kind::Tool, marker(field("name"), subject.unwrap_or_default()))
            }
            _ => continue,
        };
        if !text.trim().is_empty() {
            let uuid = id_of(&[session_id, field("ts"), field("role"), &text]);
            let searched = kind != Kind::Tool || !field("cmd").is_empty();
            turns.push(Turn { searched, ..new_turn(session_id, uuid, kind, &text.replace("\r\n", "\n"), at) });
        }
    }
    turns
}

/// A tool call as capture writes it.
fn marker(name: &str, subject: &str) -> String {
    if subject.is_empty() { format!("[{name}]") } else { format!("[{name}: {subject}]") }
}

/// The delta repeats itself and the sessions, so only what is new is kept.
fn read_delta(file: &Path, bundle: &mut Bundle) {
    let Some(delta) = bundle.or_skip(&file_name(file), read_text(file)) else { return };
    let uuid_of = |text: &str| id_of(&[TOOL, "pending", text]);
    let mut known: HashSet<String> = bundle.project.turns.iter().map(|turn| uuid_of(&turn.text)).collect();
    let mut turns = vec![];
    for (stamp, block) in cut_at(pattern!(r"(?m)^--- \[([^\]\n]*)\].*$"), &delta) {
        let at = stamp.and_then(utc).unwrap_or_else(|| modified(file));
        for (kind, text) in speeches(block) {
            let turn = new_turn(PENDING_SESSION, uuid_of(&text), kind, &text, at);
            if !turn.text.is_empty() && known.insert(turn.uuid.clone()) {
                turns.push(turn);
            }
        }
    }
    bundle.converse(turns);
}

fn speeches(block: &str) -> Vec<(Kind, String)> {
    let mut speeches = vec![];
    for (speaker, text) in cut_at(pattern!(r"(?m)^◆ (User|Claude|Tool\([^)\n]*\)):"), block) {
        match speaker.map(str::to_lowercase).as_deref() {
            Some("user") => speeches.push((Kind::User, text.to_owned())),
            Some("claude") => speeches.push((Kind::Assistant, text.to_owned())),
            Some("tool(bash)") => speeches.push((Kind::Tool, marker("Bash", text))),
            Some(_) => {}
            // The buffer is cut from the front, so who said this is unknown.
            None => speeches.extend(text.split("\n\n").map(|paragraph| (Kind::Summary, paragraph.to_owned()))),
        }
    }
    speeches
}
