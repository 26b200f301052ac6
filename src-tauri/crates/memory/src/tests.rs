//! What forgetting, purging and upkeep take with them, and what they leave.

use taffrail_classify::ByWords;
use taffrail_model::{Memory, MemoryScope, NewMemory, Time, UpdateMemory};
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
