//! The owner's settings, and their choice of engine.

use std::sync::Arc;

use axum::{Json, extract::State};
use echo_engine::{Family, Fault};
use echo_shared::{
    abridge, error::ApiError, language::Language, level::Level, say, secret::Secret,
};
use echo_store::UserId;
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes,
    auth::Owner,
    error::Result,
    extract::{SmallJson, Speaks},
};
use crate::{
    app::App,
    engines::{self, Choice},
    listing::SettingView,
    settings::web_address,
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_settings)).routes(routes!(get_engine, put_engine))
}

#[derive(Serialize, ToSchema)]
struct SettingList {
    settings: Vec<SettingView>,
}

/// List every setting, without secret values (owner only)
#[utoipa::path(get, path = "/api/settings", responses((status = OK, body = SettingList)))]
async fn list_settings(State(app): State<Arc<App>>, _: Owner) -> Json<SettingList> {
    Json(SettingList { settings: app.settings.listed() })
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    Gemini,
    /// One that is compatible with OpenAI's API.
    Server,
    Embedded,
}

impl From<Family> for EngineKind {
    fn from(family: Family) -> Self {
        match family {
            Family::Gemini => Self::Gemini,
            Family::OpenAi => Self::Server,
            Family::Local => Self::Embedded,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct StoredEngine {
    kind: EngineKind,
    base_url: Option<String>,
    model: Option<String>,
    has_key: bool,
}

impl From<Choice> for StoredEngine {
    fn from(choice: Choice) -> Self {
        let has_key = choice.key().is_some();
        let (kind, base_url, model) = match choice {
            Choice::Gemini { .. } => (EngineKind::Gemini, None, None),
            Choice::Server { base_url, model, .. } => {
                (EngineKind::Server, Some(base_url.into()), model)
            }
            Choice::Embedded => (EngineKind::Embedded, None, None),
        };
        Self { kind, base_url, model, has_key }
    }
}

#[derive(Serialize, ToSchema)]
struct EngineView {
    /// The engine that serves now.
    kind: EngineKind,
    /// Of ZEPHYR, APOLLO and PROMETHEUS.
    models: Vec<String>,
    /// What the owner has chosen, if anything.
    choice: Option<StoredEngine>,
    /// The settings that win over that choice, or over a part of it.
    overridden_by: Vec<String>,
}

async fn describe(app: &App) -> Result<Json<EngineView>> {
    let choice = app.store.of(UserId::OWNER).read(Choice::stored).await?;
    let overridden_by = choice.clone().unwrap_or_default().overridden_by(&app.settings);
    let (dispatcher, mut models) = (app.cortex.dispatcher(), Vec::new());
    for level in Level::ALL {
        models.push(dispatcher.engine().model(level).await.id);
    }
    let kind = dispatcher.engine().family().into();
    Ok(Json(EngineView { kind, models, choice: choice.map(Into::into), overridden_by }))
}

/// Show the engine, and the owner's choice (owner only)
#[utoipa::path(get, path = "/api/engine", responses((status = OK, body = EngineView)))]
async fn get_engine(State(app): State<Arc<App>>, _: Owner) -> Result<Json<EngineView>> {
    describe(&app).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewEngine {
    kind: EngineKind,
    /// Every user's turns may use it. Left out, the stored key of the same engine stays; empty, it goes.
    #[schema(value_type = Option<String>, write_only)]
    key: Option<Secret>,
    /// For a server, such as `http://127.0.0.1:8080/v1`.
    base_url: Option<String>,
    /// For a server. By default, the first that it lists.
    model: Option<String>,
}

impl NewEngine {
    fn choice(self, last: Choice) -> Result<Choice, ApiError> {
        let given = self.key.as_ref().map(sendable_key).transpose()?;
        Ok(match self.kind {
            EngineKind::Gemini => {
                let kept = last.key().filter(|_| matches!(last, Choice::Gemini { .. }));
                Choice::Gemini { key: given.unwrap_or(kept.cloned()) }
            }
            EngineKind::Server => {
                let base_url = server_address(self.base_url.as_deref().unwrap_or_default())?;
                let is_same =
                    matches!(&last, Choice::Server { base_url: last, .. } if *last == base_url);
                let key = given.unwrap_or(last.key().filter(|_| is_same).cloned());
                let model = self.model.map(|model| abridge(model.trim(), 200));
                Choice::Server { base_url, key, model: model.filter(|model| !model.is_empty()) }
            }
            EngineKind::Embedded => Choice::Embedded,
        })
    }
}

fn server_address(text: &str) -> Result<Url, ApiError> {
    let mut url = web_address(text.trim())
        .map_err(|hint| ApiError::invalid("base_url", format!("{hint}.")))?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err(ApiError::invalid("base_url", "give the address alone, and a key in `key`.")
            .or_french("Donnez l'adresse seule, et la clé dans son propre champ."));
    }
    let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
    url.set_path(if path.is_empty() { "/v1" } else { &path });
    Ok(url)
}

/// `None` if it is empty.
pub fn sendable_key(key: &Secret) -> Result<Option<Secret>, ApiError> {
    let key = key.expose().trim();
    if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(ApiError::invalid("key", "it must be ASCII, without spaces. Copy it again.")
            .or_french("La clé doit être en ASCII, sans espaces. Copiez-la de nouveau."));
    }
    Ok((!key.is_empty()).then(|| Secret::new(key)))
}

pub fn test_failed(fault: &Fault, language: Language) -> ApiError {
    let cause = fault.explain(language).message;
    let message = say!(language,
        en: "The test failed, so nothing was changed. {cause}",
        fr: "Le test a échoué : rien n'a été modifié. {cause}");
    ApiError::new(422, "engine_test_failed", message)
}

/// Test an engine with a small request, then keep it and use it (owner only)
///
/// The embedded model is downloaded first, which can take minutes.
#[utoipa::path(put, path = "/api/engine", request_body = NewEngine, responses((status = OK, body = EngineView)))]
async fn put_engine(
    State(app): State<Arc<App>>,
    _: Owner,
    Speaks(language): Speaks,
    SmallJson(new): SmallJson<NewEngine>,
) -> Result<Json<EngineView>> {
    let owner = app.store.of(UserId::OWNER);
    let choice = new.choice(owner.read(Choice::stored).await?.unwrap_or_default())?;
    let own = app.cortex.own_credentials(UserId::OWNER).await?;
    let tested = app.engines.test(&app.settings, &choice, &owner, &own).await;
    tested.map_err(|fault| test_failed(&fault, language))?;
    engines::store_and_apply(app.clone(), choice).await?;
    describe(&app).await
}
