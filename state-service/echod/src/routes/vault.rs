//! The Identity Vault. A value goes in, and never comes out.

use axum::{Json, extract::Path, http::StatusCode};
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

/// Each secret is looked for in all that a user's turns read and write.
const MOST_SECRETS: usize = 500;
const USES_SHOWN: u32 = 200;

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
struct Secrets {
    secrets: Vec<SecretView>,
}

/// List the secrets, without their values
#[utoipa::path(get, path = "/api/vault", responses((status = OK, body = Secrets)))]
async fn list_secrets(Caller(store): Caller) -> Result<Json<Secrets>> {
    let secrets = store.read(|space| space.secrets_of_kind(SecretKind::Vault)).await?;
    Ok(Json(Secrets { secrets: secrets.into_iter().map(|secret| secret.label.into()).collect() }))
}

/// Store or replace a secret
#[utoipa::path(put, path = "/api/vault/{name}", request_body = NewSecret, responses((status = OK, body = SecretView)))]
async fn put_secret(
    Caller(store): Caller,
    Path(name): Path<String>,
    JsonBody(new): JsonBody<NewSecret>,
) -> Result<Json<SecretView>> {
    let label = vault_entry(&name, &new.value, &new.hosts, &new.description)?;
    let stored = store.write(move |space| {
        let others =
            space.secrets()?.iter().filter(|secret| secret.label.name != label.name).count();
        (others < MOST_SECRETS)
            .then(|| space.put_secret(&label, &new.value).map(|()| label))
            .transpose()
    });
    let full = || {
        ApiError::new(
            409,
            "vault_full",
            format!("The vault holds {MOST_SECRETS} secrets. Delete one first."),
        )
        .or_french(format!("Le coffre contient {MOST_SECRETS} secrets. Supprimez-en un d'abord."))
    };
    Ok(Json(stored.await?.ok_or_else(full)?.into()))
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
