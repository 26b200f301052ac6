//! Three machines with real stores, each with its own copy of a shared folder that a slow and careless service carries.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use fastrand::Rng;
use parking_lot::Mutex;
use taffrail_classify::ByWords;
use taffrail_memory::{Models, Origin, Store, replication::Purges};
use taffrail_model::{Author, ListMemories, Memory, MemoryScope, NewMemory, Order, Relation, Time, UpdateMemory};
use taffrail_sync::{Evidence, Key, Link, Replica, create, exchange, target::Folder};

struct Machine {
    home: PathBuf,
    store: Store,
    replica: Mutex<Replica>,
    link: Link,
    orders: Vec<Order>,
    /// The files that the service has seen here.
    carried: BTreeSet<PathBuf>,
}

impl Machine {
    fn open(home: PathBuf) -> Self {
        fs::create_dir_all(home.join("shared")).unwrap();
        let replica = Replica::open(&home.join("replica.db")).unwrap();
        let space = replica.place("p", &Evidence { roots: ["root".to_owned()].into(), ..Evidence::default() }).unwrap();
        let (store, link) = (
            Store::open(&home, MemoryScope::Project).unwrap(),
            Link { project: "p".into(), space, sends_conversations: false },
        );
        Self { home, store, replica: replica.into(), link, orders: vec![], carried: BTreeSet::new() }
    }

    /// `steps` runs out where the process is killed.
    fn sync(&mut self, key: &Key, mut steps: usize) -> Result<()> {
        let mut step = || {
            if steps == 0 {
                bail!("killed");
            }
            steps -= 1;
            Ok(())
        };
        let Self { replica, store, link, orders, home, .. } = self;
        let mut carry = |gives: bool| {
            let replica = replica.lock();
            while link.note_store(&replica, store)? {
                step()?;
            }
            let merged = link.merge_orders(&replica, orders)?;
            step()?;
            *orders = merged;
            step()?;
            link.mark_orders_given(&replica, orders)?;
            let mut after = gives.then(String::new);
            while let Some(key) = after {
                step()?;
                after = link.give_store(&replica, store, &key, home, &mut Purges::default())?;
            }
            step()
        };
        carry(false)?;
        let writer = home.file_name().unwrap().to_str().unwrap();
        exchange(replica, &mut Folder(home.join("shared")), key, writer, &mut || carry(true)).map(drop)
    }

    fn current(&self) -> Vec<Memory> {
        let mut all = self.store.list(&ListMemories { limit: Some(9999), ..ListMemories::default() }).unwrap().memories;
        all.sort_by_key(|memory| memory.text.clone());
        all
    }

    /// All that should be the same on every machine.
    fn state(&self, ids: &BTreeSet<String>) -> Vec<String> {
        let memories = ids.iter().map(|id| format!("{:?}", self.store.entity(&format!("memory/{id}")).unwrap()));
        let reviews = self.store.reviews().unwrap().into_iter().map(|it| format!("{} {}", it.newer.id, it.older.id));
        let relations = self.store.overview_graph().unwrap().edges.into_iter().map(|it| format!("{it:?}"));
        let mut all: Vec<String> = memories.chain(reviews).chain(relations).collect();
        all.sort();
        all.extend([self.store.overview().unwrap(), format!("{:?}", self.orders)]);
        all
    }
}

fn files_in(folder: &Path) -> BTreeSet<PathBuf> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|entry| entry.path().strip_prefix(folder).unwrap().to_owned()).collect()
}

/// Carries each addition and removal with the chance `share`, and may leave a file half copied.
fn carry(machine: &mut Machine, cloud: &mut BTreeMap<PathBuf, Vec<u8>>, random: &mut Rng, share: f32) {
    let folder = machine.home.join("shared");
    let here = files_in(&folder);
    let all: BTreeSet<PathBuf> = here.iter().chain(cloud.keys()).chain(&machine.carried).cloned().collect();
    for name in all {
        let file = folder.join(&name);
        match (machine.carried.contains(&name), here.contains(&name), cloud.get(&name)) {
            _ if random.f32() >= share => {}
            (true, false, _) | (true, _, None) => {
                cloud.remove(&name);
                fs::remove_file(file).ok();
                machine.carried.remove(&name);
            }
            (_, _, Some(bytes)) => {
                let is_cut = !here.contains(&name) && random.f32() >= share;
                fs::create_dir_all(file.parent().unwrap()).unwrap();
                fs::write(file, &bytes[..if is_cut { bytes.len() / 2 } else { bytes.len() }]).unwrap();
                machine.carried.insert(name);
            }
            (false, _, None) => {
                cloud.insert(name.clone(), fs::read(file).unwrap());
                machine.carried.insert(name);
            }
        }
    }
}

fn opened(sealed: &[u8], key: &Key) -> String {
    let identity: age::pq::Identity = key.reveal().parse().unwrap();
    let mut json = String::new();
    let plain = age::Decryptor::new(sealed).unwrap().decrypt([&identity as _].into_iter()).unwrap();
    zstd::Decoder::new(plain).unwrap().read_to_string(&mut json).unwrap();
    json
}

#[derive(Default)]
struct Told {
    /// Each memory that was acknowledged, with the first of its versions.
    written: BTreeMap<String, (String, String)>,
    purged_lineages: BTreeSet<String>,
    purged_words: BTreeSet<String>,
}

fn act(machine: &mut Machine, word: String, random: &mut Rng, told: &mut Told) {
    let (store, current) = (&machine.store, machine.current());
    let (one, other) = (random.choice(&current), random.choice(&current));
    let change = |id: &String| UpdateMemory { id: id.clone(), author: Some(Author::Person), ..UpdateMemory::default() };
    match (random.usize(..14), one.zip(other)) {
        (0..3, Some((one, _))) => {
            let made = store.update(&UpdateMemory { content: Some(word.clone()), ..change(&one.id) }).unwrap();
            told.written.insert(made.id, (word, told.written[&one.id].1.clone()));
        }
        (3, Some((one, _))) => {
            drop(store.update(&UpdateMemory { pinned: Some(!one.pinned), ..change(&one.id) }).unwrap())
        }
        (4, Some((one, _))) => drop(store.forget(&one.id).unwrap()),
        (5, Some((one, _))) => {
            store.purge_id(&one.id, false).unwrap();
            told.purged_lineages.insert(told.written[&one.id].1.clone());
        }
        (6, Some((one, _))) => {
            store.purge_text(&one.text, false).unwrap();
            told.purged_words.insert(one.text.clone());
        }
        (7, Some((one, other))) if one.id != other.id => {
            let relation = serde_json::json!({"source_id": one.id, "target_id": other.id, "relation_type": "relates_to", "weight": 0.5});
            store.relate(&serde_json::from_value::<Relation>(relation).unwrap()).unwrap();
        }
        (8, _) => store.write_overview(&word).unwrap(),
        (9, _) if machine.orders.len() > 2 => drop(machine.orders.remove(0)),
        (9, _) => {
            let said_at = Time::from_millis(random.i64(..1_000_000).abs());
            machine.orders.push(Order {
                id: word.clone(),
                words: word,
                said_at,
                forbids: vec![],
                confirmed: false,
                limits: Default::default(),
            });
        }
        _ => {
            let new = NewMemory { content: word.clone(), ..NewMemory::default() };
            let origin = Origin { author: Author::Person, ..Origin::default() };
            let id = store
                .add(&[new], &origin, Models { embedder: None, classifier: &ByWords })
                .unwrap()
                .remove(0)
                .memory
                .id;
            told.written.insert(id.clone(), (word, id));
        }
    }
}

fn simulate(seed: u64, steps: usize) {
    let (folder, key, mut random) = (tempfile::tempdir().unwrap(), Key::generate(), Rng::with_seed(seed));
    let mut machines = ["a", "b", "c"].map(|name| Machine::open(folder.path().join(name)));
    let (mut cloud, mut told) = (BTreeMap::new(), Told::default());
    create(&mut Folder(machines[0].home.join("shared")), &key).unwrap();
    for machine in &mut machines {
        carry(machine, &mut cloud, &mut random, 1.0);
        machine.sync(&key, usize::MAX).unwrap();
    }
    for step in 0..steps {
        // One machine is cut off for long stretches.
        let (index, cut_off) = (random.usize(..3), step / 40 % 4);
        let machine = &mut machines[index];
        match random.usize(..10) {
            0..4 => act(machine, format!("word{step}x"), &mut random, &mut told),
            4..6 => machine.sync(&key, usize::MAX).unwrap(),
            6 => drop(machine.sync(&key, random.usize(..12))),
            _ if index != cut_off => carry(machine, &mut cloud, &mut random, 0.8),
            _ => {}
        }
    }
    for index in (0..3).cycle().take(15) {
        carry(&mut machines[index], &mut cloud, &mut random, 1.0);
        machines[index].sync(&key, usize::MAX).unwrap();
        carry(&mut machines[index], &mut cloud, &mut random, 1.0);
    }

    let ids = told.written.keys().cloned().collect();
    assert!(machines.iter().all(|it| it.state(&ids) == machines[0].state(&ids)), "seed {seed} did not converge");
    let target: String = cloud.values().map(|sealed| opened(sealed, &key)).collect();
    for (id, (word, lineage)) in &told.written {
        let is_purged = told.purged_lineages.contains(lineage) || told.purged_words.contains(word);
        assert_eq!(machines[0].store.find(id).unwrap().is_none(), is_purged, "seed {seed}: {word}");
        assert_eq!(target.contains(word), !is_purged, "seed {seed}: {word} in the target");
    }
}

#[test]
fn machines_converge_with_nothing_lost_and_nothing_purged_left() {
    let seeds = std::env::var("TAFFRAIL_SEEDS").map_or(6, |count| count.parse().unwrap());
    (0..seeds).for_each(|seed| simulate(seed, 300));
}
