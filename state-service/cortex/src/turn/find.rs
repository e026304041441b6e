//! Finds a turn's chat, takes its lock, and reads its history.

use std::sync::Arc;

use echo_shared::{draft::Draft, first_chars, hash::Hasher};
use echo_store::{ChatId, Result, Space};
use tokio::sync::OwnedMutexGuard;

use super::{History, Turn};
use crate::{
    account::Account,
    briefing::{Addressee, Glance},
    service::ChatRef,
    suture::{Fingerprint, Loaded, Location, locate},
};

/// Up to here, hashing and finding a history take well under a millisecond each.
const SHORT_BYTES: usize = 512 << 10;
const SHORT_MESSAGES: usize = 512;

pub(super) struct Found {
    pub account: Account,
    pub print: Fingerprint,
    pub chat: ChatRef,
    pub fork_of: Option<ChatId>,
    pub loaded: Loaded,
    pub lock: OwnedMutexGuard<()>,
}

/// The outcome of a read that holds the lock of one name.
enum Reading {
    Done(Box<Found>),
    /// The history belongs to a chat of another name, whose turn must be waited for.
    Busy(String, Fingerprint),
}

/// What is known of a request before a read.
struct Lead {
    name: String,
    lock: OwnedMutexGuard<()>,
    print: Option<Fingerprint>,
    /// The history has been found to belong to `name`.
    is_located: bool,
}

impl Turn<'_> {
    /// Takes one read, unless an unnamed chat turns out to have a turn running.
    pub(super) async fn find(&self) -> Result<Found> {
        let is_short = is_short(&self.draft);
        let mut name = self.draft.chat.clone().unwrap_or_else(|| self.name_if_new());
        let mut print = is_short.then(|| Fingerprint::of(&self.draft));
        let mut is_located = false;
        loop {
            let lock = self.cortex.locks.lock(self.store.user(), &name).await;
            let reader = self.reader(Lead { name, lock, print, is_located });
            match self.store.read(reader).await? {
                Reading::Done(found) => return Ok(*found),
                Reading::Busy(other, known) => {
                    (name, print, is_located) = (other, Some(known), true)
                }
            }
        }
    }

    /// A retry must wait for its first attempt, which may have stored nothing to be found by yet.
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

    /// A lead that is located never ends on `Busy`, so the loop above ends.
    fn reader(&self, lead: Lead) -> impl FnOnce(Space<'_>) -> Result<Reading> + Send + use<> {
        let (draft, settings) = (Arc::clone(&self.draft), Arc::clone(&self.cortex.settings));
        let (chats, locks) = (Arc::clone(&self.cortex.known_chats), Arc::clone(&self.cortex.locks));
        let (briefers, is_agent) = (self.cortex.parts.briefers.clone(), self.mandate.is_some());
        let is_attended = self.is_attended;
        let after = if let History::Held { after } = self.history { after } else { None };
        move |space| {
            let Lead { mut name, mut lock, print, is_located } = lead;
            let print = print.unwrap_or_else(|| Fingerprint::of(&draft));
            let by_name = |name: &str| {
                space.chat_named(name).map(|chat| chat.map_or(Location::New, Location::Known))
            };
            let mut location =
                if is_located { by_name(&name) } else { locate(space, &draft, &print) }?;
            if let Location::Known(chat) = &location
                && chat.name != name
            {
                name.clone_from(&chat.name);
                let Some(its_own) = locks.try_lock(space.user(), &name) else {
                    return Ok(Reading::Busy(name, print));
                };
                lock = its_own;
                // A turn of that chat may have ended since this read began.
                space.db().renew_snapshot()?;
                location = by_name(&name)?;
            }
            let (id, temporary, fork_of) = match location {
                Location::Known(chat) => (Some(chat.id), chat.temporary, None),
                Location::ForkOf(origin) => (None, draft.temporary, Some(origin)),
                Location::New => (None, draft.temporary, None),
            };
            let mut loaded =
                Loaded::for_draft(space, &chats, id.or(fork_of), after, &draft, &print)?;
            if loaded.adds_only_words(&draft) {
                let addressee =
                    Addressee { chat: id, is_temporary: temporary, is_agent, is_attended };
                loaded.glance =
                    Some(Glance::read(space, &briefers, addressee, &loaded.ever_carried)?);
            }
            let (account, chat) =
                (Account::load(space, &settings)?, ChatRef { name, id, temporary });
            Ok(Reading::Done(Box::new(Found { account, print, chat, fork_of, loaded, lock })))
        }
    }
}

fn is_short(draft: &Draft) -> bool {
    let bytes = || draft.messages.iter().map(|message| message.bytes()).sum::<usize>();
    draft.messages.len() <= SHORT_MESSAGES && draft.system.len() + bytes() <= SHORT_BYTES
}
