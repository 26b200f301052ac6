//! Providers' keys: in the OS keychain or, where there is none, in a private file.

use std::{fs, io};

use keyring::Entry;
use taffrail_config::Provider;
use taffrail_home::{Home, files};
use taffrail_model::{digest, text::word};

/// The embedder has a key of its own, since its server need not be the provider's.
pub(crate) const EMBEDDER: &str = "embedder";

/// Each data folder has its own keys.
fn entry(home: &Home, name: &str) -> keyring::Result<Entry> {
    Entry::new("taffrail", &format!("{name}-{}", &digest(home.root().as_os_str().as_encoded_bytes())[..8]))
}

/// Says where the key went.
pub fn store(home: &Home, provider: Provider, key: &str) -> io::Result<String> {
    store_named(home, &word(provider), key)
}

pub fn store_for_embedder(home: &Home, key: &str) -> io::Result<String> {
    store_named(home, EMBEDDER, key)
}

fn store_named(home: &Home, name: &str, key: &str) -> io::Result<String> {
    let path = home.keys().join(name);
    if entry(home, name).and_then(|entry| entry.set_password(key)).is_ok() {
        return files::ignore_missing(fs::remove_file(path)).map(|()| "the keychain".to_owned());
    }
    files::write_atomically(&path, key)?;
    Ok(format!("{}, since there is no keychain", path.display()))
}

pub(crate) async fn load(home: &Home, provider: Provider) -> Option<String> {
    load_named(home, word(provider)).await
}

pub(crate) async fn load_named(home: &Home, name: String) -> Option<String> {
    let home = home.clone();
    let read = move || {
        files::read_text(&home.keys().join(&name)).ok().or_else(|| entry(&home, &name).ok()?.get_password().ok())
    };
    tokio::task::spawn_blocking(read).await.ok()?.map(|key| key.trim().to_owned())
}
