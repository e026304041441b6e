//! Finds a turn's chat, takes its lock, and reads its history.

use std::{collections::HashSet, sync::Arc};

use echo_shared::{draft::Draft, first_chars, hash::Hasher};
use echo_store::{ChatId, MessageId, Result, Space};
use tokio::sync::OwnedMutexGuard;

use super::{History, Turn};
use crate::{
    Briefer, Settings,
    account::Account,
    briefing::{BriefingPreview, Recipient},
    chat_locks::ChatLocks,
    service::ChatRef,
    suture::{
        ChatCache, ChatGuess, Fingerprint, LoadedHistory, Location, locate, rehearse_locating,
    },
};

/// Up to these sizes, hashing and finding a history each take well under a millisecond.
const SHORT_BYTES: usize = 512 << 10;
const SHORT_MESSAGES: usize = 512;

pub(super) struct Found {
    pub account: Account,
    pub fingerprint: Fingerprint,
    pub chat: ChatRef,
    pub fork_of: Option<ChatId>,
    pub is_local_only: bool,
    pub loaded: LoadedHistory,
    pub lock: OwnedMutexGuard<()>,
}

/// The outcome of a lookup made under one chat name's lock.
enum LookupOutcome {
    Done(Box<Found>),
    /// The history belongs to a chat of another name, which has a turn running.
    Busy(String, Fingerprint),
    /// The history belongs to no chat, and must not take the name of the one that was guessed.
    WrongGuess(Fingerprint),
}

/// Why a lookup holds the lock of its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Naming {
    /// It is the client's, or that of a new chat.
    Own,
    Guessed,
    /// The history has been found to belong to it.
    Located,
}

/// The input of one lookup.
struct Lookup {
    name: String,
    naming: Naming,
    lock: OwnedMutexGuard<()>,
    fingerprint: Option<Fingerprint>,
    guess: Option<ChatGuess>,
}

impl Turn<'_> {
    /// Needs a single read, unless the request names no chat and its chat has a turn running.
    pub(super) async fn find(&self) -> Result<Found> {
        let mut lookup = self.first_lookup().await;
        // Only a guess can be wrong, and a located chat is never busy, so the loop ends.
        loop {
            let finder = self.finder();
            let outcome = self.store.read(move |space| finder.look_up(space, lookup));
            let (name, naming, fingerprint) = match outcome.await? {
                LookupOutcome::Done(found) => return Ok(*found),
                LookupOutcome::Busy(name, fingerprint) => (name, Naming::Located, fingerprint),
                LookupOutcome::WrongGuess(fingerprint) => {
                    (self.name_if_new(), Naming::Own, fingerprint)
                }
            };
            let lock = self.cortex.locks.lock(self.store.user(), &name).await;
            lookup = Lookup { name, naming, lock, fingerprint: Some(fingerprint), guess: None };
        }
    }

    async fn first_lookup(&self) -> Lookup {
        let user = self.store.user();
        let fingerprint = is_short(&self.draft).then(|| Fingerprint::of(&self.draft));
        let guess = self.cortex.chat_guesses.of(user, &self.draft, fingerprint.as_ref());
        // A mere guess is no reason to wait for a running turn.
        if let Some(ChatGuess { name, .. }) = guess.as_ref().filter(|_| self.draft.chat.is_none())
            && let Some(lock) = self.cortex.locks.try_lock(user, name)
        {
            return Lookup {
                name: name.clone(),
                naming: Naming::Guessed,
                lock,
                fingerprint,
                guess,
            };
        }
        let name = self.draft.chat.clone().unwrap_or_else(|| self.name_if_new());
        let lock = self.cortex.locks.lock(user, &name).await;
        Lookup { name, naming: Naming::Own, lock, fingerprint, guess }
    }

    /// The name for a new chat. It is derived from the idempotency key, so that a retry waits on
    /// the same lock as its first attempt even if that has stored nothing yet.
    fn name_if_new(&self) -> String {
        let Some(attempt) = &self.draft.attempt else {
            return self.store.world().random_id("chat");
        };
        let opening = self.draft.messages.first().map_or("", |message| &message.text);
        let hash = Hasher::new("chat")
            .field(attempt)
            .field(opening)
            .field([u8::from(self.draft.temporary)]);
        format!("chat_{}", first_chars(&hash.finish().to_string(), 24))
    }

    fn finder(&self) -> Finder {
        let (History::Client { after } | History::Stored { after }) = self.history;
        Finder {
            draft: self.draft.clone(),
            after,
            settings: self.cortex.settings.clone(),
            chats: self.cortex.chat_cache.clone(),
            locks: self.cortex.locks.clone(),
            briefers: self.cortex.parts.briefers.clone(),
            is_agent: self.mandate.is_some(),
            is_attended: self.is_attended,
        }
    }
}

/// What a lookup needs of its turn, on the store's thread.
struct Finder {
    draft: Arc<Draft>,
    after: Option<MessageId>,
    settings: Arc<Settings>,
    chats: Arc<ChatCache>,
    locks: Arc<ChatLocks>,
    briefers: Arc<[Arc<dyn Briefer>]>,
    is_agent: bool,
    is_attended: bool,
}

impl Finder {
    fn look_up(&self, space: Space<'_>, lookup: Lookup) -> Result<LookupOutcome> {
        let Lookup { mut name, naming, mut lock, fingerprint, guess } = lookup;
        let draft = &self.draft;
        let fingerprint = fingerprint.unwrap_or_else(|| Fingerprint::of(draft));
        let by_name = |name: &str| {
            space.chat_named(name).map(|chat| chat.map_or(Location::New, Location::Known))
        };
        let mut location = if naming == Naming::Located {
            by_name(&name)?
        } else {
            let guessed = guess.as_ref().map(|chat| chat.id);
            let temporary = guess.as_ref().map_or(draft.temporary, |chat| chat.temporary);
            space.db().read_ahead(|| {
                rehearse_locating(space, draft, &fingerprint, guessed);
                self.rehearse_loading(space, guessed, temporary);
            })?;
            locate(space, draft, &fingerprint)?
        };
        if let Location::Known(chat) = &location
            && chat.name != name
        {
            name.clone_from(&chat.name);
            let Some(its_own) = self.locks.try_lock(space.user(), &name) else {
                return Ok(LookupOutcome::Busy(name, fingerprint));
            };
            lock = its_own;
            // A turn of that chat may have ended since this read began.
            space.db().renew_snapshot()?;
            space.db().read_ahead(|| {
                _ = by_name(&name);
                self.rehearse_loading(space, Some(chat.id), chat.temporary);
            })?;
            location = by_name(&name)?;
        } else if naming == Naming::Guessed && !matches!(location, Location::Known(_)) {
            return Ok(LookupOutcome::WrongGuess(fingerprint));
        }
        let (id, temporary, fork_of) = match location {
            Location::Known(chat) => (Some(chat.id), chat.temporary, None),
            Location::ForkOf(origin) => (None, draft.temporary, Some(origin)),
            Location::New => (None, draft.temporary, None),
        };
        space.db().read_ahead(|| self.rehearse_loading(space, id.or(fork_of), temporary))?;

        let source = id.or(fork_of);
        let mut loaded =
            LoadedHistory::for_draft(space, &self.chats, source, self.after, draft, &fingerprint)?;
        if loaded.adds_only_words(draft) {
            loaded.briefing_preview =
                Some(self.preview(space, id, temporary, &loaded.ever_carried)?);
        }
        let account = Account::load(space, &self.settings)?;
        let is_marked = source.map_or(Ok(false), |chat| space.is_local_only(chat))?;
        let is_local_only = is_marked || draft.setting.local_only;
        let chat = ChatRef { name, id, temporary };
        let found = Found { account, fingerprint, chat, fork_of, is_local_only, loaded, lock };
        Ok(LookupOutcome::Done(Box::new(found)))
    }

    /// The queries that a lookup makes once it knows its chat.
    fn rehearse_loading(&self, space: Space<'_>, chat: Option<ChatId>, temporary: bool) {
        if let Some(chat) = chat {
            LoadedHistory::rehearse(space, &self.chats, chat, self.after);
            _ = space.is_local_only(chat);
        }
        _ = self.preview(space, chat, temporary, &HashSet::new());
        _ = Account::load(space, &self.settings);
    }

    fn preview(
        &self,
        space: Space<'_>,
        chat: Option<ChatId>,
        is_temporary: bool,
        delivered: &HashSet<String>,
    ) -> Result<BriefingPreview> {
        let Self { is_agent, is_attended, .. } = *self;
        let recipient = Recipient { chat, is_temporary, is_agent, is_attended };
        BriefingPreview::read(space, &self.briefers, recipient, delivered)
    }
}

fn is_short(draft: &Draft) -> bool {
    let unhashed = draft.messages.iter().skip(draft.known_invariants.len());
    let bytes = || unhashed.map(|message| message.bytes()).sum::<usize>();
    draft.messages.len() <= SHORT_MESSAGES && draft.system.len() + bytes() <= SHORT_BYTES
}
