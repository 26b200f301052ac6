//! Tokens spent, by day.

use std::{collections::BTreeMap, fs, io, path::PathBuf, sync::Mutex};

use taffrail_home::{Home, files};
use taffrail_model::Time;

fn path(home: &Home) -> PathBuf {
    home.root().join("tokens.json")
}

fn by_day(home: &Home) -> BTreeMap<String, u64> {
    fs::read(path(home)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

pub(crate) fn today(home: &Home) -> u64 {
    by_day(home).get(&Time::now().date()).copied().unwrap_or_default()
}

pub(crate) fn add(home: &Home, tokens: u64) -> io::Result<()> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let mut days = by_day(home);
    let spent = days.entry(Time::now().date()).or_default();
    *spent = spent.saturating_add(tokens);
    files::write_atomically(&path(home), serde_json::to_vec(&days)?)
}
