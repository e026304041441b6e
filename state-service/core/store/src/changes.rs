//! What a write has announced that it will change, for the heads to follow.

use std::collections::{HashMap, HashSet};

use echo_shared::{draft::Role, hash::Digest};

use crate::{ChatId, MessageId, UserId};

/// A message that the write under way has added. It is sealed without being read back.
pub(crate) struct Added {
    pub chat: ChatId,
    pub user: UserId,
    /// The cumulative hash of its parent.
    pub parent: Option<Digest>,
    pub role: Role,
    pub turn: u32,
    pub parts: Vec<(String, Digest)>,
    /// Set once it is sealed.
    pub cumulative: Option<Digest>,
}

pub(crate) struct Item {
    pub chat: ChatId,
    pub(crate) is_checkpoint: bool,
    pub(crate) digest: Digest,
}

/// What the write under way has announced.
#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) messages: HashSet<MessageId>,
    /// Those of the messages that it has added.
    pub(crate) added: HashMap<MessageId, Added>,
    pub(crate) checkpoints_of: HashSet<ChatId>,
    /// Those messages and checkpoints as they were before the write.
    pub(crate) before: Vec<Item>,
    pub(crate) deleted_chats: Vec<ChatId>,
}

impl Changes {
    pub(crate) fn is_empty(&self) -> bool {
        self.messages.is_empty() && self.checkpoints_of.is_empty() && self.deleted_chats.is_empty()
    }
}
