//! The messages of chats. Sealing one puts it in the backlog, which is indexed in batches.

use std::collections::HashMap;

use echo_store::{ChatId, Json, MessageId, Row, Space};
use jiff::Timestamp;

use crate::{
    Corpus, PassageId, Result, UserRecall,
    passages::{self, NewPassage, PASSAGE_CHARS, Provenance},
    text::pieces,
};

const BATCH_MESSAGES: u32 = 128;
const BATCH_PASSAGES: usize = 128;
/// Of one message. A longer text is a document, and belongs in a file.
const MAX_PASSAGES: usize = 128;

/// How a question of consent begins in a store of format 12, which did not record its words.
const FORMAT_12_QUESTIONS: [&str; 2] =
    ["**ECHO needs your approval to run this", "**ECHO a besoin de votre accord pour lancer ceci"];

/// A message, its parent, its chat and its time.
type Waiting = (MessageId, Option<MessageId>, ChatId, Timestamp);
type Batch = Vec<(MessageId, Vec<NewPassage>)>;

impl UserRecall {
    /// Indexes some of the messages that wait, and returns whether any were left. Those that
    /// are sealed meanwhile have queued another job, and share its batch.
    pub async fn index_some_turns(&self) -> Result<bool> {
        let read = self.store.read(|space| {
            let (waiting, erasures) =
                space.db().read_together(|| Ok((waiting(space)?, space.erasures()?)))?;
            let batch = next_batch(space, &waiting)?;
            let are_left = batch.len() < waiting.len() || batch.len() == BATCH_MESSAGES as usize;
            Ok((batch, are_left, erasures))
        });
        let (batch, are_left, erasures) = read.await?;
        if batch.is_empty() {
            return Ok(false);
        }
        // If a secret was erased meanwhile, these texts may hold it. They stay in the backlog.
        let written = self.store.write_in_background(move |space| {
            space.db().read_ahead(|| {
                _ = space.erasures();
                batch.iter().for_each(|(message, _)| _ = chat_if_due(space, *message));
            })?;
            if space.erasures()? != erasures {
                return Ok(true);
            }
            write_batch(space, batch).map(|()| are_left)
        });
        Ok(written.await?)
    }
}

fn waiting(space: Space<'_>) -> echo_store::Result<Vec<Waiting>> {
    space.db().all(
        "SELECT id, parent, chat, created FROM backlog CROSS JOIN messages ON id = message
         WHERE backlog.user = ? AND task = 'index' ORDER BY message LIMIT ?",
        &[&space.user(), &BATCH_MESSAGES],
        |row| Ok((row.take()?, row.take()?, row.take()?, row.take()?)),
    )
}

fn next_batch(space: Space<'_>, waiting: &[Waiting]) -> echo_store::Result<Batch> {
    space.db().read_ahead(|| {
        for &(message, parent, ..) in waiting {
            _ = searchable_text(space, message);
            if waiting.iter().all(|other| Some(other.0) != parent) {
                _ = position(space, message);
            }
        }
    })?;
    let mut batch = Batch::new();
    let mut size = 0;
    let mut positions = HashMap::new();
    for &(message, parent, chat, created) in waiting {
        let position = match parent.and_then(|parent| positions.get(&parent)) {
            Some(of_parent) => of_parent + 1,
            None => position(space, message)?,
        };
        positions.insert(message, position);
        let provenance = Provenance {
            chat: Some(chat),
            message: Some(message),
            position: Some(position),
            created: Some(created),
            ..Provenance::default()
        };
        let passages: Vec<NewPassage> = pieces(&searchable_text(space, message)?, PASSAGE_CHARS)
            .take(MAX_PASSAGES)
            .map(|piece| {
                NewPassage::new(space.user(), Corpus::Turns, piece.into(), provenance.clone())
            })
            .collect();
        size += passages.len();
        batch.push((message, passages));
        if size >= BATCH_PASSAGES {
            break;
        }
    }
    Ok(batch)
}

/// A message's text, without the question of consent that it may end on.
fn searchable_text(space: Space<'_>, message: MessageId) -> echo_store::Result<String> {
    let mut text = space.visible_text(message)?;
    let question: Option<String> = space.db().optional(
        "SELECT coalesce(CAST(body AS TEXT) ->> '$.asked.text', '')
         FROM messages CROSS JOIN parts ON message = id
         WHERE id = ? AND status = 'waiting' AND kind = 'asked'
           AND NOT CAST(body AS TEXT) ->> '$.asked.is_free' ORDER BY seq DESC LIMIT 1",
        &[&message],
        Row::take,
    )?;
    if let Some(question) = question {
        let mut headings = question.lines().take(1).chain(FORMAT_12_QUESTIONS);
        let start = headings.find_map(|heading| text.rfind(heading));
        text.truncate(start.unwrap_or(text.len()));
    }
    Ok(text)
}

/// The passages of the request that is being answered in `chat`, or in the chat that it works for,
/// and of the questions and replies that have come since.
pub(crate) fn being_answered(space: Space<'_>, chat: ChatId) -> echo_store::Result<Vec<PassageId>> {
    space.db().all(
        "WITH RECURSIVE line (id) AS (
             SELECT parent FROM messages INDEXED BY open_messages
             WHERE status = 'open' AND user = ?1 AND chat IN (?2, (SELECT parent FROM chats WHERE id = ?2))
             UNION SELECT parent FROM line JOIN messages USING (id)
             WHERE role <> 'user' OR EXISTS (SELECT 1 FROM parts WHERE message = line.id AND kind = 'reply'))
         SELECT passages.id FROM line CROSS JOIN passages ON message = line.id",
        &[&space.user(), &chat],
        Row::take,
    )
}

/// How many messages come before this one. It climbs no higher than the nearest indexed one.
fn position(space: Space<'_>, message: MessageId) -> echo_store::Result<u64> {
    space.db().value(
        "WITH RECURSIVE line (id, steps, known) AS (
             SELECT ?, 0, NULL
             UNION ALL
             SELECT parent, steps + 1, (SELECT position FROM passages WHERE message = parent)
             FROM line JOIN messages USING (id) WHERE parent IS NOT NULL AND known IS NULL)
         SELECT steps + coalesce(known, 0) FROM line ORDER BY steps DESC LIMIT 1",
        &[&message],
    )
}

/// Since the batch was read, a message may have been indexed by someone else, moved or erased.
fn write_batch(space: Space<'_>, batch: Batch) -> echo_store::Result<()> {
    let messages = Vec::from_iter(batch.iter().map(|(message, _)| *message));
    let mut due = Vec::new();
    for (message, mut passages) in batch {
        if let Some(chat) = chat_if_due(space, message)? {
            passages.iter_mut().for_each(|passage| passage.provenance.chat = Some(chat));
            due.append(&mut passages);
        }
    }
    space.db().queue(
        "DELETE FROM backlog WHERE message IN (SELECT value FROM json_each(?)) AND task = 'index'",
        &[&Json(messages)],
    )?;
    passages::write(space, &due)
}

/// The chat of a message that still waits to be indexed, and still has its text.
fn chat_if_due(space: Space<'_>, message: MessageId) -> echo_store::Result<Option<ChatId>> {
    let chat = space.db().optional(
        "SELECT chat FROM messages CROSS JOIN parts ON message = id
         WHERE id = ?1 AND kind = 'visible' AND body IS NOT NULL
           AND EXISTS (SELECT 1 FROM backlog WHERE message = ?1 AND task = 'index')",
        &[&message],
        Row::take,
    );
    Ok(chat?.flatten())
}
