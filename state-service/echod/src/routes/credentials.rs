//! The caller's ways in to the engine.

use std::sync::Arc;

use axum::{Json, extract::State, http::StatusCode};
use echo_engine::{Credential, Dispatcher, Family, FaultKind, Origin};
use echo_shared::{error::ApiError, language::Language, level::Level, say, secret::Secret};
use echo_store::secrets::SecretKind;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes,
    auth::{Caller, InPerson},
    engine::{EngineKind, sendable_key, test_failed},
    error::{Result, done_if},
    extract::{SmallJson, Speaks},
};
use crate::{app::App, engines};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_credentials))
        .routes(routes!(put_gemini_key, delete_gemini_key))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum CredentialKind {
    Google,
    Personal,
    Operator,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum CredentialState {
    Ready,
    /// Its quota is spent.
    Resting,
    /// The engine does not know it.
    Refused,
    /// Billing, a region or a permission is in the way.
    Unusable,
}

#[derive(Serialize, ToSchema)]
struct CredentialView {
    label: String,
    kind: CredentialKind,
    /// As the last requests found it, on the lowest level that had trouble.
    state: CredentialState,
    /// When it is tried again, in Unix seconds.
    until: Option<i64>,
    /// The levels that it cannot serve just now.
    #[schema(value_type = Vec<String>)]
    levels: Vec<Level>,
}

#[derive(Serialize, ToSchema)]
struct Credentials {
    engine: EngineKind,
    /// In the order in which they are tried.
    credentials: Vec<CredentialView>,
    /// The operator has set sign-in to Google up.
    google_configured: bool,
}

async fn view(dispatcher: &Dispatcher, credential: Credential) -> CredentialView {
    let (mut levels, mut first) = (Vec::new(), None);
    for level in Level::ALL {
        if let Some(rest) =
            dispatcher.rest_of(&credential, &dispatcher.engine().model(level).await.id)
        {
            levels.push(level);
            first.get_or_insert(rest);
        }
    }
    let (fault, until) = first.unzip();
    let state = match fault {
        None => CredentialState::Ready,
        Some(FaultKind::Quota(_)) => CredentialState::Resting,
        Some(FaultKind::KeyRefused) => CredentialState::Refused,
        Some(_) => CredentialState::Unusable,
    };
    let kind = match credential.origin {
        Origin::SignIn => CredentialKind::Google,
        Origin::OwnKey => CredentialKind::Personal,
        Origin::Operator => CredentialKind::Operator,
    };
    CredentialView {
        label: credential.label,
        kind,
        state,
        until: until.map(|time| time.as_second()),
        levels,
    }
}

/// List the caller's credentials and their state, without their values
#[utoipa::path(get, path = "/api/credentials", responses((status = OK, body = Credentials)))]
async fn list_credentials(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
) -> Result<Json<Credentials>> {
    let (dispatcher, own) =
        (app.cortex.dispatcher(), app.cortex.own_credentials(store.user()).await?);
    let mut credentials = Vec::new();
    for credential in dispatcher.engine().credentials(&own) {
        credentials.push(view(&dispatcher, credential).await);
    }
    let (engine, google_configured) =
        (dispatcher.engine().family().into(), app.accounts.google().is_ok());
    Ok(Json(Credentials { engine, credentials, google_configured }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewGeminiKey {
    #[schema(value_type = String, write_only)]
    key: Secret,
}

/// Test a Gemini key, and keep it for the caller alone, in place of their last
#[utoipa::path(put, path = "/api/credentials/gemini", request_body = NewGeminiKey, responses((status = NO_CONTENT)))]
async fn put_gemini_key(
    State(app): State<Arc<App>>,
    InPerson(store): InPerson,
    Speaks(language): Speaks,
    SmallJson(NewGeminiKey { key }): SmallJson<NewGeminiKey>,
) -> Result<StatusCode> {
    let key = sendable_key(&key)?
        .ok_or_else(|| ApiError::invalid("key", "it is empty.").or_french("La clé est vide."))?;
    let dispatcher = app.cortex.dispatcher();
    if dispatcher.engine().family() != Family::Gemini {
        return Err(not_on_gemini(language).into());
    }
    app.rate_limit.admit(store.user(), store.world().now(), language)?;
    let credential = Credential::own("", store.user(), key.clone());
    let tried = engines::try_out(dispatcher.engine(), &credential, &store).await;
    tried.map_err(|fault| test_failed(&fault, language))?;
    store
        .write(move |space| space.replace_secrets(SecretKind::GeminiKey, "personal", &[key]))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

fn not_on_gemini(language: Language) -> ApiError {
    let message = say!(language,
        en: "This ECHO does not run on Gemini, so it has no use for the key.",
        fr: "Cet ECHO ne tourne pas sur Gemini : la clé ne lui servirait pas.");
    ApiError::new(409, "engine_is_not_gemini", message)
}

/// Delete the caller's own Gemini keys
#[utoipa::path(delete, path = "/api/credentials/gemini", responses((status = NO_CONTENT)))]
async fn delete_gemini_key(InPerson(store): InPerson) -> Result<StatusCode> {
    let deleted = store.write(|space| space.replace_secrets(SecretKind::GeminiKey, "", &[]));
    done_if(deleted.await?, "You have no Gemini key of your own.")
}
