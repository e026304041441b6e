//! Views of a stored chat, for people: its thread, its gauge, and the black box of a turn.

mod black_box;
mod gauge;
mod thread;

pub use black_box::BlackBox;
use echo_engine::Family;
use echo_shared::error::ApiError;
use echo_store::{ChatId, MessageId, Result, Space, messages::Status};
pub use gauge::Gauge;
pub use thread::{Told, question, thread};

use crate::{
    record::{Entry, Record},
    suture::{KnownChats, Loaded},
};

/// The branch that ends on `last`, or the newest, with no shadow read yet. It leaves the cache of
/// running chats alone.
pub(crate) fn branch(
    space: Space<'_>,
    chat: ChatId,
    last: Option<MessageId>,
) -> Result<Option<Loaded>> {
    let headers = space.headers(chat)?;
    let is_wanted = |id| last.is_none_or(|last| last == id);
    let found =
        headers.iter().rfind(|header| header.status != Status::Open && is_wanted(header.id));
    if found.is_none() && last.is_some() {
        return Ok(None);
    }
    let last = found.map(|header| header.id);
    Loaded::read(space, &KnownChats::default(), Some(chat), last, None).map(Some)
}

pub(crate) fn no_such_message() -> ApiError {
    ApiError::not_found("There is no such message, or it is still being written.")
        .or_french("Ce message n'existe pas, ou est encore en cours d'écriture.")
}

pub(crate) fn is_by_embedded_model(space: Space<'_>, answer: MessageId) -> Result<bool> {
    for part in space.shadows(&[answer])?.into_values().flatten() {
        if let Record::Opened(opening) = Entry::decode(answer, part, Vec::new())?.record {
            return Ok(opening.engine == Family::Local);
        }
    }
    Ok(false)
}
