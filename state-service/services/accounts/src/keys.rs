//! Personal API keys. Each acts for its user alone, and never has the owner's rights.

use echo_shared::{secret::Secret, world::SharedWorld};
use echo_store::{Result, Row, Space, Store, UserStore, id_type};
use jiff::Timestamp;

use crate::{
    AccountError, Bearer,
    limits::MAX_KEYS,
    profiles::Name,
    token::{self, USE_PRECISION},
};

id_type!(KeyId, "key");

/// The masker knows this shape.
const PREFIX: &str = "echo_sk_";

#[derive(Debug, Clone)]
pub struct Key {
    pub id: KeyId,
    pub name: String,
    /// Its last four characters.
    pub ending: String,
    pub has_memory: bool,
    pub created: Timestamp,
    pub used: Option<Timestamp>,
}

fn read_key(row: &mut Row) -> Result<Key> {
    Ok(Key {
        id: row.take()?,
        name: row.take()?,
        ending: row.take()?,
        has_memory: row.take()?,
        created: row.take()?,
        used: row.take()?,
    })
}

/// A key in ECHO's own shape.
pub fn generate(world: &SharedWorld) -> Secret {
    token::generate(world, PREFIX)
}

/// Creates a key. Its value is returned only here, and is not stored.
pub async fn create(
    store: &UserStore,
    name: Name,
    has_memory: bool,
) -> Result<(Key, Secret), AccountError> {
    let value = generate(store.world());
    let digest = token::digest(&value);
    let ending = value.expose()[value.expose().len() - 4..].to_owned();
    let key = store.write(move |space| {
        if list(space)?.len() >= MAX_KEYS {
            return Ok(None);
        }
        space.db().optional(
            "INSERT INTO api_keys (user, digest, name, ending, memory, created) VALUES (?, ?, ?, ?, ?, ?)
             RETURNING id, name, ending, memory, created, used",
            &[&space.user(), &digest, &name.0, &ending, &has_memory, &space.db().now()],
            read_key,
        )
    });
    Ok((key.await?.ok_or(AccountError::TooManyKeys)?, value))
}

pub fn list(space: Space<'_>) -> Result<Vec<Key>> {
    let sql =
        "SELECT id, name, ending, memory, created, used FROM api_keys WHERE user = ? ORDER BY id";
    space.db().all(sql, &[&space.user()], read_key)
}

/// Returns whether the user had such a key.
pub fn revoke(space: Space<'_>, key: KeyId) -> Result<bool> {
    let sql = "DELETE FROM api_keys WHERE user = ? AND id = ?";
    Ok(space.db().execute(sql, &[&space.user(), &key])? > 0)
}

pub(crate) fn revoke_all(space: Space<'_>) -> Result<()> {
    space.db().execute("DELETE FROM api_keys WHERE user = ?", &[&space.user()]).map(drop)
}

/// One indexed read. Nothing is cached, so a key stops working the moment it is revoked.
pub async fn bearer(store: &Store, value: &Secret) -> Result<Option<Bearer>> {
    if !value.expose().starts_with(PREFIX) {
        return Ok(None);
    }
    let digest = token::digest(value);
    let now = store.world().now();
    let found = store.read_one(move |db| {
        db.optional(
            "SELECT user, accounts.name, memory, used FROM api_keys LEFT JOIN accounts USING (user)
             WHERE digest = ?",
            &[&digest],
            |row| {
                let bearer =
                    Bearer { user: row.take()?, name: row.take()?, has_memory: row.take()? };
                Ok((bearer, row.take::<Option<Timestamp>>()?))
            },
        )
    });
    let Some((bearer, used)) = found.await? else { return Ok(None) };
    if used.is_none_or(|used| used.duration_until(now) > USE_PRECISION) {
        let sql = "UPDATE api_keys SET used = ? WHERE digest = ?";
        // Only logged: on a full disk, the user must still be able to sign in and delete something.
        if let Err(error) = store.write(move |db| db.execute(sql, &[&now, &digest])).await {
            tracing::warn!(%error, "the use of a key was not noted");
        }
    }
    Ok(Some(bearer))
}
