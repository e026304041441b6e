//! Recomputes every digest, every chain and every head.

mod heads;

use std::{fmt, path::Path};

use echo_shared::hash::Digest;
use jiff::Timestamp;

use crate::{
    ChatId, Db, FileId, MessageId, Result, Row, Space, Store, StoreError, StoreOptions, UserId,
    blobs::Blobs,
    messages::{Part, Status},
    migrations,
    sealing::Link,
};

/// More would not tell an operator anything new.
const MAX_FAULTS: usize = 100;
/// The oldest that is checked as it is.
const OLDEST_FORMAT: u32 = 12;

/// How far the master key vouches for the chats. Without it, a rewritten chain goes unnoticed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Authenticity {
    Since(Timestamp),
    /// Only since this time, at which ECHO went on without the earlier key.
    KeyLost(Timestamp),
    KeyMissing,
    /// This version has not served the store yet.
    #[default]
    NotYet,
    /// The report's faults say why.
    Broken,
}

#[derive(Debug, Default)]
pub struct Report {
    pub messages: u64,
    pub parts: u64,
    pub erased_parts: u64,
    pub files: u64,
    pub authenticity: Authenticity,
    pub faults: Vec<String>,
}

impl Report {
    fn fault(&mut self, subject: impl fmt::Display, problem: impl fmt::Display) {
        if self.faults.len() < MAX_FAULTS {
            self.faults.push(format!("{subject}: {problem}"));
        }
    }
}

impl Store {
    pub async fn verify(&self) -> Result<Report> {
        self.read(check).await
    }
}

/// Blocks. It writes nothing, and also takes a store that has not been upgraded yet.
pub fn verify(options: &StoreOptions) -> Result<Report> {
    let db = options.connect(&options.database()?)?;
    match migrations::known_format(&db)? {
        0 => Err(StoreError::Missing(options.folder.clone())),
        format if format < OLDEST_FORMAT => Err(StoreError::OlderFormat(format)),
        _ => db.transaction("BEGIN", || check(&db)),
    }
}

fn check(db: &Db) -> Result<Report> {
    let mut report = Report::default();
    let outside = heads::Outside::read(db);
    db.renew_snapshot()?;
    heads::verify(db, outside, &mut report)?;
    verify_messages(db, &mut report)?;
    find_removed_messages(db, &mut report)?;
    verify_texts(db, &mut report)?;
    let suspects = verify_files(db, &db.folder, &mut report)?;
    // FTS5 checks the index as this connection last read it, unless it is read again first.
    db.execute("SELECT rowid FROM passage_terms LIMIT 1", &[])?;
    for problem in db.all::<String>("PRAGMA quick_check", &[], Row::take)? {
        if problem != "ok" {
            report.fault("the database", problem);
        }
    }
    // A running service may have deleted a file since the snapshot above was taken.
    db.renew_snapshot()?;
    for (id, subject) in suspects {
        if db.value("SELECT EXISTS (SELECT 1 FROM files WHERE id = ?)", &[&id])? {
            report.fault(subject, "it is missing, or its bytes have changed");
        }
    }
    Ok(report)
}

/// A sealed message, with the outcome of recomputing its chain.
#[derive(Debug)]
pub struct Proof {
    pub chat: ChatId,
    pub invariant: Digest,
    pub parent: Option<Digest>,
    pub cumulative: Digest,
    pub parts: Vec<(Part, Digest)>,
    /// The first fault in it or in a message before it.
    pub problem: Option<String>,
}

impl Space<'_> {
    pub fn proof(self, message: MessageId) -> Result<Option<Proof>> {
        let found = self.db.optional(
            "SELECT own.chat, own.invariant, parent.cumulative, own.cumulative
             FROM messages AS own LEFT JOIN messages AS parent ON parent.id = own.parent
             WHERE own.id = ? AND own.user = ? AND own.status <> 'open'
               AND NOT (SELECT deleted FROM chats WHERE id = own.chat)",
            &[&message, &self.user],
            |row| Ok((row.take()?, row.take()?, row.take()?, row.take()?)),
        )?;
        let Some((chat, invariant, parent, cumulative)) = found else { return Ok(None) };
        let sql = "SELECT seq, kind, body, digest FROM parts WHERE message = ? ORDER BY seq";
        let parts = self.db.all(sql, &[&message], |row| {
            Ok((Part { seq: row.take()?, kind: row.take()?, body: row.take()? }, row.take()?))
        })?;
        let mut report = Report::default();
        self.db.each(
            "WITH RECURSIVE chain (id) AS (SELECT ? UNION SELECT parent FROM messages JOIN chain USING (id))
             SELECT own.id, own.parent IS NOT NULL AND parent.user IS NOT own.user,
                    own.status, parent.cumulative, own.role, own.turn, own.invariant, own.cumulative
             FROM chain CROSS JOIN messages AS own USING (id)
             LEFT JOIN messages AS parent ON parent.id = own.parent",
            &[&message],
            |row| {
                let id: MessageId = row.take()?;
                match verify_message(self.db, id, row, &mut report) {
                    Err(StoreError::Damaged(problem)) => report.fault(id, problem),
                    other => other?,
                }
                Ok(())
            },
        )?;
        Ok(Some(Proof { chat, invariant, parent, cumulative, parts, problem: report.faults.pop() }))
    }
}

fn verify_messages(db: &Db, report: &mut Report) -> Result<()> {
    db.each(
        "SELECT own.id, own.user, chats.name, own.parent IS NOT NULL AND parent.user IS NOT own.user,
                own.status, parent.cumulative, own.role, own.turn, own.invariant, own.cumulative
         FROM messages AS own
         LEFT JOIN messages AS parent ON parent.id = own.parent
         LEFT JOIN chats ON chats.id = own.chat
         ORDER BY own.id",
        &[],
        |row| {
            let (id, user, chat): (MessageId, UserId, Option<String>) = (row.take()?, row.take()?, row.take()?);
            report.messages += 1;
            match verify_message(db, id, row, report) {
                Err(StoreError::Damaged(problem)) => {
                    let chat = chat.as_deref().unwrap_or("(deleted)");
                    report.fault(format_args!("message {id} of {user}, chat {chat}"), problem);
                    Ok(())
                }
                other => other,
            }
        },
    )
}

/// The digest of what is left of a part, if a secret was erased from it.
fn redacted_digest(db: &Db, message: MessageId, seq: u32) -> Result<Option<Digest>> {
    let sql = "SELECT EXISTS (SELECT 1 FROM pragma_table_info('parts') WHERE name = 'redacted')";
    // A store that has not been upgraded is checked as it is.
    if !db.value::<bool>(sql, &[])? {
        return Ok(None);
    }
    db.value("SELECT redacted FROM parts WHERE message = ? AND seq = ?", &[&message, &seq])
}

fn verify_message(db: &Db, id: MessageId, row: &mut Row, report: &mut Report) -> Result<()> {
    let damaged = |problem: &str| Err(StoreError::Damaged(problem.to_owned()));
    if row.take()? {
        return damaged("its parent is missing");
    }
    let sql = "SELECT seq, kind, digest, body FROM parts WHERE message = ? ORDER BY seq";
    let parts = db.all(sql, &[&id], |part| {
        let (seq, kind, digest): (u32, String, Digest) = (part.take()?, part.take()?, part.take()?);
        report.parts += 1;
        match part.take::<Option<Vec<u8>>>()? {
            None => report.erased_parts += 1,
            Some(body) if Digest::of(&body) == digest => {}
            Some(body) if redacted_digest(db, id, seq)? == Some(Digest::of(&body)) => {}
            Some(_) => damaged(&format!("the bytes of part {seq} ({kind}) have changed"))?,
        }
        Ok((kind, digest))
    })?;
    let status = row.take()?;
    if status == Status::Open {
        return Ok(());
    }
    let link = Link {
        status,
        parent: row.take()?,
        role: row.take()?,
        turn: row.take()?,
        invariant: row.take()?,
    };
    if link.cumulative(&parts) != row.take::<Digest>()? {
        return damaged("its cumulative hash does not match its parts and its parent");
    }
    Ok(())
}

/// Finds parts whose message is gone. SQLite's own tools leave them behind (foreign keys are off by
/// default), and they identify the removed message, which a head's count cannot.
fn find_removed_messages(db: &Db, report: &mut Report) -> Result<()> {
    let sql = "SELECT DISTINCT message FROM parts WHERE message NOT IN (SELECT id FROM messages)";
    db.each(sql, &[], |row| {
        let id: MessageId = row.take()?;
        report.fault(format_args!("message {id}"), "it was removed, and its parts were left");
        Ok(())
    })
}

fn verify_texts(db: &Db, report: &mut Report) -> Result<()> {
    db.each(
        "SELECT 'a checkpoint of chat ' || name, digest, body FROM checkpoints JOIN chats ON chats.id = chat
         UNION ALL SELECT 'the Kernel or tool set ' || lower(hex(digest)), digest, body FROM preambles",
        &[],
        |row| {
            let (subject, digest, body): (String, Digest, Vec<u8>) = (row.take()?, row.take()?, row.take()?);
            if Digest::of(body) != digest {
                report.fault(subject, "its bytes have changed");
            }
            Ok(())
        },
    )
}

/// Returns the files that are not intact, each with the words that name it.
fn verify_files(db: &Db, folder: &Path, report: &mut Report) -> Result<Vec<(FileId, String)>> {
    let mut suspects = Vec::new();
    db.each(
        "SELECT id, user, digest, (SELECT min(message) FROM carried WHERE tag = 'file_' || id) FROM files",
        &[],
        |row| {
            let (id, user, digest): (FileId, UserId, Digest) = (row.take()?, row.take()?, row.take()?);
            let carrier = row.take::<Option<MessageId>>()?;
            report.files += 1;
            if !Blobs::new(folder, user).is_intact(digest) {
                let sealed_in = carrier.map(|message| format!(", sealed in message {message}"));
                let subject = format!("{id} of {user}{}", sealed_in.unwrap_or_default());
                suspects.push((id, subject));
            }
            Ok(())
        },
    )?;
    Ok(suspects)
}
