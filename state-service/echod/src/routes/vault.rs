//! The Identity Vault. A value goes in, and never comes out.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use echo_arsenal::automation::vault_entry;
use echo_shared::{error::ApiError, secret::Secret};
use echo_store::secrets::{SecretKind, SecretLabel};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes,
    auth::Caller,
    error::{Result, done_if},
    extract::JsonBody,
};
use crate::{
    app::App,
    vault::{self, Choices, Traces},
};

/// Each secret is looked for in all that a user's turns read and write.
const MOST_SECRETS: usize = 500;
const USES_SHOWN: u32 = 200;
/// What a longer turn writes is erased afterwards, and is not counted in the reply.
const WAIT_FOR_TURNS: Duration = Duration::from_secs(5);

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_secrets))
        .routes(routes!(put_secret, delete_secret))
        .routes(routes!(list_uses))
}

#[derive(Deserialize, ToSchema)]
struct NewSecret {
    #[schema(value_type = String, write_only)]
    value: Secret,
    /// The only hosts that may receive it: `api.example.org`, `*.example.org` or `10.0.0.5:8080`.
    hosts: Vec<String>,
    /// What it is for. The model reads this.
    #[serde(default)]
    description: String,
    /// Erase the value from earlier chats even if it has under 12 characters, as a word might.
    erase: Option<bool>,
    /// Reads with it from its hosts need no yes.
    allow_reads: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct SecretView {
    name: String,
    hosts: Vec<String>,
    description: String,
}

impl From<SecretLabel> for SecretView {
    fn from(SecretLabel { name, hosts, description, .. }: SecretLabel) -> Self {
        Self { name, hosts, description }
    }
}

#[derive(Serialize, ToSchema)]
struct StoredSecretView {
    #[serde(flatten)]
    secret: SecretView,
    /// How many messages held the value, and now hold its placeholder.
    erased_messages: u64,
    /// The same for titles, memories, notes, documents and other texts.
    erased_elsewhere: u64,
    /// How many messages still hold it, since it is short. Store it again with `erase`.
    kept_messages: u64,
    kept_elsewhere: u64,
    /// The files that hold it. ECHO does not change a file: delete them.
    files: Vec<String>,
}

impl StoredSecretView {
    fn new(label: SecretLabel, traces: Traces) -> Self {
        let found = (traces.messages, traces.other_texts);
        let (erased, kept) = if traces.are_erased { (found, (0, 0)) } else { ((0, 0), found) };
        Self {
            secret: label.into(),
            erased_messages: erased.0,
            erased_elsewhere: erased.1,
            kept_messages: kept.0,
            kept_elsewhere: kept.1,
            files: traces.files,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Secrets {
    secrets: Vec<SecretView>,
}

/// List the secrets, without their values
#[utoipa::path(get, path = "/api/vault", responses((status = OK, body = Secrets)))]
async fn list_secrets(Caller(store): Caller) -> Result<Json<Secrets>> {
    let secrets = store.read(|space| space.secrets_of_kind(SecretKind::Vault)).await?;
    Ok(Json(Secrets { secrets: secrets.into_iter().map(|secret| secret.label.into()).collect() }))
}

/// Store or replace a secret, and erase its value from earlier chats
#[utoipa::path(put, path = "/api/vault/{name}", request_body = NewSecret, responses((status = OK, body = StoredSecretView)))]
async fn put_secret(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
    Path(name): Path<String>,
    JsonBody(new): JsonBody<NewSecret>,
) -> Result<Json<StoredSecretView>> {
    let label = vault_entry(&name, &new.value, &new.hosts, &new.description)?;
    let choices =
        Choices { erase: new.erase == Some(true), allow_reads: new.allow_reads == Some(true) };
    let stored = store.write(move |space| {
        let others =
            space.secrets()?.iter().filter(|secret| secret.label.name != label.name).count();
        if others >= MOST_SECRETS {
            return Ok(None);
        }
        let redaction = vault::store_secret(space, &label, &new.value, choices)?;
        Ok(Some((label, redaction)))
    });
    let full = || {
        ApiError::new(
            409,
            "vault_full",
            format!("The vault holds {MOST_SECRETS} secrets. Delete one first."),
        )
        .or_french(format!("Le coffre contient {MOST_SECRETS} secrets. Supprimez-en un d'abord."))
    };
    let (label, redaction) = stored.await?.ok_or_else(full)?;
    tokio::time::timeout(WAIT_FOR_TURNS, app.cortex.wait_for_turns_of(store.user())).await.ok();
    let traces = vault::erase_traces(&store, &app.codex, &redaction).await?;
    Ok(Json(StoredSecretView::new(label, traces)))
}

/// Delete a secret
#[utoipa::path(delete, path = "/api/vault/{name}", responses((status = NO_CONTENT)))]
async fn delete_secret(Caller(store): Caller, Path(name): Path<String>) -> Result<StatusCode> {
    let deleted = store
        .write(move |space| space.delete_secret(SecretKind::Vault, &name.to_ascii_uppercase()));
    done_if(deleted.await?, "There is no such secret. GET /api/vault lists them.")
}

#[derive(Serialize, ToSchema)]
struct SecretUse {
    host: String,
    tool: String,
    chat: Option<String>,
    /// False if the secret was withheld, since it is not bound to that host.
    allowed: bool,
    /// Unix seconds.
    at: i64,
}

#[derive(Serialize, ToSchema)]
struct SecretUses {
    uses: Vec<SecretUse>,
}

/// List the last 200 uses of a secret, the newest first
#[utoipa::path(get, path = "/api/vault/{name}/uses", responses((status = OK, body = SecretUses)))]
async fn list_uses(Caller(store): Caller, Path(name): Path<String>) -> Result<Json<SecretUses>> {
    let uses =
        store.read(move |space| space.secret_uses(&name.to_ascii_uppercase(), USES_SHOWN)).await?;
    let uses = uses.into_iter().map(|used| SecretUse {
        host: used.host,
        tool: used.tool,
        chat: used.chat,
        allowed: used.allowed,
        at: used.at.as_second(),
    });
    Ok(Json(SecretUses { uses: uses.collect() }))
}
