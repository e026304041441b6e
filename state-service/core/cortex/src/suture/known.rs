//! A cache of recent chats, so that a turn reads only what the previous one added.
//!
//! Sealed messages change only by erasure, and the store counts erasures, so a stale entry is
//! detected. Losing an entry only costs a longer read.

use std::collections::HashMap;

use echo_engine::{Content, Contents};
use echo_store::{
    ChatId, MessageId, Result, Space,
    messages::{Shadows, Status},
};
use parking_lot::Mutex;
use quick_cache::{Weighter, unsync::Cache};

use super::{
    fold::{Folded, Prefix},
    tree::Tree,
};
use crate::{Secrets, record::Entry, state::State};

const CAPACITY_BYTES: u64 = 32 << 20;
/// A folded chat is held as shadows, as a state, as spare contents and as the engine's request.
const COPIES_WHEN_FOLDED: u64 = 4;
const MAX_SPARE_EXCESS_BYTES: u64 = 16 << 10;
/// What a message or a record takes in memory, roughly, beside its text.
const OVERHEAD_BYTES: usize = 256;

#[derive(Default)]
pub(crate) struct CachedChat {
    /// `None` if the chat is not stored yet or must not be cached.
    chat: Option<ChatId>,
    erasures: u64,
    pub tree: Tree,
    /// What each message carries, and in which of its parts.
    tags: HashMap<MessageId, Vec<(u32, String)>>,
    /// Each with its size in bytes.
    shadows: HashMap<MessageId, (Vec<Entry>, usize)>,
    /// What the last turn added, until [`CachedChat::load_shadows`] has decoded it.
    last_added: Shadows,
    folded: Option<Folded>,
    /// The contents that the last turn ended with. Most of them serve the next one as they are.
    spare: Contents,
}

impl CachedChat {
    /// Empty unless [`CachedChat::load_shadows`] has loaded it.
    pub fn shadow(&self, message: MessageId) -> &[Entry] {
        self.shadows.get(&message).map_or(&[], |(entries, _)| entries)
    }

    /// The state after `prefix`, whose shadows must be loaded. A copy is kept for the next turn.
    pub(super) fn fold(&mut self, prefix: Prefix, secrets: &Secrets) -> State {
        let earlier = self.folded.take();
        let spare = std::mem::take(&mut self.spare);
        let folded = Folded::of(prefix, earlier, |id| self.shadow(id), secrets);
        // An entry that is too large would not be cached at all.
        if self.chat.is_none() || self.shadow_bytes() > CAPACITY_BYTES / (COPIES_WHEN_FOLDED + 1) {
            return folded.state;
        }
        self.folded.insert(folded).state.copy_reusing(spare)
    }

    fn last_message(&self) -> Option<MessageId> {
        self.tree.headers().last().map(|header| header.id)
    }

    fn shadow_bytes(&self) -> u64 {
        self.shadows.values().map(|(_, bytes)| *bytes as u64).sum()
    }

    pub fn tags_of(&self, message: MessageId) -> impl Iterator<Item = &String> {
        self.tags.get(&message).into_iter().flatten().map(|(_, tag)| tag)
    }

    /// Loads the shadows of these messages, and drops all others.
    pub fn load_shadows(&mut self, space: Space<'_>, mut wanted: Vec<MessageId>) -> Result<()> {
        wanted.sort_unstable();
        wanted.dedup();
        self.shadows.retain(|message, _| wanted.binary_search(message).is_ok());
        wanted.retain(|message| !self.shadows.contains_key(message));
        let mut shadows = std::mem::take(&mut self.last_added);
        let unread = Vec::from_iter(wanted.iter().copied().filter(|id| !shadows.contains_key(id)));
        if !unread.is_empty() {
            shadows.extend(space.shadows(&unread)?);
        }
        for message in wanted {
            let parts = shadows.remove(&message).unwrap_or_default();
            let bytes = parts
                .iter()
                .flat_map(|part| &part.body)
                .map(|body| body.len() + OVERHEAD_BYTES)
                .sum();
            let entries = parts.into_iter().map(|part| {
                let own = self
                    .tags
                    .get(&message)
                    .into_iter()
                    .flatten()
                    .filter(|(seq, _)| *seq == part.seq);
                let tags = own.map(|(_, tag)| tag.clone()).collect();
                Entry::decode(message, part, tags)
            });
            self.shadows.insert(message, (entries.collect::<Result<_>>()?, bytes));
        }
        Ok(())
    }

    /// Turns of one chat run one at a time, so its new messages are those with a higher id.
    fn catch_up(&mut self, space: Space<'_>, chat: ChatId) -> Result<()> {
        let after = self.last_message();
        let added = space.headers_after(chat, after)?;
        self.chat = added.iter().all(|header| header.status != Status::Open).then_some(chat);
        if added.is_empty() {
            return Ok(());
        }
        for carried in space.carried_after(chat, after)? {
            self.tags.entry(carried.message).or_default().push((carried.seq, carried.tag));
        }
        self.last_added = space.last_shadows(chat, after)?;
        self.tree.extend(added);
        Ok(())
    }
}

struct InBytes;

impl Weighter<ChatId, CachedChat> for InBytes {
    fn weight(&self, _: &ChatId, known: &CachedChat) -> u64 {
        let copies = if known.folded.is_some() { COPIES_WHEN_FOLDED } else { 1 };
        copies * known.shadow_bytes() + ((known.tree.headers().len() + 1) * OVERHEAD_BYTES) as u64
    }
}

pub(crate) struct ChatCache(Mutex<Cache<ChatId, CachedChat, InBytes>>);

impl Default for ChatCache {
    fn default() -> Self {
        Self(Mutex::new(Cache::with_weighter(CAPACITY_BYTES, InBytes)))
    }
}

impl ChatCache {
    /// Takes the chat out of the cache and brings it up to date. `chat` must belong to this user.
    pub fn take(&self, space: Space<'_>, chat: Option<ChatId>) -> Result<CachedChat> {
        let Some(chat) = chat else { return Ok(CachedChat::default()) };
        let erasures = space.erasures()?;
        let kept = self.0.lock().remove(&chat).map(|(_, known)| known);
        let mut known = kept.filter(|known| known.erasures == erasures).unwrap_or_default();
        known.erasures = erasures;
        known.catch_up(space, chat)?;
        Ok(known)
    }

    /// The queries that [`ChatCache::take`] will make.
    pub fn rehearse_taking(&self, space: Space<'_>, chat: ChatId) {
        let after = self.0.lock().peek(&chat).and_then(CachedChat::last_message);
        _ = space.erasures();
        _ = space.headers_after(chat, after);
        _ = space.carried_after(chat, after);
        _ = space.last_shadows(chat, after);
    }

    pub fn keep_spare(&self, chat: ChatId, contents: Contents) {
        let Some((_, mut known)) = self.0.lock().remove(&chat) else { return };
        // A turn that read much would make the entry far larger than its weight says.
        let bytes: usize = contents.iter().map(Content::text_bytes).sum();
        if known.folded.is_some() && bytes as u64 <= known.shadow_bytes() + MAX_SPARE_EXCESS_BYTES {
            known.spare = contents;
        }
        self.put_back(known);
    }

    pub fn put_back(&self, known: CachedChat) {
        if let Some(chat) = known.chat {
            self.0.lock().insert(chat, known);
        }
    }
}
