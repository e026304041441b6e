//! Builds the engine of each level from the settings and the owner's choices, and tests one.

use std::{sync::Arc, time::Duration};

use echo_engine::{
    Content, Credential, Engine, Fault, FaultKind, NoListener, Prompt, ProviderId, Request, SignIn,
};
use echo_providers::{Api, Gemini, Notes, Preset, Server, ServerConfig};
use echo_settings::Settings;
use echo_shared::{
    draft::Options,
    level::{Level, Thinking},
    world::SharedWorld,
};
use echo_store::UserStore;

use crate::choice::{Choice, Choices};

/// The label of the common choice's key.
const SHARED_KEY: &str = "shared";

type Models = [Option<String>; 3];

/// What engines are made of.
pub struct Engines<'a> {
    pub settings: &'a Settings,
    pub client: reqwest::Client,
    pub world: SharedWorld,
    pub sign_in: Option<Arc<dyn SignIn>>,
    pub embedded: Arc<dyn Engine>,
    pub notes: Arc<dyn Notes>,
}

impl Engines<'_> {
    /// Levels with the same choice share one engine.
    pub fn of_levels(&self, choices: &Choices) -> [Arc<dyn Engine>; 3] {
        let common = self.common(&choices.common.clone().unwrap_or_default());
        let mut engines = Level::ALL.map(|_| common.clone());
        for (place, level) in Level::ALL.into_iter().enumerate() {
            let Some(choice) = &choices.own[place] else { continue };
            let same = choices.own[..place].iter().position(|it| it.as_ref() == Some(choice));
            engines[place] = match same {
                Some(lower) => engines[lower].clone(),
                None => self.own(choice, level, choices),
            };
        }
        engines
    }

    /// The engine of the levels that have no choice of their own. The settings win over `choice`.
    fn common(&self, choice: &Choice) -> Arc<dyn Engine> {
        let settings = self.settings;
        let Some(url) = &settings.openai_base_url else { return self.chosen_for_all(choice) };
        Arc::new(Server::new(ServerConfig {
            client: self.client.clone(),
            api: Api::Compatible,
            base_url: url.to_string(),
            preset: None,
            credential: Credential::of_operator(
                "ECHO_OPENAI_API_KEY",
                settings.openai_api_key.clone(),
            ),
            models: settings.models(),
            is_local: settings.openai_is_local,
            window: settings.max_context_tokens,
            notes: self.notes.clone(),
        }))
    }

    pub fn chosen_for_all(&self, choice: &Choice) -> Arc<dyn Engine> {
        let models = self.settings.models().map(|set| set.or(choice.model().cloned()));
        self.build(choice, SHARED_KEY, models)
    }

    /// The engine of a level's own choice. The `ECHO_MODEL_` settings name the common engine's
    /// models, so they count here only if both are Gemini.
    pub fn own(&self, choice: &Choice, level: Level, choices: &Choices) -> Arc<dyn Engine> {
        let is_gemini = |choice: &Choice| matches!(choice, Choice::Gemini { .. });
        let settings_apply = is_gemini(choice)
            && choices.common.as_ref().is_none_or(is_gemini)
            && self.settings.openai_base_url.is_none();
        let of_settings = if settings_apply { self.settings.models() } else { Models::default() };
        self.build(choice, level.into(), of_settings.map(|set| choice.model().cloned().or(set)))
    }

    fn build(&self, choice: &Choice, label: &str, models: Models) -> Arc<dyn Engine> {
        let client = self.client.clone();
        let credential = Credential::of_operator(label, choice.key().cloned());
        match choice.server() {
            Some((api, server)) => Arc::new(Server::new(ServerConfig {
                client,
                api,
                base_url: server.base_url.to_string(),
                preset: server.preset.as_deref().and_then(Preset::named),
                credential,
                models,
                is_local: server.is_local,
                window: self.settings.max_context_tokens.or(server.window),
                notes: self.notes.clone(),
            })),
            None if *choice == Choice::Embedded => self.embedded.clone(),
            None => Arc::new(Gemini {
                client,
                base_url: self.settings.gemini_base_url.to_string(),
                models,
                operator_credentials: self
                    .settings
                    .gemini_keys()
                    .chain(choice.key().map(|_| credential))
                    .collect(),
                sign_in: self.sign_in.clone(),
                world: self.world.clone(),
            }),
        }
    }
}

/// The choice's own key, or else the credential with which `engine` would serve the owner.
pub fn credential_to_test(
    choice: &Choice,
    engine: &dyn Engine,
    own: &[Credential],
) -> Result<Credential, Fault> {
    match choice.key() {
        Some(key) => Ok(Credential::of_operator(SHARED_KEY, Some(key.clone()))),
        None => {
            engine.credentials(own).into_iter().next().ok_or(FaultKind::NoCredential.because(""))
        }
    }
}

/// One small request. Unlike a list of models, it also finds out a key that cannot be billed.
pub async fn try_out(
    engine: &dyn Engine,
    level: Level,
    credential: &Credential,
    store: &UserStore,
) -> Result<(), Fault> {
    // The embedded model may have to be downloaded first.
    let seconds = if engine.provider().id == ProviderId::EMBEDDED { 900 } else { 120 };
    let contents = [Content::user_text("Say OK.")];
    let blobs = store.blobs();
    let options = Options { max_tokens: Some(16), ..Options::default() };
    let prompt = Prompt {
        system: &[],
        tools: &[],
        contents: &contents,
        slots: &[],
        options: &options,
        streamed: true,
    };
    let written = tokio::time::timeout(Duration::from_secs(seconds), async {
        let model = engine.model(level).await.id;
        let request =
            Request { prompt, model: &model, thinking: Thinking::Low, credential, blobs: &blobs };
        engine.generate(request, &mut NoListener).await
    });
    let too_slow = |_| FaultKind::Unavailable.because(format!("no answer in {seconds} s"));
    written.await.map_err(too_slow)?.map(drop).map_err(|fault| credential.redact(fault))
}
