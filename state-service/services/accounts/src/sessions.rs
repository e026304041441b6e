//! The cockpit's sessions. One ends after 30 days without use.

use echo_shared::first_chars;
use echo_shared::secret::Secret;
use echo_store::{Db, Row};
use echo_store::{Result, Space, Store, UserId};
use jiff::{SignedDuration, Timestamp};

use crate::{
    Bearer, second_factor,
    token::{self, USE_PRECISION},
};

pub const IDLE_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);
const MAX_SESSIONS: u32 = 50;
const CODE_WITHIN: SignedDuration = SignedDuration::from_mins(10);

pub struct Session {
    pub user: UserId,
    /// The value of its cookie.
    pub cookie: Secret,
    /// It opens nothing until the second factor is given.
    pub awaits_code: bool,
}

pub struct Listed {
    /// The start of the cookie's digest, which opens nothing.
    pub id: String,
    pub is_current: bool,
    /// Its `User-Agent`.
    pub browser: Option<String>,
    pub created: Option<Timestamp>,
    /// To the hour.
    pub used: Timestamp,
}

/// Opens a session. Call it in the transaction that checks the credentials, so that no reset can
/// come between. Beyond 50 sessions, the least recently used one ends.
pub fn open(space: Space<'_>) -> Result<Session> {
    let db = space.db();
    let user = space.user();
    let cookie = token::generate(db.world(), "");
    let awaits_code = second_factor::is_on(space)?;
    // Counted apart, so that somebody who has only the password cannot push the real ones out.
    make_room(space, awaits_code)?;
    db.execute(
        "INSERT INTO sessions (digest, user, used, created, awaits_code) VALUES (?1, ?2, ?3, ?3, ?4)",
        &[&token::digest(&cookie), &user, &db.now(), &awaits_code],
    )?;
    Ok(Session { user, cookie, awaits_code })
}

fn make_room(space: Space<'_>, awaits_code: bool) -> Result<()> {
    space.db().execute(
        "DELETE FROM sessions WHERE digest IN (
             SELECT digest FROM sessions WHERE user = ? AND awaits_code = ? ORDER BY used DESC LIMIT -1 OFFSET ?)",
        &[&space.user(), &awaits_code, &(MAX_SESSIONS - 1)],
    )?;
    Ok(())
}

/// The user of a session that still waits for its code.
pub(crate) fn awaiting_code(db: &Db, cookie: &Secret) -> Result<Option<UserId>> {
    let sql = "SELECT user FROM sessions WHERE digest = ? AND awaits_code AND used > ?";
    db.optional(sql, &[&token::digest(cookie), &(db.now() - CODE_WITHIN)], Row::take)
}

pub(crate) fn admit(space: Space<'_>, cookie: &Secret) -> Result<()> {
    make_room(space, false)?;
    let sql = "UPDATE sessions SET awaits_code = FALSE WHERE digest = ?";
    space.db().execute(sql, &[&token::digest(cookie)]).map(drop)
}

pub fn name_browser(space: Space<'_>, cookie: &Secret, browser: &str) -> Result<()> {
    let sql = "UPDATE sessions SET browser = ? WHERE digest = ? AND user = ?";
    space
        .db()
        .execute(sql, &[&first_chars(browser, 300), &token::digest(cookie), &space.user()])
        .map(drop)
}

/// The most recently used first.
pub fn list(space: Space<'_>, current: Option<&Secret>) -> Result<Vec<Listed>> {
    space.db().all(
        "SELECT lower(hex(substr(digest, 1, 8))), digest IS ?, browser, created, used FROM sessions
         WHERE user = ? AND NOT awaits_code AND used > ? ORDER BY used DESC",
        &[&current.map(token::digest), &space.user(), &(space.db().now() - IDLE_LIFETIME)],
        |row| {
            Ok(Listed {
                id: row.take()?,
                is_current: row.take()?,
                browser: row.take()?,
                created: row.take()?,
                used: row.take()?,
            })
        },
    )
}

/// Returns whether the user had such a session.
pub fn end(space: Space<'_>, id: &str) -> Result<bool> {
    let sql = "DELETE FROM sessions WHERE user = ? AND lower(hex(substr(digest, 1, 8))) = ?";
    Ok(space.db().execute(sql, &[&space.user(), &id])? > 0)
}

pub async fn bearer(store: &Store, value: &Secret) -> Result<Option<Bearer>> {
    let digest = token::digest(value);
    let now = store.world().now();
    let found = store.read_one(move |db| {
        db.optional(
            "SELECT user, name, used FROM sessions LEFT JOIN accounts USING (user)
             WHERE digest = ? AND NOT awaits_code",
            &[&digest],
            |row| {
                let bearer = Bearer { user: row.take()?, name: row.take()?, has_memory: true };
                Ok((bearer, row.take::<Timestamp>()?.duration_until(now)))
            },
        )
    });
    let Some((bearer, idle)) = found.await?.filter(|(_, idle)| *idle < IDLE_LIFETIME) else {
        return Ok(None);
    };
    if idle > USE_PRECISION {
        let sql = "UPDATE sessions SET used = ? WHERE digest = ?";
        // Only logged: on a full disk, the user must still be able to sign in and delete something.
        if let Err(error) = store.write(move |db| db.execute(sql, &[&now, &digest])).await {
            tracing::warn!(%error, "the use of a session was not noted");
        }
    }
    Ok(Some(bearer))
}

pub async fn close(store: &Store, value: &Secret) -> Result<()> {
    let digest = token::digest(value);
    let sql = "DELETE FROM sessions WHERE digest = ?";
    store.write(move |db| db.execute(sql, &[&digest])).await.map(drop)
}

/// Ends the user's sessions, but for `kept`, and spends their links.
pub(crate) fn close_all(space: Space<'_>, kept: Option<&Secret>) -> Result<()> {
    let db = space.db();
    let user = space.user();
    let sql = "DELETE FROM sessions WHERE user = ? AND digest IS NOT ?";
    db.execute(sql, &[&user, &kept.map(token::digest)])?;
    db.execute("DELETE FROM sign_in_links WHERE user = ?", &[&user]).map(drop)
}
