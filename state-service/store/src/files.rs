//! What is known of each blob, and which chats it belongs to.

use echo_shared::hash::Digest;
use jiff::Timestamp;

use crate::{ChatId, FileId, Result, Space, blobs::Blob};

#[derive(Debug, Clone)]
pub struct StoredFile {
    pub id: FileId,
    pub digest: Digest,
    pub name: String,
    pub mime: String,
    pub size: u64,
    pub created: Timestamp,
}

impl Space<'_> {
    /// The same bytes are one file, under the name that they first came with.
    pub fn add_file(self, blob: Blob, name: &str, mime: &str) -> Result<FileId> {
        self.db.value(
            "INSERT INTO files (user, digest, name, mime, size, created) VALUES (?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET size = excluded.size RETURNING id",
            &[&self.user, &blob.digest, &name, &mime, &blob.size, &self.db.now()],
        )
    }

    pub fn attach_file(self, chat: ChatId, file: FileId) -> Result<()> {
        self.db.execute(
            "INSERT OR IGNORE INTO chat_files (chat, file)
             SELECT chats.id, files.id FROM chats JOIN files USING (user)
             WHERE user = ? AND chats.id = ? AND files.id = ?",
            &[&self.user, &chat, &file],
        )?;
        Ok(())
    }

    pub fn file(self, id: FileId) -> Result<Option<StoredFile>> {
        self.db.optional(
            "SELECT digest, name, mime, size, created FROM files WHERE user = ? AND id = ?",
            &[&self.user, &id],
            |row| {
                Ok(StoredFile {
                    id,
                    digest: row.take()?,
                    name: row.take()?,
                    mime: row.take()?,
                    size: row.take()?,
                    created: row.take()?,
                })
            },
        )
    }
}
