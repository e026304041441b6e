//! The shadow of a message that was written elsewhere, so that its chat can be carried on here.

use echo_shared::{aec::neutralise, draft::Role};
use echo_store::{messages::NewPart, permissions::OUTSIDE_WORDS};

use crate::{
    consent::embeds_context,
    record::{Entry, Record},
};

/// What the engine will be sent for this message, if anything. `text` is already masked.
pub fn imported_shadow(role: Role, text: &str) -> Option<NewPart> {
    let text = Some(neutralise(text).into_owned()).filter(|text| !text.trim().is_empty())?;
    match role {
        Role::User => {
            let is_outside = embeds_context(&text);
            let tags = Vec::from_iter(is_outside.then(|| OUTSIDE_WORDS.to_owned()));
            Entry::new(Record::Text(text), tags).outside_if(is_outside).encode()
        }
        // What that model had read is not known.
        Role::Assistant => Entry::from(Record::Said(text)).outside_if(true).encode(),
        Role::Tool => None,
    }
}
