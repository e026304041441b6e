//! Heads: a record of what each chat holds, which only the holder of the master key can write.
//!
//! A hash chain shows neither the loss of its end nor its own rewriting. So each chat has a head,
//! the XOR of a MAC of each of its messages and checkpoints, and one root sums up the heads in the
//! same way. A write applies only its own changes to them. It never computes them again from the
//! rows, which would vouch for whatever was done to those rows behind ECHO's back.
//!
//! SQL that changes a message, its parts or a checkpoint must announce it first, with
//! [`Db::will_change_messages`] or [`Db::will_change_checkpoints`].

pub(crate) mod chat;
pub(crate) mod items;
pub(crate) mod mark;
mod renew;
pub(crate) mod root;

use std::collections::{BTreeMap, HashSet};

use echo_shared::hash::Digest;

use self::{
    chat::Head,
    items::{Item, Tally},
    root::{Lapse, Standing},
};
use crate::{ChatId, Db, MessageId, Result, StoreError};

/// What the write under way has announced.
#[derive(Default)]
pub(crate) struct Changes {
    messages: HashSet<MessageId>,
    checkpoints_of: HashSet<ChatId>,
    /// Those messages and checkpoints as they were before the write.
    before: Vec<Item>,
    deleted_chats: Vec<ChatId>,
}

impl Changes {
    fn is_empty(&self) -> bool {
        self.messages.is_empty() && self.checkpoints_of.is_empty() && self.deleted_chats.is_empty()
    }
}

impl Db {
    /// Call it before these messages are sealed, erased, rewritten or lent to a fork.
    pub fn will_change_messages(&self, messages: &[MessageId]) -> Result<()> {
        let changes = &mut *self.changes.borrow_mut();
        let new = messages.iter().copied().filter(|message| changes.messages.insert(*message));
        let new: Vec<_> = new.collect();
        items::of_messages(self, &new, |item| changes.before.push(item))
    }

    /// Call it before a checkpoint of these chats is added, changed or deleted.
    pub fn will_change_checkpoints(&self, chats: &[ChatId]) -> Result<()> {
        let changes = &mut *self.changes.borrow_mut();
        let new = chats.iter().copied().filter(|chat| changes.checkpoints_of.insert(*chat));
        let new: Vec<_> = new.collect();
        items::of_checkpoints(self, &new, |item| changes.before.push(item))
    }

    pub(crate) fn has_added_message(&self, message: MessageId) {
        self.changes.borrow_mut().messages.insert(message);
    }

    pub(crate) fn has_deleted_chats(&self, chats: &[ChatId]) {
        self.changes.borrow_mut().deleted_chats.extend(chats);
    }

    /// Runs one write, then brings the heads up to date with what it has announced.
    pub(crate) fn updating_heads<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        // A write that failed or panicked has left its announcements here.
        self.changes.take();
        let value = work()?;
        let changes = self.changes.take();
        if !changes.is_empty() {
            self.apply(changes)?;
        }
        Ok(value)
    }

    fn apply(&self, changes: Changes) -> Result<()> {
        let mark = mark::read(&self.folder);
        let (mut root, key) = match root::standing(self, mark.as_ref(), |id| self.keyring.find(id))?
        {
            Standing::Sound(root, key) => (root, key),
            Standing::KeyMissing(_) => {
                return Err(StoreError::Mismatch(format!(
                    "{} does not hold the master key that authenticates the chats. Put that key \
                     back, or start `echod` once to go on without it",
                    self.keyring.path().display()
                )));
            }
            // The next start writes a new root. Until then, `verify` names the problem.
            Standing::Absent | Standing::Broken => return Ok(()),
        };
        if root.is_behind(mark.as_ref()) {
            root.note(Lapse::RolledBack);
        }

        let mut differences: BTreeMap<ChatId, Tally> = BTreeMap::new();
        for item in &changes.before {
            differences.entry(item.chat).or_default().remove(item, &key);
        }
        let mut add = |item: Item| differences.entry(item.chat).or_default().add(&item, &key);
        items::of_messages(self, &Vec::from_iter(changes.messages), &mut add)?;
        items::of_checkpoints(self, &Vec::from_iter(changes.checkpoints_of), &mut add)?;

        let mut heads: Vec<Head> = Vec::new();
        for (mut head, is_stored) in chat::of_chats(self, differences.keys())? {
            if is_stored {
                xor(&mut root.sum, head.mac(&key));
            }
            head.tally.merge(&differences[&head.chat]);
            xor(&mut root.sum, head.mac(&key));
            heads.push(head);
        }
        chat::save(self, &heads)?;
        for head in chat::delete(self, &changes.deleted_chats)? {
            xor(&mut root.sum, head.mac(&key));
        }
        root.sequence += 1;
        root.save(self, &key)
    }
}

pub(crate) fn xor(sum: &mut Digest, term: Digest) {
    for (byte, other) in sum.0.iter_mut().zip(term.0) {
        *byte ^= other;
    }
}
