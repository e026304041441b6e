//! Finds the chat that a history belongs to.

use echo_shared::draft::{Draft, Role};
use echo_store::{ChatId, Result, Space, chats::Chat};
use jiff::SignedDuration;

use super::{Fingerprint, RETRY_WINDOW, tree::Tree};

/// How far back an answer is looked for when the start of the history has changed.
const ANSWERS_TRIED: usize = 3;
const CUT_CHAT_WINDOW: SignedDuration = SignedDuration::from_hours(24);

#[derive(Debug)]
pub(crate) enum Location {
    Known(Chat),
    /// The chat id is new, but the history comes from this existing chat.
    ForkOf(ChatId),
    New,
}

pub(crate) fn locate(
    space: Space<'_>,
    draft: &Draft,
    fingerprint: &Fingerprint,
) -> Result<Location> {
    if let Some(name) = &draft.chat {
        return Ok(match space.chat_named(name)? {
            Some(chat) => Location::Known(chat),
            None => by_answers(space, draft, fingerprint)?.map_or(Location::New, Location::ForkOf),
        });
    }
    let now = space.db().now();
    let mut found = by_request(space, draft, fingerprint)?;
    if found.is_none() {
        found = by_answers(space, draft, fingerprint)?;
    }
    // A first turn that was cut left no answer to match, so match its question.
    if found.is_none() && fingerprint.seen.len() > 1 {
        found =
            space.chat_cut_after(fingerprint.trails[1], now - CUT_CHAT_WINDOW, draft.temporary)?;
    }
    let chat = found.map(|id| space.chat(id)).transpose()?.flatten();
    Ok(chat.map_or(Location::New, Location::Known))
}

/// The queries that [`locate`] makes for a new chat, or for one that simply goes on as `guess`.
pub(crate) fn rehearse_locating(
    space: Space<'_>,
    draft: &Draft,
    fingerprint: &Fingerprint,
    guess: Option<ChatId>,
) {
    if let Some(name) = &draft.chat {
        _ = space.chat_named(name);
        return;
    }
    _ = by_request(space, draft, fingerprint);
    _ = answer_places(fingerprint).next().map(|place| by_history(space, draft, fingerprint, place));
    _ = guess.map(|chat| space.chat(chat));
}

fn by_request(
    space: Space<'_>,
    draft: &Draft,
    fingerprint: &Fingerprint,
) -> Result<Option<ChatId>> {
    let since = space.db().now() - RETRY_WINDOW;
    space.chat_with_request(fingerprint.request, since, draft.attempt.is_some())
}

/// The chat that has the history up to the answer at `place`.
fn by_history(
    space: Space<'_>,
    draft: &Draft,
    fingerprint: &Fingerprint,
    place: usize,
) -> Result<Option<ChatId>> {
    let next = fingerprint.seen.get(place + 1).map(|seen| seen.invariant);
    space.chat_with_history(fingerprint.trails[place + 1], next, draft.temporary)
}

/// The newest first.
fn answer_places(fingerprint: &Fingerprint) -> impl Iterator<Item = usize> {
    (0..fingerprint.seen.len())
        .rev()
        .filter(|&place| fingerprint.seen[place].role == Role::Assistant)
}

/// Finds the chat by one of ECHO's answers. User messages do not identify a chat: many start with
/// the same words.
fn by_answers(
    space: Space<'_>,
    draft: &Draft,
    fingerprint: &Fingerprint,
) -> Result<Option<ChatId>> {
    for (tried, place) in answer_places(fingerprint).enumerate() {
        let mut found = by_history(space, draft, fingerprint, place)?;
        if found.is_none() && tried < ANSWERS_TRIED {
            found = by_likeness(space, draft, fingerprint, place)?;
        }
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

/// Among the chats that contain the answer at `place`, the one that matches most of the earlier
/// history. Over two thirds must match, so that a stock phrase does not select an unrelated chat.
fn by_likeness(
    space: Space<'_>,
    draft: &Draft,
    fingerprint: &Fingerprint,
    place: usize,
) -> Result<Option<ChatId>> {
    let question = place.checked_sub(1).map(|before| fingerprint.seen[before].invariant);
    let mut best = None;
    for chat in
        space.chats_with_answer(fingerprint.seen[place].invariant, question, draft.temporary)?
    {
        let matches = Tree::new(space.headers(chat)?).align(&fingerprint.seen, None);
        let known = matches[..=place].iter().flatten().count();
        let unknown = place + 1 - known;
        if known > 2 * unknown && best.is_none_or(|(most, _)| known > most) {
            best = Some((known, chat));
        }
    }
    Ok(best.map(|(_, chat)| chat))
}
