//! The mark: a file in the data folder that records the root's sequence number. It reveals a
//! database that was emptied or replaced by an older copy, which nothing inside the database could.
//!
//! It is written after the commit and is not synced, so it may lag but is never ahead.

use std::{fs::File, io::Write, os::unix::fs::OpenOptionsExt, path::Path};

use echo_shared::hash::Digest;

use crate::{Result, StoreError};

pub(crate) const MARK_FILE: &str = "history.mark";

#[derive(Clone)]
pub(crate) struct Mark {
    pub key_id: String,
    pub sequence: u64,
}

impl Mark {
    /// The line has a fixed length, so that it can be overwritten in place even on a full disk. Its
    /// digest detects a read during a write.
    fn line(&self) -> String {
        let fields = format!("{} {:020}", self.key_id, self.sequence);
        format!("{fields} {}\n", Digest::of(&fields))
    }
}

/// `None` if the file is missing or incomplete.
pub(crate) fn read(folder: &Path) -> Option<Mark> {
    let line = std::fs::read_to_string(folder.join(MARK_FILE)).ok()?;
    let mut fields = line.split(' ');
    let key_id = fields.next()?.to_owned();
    let mark = Mark { key_id, sequence: fields.next()?.parse().ok()? };
    (mark.line() == line).then_some(mark)
}

pub(crate) fn write(folder: &Path, mark: &Mark) -> Result<()> {
    let path = folder.join(MARK_FILE);
    let file = File::options().write(true).create(true).truncate(false).mode(0o600).open(&path);
    file.and_then(|mut file| file.write_all(mark.line().as_bytes())).map_err(StoreError::at(&path))
}
