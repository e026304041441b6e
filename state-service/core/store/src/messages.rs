//! Shadows: messages and their sealed parts, and how they are read.

use std::collections::HashMap;

use echo_shared::{draft::Role, hash::Digest};
use jiff::Timestamp;
use strum::{EnumString, IntoStaticStr};

use crate::{ChatId, Json, MessageId, Result, Row, Space, ToSql, stored_by_name};

/// The kind of the part that holds a message's text as the client sees it.
pub const VISIBLE: &str = "visible";

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// Written by the client: a question, a tool's result, or an answer that ECHO never gave.
    Given,
    /// An answer whose turn is running.
    Open,
    Whole,
    /// An answer that ends on a question, which the next message answers.
    Waiting,
    /// An answer cut by a stop, an error or a crash.
    Cut,
}

stored_by_name!(Status);

/// A message without its parts.
#[derive(Debug, Clone)]
pub struct Header {
    pub id: MessageId,
    pub parent: Option<MessageId>,
    pub role: Role,
    pub status: Status,
    /// How many user messages lead here, this one included.
    pub turn: u32,
    pub request: Option<Digest>,
    /// `None` while the message is open.
    pub invariant: Option<Digest>,
    pub created: Timestamp,
}

#[derive(Debug, Clone)]
pub struct NewPart {
    pub kind: &'static str,
    pub body: Vec<u8>,
    /// The ids of the events, memories and files that the part carries.
    pub tags: Vec<String>,
}

impl NewPart {
    pub fn visible(text: &str) -> Self {
        Self { kind: VISIBLE, body: text.into(), tags: Vec::new() }
    }
}

#[derive(Debug, Clone)]
pub struct Part {
    pub seq: u32,
    pub kind: String,
    /// `None` once erased.
    pub body: Option<Vec<u8>>,
}

pub type Shadows = HashMap<MessageId, Vec<Part>>;

#[derive(Debug, Clone, Copy)]
pub struct Seal {
    pub status: Status,
    pub invariant: Digest,
    pub trail: Digest,
}

/// A tag, and the part that carries it.
#[derive(Debug, Clone)]
pub struct Carried {
    pub message: MessageId,
    pub seq: u32,
    pub tag: String,
}

impl Space<'_> {
    /// Every message of a chat, on any branch, the oldest first. A fork has its borrowed ones too.
    pub fn headers(self, chat: ChatId) -> Result<Vec<Header>> {
        self.headers_after(chat, None)
    }

    pub fn headers_after(self, chat: ChatId, after: Option<MessageId>) -> Result<Vec<Header>> {
        let mut headers = self.db.all(
            "SELECT id, parent, role, status, turn, request, invariant, created
             FROM messages WHERE chat = ?1 AND id > ?3 AND +user = ?2
             UNION ALL
             SELECT id, parent, role, status, turn, request, invariant, created
             FROM borrowed JOIN messages ON id = message
             WHERE borrowed.chat = ?1 AND message > ?3 AND +user = ?2",
            &[&chat, &self.user, &after.unwrap_or(MessageId(0))],
            |row| {
                Ok(Header {
                    id: row.take()?,
                    parent: row.take()?,
                    role: row.take()?,
                    status: row.take()?,
                    turn: row.take()?,
                    request: row.take()?,
                    invariant: row.take()?,
                    created: row.take()?,
                })
            },
        )?;
        headers.sort_by_key(|header| header.id);
        Ok(headers)
    }

    /// The parts of these messages, in order, without their visible text.
    pub fn shadows(self, messages: &[MessageId]) -> Result<Shadows> {
        self.read_shadows(
            "SELECT message, seq, kind, body
             FROM json_each(?) CROSS JOIN messages ON messages.id = value CROSS JOIN parts ON message = value
             WHERE user = ? AND kind <> 'visible'",
            &[&Json(messages), &self.user],
        )
    }

    /// As [`Space::shadows`], for the chat's last question and answer if they come after `after`.
    pub fn last_shadows(self, chat: ChatId, after: Option<MessageId>) -> Result<Shadows> {
        self.read_shadows(
            "SELECT message, seq, kind, body FROM (
                 SELECT id FROM messages WHERE chat = ? AND id > ? AND +user = ? ORDER BY id DESC LIMIT 2
             ) CROSS JOIN parts ON message = id WHERE kind <> 'visible'",
            &[&chat, &after.unwrap_or(MessageId(0)), &self.user],
        )
    }

    fn read_shadows(self, sql: &'static str, params: &[&dyn ToSql]) -> Result<Shadows> {
        let mut shadows = Shadows::new();
        self.db.each(sql, params, |row| {
            let parts = shadows.entry(row.take()?).or_default();
            parts.push(Part { seq: row.take()?, kind: row.take()?, body: row.take()? });
            Ok(())
        })?;
        shadows.values_mut().for_each(|parts| parts.sort_by_key(|part| part.seq));
        Ok(shadows)
    }

    /// The text of a message as its client sees it. Empty if it was erased, or is still open.
    pub fn visible_text(self, message: MessageId) -> Result<String> {
        let text: Option<Option<String>> = self.db.optional(
            "SELECT body FROM messages JOIN parts ON message = id
             WHERE id = ? AND user = ? AND kind = 'visible'",
            &[&message, &self.user],
            Row::take,
        )?;
        Ok(text.flatten().unwrap_or_default())
    }

    /// What the parts of these messages carry.
    pub fn carried(self, messages: &[MessageId]) -> Result<Vec<Carried>> {
        self.db.all(
            "SELECT message, seq, tag
             FROM json_each(?) CROSS JOIN carried ON message = value CROSS JOIN messages ON messages.id = value
             WHERE user = ?",
            &[&Json(messages), &self.user],
            |row| Ok(Carried { message: row.take()?, seq: row.take()?, tag: row.take()? }),
        )
    }

    /// As [`Space::carried`], for the messages that [`Space::headers_after`] gives.
    pub fn carried_after(self, chat: ChatId, after: Option<MessageId>) -> Result<Vec<Carried>> {
        self.db.all(
            "SELECT message, seq, tag FROM messages CROSS JOIN carried ON message = id
             WHERE chat = ?1 AND id > ?3 AND +user = ?2
             UNION
             SELECT carried.message, seq, tag FROM borrowed CROSS JOIN messages ON id = borrowed.message
                 CROSS JOIN carried ON carried.message = id
             WHERE borrowed.chat = ?1 AND borrowed.message > ?3 AND +user = ?2
             ORDER BY message, tag, seq",
            &[&chat, &self.user, &after.unwrap_or(MessageId(0))],
            |row| Ok(Carried { message: row.take()?, seq: row.take()?, tag: row.take()? }),
        )
    }

    pub fn preamble(self, digest: Digest) -> Result<Option<String>> {
        self.db.optional("SELECT body FROM preambles WHERE digest = ?", &[&digest], Row::take)
    }
}
