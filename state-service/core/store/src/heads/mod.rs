//! Heads: an authenticated record of what each chat contains, which only the holder of the master
//! key can write.
//!
//! A hash chain cannot detect that it was truncated or wholly rewritten. So each chat has a head,
//! the XOR of the MACs of its messages and checkpoints, and a root combines all heads in the same
//! way. A write applies only its own changes to them. It never recomputes them from the rows, since
//! that would authenticate any tampering.
//!
//! SQL that changes a message, its parts or a checkpoint must announce it first, with
//! [`Db::will_change_messages`] or [`Db::will_change_checkpoints`].

pub(crate) mod chat;
pub(crate) mod items;
mod renew;
pub(crate) mod root;

use std::collections::{BTreeMap, BTreeSet};

use echo_shared::hash::Digest;

use self::{
    chat::Head,
    items::Tally,
    root::{Lapse, RootState},
};
use crate::{
    ChatId, Db, MessageId, Result, StoreError,
    changes::{Changes, Item},
    mark,
};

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

    pub(crate) fn has_deleted_chats(&self, chats: &[ChatId]) {
        self.changes.borrow_mut().deleted_chats.extend(chats);
    }

    /// Runs one write, then brings the heads up to date with what it has announced.
    pub(crate) fn updating_heads<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        // Discard the announcements of an earlier write that failed or panicked.
        self.changes.take();
        let value = work()?;
        let changes = self.changes.take();
        if !changes.is_empty() {
            self.apply(changes)?;
        }
        Ok(value)
    }

    fn apply(&self, changes: Changes) -> Result<()> {
        let messages = Vec::from_iter(changes.messages);
        let checkpoints_of = Vec::from_iter(changes.checkpoints_of);
        let chats_before = changes.before.iter().map(|item| item.chat);
        let chats_added_to = changes.added.values().map(|message| message.chat);
        let likely_chats: BTreeSet<_> = chats_before.chain(chats_added_to).collect();
        self.read_ahead(|| {
            _ = root::read_state(self, None, |_| Ok(None));
            _ = items::of_messages(self, &messages, drop);
            _ = items::of_checkpoints(self, &checkpoints_of, drop);
            _ = chat::of_chats(self, likely_chats.iter());
        })?;

        let mark = mark::read(&self.folder);
        let (mut root, key) = match root::read_state(self, mark.as_ref(), |id| {
            self.keyring.find(id)
        })? {
            RootState::Sound(root, key) => (root, key),
            RootState::KeyMissing(_) => {
                return Err(StoreError::Mismatch(format!(
                    "{} does not hold the master key that authenticates the chats. Put that key \
                     back, or start `echod` once to go on without it",
                    self.keyring.path().display()
                )));
            }
            // The next start writes a new root. Until then, `verify` names the problem.
            RootState::Absent | RootState::Broken => return Ok(()),
        };
        if root.is_behind(mark.as_ref()) {
            root.note(Lapse::RolledBack);
        }

        let mut differences: BTreeMap<ChatId, Tally> = BTreeMap::new();
        for item in &changes.before {
            differences.entry(item.chat).or_default().remove(item, &key);
        }
        let mut add = |item: Item| differences.entry(item.chat).or_default().add(&item, &key);
        items::of_messages(self, &messages, &mut add)?;
        items::of_checkpoints(self, &checkpoints_of, &mut add)?;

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
