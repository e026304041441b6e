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
    /// A chat id that is new, on a history from that chat.
    ForkOf(ChatId),
    New,
}

pub(crate) fn locate(space: Space<'_>, draft: &Draft, print: &Fingerprint) -> Result<Location> {
    if let Some(name) = &draft.chat {
        return Ok(match space.chat_named(name)? {
            Some(chat) => Location::Known(chat),
            None => by_answers(space, draft, print)?.map_or(Location::New, Location::ForkOf),
        });
    }
    let now = space.db().now();
    let mut found =
        space.chat_with_request(print.request, now - RETRY_WINDOW, draft.attempt.is_some())?;
    if found.is_none() {
        found = by_answers(space, draft, print)?;
    }
    // A first turn that was cut has left no answer to go by.
    if found.is_none() && print.seen.len() > 1 {
        found = space.chat_cut_after(print.trails[1], now - CUT_CHAT_WINDOW, draft.temporary)?;
    }
    let chat = found.map(|id| space.chat(id)).transpose()?.flatten();
    Ok(chat.map_or(Location::New, Location::Known))
}

/// Only an answer that ECHO gave identifies a chat: many chats open on the same words.
fn by_answers(space: Space<'_>, draft: &Draft, print: &Fingerprint) -> Result<Option<ChatId>> {
    let answers =
        (0..print.seen.len()).rev().filter(|&place| print.seen[place].role == Role::Assistant);
    for (tried, place) in answers.enumerate() {
        let next = print.seen.get(place + 1).map(|seen| seen.invariant);
        let mut found = space.chat_with_history(print.trails[place + 1], next, draft.temporary)?;
        if found.is_none() && tried < ANSWERS_TRIED {
            found = by_likeness(space, draft, print, place)?;
        }
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

/// The chat with the answer at `place` that has most of what comes before it, if that is enough
/// to rule out a stock phrase in an unrelated chat.
fn by_likeness(
    space: Space<'_>,
    draft: &Draft,
    print: &Fingerprint,
    place: usize,
) -> Result<Option<ChatId>> {
    let question = place.checked_sub(1).map(|before| print.seen[before].invariant);
    let mut best = None;
    for chat in space.chats_with_answer(print.seen[place].invariant, question, draft.temporary)? {
        let matches = Tree::new(space.headers(chat)?).align(&print.seen, None);
        let known = matches[..=place].iter().flatten().count();
        let unknown = place + 1 - known;
        if known > 2 * unknown && best.is_none_or(|(most, _)| known > most) {
            best = Some((known, chat));
        }
    }
    Ok(best.map(|(_, chat)| chat))
}
