//! What a write has announced that it will change, for the heads to follow.

use std::collections::{HashMap, HashSet};

use echo_shared::hash::Digest;

use crate::{ChatId, MessageId, sealing::Added};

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
