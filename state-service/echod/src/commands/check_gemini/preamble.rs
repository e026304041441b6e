//! The Kernel and the tools, exactly as a turn sends them.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, bail};
use async_trait::async_trait;
use echo_engine::{
    Credential, Engine, Family, Fault, Listener, Model, ModelContent, Request, Step, Stop,
};
use echo_shared::{
    draft::{Declaration, Draft, Message, Role},
    event::TurnEvent,
    level::{Level, ModelChoice},
};
use echo_store::UserId;

use crate::{app::App, engines};

#[derive(Clone)]
pub(super) struct Preamble {
    pub kernel: String,
    pub tools: Vec<Declaration>,
}

impl Preamble {
    /// The turn runs on an engine that only takes notes, so no model can have a tool run.
    pub async fn of_a_turn(app: &App, gemini: Arc<dyn Engine>) -> anyhow::Result<Self> {
        let recorder = Arc::new(Recorder { gemini, seen: OnceLock::new() });
        app.cortex
            .use_engine(engines::dispatcher(&app.settings, &app.store, recorder.clone()), None);
        let draft = Draft::new(ModelChoice::Auto, vec![Message::new(Role::User, "Hello")]);
        let mut events = app.cortex.turn(UserId::OWNER, draft);
        while let Some(event) = events.recv().await {
            match event {
                TurnEvent::Failed(error) => bail!("a trial turn failed: {}", error.message),
                TurnEvent::Done(_) => break,
                _ => {}
            }
        }
        recorder.seen.get().cloned().context("a trial turn did not reach the engine")
    }
}

/// Passes for Gemini, and sends nothing.
struct Recorder {
    gemini: Arc<dyn Engine>,
    seen: OnceLock<Preamble>,
}

#[async_trait]
impl Engine for Recorder {
    fn family(&self) -> Family {
        self.gemini.family()
    }

    async fn model(&self, level: Level) -> Model {
        self.gemini.model(level).await
    }

    fn credentials(&self, own: &[Credential]) -> Vec<Credential> {
        self.gemini.credentials(own)
    }

    async fn generate(&self, request: Request<'_>, _: &mut dyn Listener) -> Result<Step, Fault> {
        let Request { prompt, model, .. } = request;
        self.seen.get_or_init(|| Preamble {
            kernel: prompt.system.concat(),
            tools: prompt.tools.to_vec(),
        });
        Ok(Step {
            content: ModelContent::plain("Hello"),
            model: model.to_owned(),
            stop: Stop::Complete,
            prompt_tokens: 0,
            grounding: None,
        })
    }

    async fn list_models(&self, _: &Credential) -> Result<Vec<String>, Fault> {
        Ok(Vec::new())
    }
}
