//! The hashes by which a request and its history are recognised.

use echo_shared::{
    draft::{Draft, Message},
    hash::{Digest, Hasher},
};
use std::sync::Arc;

use super::tree::MessageKey;

pub(crate) struct Fingerprint {
    pub(super) seen: Vec<MessageKey>,
    pub(super) trails: Vec<Digest>,
    pub(super) request: Digest,
}

impl Fingerprint {
    pub fn of(draft: &Draft) -> Self {
        let see = |(place, message): (usize, &Arc<Message>)| {
            let known = draft.known_invariants.get(place).copied();
            MessageKey {
                role: message.role,
                invariant: known.unwrap_or_else(|| message.invariant()),
            }
        };
        let seen: Vec<_> = draft.messages.iter().enumerate().map(see).collect();
        let trails = trails_of(seen.iter().map(|seen| seen.invariant));
        let request = Hasher::new("request")
            .field(trails[seen.len()])
            .field(draft.attempt.as_deref().unwrap_or_default())
            .field([u8::from(draft.temporary)])
            .field(&draft.system)
            .finish();
        Self { seen, trails, request }
    }
}

pub(super) fn trails_of(invariants: impl Iterator<Item = Digest>) -> Vec<Digest> {
    let mut trails = vec![Digest::default()];
    for invariant in invariants {
        trails.push(trails[trails.len() - 1].then(invariant));
    }
    trails
}
