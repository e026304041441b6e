//! Which chat a request most likely continues, known without a read of the store.
//!
//! A guess lets a turn take the right lock, and ask for the right rows, at its first try. The store
//! always has the last word.

use echo_shared::{
    draft::{Draft, Role},
    hash::Digest,
};
use echo_store::{ChatId, UserId};
use quick_cache::sync::Cache;

use super::Fingerprint;

const CAPACITY: usize = 2048;

#[derive(Clone)]
pub(crate) struct ChatGuess {
    pub id: ChatId,
    pub name: String,
    pub temporary: bool,
}

/// Recent chats, by the hash of their name and by the trail of their recent answers.
pub(crate) struct ChatGuesses(Cache<(UserId, Digest), ChatGuess>);

impl Default for ChatGuesses {
    fn default() -> Self {
        Self(Cache::new(CAPACITY))
    }
}

impl ChatGuesses {
    pub fn note(&self, user: UserId, answer_trail: Digest, chat: ChatGuess) {
        self.0.insert((user, Digest::of(&chat.name)), chat.clone());
        self.0.insert((user, answer_trail), chat);
    }

    pub fn of(
        &self,
        user: UserId,
        draft: &Draft,
        fingerprint: Option<&Fingerprint>,
    ) -> Option<ChatGuess> {
        if let Some(name) = &draft.chat {
            return self.0.get(&(user, Digest::of(name)));
        }
        let Fingerprint { seen, trails, .. } = fingerprint?;
        let last_answer = seen.iter().rposition(|seen| seen.role == Role::Assistant)?;
        self.0.get(&(user, trails[last_answer + 1]))
    }
}
