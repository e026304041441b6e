//! The root: the one row that vouches for every head.

use echo_shared::hash::{Digest, Hasher};
use jiff::Timestamp;
use strum::{EnumString, IntoStaticStr};

use crate::{
    Db, Result, Row, StoreError,
    keyring::{MacKey, MasterKey},
    mark::Mark,
    stored_by_name,
};

/// Why the heads do not cover the whole history, in order of severity. Only the most severe is
/// kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Lapse {
    /// The heads were made again without the key of the earlier ones.
    KeyLost,
    /// The database was found older than its data folder.
    RolledBack,
    /// The root was found missing or forged.
    Broken,
}

stored_by_name!(Lapse);

pub(crate) struct Root {
    pub key_id: String,
    pub sequence: u64,
    pub since: Timestamp,
    pub lapse: Option<Lapse>,
    pub sum: Digest,
}

pub(crate) enum RootState {
    Sound(Root, MacKey),
    /// It names a master key that the key file does not hold.
    KeyMissing(Root),
    /// The store has never had one.
    Absent,
    Broken,
}

/// Reads and checks the root. The mark distinguishes a removed root from one that never existed,
/// and a forged key id from a lost key.
pub(crate) fn read_state(
    db: &Db,
    mark: Option<&Mark>,
    find_key: impl FnOnce(&str) -> Result<Option<MasterKey>>,
) -> Result<RootState> {
    let sql = "SELECT key, sequence, since, lapse, sum, mac FROM root_head";
    let (root, mac) = match db.optional(sql, &[], Root::read) {
        Ok(Some(stored)) => stored,
        Ok(None) if mark.is_none() => return Ok(RootState::Absent),
        Ok(None) | Err(StoreError::Damaged(_)) => return Ok(RootState::Broken),
        Err(error) => return Err(error),
    };
    Ok(match find_key(&root.key_id)?.map(|key| key.for_heads()) {
        Some(key) if root.mac(&key) == mac => RootState::Sound(root, key),
        None if mark.is_none_or(|mark| mark.key_id == root.key_id) => RootState::KeyMissing(root),
        _ => RootState::Broken,
    })
}

impl Root {
    /// Whether the data folder has seen a later state of the database.
    pub fn is_behind(&self, mark: Option<&Mark>) -> bool {
        mark.is_some_and(|mark| mark.sequence > self.sequence)
    }

    pub fn note(&mut self, lapse: Lapse) {
        self.lapse = self.lapse.max(Some(lapse));
    }

    pub(super) fn save(&self, db: &Db, key: &MacKey) -> Result<()> {
        db.queue(
            "INSERT OR REPLACE INTO root_head (id, key, sequence, since, lapse, sum, mac)
             VALUES (1, ?, ?, ?, ?, ?, ?)",
            &[&self.key_id, &self.sequence, &self.since, &self.lapse, &self.sum, &self.mac(key)],
        )?;
        // A store that never had a chat gets no mark.
        let mark = Mark { key_id: self.key_id.clone(), sequence: self.sequence };
        db.next_mark.replace(Some(mark).filter(|mark| mark.sequence > 0));
        Ok(())
    }

    fn mac(&self, key: &MacKey) -> Digest {
        let fields = Hasher::new("root")
            .field(self.sequence.to_be_bytes())
            .field(self.since.as_millisecond().to_be_bytes())
            .field(self.lapse.map_or("", <&str>::from))
            .field(self.sum);
        key.mac(fields.finish())
    }

    fn read(row: &mut Row) -> Result<(Self, Digest)> {
        let root = Self {
            key_id: row.take()?,
            sequence: row.take()?,
            since: row.take()?,
            lapse: row.take()?,
            sum: row.take()?,
        };
        Ok((root, row.take()?))
    }
}
