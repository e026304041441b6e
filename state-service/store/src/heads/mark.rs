//! The mark: a file in the data folder that says how far the database had come. It shows a
//! database that was emptied, or replaced by an earlier copy, which nothing inside it could.
//!
//! It is written after the commit and is not synced, so it may lag but is never ahead.

use std::{fs::File, io::Write, os::unix::fs::OpenOptionsExt, path::Path};

use echo_shared::hash::Digest;

use crate::{Db, Result, StoreError};

pub(crate) const MARK_FILE: &str = "history.mark";

pub(crate) struct Mark {
    pub key_id: String,
    pub sequence: u64,
}

impl Mark {
    /// Of a fixed length, so that it is overwritten in place, even on a full disk. The digest
    /// reveals a line that was read while it was being written.
    fn line(&self) -> String {
        let fields = format!("{} {:020}", self.key_id, self.sequence);
        format!("{fields} {}\n", Digest::of(&fields))
    }
}

/// `None` if there is no whole one.
pub(crate) fn read(folder: &Path) -> Option<Mark> {
    let line = std::fs::read_to_string(folder.join(MARK_FILE)).ok()?;
    let mut fields = line.split(' ');
    let key_id = fields.next()?.to_owned();
    let mark = Mark { key_id, sequence: fields.next()?.parse().ok()? };
    (mark.line() == line).then_some(mark)
}

/// Copies the committed root. A store that never had a chat gets no mark.
pub(crate) fn write(db: &Db) -> Result<()> {
    let sql = "SELECT key, sequence FROM root_head WHERE sequence > 0";
    let mark = db.optional(sql, &[], |row| Ok(Mark { key_id: row.take()?, sequence: row.take()? }));
    let Some(mark) = mark? else { return Ok(()) };
    let path = db.folder.join(MARK_FILE);
    let file = File::options().write(true).create(true).truncate(false).mode(0o600).open(&path);
    file.and_then(|mut file| file.write_all(mark.line().as_bytes())).map_err(StoreError::at(&path))
}
