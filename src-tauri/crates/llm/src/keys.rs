//! Keys: in the OS keychain or, where there is none, in a private file.
//!
//! A key belongs to the server that the user's own settings named when it was stored, and is sent to no other.

use std::{fs, io};

use keyring::Entry;
use reqwest::Url;
use taffrail_config::{Policy, Provider};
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
    /// With no address, the key is for the usual server.
    fn name_at(self, address: Option<&str>) -> String {
        let owner = match self {
            Self::Provider(provider) => word(provider),
            Self::Embedder => "embedder".to_owned(),
            Self::Sync => "sync".to_owned(),
        };
        let Some(address) = address else { return owner };
        let server = Url::parse(address).map_or_else(|_| address.to_owned(), |url| url.origin().ascii_serialization());
        format!("{owner}-{}", &digest(server)[..16])
    }

    fn name(self, home: &Home) -> String {
        let address = match self {
            Self::Provider(_) => Policy::load(home).config().llm.base_url,
            Self::Embedder => Policy::load(home).config().memory.embedder_url,
            Self::Sync => None,
        };
        self.name_at(address.as_deref())
    }

    /// Says where the key went.
    pub fn store(self, home: &Home, key: &str) -> io::Result<String> {
        let name = self.name(home);
        let path = home.keys().join(&name);
        if entry(home, &name).and_then(|entry| entry.set_password(key)).is_ok() {
            return files::ignore_missing(fs::remove_file(path)).map(|()| "the keychain".to_owned());
        }
        files::write_atomically(&path, key)?;
        Ok(format!("{}, since there is no keychain", path.display()))
    }

    /// Whether it is gone shows in [`Self::is_stored`].
    pub fn remove(self, home: &Home) -> io::Result<()> {
        let name = self.name(home);
        entry(home, &name).and_then(|entry| entry.delete_credential()).ok();
        files::ignore_missing(fs::remove_file(home.keys().join(name)))
    }

    pub fn is_stored(self, home: &Home) -> bool {
        self.read(home).is_some()
    }

    pub fn read(self, home: &Home) -> Option<String> {
        stored(home, &self.name(home))
    }

    /// The key for a request to this address.
    pub(crate) async fn load(self, home: &Home, address: Option<&str>) -> Option<String> {
        let (home, name) = (home.clone(), self.name_at(address));
        tokio::task::spawn_blocking(move || stored(&home, &name)).await.ok()?.map(|key| key.trim().to_owned())
    }
}

/// Each data folder has its own keys.
fn entry(home: &Home, name: &str) -> keyring::Result<Entry> {
    Entry::new("taffrail", &format!("{name}-{}", &digest(home.root().as_os_str().as_encoded_bytes())[..8]))
}

fn stored(home: &Home, name: &str) -> Option<String> {
    files::read_text(&home.keys().join(name)).ok().or_else(|| entry(home, name).ok()?.get_password().ok())
}

#[test]
fn each_server_has_a_key_of_its_own() {
    let name = |address| Owner::Embedder.name_at(Some(address));
    assert_eq!(name("https://models.example/v1"), name("https://MODELS.example:443/v2/"));
    assert_ne!(name("https://models.example/v1"), name("http://models.example/v1"));
    assert_ne!(name("https://models.example/v1"), Owner::Embedder.name_at(None));
}
