//! Writes messages, and the hash chain over them.
//!
//! A message is opened, given parts, and sealed. An answer's parts are written while its turn
//! runs, and so are also the journal from which that turn recovers.

use echo_shared::{
    draft::{Message, Role},
    hash::{Digest, Hasher},
};

use crate::{
    ChatId, Db, MessageId, Result, Row, Space, StoreError, UserId,
    changes::Added,
    messages::{Header, NewPart, Seal, Status},
};

/// What the cumulative hash of a message covers, beside its parts.
pub(crate) struct Link {
    pub parent: Option<Digest>,
    pub role: Role,
    pub status: Status,
    pub turn: u32,
    pub invariant: Digest,
}

impl Link {
    pub fn cumulative(&self, parts: &[(String, Digest)]) -> Digest {
        let link = Hasher::new("cumulative")
            .field(self.parent.unwrap_or_default())
            .field(<&str>::from(self.role))
            .field(<&str>::from(self.status))
            .field(self.turn.to_be_bytes())
            .field(self.invariant);
        parts.iter().fold(link, |hash, (kind, digest)| hash.field(kind).field(digest)).finish()
    }
}

impl Space<'_> {
    /// The message's parent, if it has one, must be sealed.
    pub fn open_message(self, chat: ChatId, header: &Header) -> Result<()> {
        let Header { id, parent, role, turn, request, created, .. } = header;
        let added = Added {
            chat,
            user: self.user,
            parent: parent.map(|parent| self.cumulative_of(parent)).transpose()?.flatten(),
            role: *role,
            turn: *turn,
            parts: Vec::new(),
            cumulative: None,
        };
        self.db.queue(
            "INSERT INTO messages (id, user, chat, parent, role, status, turn, request, created)
             VALUES (?, ?, ?, ?, ?, 'open', ?, ?, ?)",
            &[id, &self.user, &chat, parent, role, turn, request, created],
        )?;
        let mut changes = self.db.changes.borrow_mut();
        changes.messages.insert(*id);
        changes.added.insert(*id, added);
        Ok(())
    }

    /// The cumulative hash of a message. `None` if it is open, or gone.
    pub fn cumulative_of(self, message: MessageId) -> Result<Option<Digest>> {
        if let Some(added) = self.db.changes.borrow().added.get(&message) {
            return Ok(added.cumulative);
        }
        let sql = "SELECT cumulative FROM messages WHERE id = ? AND user = ?";
        Ok(self.db.optional(sql, &[&message, &self.user], Row::take)?.flatten())
    }

    /// Adds parts to an open message. Nothing can be added to a sealed one.
    pub fn append_parts(self, message: MessageId, parts: &[NewPart]) -> Result<()> {
        let digests = Vec::from_iter(parts.iter().map(|part| Digest::of(&part.body)));
        let next = self.if_just_opened(message, |added| {
            let next = added.parts.len();
            let kinds = parts.iter().map(|part| part.kind.to_owned());
            added.parts.extend(kinds.zip(digests.iter().copied()));
            next
        });
        let next = next.map_or_else(|| self.next_seq(message), Ok)?;
        for ((seq, part), digest) in (next..).zip(parts).zip(&digests) {
            self.db.queue(
                "INSERT INTO parts (message, seq, kind, digest, body) VALUES (?, ?, ?, ?, ?)",
                &[&message, &seq, &part.kind, digest, &&part.body[..]],
            )?;
            for tag in &part.tags {
                let sql = "INSERT OR IGNORE INTO carried (message, tag, seq) VALUES (?, ?, ?)";
                self.db.queue(sql, &[&message, tag, &seq])?;
            }
        }
        Ok(())
    }

    fn next_seq(self, message: MessageId) -> Result<usize> {
        let next = self.db.optional(
            "SELECT (SELECT coalesce(max(seq) + 1, 0) FROM parts WHERE message = id)
             FROM messages WHERE id = ? AND user = ? AND status = 'open'",
            &[&message, &self.user],
            Row::take,
        );
        next?.ok_or_else(|| not_open(message))
    }

    /// Closes an open message, and chains it to its parent.
    pub fn seal_message(self, message: MessageId, seal: Seal) -> Result<()> {
        let Seal { status, invariant, trail } = seal;
        let cumulative = self.if_just_opened(message, |added| {
            let Added { parent, role, turn, .. } = *added;
            let link = Link { parent, role, status, turn, invariant };
            *added.cumulative.insert(link.cumulative(&std::mem::take(&mut added.parts)))
        });
        let cumulative = cumulative.map_or_else(|| self.chain_stored(message, seal), Ok)?;
        self.db.will_change_messages(&[message])?;
        self.db.queue(
            "UPDATE messages SET status = ?, invariant = ?, trail = ?, cumulative = ? WHERE id = ?",
            &[&status, &invariant, &trail, &cumulative, &message],
        )
    }

    /// The cumulative hash of a message that an earlier write left open.
    fn chain_stored(
        self,
        message: MessageId,
        Seal { status, invariant, .. }: Seal,
    ) -> Result<Digest> {
        self.db.read_together(|| {
            let link = self.db.optional(
                "SELECT parent.cumulative, own.role, own.turn
                 FROM messages AS own LEFT JOIN messages AS parent ON parent.id = own.parent
                 WHERE own.id = ? AND own.user = ? AND own.status = 'open'",
                &[&message, &self.user],
                |row| {
                    Ok(Link {
                        parent: row.take()?,
                        role: row.take()?,
                        turn: row.take()?,
                        status,
                        invariant,
                    })
                },
            )?;
            let parts = self.db.all(
                "SELECT kind, digest FROM parts WHERE message = ? ORDER BY seq",
                &[&message],
                |row| Ok((row.take()?, row.take()?)),
            )?;
            Ok(link.ok_or_else(|| not_open(message))?.cumulative(&parts))
        })
    }

    fn if_just_opened<T>(
        self,
        message: MessageId,
        work: impl FnOnce(&mut Added) -> T,
    ) -> Option<T> {
        let mut changes = self.db.changes.borrow_mut();
        let added = changes.added.get_mut(&message);
        added.filter(|added| added.user == self.user && added.cumulative.is_none()).map(work)
    }

    /// Keeps a Kernel or a tool set, to which answers refer by its digest.
    pub fn keep_preamble(self, digest: Digest, body: &str) -> Result<()> {
        let sql = "SELECT EXISTS (SELECT 1 FROM preambles WHERE digest = ?)";
        if !self.db.value::<bool>(sql, &[&digest])? {
            let sql = "INSERT INTO preambles (digest, body) VALUES (?, ?)";
            self.db.queue(sql, &[&digest, &body.as_bytes()])?;
        }
        Ok(())
    }
}

impl Db {
    /// Seals the answers that were being written when the service last stopped.
    pub(crate) fn seal_interrupted(&self) -> Result<()> {
        let open: Vec<(MessageId, UserId, Option<Digest>)> = self.all(
            "SELECT own.id, own.user, parent.trail
             FROM messages AS own LEFT JOIN messages AS parent ON parent.id = own.parent
             WHERE own.status = 'open'",
            &[],
            |row| Ok((row.take()?, row.take()?, row.take()?)),
        )?;
        let invariant = Message::new(Role::Assistant, "").invariant();
        for (message, user, trail) in open {
            let trail = trail.unwrap_or_default().then(invariant);
            self.space(user)
                .seal_message(message, Seal { status: Status::Cut, invariant, trail })?;
        }
        Ok(())
    }
}

fn not_open(message: MessageId) -> StoreError {
    StoreError::NotCommitted(format!("{message} is sealed, or its chat was deleted"))
}
