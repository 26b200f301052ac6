//! What forgetting, purging and upkeep take with them, and what they leave.

use taffrail_classify::ByWords;
use taffrail_model::{Memory, MemoryScope, MemoryType, NewMemory, Time, UpdateMemory};
use tempfile::TempDir;

use crate::{Models, Origin, Store};

fn open() -> (TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), MemoryScope::Project).unwrap();
    (folder, store)
}

fn add(store: &Store, text: &str) -> Memory {
    let new = NewMemory { content: text.to_owned(), ..NewMemory::default() };
    store.add(&[new], &Origin::default(), Models { embedder: None, classifier: &ByWords }).unwrap().remove(0).memory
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
