//! Finds the chat of a history that comes without a known chat id.

use echo_shared::hash::Digest;
use jiff::Timestamp;

use crate::{ChatId, Result, Row, Space};

impl Space<'_> {
    /// The chat in which ECHO gave the answer that ends the visible history `trail`.
    ///
    /// If several chats match, prefer one that continues with `next`, then one that has no later
    /// message, then the newest.
    pub fn chat_with_history(
        self,
        trail: Digest,
        next: Option<Digest>,
        temporary: bool,
    ) -> Result<Option<ChatId>> {
        let some = self.db.all(
            "SELECT chat FROM messages CROSS JOIN chats ON chats.id = chat
             WHERE messages.user = ?1 AND trail = ?2 AND role = 'assistant' AND status <> 'given'
               AND temporary = ?3 AND NOT deleted LIMIT 2",
            &[&self.user, &trail, &temporary],
            Row::take,
        )?;
        if let [] | [_] = some[..] {
            return Ok(some.first().copied());
        }
        self.db.optional(
            "SELECT chat FROM (
                 SELECT answer.id, chat FROM messages AS answer CROSS JOIN chats ON chats.id = chat
                 WHERE answer.user = ?1 AND trail = ?2 AND role = 'assistant' AND status <> 'given'
                   AND temporary = ?4 AND NOT deleted
                 ORDER BY answer.id DESC LIMIT 256
             ) AS alike
             ORDER BY EXISTS (SELECT 1 FROM messages WHERE parent = alike.id AND +invariant = ?3) DESC,
                      EXISTS (SELECT 1 FROM messages WHERE parent = alike.id),
                      id DESC
             LIMIT 1",
            &[&self.user, &trail, &next, &temporary],
            Row::take,
        )
    }

    /// The newest chats in which ECHO gave this answer.
    pub fn chats_with_answer(
        self,
        answer: Digest,
        question: Option<Digest>,
        temporary: bool,
    ) -> Result<Vec<ChatId>> {
        self.db.all(
            "SELECT DISTINCT chat FROM (
                 SELECT chat, parent FROM messages
                 WHERE user = ?1 AND invariant = ?2 AND role = 'assistant' AND status <> 'given'
                 ORDER BY id DESC LIMIT 1024
             ) AS answer CROSS JOIN chats ON chats.id = answer.chat
             WHERE temporary = ?4 AND NOT deleted
               AND (?3 IS NULL OR ?3 = (SELECT invariant FROM messages WHERE id = answer.parent))
             LIMIT 8",
            &[&self.user, &answer, &question, &temporary],
            Row::take,
        )
    }

    /// The chat of the newest answer to `request` since `since`: any answer if `or_whole`, else
    /// only one that did not reach its end.
    pub fn chat_with_request(
        self,
        request: Digest,
        since: Timestamp,
        or_whole: bool,
    ) -> Result<Option<ChatId>> {
        let newest: Option<(ChatId, Timestamp)> = self.db.optional(
            "SELECT chat, created FROM (
                 SELECT chat, status, created FROM messages WHERE user = ? AND request = ?
                 ORDER BY id DESC LIMIT 1
             ) WHERE chat IS NOT NULL AND (? OR status IN ('open', 'cut'))",
            &[&self.user, &request, &or_whole],
            |row| Ok((row.take()?, row.take()?)),
        )?;
        // Compared here, so that the query does not depend on the clock and can be read ahead.
        Ok(newest.filter(|(_, created)| *created >= since).map(|(chat, _)| chat))
    }

    /// The chat in which the visible history `trail` was last left with an unfinished answer.
    pub fn chat_cut_after(
        self,
        trail: Digest,
        since: Timestamp,
        temporary: bool,
    ) -> Result<Option<ChatId>> {
        self.db.optional(
            "SELECT answer.chat FROM messages AS answer
             CROSS JOIN messages AS question ON question.id = answer.parent
             CROSS JOIN chats ON chats.id = answer.chat
             WHERE answer.user = ? AND answer.role = 'assistant'
               AND answer.status IN ('open', 'cut') AND answer.created >= ?
               AND question.trail = ? AND temporary = ? AND NOT deleted
               AND NOT EXISTS (SELECT 1 FROM messages WHERE parent = question.id AND id > answer.id)
             ORDER BY answer.created DESC LIMIT 1",
            &[&self.user, &since, &trail, &temporary],
            Row::take,
        )
    }
}
