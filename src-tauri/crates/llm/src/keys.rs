//! Keys: in the OS keychain or, where there is none, in a private file.

use std::{fs, io};

use keyring::Entry;
use taffrail_config::Provider;
use taffrail_home::{Home, files};
use taffrail_model::{digest, text::word};

/// Whose key it is. The embedder has one of its own, since its server need not be the provider's.
#[derive(Debug, Clone, Copy)]
pub enum Owner {
    Provider(Provider),
    Embedder,
    Sync,
}

impl Owner {
    fn name(self) -> String {
        match self {
            Self::Provider(provider) => word(provider),
            Self::Embedder => "embedder".to_owned(),
            Self::Sync => "sync".to_owned(),
        }
    }

    /// Each data folder has its own keys.
    fn entry(self, home: &Home) -> keyring::Result<Entry> {
        Entry::new("taffrail", &format!("{}-{}", self.name(), &digest(home.root().as_os_str().as_encoded_bytes())[..8]))
    }

    /// Says where the key went.
    pub fn store(self, home: &Home, key: &str) -> io::Result<String> {
        let path = home.keys().join(self.name());
        if self.entry(home).and_then(|entry| entry.set_password(key)).is_ok() {
            return files::ignore_missing(fs::remove_file(path)).map(|()| "the keychain".to_owned());
        }
        files::write_atomically(&path, key)?;
        Ok(format!("{}, since there is no keychain", path.display()))
    }

    /// Whether it is gone shows in [`Self::is_stored`].
    pub fn remove(self, home: &Home) -> io::Result<()> {
        self.entry(home).and_then(|entry| entry.delete_credential()).ok();
        files::ignore_missing(fs::remove_file(home.keys().join(self.name())))
    }

    pub fn is_stored(self, home: &Home) -> bool {
        self.read(home).is_some()
    }

    pub fn read(self, home: &Home) -> Option<String> {
        files::read_text(&home.keys().join(self.name())).ok().or_else(|| self.entry(home).ok()?.get_password().ok())
    }

    pub(crate) async fn load(self, home: &Home) -> Option<String> {
        let home = home.clone();
        tokio::task::spawn_blocking(move || self.read(&home)).await.ok()?.map(|key| key.trim().to_owned())
    }
}
