//! Recognises the bytes of a history that an earlier request had, so that only what follows them is
//! parsed, masked and hashed.
//!
//! The known messages are cut out of the body, the rest is read as usual, and they are put back.
//! Whatever is irregular takes the plain path, which also words every error.

use echo_shared::{
    draft::{Message, Role},
    error::ApiError,
    hash::Digest,
    openai::request::{ChatRequest, ChatRole},
};
use http::HeaderMap;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::sync::Arc;

use super::{Admitted, TASK_HEADER, Work, admit, admit_after, header_text, history::MAX_MESSAGES};
use crate::ToolNames;

/// A history is looked up by this many of its first bytes. A shorter one is not worth keeping.
const KEY_BYTES: usize = 2 << 10;
const MAX_BODY_BYTES: usize = 6 << 20;
/// What a message takes in memory, roughly, beside its text.
const OVERHEAD_BYTES: usize = 256;

/// Where a host that has a memory keeps one user's histories. It may forget any of them.
pub trait HistoryCache {
    fn take(&self, key: Digest) -> Option<KnownHistory>;
    fn keep(&self, key: Digest, history: KnownHistory);
}

/// The start of a history, as it was sent and as the inlet has read it.
#[derive(Default)]
pub struct KnownHistory {
    /// From the first message that is no system prompt, up to the last cut.
    sent: Vec<u8>,
    cuts: Vec<Cut>,
    messages: Vec<Arc<Message>>,
    invariants: Vec<Digest>,
    /// They decide the names of the calls in `messages`.
    tool_names: ToolNames,
}

/// The start of a message, where all that comes before it can be cut out.
#[derive(Clone, Copy, Default)]
struct Cut {
    bytes: usize,
    sent_messages: usize,
    messages: usize,
}

/// As [`admit`], with the same outcome.
pub fn admit_knowing(
    headers: &HeaderMap,
    body: &[u8],
    now: Timestamp,
    cache: &impl HistoryCache,
) -> Result<Admitted, ApiError> {
    let extended = || {
        let may_be_turn = header_text(headers, &[TASK_HEADER]).ok()?.is_none();
        if !may_be_turn || !(KEY_BYTES..=MAX_BODY_BYTES).contains(&body.len()) {
            return None;
        }
        let start = history_start(body)?;
        let key = Digest::of(body.get(start..start + KEY_BYTES)?);
        let mut known = cache.take(key).unwrap_or_default();
        let admitted = known.extend(headers, body, start, now)?;
        if !known.cuts.is_empty() {
            cache.keep(key, known);
        }
        Some(admitted)
    };
    extended().map_or_else(|| admit(headers, body, now), Ok)
}

impl KnownHistory {
    /// The memory that it takes, roughly.
    pub fn bytes(&self) -> usize {
        self.sent.capacity() + self.sent.len() + self.cuts.len() * OVERHEAD_BYTES
    }

    /// Admits a body whose history seems to begin at `start`, and learns what is new in it.
    fn extend(
        &mut self,
        headers: &HeaderMap,
        body: &[u8],
        start: usize,
        now: Timestamp,
    ) -> Option<Admitted> {
        let cut = self.keep_shared_start(&body[start..]);
        let rest = [&body[..start], &body[start + cut.bytes..]].concat();
        let request: ChatRequest = serde_json::from_slice(&rest).ok()?;
        let roles = Vec::from_iter(request.messages.iter().map(|message| message.role));

        // This proves `start` right: whole messages, put back there, give the body's own list.
        let places = message_places(&rest)?;
        let first = roles.iter().position(|role| *role != ChatRole::System)?;
        if places.get(first) != Some(&start) || cut.sent_messages + roles.len() > MAX_MESSAGES {
            return None;
        }

        let (mut admitted, counts) =
            admit_after(headers, self.messages.clone(), request, now).ok()?;
        let Work::Turn(draft) = &mut admitted.work else { return Some(admitted) };
        if self.tool_names != admitted.tool_names {
            if cut.messages > 0 {
                return None;
            }
            self.tool_names = admitted.tool_names.clone();
        }

        // A system prompt is not among the Draft's messages, so none may be cut out.
        let spoken = (first..roles.len()).take_while(|&index| roles[index] != ChatRole::System);
        let cuts = spoken.skip(1).map(|index| Cut {
            bytes: cut.bytes + places[index] - start,
            sent_messages: cut.sent_messages + index - first,
            messages: counts[index],
        });
        // A later result may still join those before it.
        let is_closed = |cut: &Cut| {
            draft.messages[..cut.messages].last().is_some_and(|last| last.role != Role::Tool)
        };
        self.cuts.extend(cuts.filter(is_closed));

        let last = self.cuts.last().copied().unwrap_or_default();
        let added = &draft.messages[cut.messages..last.messages];
        self.sent.extend_from_slice(&body[start + cut.bytes..start + last.bytes]);
        self.invariants.extend(added.iter().map(|message| message.invariant()));
        self.messages.extend_from_slice(added);
        draft.known_invariants.clone_from(&self.invariants);
        Some(admitted)
    }

    /// Forgets all from the first message that `history` does not start with.
    fn keep_shared_start(&mut self, history: &[u8]) -> Cut {
        let mut shared = Cut::default();
        let mut count = 0;
        for cut in &self.cuts {
            if history.get(shared.bytes..cut.bytes) != self.sent.get(shared.bytes..cut.bytes) {
                break;
            }
            shared = *cut;
            count += 1;
        }
        self.cuts.truncate(count);
        self.sent.truncate(shared.bytes);
        self.messages.truncate(shared.messages);
        self.invariants.truncate(shared.messages);
        shared
    }
}

/// Where the first message that is no system prompt seems to start.
fn history_start(body: &[u8]) -> Option<usize> {
    const FIELD: &[u8] = br#""messages""#;
    #[derive(Deserialize)]
    struct Spoken {
        role: ChatRole,
    }

    let mut rest = memchr::memmem::find_iter(body, FIELD)
        .find_map(|at| after(b'[', after(b':', &body[at + FIELD.len()..])?))?;
    loop {
        let mut messages = serde_json::Deserializer::from_slice(rest).into_iter::<Spoken>();
        if messages.next()?.ok()?.role != ChatRole::System {
            return Some(body.len() - rest.len());
        }
        rest = after(b',', &rest[messages.byte_offset()..])?;
    }
}

/// What follows `sign`, without the whitespace around it.
fn after(sign: u8, json: &[u8]) -> Option<&[u8]> {
    json.trim_ascii_start().strip_prefix(&[sign]).map(<[u8]>::trim_ascii_start)
}

/// Where each message of a body starts.
fn message_places(body: &[u8]) -> Option<Vec<usize>> {
    #[derive(Deserialize)]
    struct Sent<'a> {
        #[serde(borrow)]
        messages: Vec<&'a RawValue>,
    }

    let Sent { messages } = serde_json::from_slice(body).ok()?;
    let place = |message: &&RawValue| message.get().as_ptr().addr() - body.as_ptr().addr();
    Some(messages.iter().map(place).collect())
}
