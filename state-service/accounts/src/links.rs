//! Links that sign a person in, once.

use echo_shared::{mask::LINK_PREFIX, secret::Secret};
use echo_store::{Result, Row, Store, UserStore};
use jiff::SignedDuration;

use crate::{
    AccountError, passwords,
    sessions::{self, Session},
    token,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Printed at each start, until the owner has a password.
    FirstRun,
    /// Handed to a person by the owner, who may have to mail it.
    Invitation,
    /// The same, and the person's password and sessions are gone.
    Reset,
    /// Asked for in a chat, whose client keeps the text.
    Chat,
}

impl Purpose {
    fn name_and_lifetime(self) -> (&'static str, SignedDuration) {
        match self {
            Self::FirstRun => ("first_run", SignedDuration::from_hours(24)),
            Self::Invitation | Self::Reset => ("invitation", SignedDuration::from_hours(7 * 24)),
            Self::Chat => ("chat", SignedDuration::from_mins(10)),
        }
    }
}

/// The token stands after `#`, which a browser sends to no server: no log holds it, and a
/// messenger's preview does not spend it.
pub async fn create(store: &UserStore, purpose: Purpose, public_url: &str) -> Result<Secret> {
    let token = token::generate(store.world(), LINK_PREFIX);
    let (digest, (name, lifetime)) = (token::digest(&token), purpose.name_and_lifetime());
    let created = store.write(move |space| {
        if purpose == Purpose::Reset {
            passwords::replace(space, None, None)?;
        }
        space.db().execute(
            "INSERT OR REPLACE INTO sign_in_links (user, purpose, digest, expires) VALUES (?, ?, ?, ?)",
            &[&space.user(), &name, &digest, &(space.db().now() + lifetime)],
        )
    });
    created.await?;
    Ok(Secret::new(format!("{public_url}/#link={}", token.expose())))
}

/// Spends the token, and opens a session for its user.
pub async fn redeem(store: &Store, token: &Secret) -> Result<Session, AccountError> {
    let digest = token::digest(token);
    let sql = "DELETE FROM sign_in_links WHERE digest = ? AND expires > ? RETURNING user";
    let session = store.write(move |db| {
        let user = db.optional(sql, &[&digest, &db.now()], Row::take)?;
        user.map(|user| sessions::open(db.space(user))).transpose()
    });
    session.await?.ok_or(AccountError::SpentLink)
}
