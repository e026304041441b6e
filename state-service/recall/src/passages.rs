//! Passages: the pieces of text that a search finds.

use echo_store::{ChatId, FileId, MessageId, Result, Row, Space, UserId, id_type, stored_by_name};
use jiff::Timestamp;
use strum::{EnumString, IntoStaticStr};

use crate::terms::Terms;

id_type!(PassageId, "passage");
id_type!(MemoryId, "mem");

/// The longest passage of a message or a note.
pub(crate) const PASSAGE_CHARS: usize = 2_000;

/// Each kind of passage is indexed apart, so that a large file does not skew a search of chats.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Shelf {
    Memories,
    Notes,
    Turns,
    Files,
}

stored_by_name!(Shelf);

impl Shelf {
    /// The most urgent to embed first.
    pub const ALL: [Self; 4] = [Self::Memories, Self::Notes, Self::Turns, Self::Files];

    /// Stands for BM25's mean length, so that a weight is known when its passage is written.
    pub(crate) fn usual_words(self) -> f32 {
        match self {
            Self::Memories => 10.0,
            Self::Notes | Self::Turns => 50.0,
            Self::Files => 300.0,
        }
    }

    pub(crate) fn size(self, space: Space<'_>) -> Result<u64> {
        let sql = "SELECT coalesce(sum(passages), 0) FROM shelves WHERE user = ? AND shelf = ?";
        space.db().value(sql, &[&space.user(), &self])
    }
}

/// Where a passage is from. Each shelf fills the fields that apply to it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Whence {
    pub chat: Option<ChatId>,
    pub message: Option<MessageId>,
    pub file: Option<FileId>,
    pub memory: Option<MemoryId>,
    pub position: Option<u64>,
    pub lines: Option<(u64, u64)>,
    pub place: Option<String>,
    /// Now, unless it is given.
    pub created: Option<Timestamp>,
}

/// Making one does the costly part, which so stays off the store's one writer.
pub(crate) struct NewPassage {
    pub whence: Whence,
    shelf: Shelf,
    text: String,
    terms: Terms,
}

impl NewPassage {
    pub fn new(user: UserId, shelf: Shelf, text: String, whence: Whence) -> Self {
        Self { terms: Terms::of(user, shelf, &text), shelf, text, whence }
    }

    /// A block that its file already has is left as it is.
    fn insert(&self, space: Space<'_>) -> Result<Option<PassageId>> {
        let Whence { chat, message, file, memory, position, lines, place, created } = &self.whence;
        let (first_line, last_line) = lines.unzip();
        space.db().optional(
            "INSERT INTO passages (user, shelf, chat, message, file, memory, position, first_line,
                                   last_line, place, asks, created, text)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
            &[
                &space.user(),
                &self.shelf,
                chat,
                message,
                file,
                memory,
                position,
                &first_line,
                &last_line,
                place,
                &self.text.contains(['?', '？']),
                &created.unwrap_or_else(|| space.db().now()),
                &self.text,
            ],
            Row::take,
        )
    }
}

/// The terms go in last and together, since FTS5 writes a segment whenever a row comes between.
pub(crate) fn write(space: Space<'_>, passages: &[NewPassage]) -> Result<()> {
    let ids = passages.iter().map(|passage| passage.insert(space)).collect::<Result<Vec<_>>>()?;
    for (passage, id) in passages.iter().zip(ids) {
        if let Some(id) = id {
            passage.terms.write(space, id)?;
        }
    }
    Ok(())
}
