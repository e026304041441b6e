//! A way in to an engine.

use echo_shared::{
    hash::Digest,
    mask::{Masker, TOKEN_MASK},
    secret::Secret,
};
use echo_store::UserId;

use crate::Fault;

/// Local servers take keys such as `none`, which are also words.
const SHORTEST_REDACTED: usize = 8;

#[derive(Debug, Clone)]
pub struct Credential {
    /// How people know it, such as the name of its setting.
    pub label: String,
    /// Who is told when it stops working.
    pub holder: UserId,
    /// `None` for a server that asks for no key.
    pub key: Option<Secret>,
    pub origin: Origin,
}

/// In the order in which credentials are tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The holder's sign-in to Google. Its key is the refresh token, which Gemini is never sent.
    SignIn,
    OwnKey,
    Operator,
}

impl Credential {
    pub fn of_operator(label: &str, key: Option<Secret>) -> Self {
        Self { label: label.to_owned(), holder: UserId::OWNER, key, origin: Origin::Operator }
    }

    pub fn own(label: &str, holder: UserId, key: Secret) -> Self {
        Self { label: label.to_owned(), holder, key: Some(key), origin: Origin::OwnKey }
    }

    /// Engines quote keys in their errors, and a key need not have a shape that we know.
    pub fn redact(&self, fault: Fault) -> Fault {
        let long_key = self.key.clone().filter(|key| key.expose().len() >= SHORTEST_REDACTED);
        let masker = Masker::knowing(long_key.map(|key| (key, TOKEN_MASK.to_owned())));
        Fault { detail: masker.mask(&Masker::default().mask(&fault.detail)).into_owned(), ..fault }
    }

    /// Tells keys apart without holding them.
    pub fn fingerprint(&self) -> Digest {
        Digest::of(self.key.as_ref().map_or("", Secret::expose))
    }
}
