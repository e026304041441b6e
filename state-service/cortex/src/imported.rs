//! The shadow of a message that was written elsewhere, so that its chat can be carried on here.

use echo_shared::{aec::neutralise, draft::Role};
use echo_store::messages::NewPart;

use crate::record::{Entry, Record};

/// What the engine will be sent for this message, if anything. `text` is already masked.
pub fn imported_shadow(role: Role, text: &str) -> Option<NewPart> {
    let text = Some(neutralise(text).into_owned()).filter(|text| !text.trim().is_empty())?;
    match role {
        Role::User => Entry::from(Record::Text(text)).encode(),
        Role::Assistant => Entry::from(Record::Said(text)).encode(),
        Role::Tool => None,
    }
}
