//! Keeps the folded start of a history, so that the next turn folds only what was added.

use echo_shared::hash::Digest;
use echo_store::{MessageId, redaction::REDACTED_TAG};

use crate::{Secrets, record::Entry, state::State};

/// Applies a message's shadow to `state`. Vault values are masked again, because a password that
/// was typed in a chat and stored later may have been too short to erase.
pub(super) fn replay_message(
    state: &mut State,
    position: usize,
    shadow: &[Entry],
    secrets: &Secrets,
) {
    state.enter_message(position);
    let masker = (!secrets.vault().is_empty()).then(|| secrets.stream_masker().without_shapes());
    for mut entry in shadow.iter().cloned() {
        state.erased_parts += entry.tags.iter().filter(|tag| tag.starts_with(REDACTED_TAG)).count();
        state.erased_parts +=
            usize::from(masker.as_ref().is_some_and(|masker| entry.record.mask(masker)));
        state.apply(entry);
    }
}

/// The sealed messages that a history starts with, and everything else that affects their folded
/// state.
pub(crate) struct Prefix {
    pub(crate) messages: Vec<MessageId>,
    pub(crate) first_in_view: usize,
    pub(crate) checkpoint_is_outside: bool,
    pub(crate) secrets: Digest,
}

pub(super) struct Folded {
    prefix: Prefix,
    pub state: State,
}

impl Folded {
    /// Goes on from `earlier`, if `prefix` starts with what that has folded.
    pub fn of<'a>(
        prefix: Prefix,
        earlier: Option<Self>,
        shadow_of: impl Fn(MessageId) -> &'a [Entry],
        secrets: &Secrets,
    ) -> Self {
        let earlier = earlier.filter(|earlier| prefix.starts_with(&earlier.prefix));
        let done = earlier.as_ref().map_or(0, |earlier| earlier.prefix.messages.len());
        let mut state = earlier.map(|earlier| earlier.state).unwrap_or_default();
        state.origins.has_outside |= prefix.checkpoint_is_outside;
        for (position, id) in prefix.messages.iter().enumerate().skip(done) {
            replay_message(&mut state, position, shadow_of(*id), secrets);
        }
        Self { prefix, state }
    }
}

impl Prefix {
    fn starts_with(&self, other: &Self) -> bool {
        self.first_in_view == other.first_in_view
            && self.checkpoint_is_outside == other.checkpoint_is_outside
            && self.secrets == other.secrets
            && self.messages.starts_with(&other.messages)
    }
}
