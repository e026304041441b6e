//! The master key: a file of hexadecimal keys, one a line. The first encrypts; the others are
//! there only while a rotation is under way.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use echo_shared::{hash::Hasher, secret::Secret, world::World};

use crate::{Result, StoreError, private_file};

#[derive(Clone, Copy)]
pub(crate) struct MasterKey([u8; 32]);

impl MasterKey {
    pub fn generate(world: &(dyn World + 'static)) -> Self {
        Self(world.random())
    }

    fn id(&self) -> [u8; 4] {
        let [a, b, c, d, ..] = Hasher::new("key id").field(self.0).finish().0;
        [a, b, c, d]
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&self.0.into())
    }

    /// `place` is authenticated with the value, so that a row cannot be moved or rebound.
    pub fn seal(&self, value: &Secret, place: &[u8], nonce: [u8; 24]) -> Result<Vec<u8>> {
        let payload = Payload { msg: value.expose().as_bytes(), aad: place };
        let encrypted = self.cipher().encrypt(&nonce.into(), payload);
        let encrypted =
            encrypted.map_err(|_| StoreError::NotCommitted("the secret is too long".into()))?;
        Ok([&self.id()[..], &nonce, &encrypted].concat())
    }

    pub fn open(&self, sealed: &[u8], place: &[u8]) -> Option<Secret> {
        let (nonce, encrypted) = sealed.strip_prefix(&self.id())?.split_first_chunk::<24>()?;
        let value = self.cipher().decrypt(&(*nonce).into(), Payload { msg: encrypted, aad: place });
        String::from_utf8(value.ok()?).ok().map(Secret::new)
    }
}

/// The file is read on each use, so that a running service follows a rotation.
pub(crate) struct Keyring {
    path: PathBuf,
}

impl Keyring {
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Empty if there is no file yet.
    pub fn keys(&self) -> Result<Vec<MasterKey>> {
        let text = match std::fs::read_to_string(&self.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            read => read.map_err(StoreError::at(&self.path))?,
        };
        let keys = text.split_whitespace().map(|line| hex::FromHex::from_hex(line).map(MasterKey));
        keys.collect::<Result<_, _>>().map_err(|_| {
            let cause = std::io::Error::other("a master key is 64 hexadecimal digits");
            StoreError::File { path: self.path.clone(), cause }
        })
    }

    pub fn save(&self, keys: &[MasterKey]) -> Result<()> {
        let lines: String = keys.iter().map(|key| hex::encode(key.0) + "\n").collect();
        private_file::write(&self.path, lines.as_bytes())
    }
}
