//! Events and directives that wait for the model.
//!
//! An event counts as delivered on a branch when a sealed part carries its id. So delivery commits
//! with that part, and the event is still due on other branches.

use std::collections::HashSet;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use strum::{EnumString, IntoStaticStr};

use crate::{ChatId, EventId, Json, Result, Row, Space, stored_by_name};

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum EventKind {
    /// Something that happened.
    #[default]
    Event,
    /// Something for the model to do.
    Directive,
    /// An event that holds outside content, such as a report. It is guarded as a tool's result is.
    Outside,
}

stored_by_name!(EventKind);

#[derive(Debug, Clone)]
pub struct Event {
    pub kind: EventKind,
    pub source: String,
    pub text: String,
}

impl Space<'_> {
    /// Without a chat, the event goes to the user's next turn, wherever that is.
    pub fn queue_event(
        self,
        chat: Option<ChatId>,
        Event { kind, source, text }: &Event,
    ) -> Result<EventId> {
        self.db.value(
            "INSERT INTO events (user, chat, kind, source, text, created) VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
            &[&self.user, &chat, kind, source, text, &self.db.now()],
        )
    }

    /// Notes the files, memories and chats that an event may quote, so that it is erased with them.
    pub fn tag_event(self, event: EventId, tags: &[String]) -> Result<()> {
        let sql = "UPDATE events SET tags = nullif(?, '[]') WHERE id = ? AND user = ?";
        self.db.execute(sql, &[&Json(tags), &event, &self.user])?;
        Ok(())
    }

    /// Keeps the pages that an event's text cites, for the answer that follows it.
    pub fn set_sources_of_event(self, event: EventId, sources: &[impl Serialize]) -> Result<()> {
        let sql = "UPDATE events SET sources = nullif(?, '[]') WHERE id = ? AND user = ?";
        self.db.execute(sql, &[&Json(sources), &event, &self.user]).map(drop)
    }

    pub fn sources_of_event<T: DeserializeOwned>(self, event: EventId) -> Result<Vec<T>> {
        let sql = "SELECT coalesce(sources, '[]') FROM events WHERE id = ? AND user = ?";
        Ok(self.db.value::<Json<_>>(sql, &[&event, &self.user])?.0)
    }

    pub fn tags_of_event(self, event: EventId) -> Result<Vec<String>> {
        let sql = "SELECT value FROM events, json_each(tags) WHERE events.id = ? AND user = ?";
        self.db.all(sql, &[&event, &self.user], Row::take)
    }

    /// The oldest events of `chat`, and of no chat if `or_any_chat`, whose ids are not in `delivered`.
    pub fn due_events(
        self,
        chat: Option<ChatId>,
        or_any_chat: bool,
        delivered: &HashSet<String>,
        limit: usize,
    ) -> Result<Vec<(EventId, Event)>> {
        let ids: Vec<EventId> = self.db.all(
            "SELECT id FROM events WHERE user = ?1 AND chat = ?2
             UNION ALL SELECT id FROM events WHERE user = ?1 AND chat IS NULL AND ?3
             ORDER BY id",
            &[&self.user, &chat, &or_any_chat],
            Row::take,
        )?;
        let mut due = Vec::new();
        for id in ids.into_iter().filter(|id| !delivered.contains(&id.to_string())).take(limit) {
            self.db.each("SELECT kind, source, text FROM events WHERE id = ?", &[&id], |row| {
                due.push((id, Event { kind: row.take()?, source: row.take()?, text: row.take()? }));
                Ok(())
            })?;
        }
        Ok(due)
    }

    /// Ties an event that had no chat to the one that has just delivered it.
    pub fn settle_event(self, event: EventId, chat: ChatId) -> Result<()> {
        let sql = "UPDATE events SET chat = ? WHERE id = ? AND user = ? AND chat IS NULL";
        self.db.queue(sql, &[&chat, &event, &self.user])
    }
}
