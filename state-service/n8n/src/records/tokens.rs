//! The tokens with which workflows call ECHO. Only their digests are kept.

use std::time::Duration;

use echo_shared::{hash::Digest, secret::Secret};
use echo_store::{Db, Json, Result, Space, UserId};

use super::{TokenId, WorkflowId};
use crate::{design::Reach, sweep};

/// A trial or a deployment that was cut short is cleaned up after this long.
const PROVISIONAL_LIFE: Duration = Duration::from_secs(600);

pub(crate) struct Token {
    pub user: UserId,
    pub workflow: WorkflowId,
    pub marker: String,
    pub reach: Reach,
    pub is_trial: bool,
}

/// It expires unless it is confirmed.
pub(crate) fn issue(space: Space<'_>, value: &Secret, token: &Token) -> Result<TokenId> {
    let Token { workflow, marker, reach, is_trial, .. } = token;
    let expires = space.db().now() + PROVISIONAL_LIFE;
    let id = space.db().value(
        "INSERT INTO n8n_tokens (workflow, digest, marker, reach, is_trial, expires)
         VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
        &[workflow, &Digest::of(value.expose()), marker, &Json(reach), is_trial, &expires],
    )?;
    sweep::later(space.db(), id, PROVISIONAL_LIFE)?;
    Ok(id)
}

pub(crate) fn confirm(db: &Db, id: TokenId) -> Result<()> {
    db.execute("UPDATE n8n_tokens SET expires = NULL WHERE id = ?", &[&id]).map(drop)
}

pub(crate) fn find(db: &Db, value: &str) -> Result<Option<Token>> {
    db.optional(
        "SELECT user, workflow, marker, reach, is_trial
         FROM n8n_tokens JOIN n8n_workflows ON n8n_workflows.id = workflow
         WHERE digest = ? AND (expires IS NULL OR expires > ?)",
        &[&Digest::of(value), &db.now()],
        |row| {
            Ok(Token {
                user: row.take()?,
                workflow: row.take()?,
                marker: row.take()?,
                reach: row.take::<Json<_>>()?.0,
                is_trial: row.take()?,
            })
        },
    )
}

pub(crate) fn revoke(db: &Db, id: TokenId) -> Result<()> {
    db.execute("DELETE FROM n8n_tokens WHERE id = ?", &[&id]).map(drop)
}

pub(crate) fn revoke_of_daemon(db: &Db, workflow: WorkflowId) -> Result<()> {
    db.execute("DELETE FROM n8n_tokens WHERE workflow = ? AND expires IS NULL", &[&workflow])
        .map(drop)
}

pub(crate) fn revoke_expired(db: &Db) -> Result<()> {
    db.execute("DELETE FROM n8n_tokens WHERE expires <= ?", &[&db.now()]).map(drop)
}
