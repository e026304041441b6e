//! The engine of the levels. The owner's stored choice fills in what the settings leave unset.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use echo_engine::{
    Content, Credential, Dispatcher, Engine, Family, Fault, FaultKind, Gemini, NoListener, OpenAi,
    Prompt, Request, SignIn, http_client,
};
use echo_shared::{
    draft::Options,
    level::{Level, Thinking},
    secret::Secret,
    to_json,
};
use echo_store::{
    Space, Store, StoreError, UserId, UserStore,
    secrets::{SecretKind, SecretLabel},
};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{accounts::Accounts, app::App, files, settings::Settings, world};

/// The label of the stored key.
const SHARED_KEY: &str = "shared";

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Choice {
    Gemini { key: Option<Secret> },
    Server { base_url: Url, key: Option<Secret>, model: Option<String> },
    Embedded,
}

impl Default for Choice {
    fn default() -> Self {
        Self::Gemini { key: None }
    }
}

impl Choice {
    /// The whole choice is one sealed secret of the owner's.
    pub fn stored(owner: Space<'_>) -> echo_store::Result<Option<Self>> {
        let read = |value: &Secret| {
            let damaged = |_| StoreError::Damaged("the choice of engine cannot be read".into());
            serde_json::from_str(value.expose()).map_err(damaged)
        };
        owner
            .secrets_of_kind(SecretKind::Engine)?
            .first()
            .map(|secret| read(&secret.value))
            .transpose()
    }

    fn store(&self, owner: Space<'_>) -> echo_store::Result<()> {
        owner.put_secret(
            &SecretLabel::new(SecretKind::Engine, "choice"),
            &Secret::new(to_json(self)),
        )
    }

    pub fn key(&self) -> Option<&Secret> {
        match self {
            Self::Gemini { key } | Self::Server { key, .. } => key.as_ref(),
            Self::Embedded => None,
        }
    }

    /// The settings that win over this choice, or over a part of it.
    pub fn overridden_by(&self, settings: &Settings) -> Vec<String> {
        match self {
            _ if settings.openai_base_url.is_some() => vec!["ECHO_OPENAI_BASE_URL".to_owned()],
            Self::Gemini { .. } => gemini_keys(settings).map(|key| key.label).collect(),
            Self::Server { .. } => {
                let models = Level::ALL.into_iter().zip(settings.models());
                models
                    .filter_map(|(level, model)| model.map(|_| format!("ECHO_MODEL_{level}")))
                    .collect()
            }
            Self::Embedded => Vec::new(),
        }
    }
}

pub fn gemini_keys(settings: &Settings) -> impl Iterator<Item = Credential> {
    let keys = settings.keys().filter(|(name, _)| name.starts_with("GEMINI_"));
    keys.map(|(name, key)| Credential::of_operator(name, Some(key.clone())))
}

pub fn client() -> anyhow::Result<reqwest::Client> {
    http_client().context("cannot set up HTTPS. Install the system's CA certificates")
}

/// What engines are made of.
pub struct Engines {
    client: reqwest::Client,
    sign_in: Option<Arc<dyn SignIn>>,
    /// One for `echo-local` and for the levels, so that the model is loaded once.
    pub embedded: Arc<dyn Engine>,
}

impl Engines {
    pub fn new(
        settings: &Settings,
        client: reqwest::Client,
        accounts: Option<&Accounts>,
    ) -> anyhow::Result<Self> {
        let sign_in = accounts.and_then(|accounts| Some(accounts.google().ok()?.sign_in()));
        Ok(Self { client, sign_in, embedded: files::local_engine(settings)? })
    }

    /// The engine that serves, given this choice.
    pub fn effective(&self, settings: &Settings, choice: &Choice) -> Arc<dyn Engine> {
        let Some(url) = &settings.openai_base_url else { return self.chosen(settings, choice) };
        let credential =
            Credential::of_operator("ECHO_OPENAI_API_KEY", settings.openai_api_key.clone());
        Arc::new(OpenAi::new(self.client.clone(), url.as_str(), settings.models(), credential))
    }

    fn chosen(&self, settings: &Settings, choice: &Choice) -> Arc<dyn Engine> {
        let (client, shared) =
            (self.client.clone(), Credential::of_operator(SHARED_KEY, choice.key().cloned()));
        match choice {
            Choice::Gemini { key } => Arc::new(Gemini {
                client,
                base_url: settings.gemini_base_url.to_string(),
                models: settings.models(),
                operator_credentials: gemini_keys(settings)
                    .chain(key.as_ref().map(|_| shared))
                    .collect(),
                sign_in: self.sign_in.clone(),
                world: world::system(),
            }),
            Choice::Server { base_url, model, .. } => {
                let models = settings.models().map(|of_setting| of_setting.or(model.clone()));
                Arc::new(OpenAi::new(client, base_url.as_str(), models, shared))
            }
            Choice::Embedded => self.embedded.clone(),
        }
    }

    /// Has the chosen engine write a few words: with its own key, or else as it would for the owner.
    pub async fn test(
        &self,
        settings: &Settings,
        choice: &Choice,
        owner: &UserStore,
        own: &[Credential],
    ) -> Result<(), Fault> {
        let engine = self.chosen(settings, choice);
        let credential = match choice.key() {
            Some(key) => Some(Credential::of_operator(SHARED_KEY, Some(key.clone()))),
            None => engine.credentials(own).into_iter().next(),
        };
        try_out(&*engine, &credential.ok_or_else(|| FaultKind::NoCredential.because(""))?, owner)
            .await
    }
}

/// One small request. Unlike a list of models, it also finds out a key that cannot be billed.
pub async fn try_out(
    engine: &dyn Engine,
    credential: &Credential,
    store: &UserStore,
) -> Result<(), Fault> {
    // The embedded model may have to be downloaded first.
    let seconds = if engine.family() == Family::Local { 900 } else { 120 };
    let (contents, blobs) = ([Content::user_text("Say OK.")], store.blobs());
    let options = Options { max_tokens: Some(16), ..Options::default() };
    let prompt =
        Prompt { system: &[], tools: &[], contents: &contents, options: &options, streamed: true };
    let written = tokio::time::timeout(Duration::from_secs(seconds), async {
        let model = engine.model(Level::Zephyr).await.id;
        let request =
            Request { prompt, model: &model, thinking: Thinking::Low, credential, blobs: &blobs };
        engine.generate(request, &mut NoListener).await
    });
    let too_slow = |_| FaultKind::Unavailable.because(format!("no answer in {seconds} s"));
    written.await.map_err(too_slow)?.map(drop).map_err(|fault| credential.redact(fault))
}

pub fn dispatcher(settings: &Settings, store: &Store, engine: Arc<dyn Engine>) -> Arc<Dispatcher> {
    let prices = settings.prices.clone().unwrap_or_default();
    Arc::new(Dispatcher::new(engine, prices, store.clone(), settings.language()))
}

/// Puts the stored choice in force. Running turns keep the engine that they started on.
pub async fn apply_stored(app: &App) -> echo_store::Result<()> {
    // Or the slower of two changes could be applied last.
    static ALONE: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let _alone = ALONE.lock().await;
    let Some(choice) = app.store.of(UserId::OWNER).read(Choice::stored).await? else {
        return Ok(());
    };
    if let Choice::Server { base_url, .. } = &choice {
        app.outbound.add_back_end(base_url.clone());
    }
    let engine = app.engines.effective(&app.settings, &choice);
    app.cortex.use_engine(dispatcher(&app.settings, &app.store, engine), choice.key());
    Ok(())
}

/// On a task of its own, so that a caller who leaves cannot part the two steps.
pub async fn store_and_apply(app: Arc<App>, choice: Choice) -> echo_store::Result<()> {
    let done = tokio::spawn(async move {
        app.store.of(UserId::OWNER).write(move |owner| choice.store(owner)).await?;
        apply_stored(&app).await
    });
    done.await.unwrap_or(Err(StoreError::Stopped))
}
