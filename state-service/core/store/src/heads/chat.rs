//! The table of the chats' heads.

use echo_shared::hash::{Digest, Hasher};

use super::items::Tally;
use crate::{ChatId, Db, Json, Result, Row, UserId, keyring::MacKey};

const HEADS_PER_STATEMENT: usize = 1000;

pub(crate) struct Head {
    pub chat: ChatId,
    pub user: UserId,
    pub name: String,
    pub tally: Tally,
}

impl Head {
    /// The MAC that this head contributes to the root.
    pub fn mac(&self, key: &MacKey) -> Digest {
        let fields = Hasher::new("head")
            .field(self.chat.0.to_be_bytes())
            .field(self.user.0.to_be_bytes())
            .field(&self.name)
            .field(self.tally.messages.to_be_bytes())
            .field(self.tally.checkpoints.to_be_bytes())
            .field(self.tally.sum);
        key.mac(fields.finish())
    }

    /// Reads a head. A sum of the wrong length is accepted, so that the chat still works and only
    /// fails to verify.
    fn read(row: &mut Row) -> Result<Self> {
        Ok(Self {
            chat: row.take()?,
            user: row.take()?,
            name: row.take()?,
            tally: Tally {
                messages: row.take()?,
                checkpoints: row.take()?,
                sum: Digest(row.take::<Vec<u8>>()?.try_into().unwrap_or_default()),
            },
        })
    }
}

pub(crate) fn all(db: &Db) -> Result<Vec<Head>> {
    let sql = "SELECT chat, user, name, messages, checkpoints, sum FROM chat_heads ORDER BY chat";
    db.all(sql, &[], Head::read)
}

/// The heads of these chats, except deleted ones, each with whether it is stored yet. One that is
/// not is empty.
pub(super) fn of_chats<'a>(
    db: &Db,
    chats: impl Iterator<Item = &'a ChatId>,
) -> Result<Vec<(Head, bool)>> {
    db.all(
        "SELECT chats.id, coalesce(head.user, chats.user), coalesce(head.name, chats.name),
                coalesce(head.messages, 0), coalesce(head.checkpoints, 0),
                coalesce(head.sum, zeroblob(32)), head.chat IS NOT NULL
         FROM json_each(?) CROSS JOIN chats ON chats.id = value
         LEFT JOIN chat_heads AS head ON head.chat = chats.id WHERE NOT deleted",
        &[&Json(Vec::from_iter(chats))],
        |row| Ok((Head::read(row)?, row.take()?)),
    )
}

/// Many in one statement, since each is a round trip to a libsql server.
pub(super) fn save(db: &Db, heads: &[Head]) -> Result<()> {
    for batch in heads.chunks(HEADS_PER_STATEMENT) {
        let rows = batch.iter().map(|Head { chat, user, name, tally }| {
            (chat, user, name, tally.messages, tally.checkpoints, tally.sum)
        });
        db.queue("INSERT OR REPLACE INTO chat_heads (chat, user, name, messages, checkpoints, sum)
             SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, unhex(value ->> 5)
             FROM json_each(?)",
            &[&Json(Vec::from_iter(rows))],
        )?;
    }
    Ok(())
}

/// Returns the heads that these chats had.
pub(super) fn delete(db: &Db, chats: &[ChatId]) -> Result<Vec<Head>> {
    if chats.is_empty() {
        return Ok(Vec::new());
    }
    db.all(
        "DELETE FROM chat_heads WHERE chat IN (SELECT value FROM json_each(?))
         RETURNING chat, user, name, messages, checkpoints, sum",
        &[&Json(chats)],
        Head::read,
    )
}
