//! The key that the user carries between machines.

use std::io::{Read, Write};

use age::{pq::Identity, secrecy::ExposeSecret};
use anyhow::{Result, anyhow};

/// An age identity. Its public half is never shown or stored, so only a holder of the key can write a file that opens.
pub struct Key(Identity);

pub(crate) enum Unopened {
    /// Sealed with another key, or not sealed at all.
    Foreign,
    /// Cut short or changed.
    Damaged,
}

impl Key {
    pub fn generate() -> Self {
        Self(Identity::generate())
    }

    /// As a person pastes it: in any case, and broken over lines.
    pub fn parse(text: &str) -> Result<Self> {
        let text: String = text.chars().filter(|it| !it.is_whitespace() && *it != '\u{feff}').collect();
        let identity = text.to_uppercase().parse();
        identity.map(Self).map_err(|_| anyhow!("that is not a whole sync key; one begins with AGE-SECRET-KEY-PQ-1"))
    }

    pub fn reveal(&self) -> String {
        self.0.to_string().expose_secret().to_owned()
    }

    pub(crate) fn seal(&self, plain: &[u8]) -> Result<Vec<u8>> {
        let recipient = self.0.to_public();
        let mut writer = age::Encryptor::with_recipients([&recipient as _].into_iter())?.wrap_output(vec![])?;
        writer.write_all(plain)?;
        Ok(writer.finish()?)
    }

    pub(crate) fn open(&self, sealed: &[u8]) -> Result<Vec<u8>, Unopened> {
        const MAGIC: &[u8] = b"age-encryption.org/";
        let is_age = sealed.iter().zip(MAGIC).all(|(one, other)| one == other);
        let opened = age::Decryptor::new_buffered(sealed).and_then(|it| it.decrypt([&self.0 as _].into_iter()));
        let (mut reader, mut plain) = match opened {
            Ok(reader) => (reader, vec![]),
            Err(age::DecryptError::NoMatchingKeys) => return Err(Unopened::Foreign),
            Err(_) => return Err(if is_age { Unopened::Damaged } else { Unopened::Foreign }),
        };
        reader.read_to_end(&mut plain).map(|_| plain).map_err(|_| Unopened::Damaged)
    }
}
