//! What forgetting, purging and upkeep take with them, and what they leave.

use serde_json::json;
use taffrail_classify::ByWords;
use taffrail_config::MemorySettings;
use taffrail_model::{Ingested, Memory, MemoryScope, MemoryType, NewMemory, Place, Time, UpdateMemory};
use tempfile::TempDir;

use crate::{
    Models, Origin, Store,
    capture::{Round, Setting, read_messages},
    replication::{Entity, Purges},
    search::Query,
};

fn open() -> (TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), MemoryScope::Project).unwrap();
    (folder, store)
}

fn add(store: &Store, text: &str) -> Memory {
    let new = NewMemory { content: text.to_owned(), ..NewMemory::default() };
    store.add(&[new], &Origin::default(), Models { embedder: None, classifier: &ByWords }).unwrap().remove(0).memory
}

fn round(store: &Store, session_id: &str, at: Time, prompt: &str, reply: &str) -> Round {
    let message = |role: &str, text: &str| json!({"role": role, "content": text, "timestamp": at});
    let file = store.folder.join("messages.json");
    std::fs::write(&file, json!([message("user", prompt), message("assistant", reply)]).to_string()).unwrap();
    read_messages(&file, Some(session_id)).unwrap().unwrap().remove(0)
}

fn take(store: &Store, mut round: Round, is_over: bool) {
    let settings = MemorySettings::default();
    let setting = Setting { classifier: &ByWords, place: Place::default(), settings: &settings };
    store.take_round(&mut round, None, is_over, &setting, &mut Ingested::default()).unwrap();
}

/// In a session of its own.
fn reply(store: &Store, at: Time, text: &str) {
    take(store, round(store, text, at, "Go on.", text), true);
}

fn is_found(store: &Store, text: &str) -> bool {
    store
        .search(&Query { text, deep: true, limit: 100, ..Query::default() })
        .unwrap()
        .iter()
        .any(|hit| hit.text == text)
}

fn erased_in_a_month(store: &Store) -> usize {
    store.upkeep(Time::now() + Time::DAY * 31).unwrap().erased
}

#[test]
fn upkeep_erases_no_memory_of_which_a_version_holds() {
    let (_folder, store) = open();
    let first = add(&store, "Deploys go through staging.");
    let content = Some("Deploys go straight to production.".to_owned());
    let second = store.update(&UpdateMemory { id: first.id.clone(), content, ..UpdateMemory::default() }).unwrap();
    store.forget(&first.id).unwrap();
    let third = store.revert(&first.id).unwrap();
    let second = store.get(&second.id).unwrap();
    assert_eq!(second.forgotten_at, None);

    // Another machine may forget an earlier version, or a rival one.
    for superseded_by in [Some(third.id.clone()), None] {
        store.save(&Memory { forgotten_at: Some(Time::now()), superseded_by, ..second.clone() }).unwrap();
        assert_eq!((erased_in_a_month(&store), store.versions(&third.id).unwrap().len()), (0, 3));
    }
    store.forget(&third.id).unwrap();
    erased_in_a_month(&store);
    assert!(store.is_empty().unwrap());
}

#[test]
fn a_pattern_goes_with_the_words_of_an_episode_that_it_quotes() {
    for (way, is_left) in [("use", true), ("purge", false), ("forget", false), ("reword", false)] {
        let (_folder, store) = open();
        let episodes = ["Zorblax", "Acme", "Globex"].map(|name| {
            let added = add(&store, &format!("Fixed the export for {name}."));
            let episode = Memory { memory_type: MemoryType::Episodic, ..added };
            store.save(&episode).unwrap();
            episode
        });
        store.add_pattern(&episodes, Time::now()).unwrap();
        let first = episodes[0].clone();
        let done = match way {
            "use" => store.detail(&first.id).map(drop),
            "purge" => store.purge_id(&first.id, false).map(drop),
            "forget" => store.forget(&first.id).map(drop),
            _ => store.save_indexed(&Memory { text: "Fixed the export.".to_owned(), ..first }),
        };
        done.unwrap();
        assert_eq!(store.select("WHERE type = 'pattern'", []).unwrap().len(), usize::from(is_left), "{way}");
    }
}

#[test]
fn a_short_memory_that_is_forgotten_hides_only_its_echoes() {
    let (_folder, store) = open();
    let memory = add(&store, "Use pnpm.");
    let replies = [
        (Time::now() - Time::DAY, "Installed pnpm.", true),
        (Time::now(), "The pnpm lockfile was written by version 8, so the frozen install refuses it.", true),
        (Time::now(), "Understood, pnpm it is.", false),
        (Time::now(), "You told me to use pnpm, so the lockfile, the scripts and the pipeline follow that.", false),
    ];
    for (at, text, _) in replies {
        reply(&store, at, text);
    }
    let check = || {
        for (_, text, stays) in replies {
            assert_eq!(is_found(&store, text), stays, "{text}");
        }
    };
    store.forget(&memory.id).unwrap();
    check();
    assert_eq!(erased_in_a_month(&store), 1);
    check();
}

#[test]
fn upkeep_erases_a_batch_at_a_time_and_stays_due_until_all_is_gone() {
    let (_folder, store) = open();
    for number in 0..60 {
        let memory = add(&store, &format!("Shelf {number} is empty."));
        store.save(&Memory { forgotten_at: Some(Time::now() - Time::DAY * 31), ..memory }).unwrap();
    }
    let run = || (store.upkeep(Time::now()).unwrap().erased, store.is_upkeep_due().unwrap());
    assert_eq!([run(), run()], [(50, true), (10, false)]);
}

#[test]
fn a_purged_memorys_echo_stays_hidden() {
    let (_folder, store) = open();
    let (prompt, echo, other) =
        ("our queue is rabbitmq", "Understood, jobs go through rabbitmq.", "The queue is empty.");
    let mut memory = add(&store, prompt);
    take(&store, round(&store, "first", Time::now(), prompt, echo), true);
    reply(&store, Time::now(), other);
    memory.source.uuids = store.column("SELECT uuid FROM turns WHERE text = ?", [prompt]).unwrap();
    store.save_indexed(&memory).unwrap();
    assert!(is_found(&store, echo));
    store.purge_id(&memory.id, false).unwrap();
    assert_eq!([echo, other].map(|text| is_found(&store, text)), [false, true]);
}

#[test]
fn a_round_that_is_withheld_in_mid_turn_loses_what_was_captured_of_it() {
    for was_over in [false, true] {
        let ((_folder, store), settings) = (open(), MemorySettings::default());
        let prompt = "look into the Zorblax list";
        let mut begun = round(&store, "first", Time::now(), prompt, "Reading it now.");
        take(&store, begun.clone(), was_over);
        begun.is_withheld = true;
        store
            .skip_round(&begun, &Setting { classifier: &ByWords, place: Place::default(), settings: &settings })
            .unwrap();
        assert_eq!(is_found(&store, prompt), was_over);
    }
}

#[test]
fn a_fix_does_not_quote_the_failure_of_a_withheld_round() {
    let call = |id: &str, command: &str, output: &str, is_error: bool| {
        let used = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error});
        [json!({"role": "assistant", "content": [used]}), json!({"role": "user", "content": [result]})]
    };
    let prompt = |text: &str| json!({"role": "user", "content": text});
    let mut messages = vec![prompt("Run the tests.")];
    messages.extend(call("a", "npm test", "Exit code 1\nError: Cannot find module 'quillfeather'", true));
    messages.push(prompt("Mend that."));
    messages.extend(
        [call("b", "npm install", "added 1 package", false), call("c", "npm test", "12 passed", false)].concat(),
    );
    for is_withheld in [false, true] {
        let (folder, store) = open();
        let file = folder.path().join("messages.json");
        std::fs::write(&file, json!(messages).to_string()).unwrap();
        let [mut first, mut second] = read_messages(&file, Some("one")).unwrap().unwrap().try_into().unwrap();
        first.is_withheld = is_withheld;
        let settings = MemorySettings::default();
        let setting = Setting { classifier: &ByWords, place: Place::default(), settings: &settings };
        store.take_round(&mut second, Some(&first), true, &setting, &mut Ingested::default()).unwrap();
        let quoting = store.count("SELECT count(*) FROM memories WHERE instr(body, 'quillfeather')", []).unwrap();
        assert_eq!(quoting, usize::from(!is_withheld));
    }
}

#[test]
fn a_round_lists_a_file_that_it_reads_again_once() {
    let read = |id: &str, path: &str| {
        let used = json!({"type": "tool_use", "id": id, "name": "Read", "input": {"file_path": path}});
        json!({"role": "assistant", "content": [used]})
    };
    let messages =
        json!([{"role": "user", "content": "Look."}, read("a", "a.ts"), read("b", "b.ts"), read("c", "a.ts")]);
    let (folder, store) = open();
    let file = folder.path().join("messages.json");
    std::fs::write(&file, messages.to_string()).unwrap();
    take(&store, read_messages(&file, Some("one")).unwrap().unwrap().remove(0), true);
    let listed: Vec<String> = store.column("SELECT text FROM turns WHERE kind = 'tool'", []).unwrap();
    assert_eq!(listed, ["[Read: a.ts]", "[Read: b.ts]"]);
}

#[test]
fn a_version_that_arrives_without_its_other_parts_is_purged_with_its_lineage() {
    let ((_one, here), (other, there)) = (open(), open());
    let first = add(&here, "Deploys go through staging.");
    let content = Some("Deploys go straight to production.".to_owned());
    let second = here.update(&UpdateMemory { id: first.id.clone(), content, ..UpdateMemory::default() }).unwrap();
    let key = format!("memory/{}", second.id);
    let Some(Entity::Present(mut parts)) = here.entity(&key).unwrap() else { panic!("the version does not travel") };
    parts.retain(|part, _| part == "core");
    there.take_entities(&[(key, Entity::Present(parts))], other.path(), &mut Purges::default()).unwrap();
    there.purge_id(&second.id, false).unwrap();
    assert!(there.is_purged_lineage(&first.id).unwrap());
}
