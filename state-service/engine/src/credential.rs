//! A way in to an engine.

use echo_shared::{hash::Digest, secret::Secret};
use echo_store::UserId;

#[derive(Debug, Clone)]
pub struct Credential {
    /// How people know it, such as the name of its setting.
    pub label: String,
    /// Who is told when it stops working.
    pub holder: UserId,
    /// `None` for a server that asks for no key.
    pub key: Option<Secret>,
}

impl Credential {
    pub fn of_operator(label: &str, key: Option<Secret>) -> Self {
        Self { label: label.to_owned(), holder: UserId::OWNER, key }
    }

    /// Tells keys apart without holding them.
    pub fn fingerprint(&self) -> Digest {
        Digest::of(self.key.as_ref().map_or("", Secret::expose))
    }
}
