//! Passages: the pieces of text that a search finds.

use echo_store::{ChatId, FileId, MessageId, Result, Row, Space, UserId};
use jiff::Timestamp;

use crate::{MemoryId, PassageId, corpus::Corpus, terms::Terms};

/// The longest passage of a message or a note.
pub(crate) const PASSAGE_CHARS: usize = 2_000;

/// Where a passage is from. Each corpus fills the fields that apply to it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Provenance {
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

/// A passage with its terms. Building one does the costly work, which keeps that off the writer's
/// thread.
pub(crate) struct NewPassage {
    pub provenance: Provenance,
    corpus: Corpus,
    text: String,
    terms: Terms,
}

impl NewPassage {
    pub fn new(user: UserId, corpus: Corpus, text: String, provenance: Provenance) -> Self {
        Self { terms: Terms::of(user, corpus, &text), corpus, text, provenance }
    }

    /// A block that its file already has is left as it is.
    fn insert(&self, space: Space<'_>, id: PassageId) -> Result<()> {
        let Provenance { chat, message, file, memory, position, lines, place, created } =
            &self.provenance;
        let (first_line, last_line) = lines.unzip();
        space.db().queue("INSERT INTO passages (id, user, shelf, chat, message, file, memory, position, first_line,
                                   last_line, place, asks, created, text)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", &[&id,
                &space.user(),
                &self.corpus,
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
            ])
    }
}

/// The terms go in last and together, since FTS5 writes a segment whenever a row comes between.
pub(crate) fn write(space: Space<'_>, passages: &[NewPassage]) -> Result<()> {
    if passages.is_empty() {
        return Ok(());
    }
    // The ids are chosen here, so that no insert has to wait for a server's answer.
    let last = last_id(space)?;
    let numbered = || (last.0 + 1..).map(PassageId).zip(passages);
    numbered().try_for_each(|(id, passage)| passage.insert(space, id))?;
    let sql = "SELECT id FROM passages WHERE id > ? ORDER BY id";
    let inserted: Vec<i64> = space.db().all(sql, &[&last], Row::take)?;
    numbered()
        .filter(|(id, _)| inserted.binary_search(&id.0).is_ok())
        .try_for_each(|(id, passage)| passage.terms.write(space, id))
}

/// The highest id that any passage has had.
fn last_id(space: Space<'_>) -> Result<PassageId> {
    space
        .db()
        .value("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'passages'", &[])
}
