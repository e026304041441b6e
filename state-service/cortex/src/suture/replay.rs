//! Folds sealed shadows into a state. The start of a history is folded once more after its turn,
//! so that the next turn does not wait for that.

use echo_shared::hash::Digest;
use echo_store::{MessageId, redaction::REDACTED_TAG};

use super::{Loaded, known::KnownChat};
use crate::{Scope, Secrets, record::Entry, state::State};

/// A shorter history is folded in less time than keeping it is worth.
const FEWEST_MESSAGES: usize = 4;

/// The state of a stored branch, with nothing added.
pub(crate) fn replay(loaded: &Loaded, scope: &Scope) -> State {
    let mut state = State::default();
    state.origins.has_outside = loaded.checkpoint_is_outside();
    for (position, message) in loaded.matches.iter().enumerate().skip(loaded.first_in_view()) {
        let shadow = message.map_or(&[][..], |id| loaded.known.shadow(id));
        replay_message(&mut state, position, shadow, &scope.account.secrets);
    }
    if let Some(checkpoint) = loaded.checkpoint.clone() {
        state.apply_checkpoint(checkpoint);
    }
    state
}

/// A password that was typed in a chat, and put in the vault later, is not sent again, even if it
/// was too short to be erased.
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

/// The sealed messages with which a history starts, and all else that decides how they fold.
pub(crate) struct Prefix {
    messages: Vec<MessageId>,
    first_in_view: usize,
    checkpoint_is_outside: bool,
    secrets: Digest,
}

impl Prefix {
    /// Of the first `length` messages at most.
    pub(super) fn of(loaded: &Loaded, length: usize, secrets: &Secrets) -> Self {
        Self {
            messages: loaded.matches[..length].iter().map_while(|message| *message).collect(),
            first_in_view: loaded.first_in_view(),
            checkpoint_is_outside: loaded.checkpoint_is_outside(),
            secrets: secrets.digest(),
        }
    }

    fn starts_with(&self, other: &Self) -> bool {
        (self.first_in_view, self.secrets) == (other.first_in_view, other.secrets)
            && self.messages.starts_with(&other.messages)
    }
}

pub(super) struct Folded {
    prefix: Prefix,
    state: State,
}

impl Folded {
    /// `None` if `known` has let go of one of the shadows, as it does for a fork.
    pub fn of(prefix: Prefix, known: &KnownChat, secrets: &Secrets) -> Option<Self> {
        if prefix.messages.len() < FEWEST_MESSAGES {
            return None;
        }
        let mut state = State::default();
        state.origins.has_outside = prefix.checkpoint_is_outside;
        for (position, id) in prefix.messages.iter().enumerate().skip(prefix.first_in_view) {
            replay_message(&mut state, position, known.held_shadow(*id)?, secrets);
        }
        Some(Self { prefix, state })
    }

    /// The state, and the number of messages in it, if this history starts with them.
    pub fn serving(self, history: &Prefix) -> Option<(State, usize)> {
        history.starts_with(&self.prefix).then_some((self.state, self.prefix.messages.len()))
    }
}
