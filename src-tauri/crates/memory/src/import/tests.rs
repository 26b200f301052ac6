//! Random stores, exported and imported again.

use std::{
    fs,
    path::{Path, PathBuf},
};

use fastrand::Rng;
use serde_json::{Value, json};
use taffrail_classify::ByWords;
use taffrail_config::MemorySettings;
use taffrail_model::{
    Import, ImportReport, Ingested, MemoryFormat, MemoryScope, MemoryType, NewMemory, Place, Relation, RelationType,
    Time, UpdateMemory,
};

use super::{Whereabouts, read};
use crate::{
    Origin, Result, Store,
    capture::{Setting, read_messages},
    export::Export,
    search::Query,
};

const WORDS: [&str; 10] =
    ["cart", "coupon", "invoice", "webhook", "cache", "결제", "Zürich", "a\"b", "c\\d", "\u{2028}"];
const TABLES: [&str; 12] = [
    "SELECT json_array(id, lineage, body, ends_at, uses, files) FROM memories ORDER BY rowid",
    "SELECT json_array(source_id, target_id, type, weight) FROM relations",
    "SELECT json_array(uuid, memory_id) FROM citations",
    "SELECT json_array(id, started_at, last_at, place, agent) FROM sessions ORDER BY id",
    "SELECT json_array(uuid, part, session_id, kind, position, at, text) FROM turns ORDER BY id",
    "SELECT json_array(uuid, session_id, at, text, archive) FROM logbook ORDER BY rowid",
    "SELECT json_array(name, at, markdown) FROM archives LEFT JOIN archive_summaries ON archive = name",
    "SELECT json_array(hash, length, lead) FROM tombstones",
    "SELECT json_array(uuid, reason) FROM silenced",
    "SELECT json_array(newer_id, older_id, is_open) FROM reviews ORDER BY newer_id, older_id",
    "SELECT lineage FROM purged_lineages",
    "SELECT json_array(uuid, part, edited, u.at) FROM unread u JOIN turns t ON t.id = turn_id WHERE text != '' ORDER BY t.id",
];

fn phrase(random: &mut Rng) -> String {
    let words: Vec<&str> = (0..random.usize(3..40)).map(|_| WORDS[random.usize(..WORDS.len())]).collect();
    format!("n{} {} module", random.u32(..), words.join(" "))
}

/// A session's messages, in a file.
fn conversation(random: &mut Rng, folder: &Path, session: usize) -> PathBuf {
    let mut messages: Vec<Value> = vec![];
    for round in 0..random.usize(1..5) {
        let at = Time::from_millis(1_700_000_000_000 + (session * 100 + round) as i64 * 60_000);
        let (name, input) = [("Bash", json!({"command": "cargo test"})), ("Edit", json!({"file_path": "cart.rs"}))]
            [random.usize(..2)]
        .clone();
        let contents = [
            ("user", json!(format!("We decided to use the {}, because it is faster.", phrase(random)))),
            ("assistant", json!([{"type": "tool_use", "id": format!("call{round}"), "name": name, "input": input}])),
            ("assistant", json!(phrase(random))),
        ];
        messages.extend(contents.map(|(role, content)| json!({"role": role, "content": content, "timestamp": at})));
    }
    let file = folder.join(format!("session-{session}.json"));
    fs::write(&file, Value::from(messages).to_string()).unwrap();
    file
}

fn capture(store: &Store, files: &[PathBuf]) {
    let settings = MemorySettings::default();
    let setting = Setting { classifier: &ByWords, place: Place::default(), settings: &settings };
    for file in files {
        for mut round in read_messages(file, file.file_stem().unwrap().to_str()).unwrap().unwrap() {
            store.take_round(&mut round, None, true, &setting, &mut Ingested::default()).unwrap();
        }
    }
}

fn change_at_random(store: &Store, random: &mut Rng) {
    let new = NewMemory {
        memory_type: [MemoryType::Semantic, MemoryType::Working, MemoryType::Preference][random.usize(..3)],
        content: phrase(random),
        importance: Some(random.f64()),
        tags: Some(vec![WORDS[random.usize(..WORDS.len())].to_owned()]),
        ..NewMemory::default()
    };
    store
        .add(
            &[new],
            &Origin { pinned: random.bool(), ..Origin::default() },
            crate::Models { embedder: None, classifier: &ByWords },
        )
        .unwrap();
    let ids: Vec<String> = store.column("SELECT id FROM memories ORDER BY rowid", []).unwrap();
    let (id, other) = (ids[random.usize(..ids.len())].clone(), ids[random.usize(..ids.len())].clone());
    let changed = match random.u8(..12) {
        0..=3 => store.update(&UpdateMemory { id, content: Some(phrase(random)), ..UpdateMemory::default() }).map(drop),
        4..=6 if id != other => {
            let (relation_type, weight) = (RelationType::Extends, f64::from(random.u8(..=100)) / 100.0);
            store.relate(&Relation { source_id: id, target_id: other, relation_type, weight })
        }
        7 => store.forget(&id).map(drop),
        8 => store.purge_id(&id, false).map(drop),
        _ => store.detail(&id).map(drop),
    };
    changed.unwrap();
}

/// A store with some of everything, and the conversations that it captured.
fn random_store(seed: u64, folder: &Path) -> (Store, Vec<PathBuf>) {
    let (mut random, store) = (Rng::with_seed(seed), empty_store(&folder.join("old")));
    let files: Vec<PathBuf> =
        (0..random.usize(1..4)).map(|session| conversation(&mut random, folder, session)).collect();
    capture(&store, &files);
    for _ in 0..random.usize(5..20) {
        change_at_random(&store, &mut random);
    }
    store.write_overview(&phrase(&mut random)).unwrap();
    let archive = "INSERT INTO archives (name, at) VALUES ('001', 1700000000000);
        UPDATE logbook SET archive = '001' WHERE rowid = 1;
        UPDATE sessions SET agent = 'codex' WHERE rowid = 1;
        INSERT OR REPLACE INTO silenced SELECT uuid, 'forgotten' FROM turns WHERE id = 1;
        INSERT OR IGNORE INTO reviews SELECT n.id, o.id, n.rowid % 2 FROM memories n JOIN memories o ON o.rowid = n.rowid - 1;
        INSERT INTO archive_summaries (archive, markdown) VALUES ('001', '# Carts');";
    store.db.execute_batch(archive).unwrap();
    (store, files)
}

fn empty_store(folder: &Path) -> Store {
    Store::open(folder, MemoryScope::Project).unwrap()
}

fn export(store: &Store, file: &Path) {
    let mut export = Export::begin(file, MemoryFormat::Jsonl, "shop").unwrap();
    export.add(store).unwrap();
    export.finish().unwrap();
}

fn import(store: &Store, file: &Path, dry_run: bool) -> Result<ImportReport> {
    let request = Import { path: file.to_owned(), ..Import::default() };
    let mut bundle = read(&request, &Whereabouts::default(), &store.folder)?;
    let mut report = ImportReport { dry_run, ..ImportReport::default() };
    store.import(&mut bundle.project, &mut report)?;
    Ok(report)
}

fn content(store: &Store) -> Vec<String> {
    let mut rows = vec![store.overview().unwrap()];
    for sql in TABLES {
        rows.extend(store.column::<String>(sql, []).unwrap());
    }
    rows
}

/// Recency is left out, since it changes between two searches.
fn hits(store: &Store, text: &str) -> Vec<String> {
    let found = store.search(&Query { text, deep: true, limit: 1000, ..Query::default() }).unwrap();
    let mut hits: Vec<String> =
        found.iter().map(|hit| format!("{} {:.4}", hit.text, hit.score - hit.parts.recency)).collect();
    hits.sort();
    hits
}

#[test]
fn an_export_imports_back_whole_and_only_once() {
    for seed in 0..12 {
        let folder = tempfile::tempdir().unwrap();
        let (old, conversations) = random_store(seed, folder.path());
        let (new, file) = (empty_store(&folder.path().join("new")), folder.path().join("export.jsonl"));
        export(&old, &file);

        let preview = import(&new, &file, true).unwrap();
        assert_eq!(content(&new), [""], "seed {seed}");
        assert_eq!(import(&new, &file, false).unwrap(), ImportReport { dry_run: false, ..preview }, "seed {seed}");
        assert_eq!(content(&new), content(&old), "seed {seed}");
        for query in ["cart coupon", "결제", "cargo test", "faster zurich"] {
            assert_eq!(hits(&new, query), hits(&old, query), "seed {seed}, {query}");
        }

        let again = import(&new, &file, false).unwrap();
        assert_eq!(again, ImportReport { known: again.known, ..ImportReport::default() }, "seed {seed}");
        // The old store may itself learn from a round that a purge has shortened.
        capture(&old, &conversations);
        capture(&new, &conversations);
        assert_eq!(content(&new).len(), content(&old).len(), "seed {seed}");
    }
}

#[test]
fn an_export_that_is_cut_anywhere_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (new, file) = (empty_store(&folder.path().join("new")), folder.path().join("export.jsonl"));
    export(&random_store(1, folder.path()).0, &file);
    let (whole, mut random) = (fs::read(&file).unwrap(), Rng::with_seed(2));
    let line_ends = (1..whole.len() - 1).filter(|length| whole[length - 1] == b'\n');
    for length in line_ends.chain((0..50).map(|_| random.usize(..whole.len() - 1))) {
        fs::write(&file, &whole[..length]).unwrap();
        assert!(import(&new, &file, false).is_err(), "cut at {length}");
    }
    assert_eq!(content(&new), [""]);
}

#[test]
fn versions_that_supersede_each_other_undo_the_whole_import() {
    let folder = tempfile::tempdir().unwrap();
    let (store, file) = (empty_store(&folder.path().join("new")), folder.path().join("export.jsonl"));
    let version = |id: &str, next: &str| json!({"record": "memory", "lineage": "a", "memory": {"id": id, "text": "Text", "superseded_by": next}});
    let header = json!({"format": "taffrail-memory", "version": 1});
    let lines = [header, version("a", "b"), version("b", "a"), json!({"record": "end", "records": 2})];
    fs::write(&file, lines.map(|line| line.to_string()).join("\n")).unwrap();
    assert!(import(&store, &file, false).unwrap_err().to_string().contains("supersede each other"));
    assert_eq!(content(&store), [""]);
}
