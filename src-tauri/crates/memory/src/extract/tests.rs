//! Transcripts in, summaries out.

use std::fs;

use serde_json::{Value, json};
use taffrail_classify::ByWords;
use taffrail_config::MemorySettings;
use taffrail_home::Home;
use taffrail_model::{Ingested, MemoryScope, Place};
use tempfile::TempDir;

use crate::{
    Store,
    capture::{Cursor, Rounds, Setting},
};

const REQUEST: &str = "add CSV export to the invoices page";
const REPLY: &str = "Added a CSV export button to the invoices page.";

/// A session of the worktree `/shop`.
struct Chat {
    store: Store,
    cwd: &'static str,
    rows: Vec<String>,
    folder: TempDir,
}

impl Chat {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { store: Store::open(folder.path(), MemoryScope::Project).unwrap(), cwd: "/shop", rows: vec![], folder }
    }

    /// Gives the row's uuid.
    fn say(&mut self, role: &str, content: impl Into<Value>) -> String {
        let (uuid, content): (String, Value) = (format!("row-{}", self.rows.len()), content.into());
        let message = json!({"role": role, "content": content});
        self.rows.push(
            json!({"type": role, "uuid": uuid, "sessionId": "s", "cwd": self.cwd, "message": message}).to_string(),
        );
        uuid
    }

    fn call(&mut self, name: &str, input: Value) {
        let id = format!("call-{}", self.rows.len());
        self.say("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]));
        self.say("user", json!([{"type": "tool_result", "tool_use_id": id, "content": "ok"}]));
    }

    fn edit(&mut self, path: &str) {
        self.call("Edit", json!({"file_path": path, "old_string": "a", "new_string": "b"}));
    }

    /// Gives the uuids of the prompt and the reply.
    fn work(&mut self, prompt: &str, files: &[&str], reply: &str) -> (String, String) {
        let asked = self.say("user", prompt);
        files.iter().for_each(|file| self.edit(file));
        (asked, self.say("assistant", reply))
    }

    /// After reading the whole transcript again. Empty if there is none.
    fn summary(&self) -> String {
        let path = self.folder.path().join("s.jsonl");
        fs::write(&path, self.rows.join("\n") + "\n").unwrap();
        let (settings, place) = (MemorySettings::default(), Place { worktree: "/shop".into(), ..Place::default() });
        let setting = Setting { place, settings: &settings, classifier: &ByWords };
        let mut rounds = Rounds::open(&path, &Cursor::default(), &Home::at(self.folder.path()), false).unwrap();
        while let Some(mut round) = rounds.next_round().unwrap() {
            self.store.take_round(&mut round, None, true, &setting, &mut Ingested::default()).unwrap();
        }
        self.store.select("WHERE type = 'episodic'", []).unwrap().into_iter().map(|it| it.text).collect()
    }
}

#[test]
fn edits_are_named_from_the_root_wherever_the_agent_has_gone() {
    let machines = [
        ("/shop/web", "/shop/docs", ["/shop/src/a.ts", "b.md", "/tmp/c.sh"]),
        ("/Users/dev/shop", "/Users/dev/shop/docs", ["/Users/dev/shop/src/a.ts", "b.md", "/tmp/c.sh"]),
        (r"C:\shop", r"C:\shop\docs", [r"C:\shop\src\a.ts", r"C:\shop\docs\b.md", r"C:\Temp\c.sh"]),
    ];
    for (first, later, files) in machines {
        let mut chat = Chat { cwd: first, ..Chat::new() };
        chat.say("user", REQUEST);
        chat.cwd = later;
        chat.work("go ahead", &files, REPLY);
        assert_eq!(
            chat.summary(),
            format!("Session: asked \"{REQUEST}\". Outcome: {REPLY} Edited docs/b.md, src/a.ts.")
        );
    }
}

#[test]
fn request_and_outcome_are_those_of_the_round_that_edited_most() {
    let mut chat = Chat::new();
    chat.work("what does the retry helper in this repo do?", &[], "It wraps fetch and retries three times.");
    chat.work(REQUEST, &[], "Shall I?");
    chat.work("go ahead", &["a.ts", "b.ts"], REPLY);
    for _ in 0..20 {
        chat.work("fix the typo in the readme too", &["README.md"], "Fixed the typo in the README heading.");
    }
    assert_eq!(chat.summary(), format!("Session: asked \"{REQUEST}\". Outcome: {REPLY} Edited README.md, a.ts, b.ts."));
    assert_eq!(chat.store.count("SELECT json_array_length(digest, '$.parts') FROM sessions", []).unwrap(), 8);
}

#[test]
fn a_round_that_grows_counts_once_and_has_its_outcome_after_its_last_call() {
    let mut chat = Chat::new();
    chat.work(REQUEST, &[], "The dashboard component loads its data through the reports service.");
    chat.call("Agent", json!({"description": "Profile the query", "prompt": "Go."}));
    let begun = format!("Session: asked \"{REQUEST}\". Delegated: Profile the query.");
    assert_eq!(chat.summary(), begun);
    chat.say("assistant", REPLY);
    assert_eq!(chat.summary(), format!("{begun} Outcome: {REPLY}"));
}

#[test]
fn a_forgotten_row_stays_out_though_its_round_grows() {
    let mut chat = Chat::new();
    chat.work("fix the typo in the readme too", &["README.md"], "Done.");
    let (asked, replied) = chat.work(REQUEST, &["a.ts", "b.ts"], REPLY);
    chat.summary();
    chat.store.forget_turn(&replied, true).unwrap();
    chat.say("assistant", "Done.");
    assert_eq!(chat.summary(), format!("Session: asked \"{REQUEST}\". Edited README.md, a.ts, b.ts."));
    chat.store.forget_turn(&asked, true).unwrap();
    chat.edit("c.ts");
    assert_eq!(chat.summary(), "Session: asked \"fix the typo in the readme too\". Edited README.md.");
}

#[test]
fn a_purge_reaches_a_round_that_the_summary_does_not_tell() {
    let mut chat = Chat::new();
    chat.work(REQUEST, &["a.ts", "b.ts"], REPLY);
    chat.work("rename the billing module to Zorblax", &["c.ts"], "Done.");
    chat.summary();
    let holding = || chat.store.count("SELECT count(*) FROM sessions WHERE instr(digest, 'Zorblax')", []).unwrap();
    assert_eq!(holding(), 1);
    chat.store.purge_text("zorblax", false).unwrap();
    assert_eq!(holding(), 0);
}

#[test]
fn a_session_from_version_0_2_keeps_its_request_until_that_is_forgotten() {
    let mut chat = Chat::new();
    let (asked, _) = chat.work(REQUEST, &["a.ts", "b.ts"], "Done.");
    chat.summary();
    let older = "UPDATE sessions SET digest = json_object('memory_id', digest ->> 'memory_id', 'first_request', ?,
        'edits', json_object('a.ts', 3, 'b.ts', 2), 'commands', 1)";
    chat.store.execute(older, [REQUEST]).unwrap();
    chat.work("fix the typo in the readme too", &["README.md"], "Done.");
    assert_eq!(chat.summary(), format!("Session: asked \"{REQUEST}\". Edited a.ts, b.ts, README.md."));
    chat.store.forget_turn(&asked, true).unwrap();
    assert_eq!(chat.summary(), "Session: asked \"fix the typo in the readme too\". Edited a.ts, b.ts, README.md.");
}

#[test]
fn a_question_is_not_credited_with_the_work_of_another_round() {
    let mut chat = Chat::new();
    chat.work("go ahead", &["a.ts"], REPLY);
    chat.work("what does the retry helper in this repo do?", &[], "It wraps fetch and retries three times.");
    assert_eq!(chat.summary(), "");
}
