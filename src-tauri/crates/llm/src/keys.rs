//! Providers' keys: in the OS keychain or, where there is none, in a private file.

use std::{fs, io, path::PathBuf};

use keyring::Entry;
use taffrail_config::Provider;
use taffrail_ipc::{Home, digest, files, text::word};

/// Each data folder has its own keys.
fn entry(home: &Home, provider: Provider) -> keyring::Result<Entry> {
    Entry::new("taffrail", &format!("{}-{}", word(provider), &digest(home.root().as_os_str().as_encoded_bytes())[..8]))
}

fn file(home: &Home, provider: Provider) -> PathBuf {
    home.keys().join(word(provider))
}

/// Says where the key went.
pub fn store(home: &Home, provider: Provider, key: &str) -> io::Result<String> {
    let path = file(home, provider);
    if entry(home, provider).and_then(|entry| entry.set_password(key)).is_ok() {
        return files::ignore_missing(fs::remove_file(path)).map(|()| "the keychain".to_owned());
    }
    files::write_atomically(&path, key)?;
    Ok(format!("{}, since there is no keychain", path.display()))
}

pub(crate) async fn load(home: &Home, provider: Provider) -> Option<String> {
    let home = home.clone();
    let read = move || {
        files::read_text(&file(&home, provider)).ok().or_else(|| entry(&home, provider).ok()?.get_password().ok())
    };
    tokio::task::spawn_blocking(read).await.ok()?.map(|key| key.trim().to_owned())
}
