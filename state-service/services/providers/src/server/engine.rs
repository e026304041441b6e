//! A server as an engine.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use async_trait::async_trait;
use echo_engine::{
    Content, Credential, Engine, Fault, FaultKind, Listener, Media, Model, Price, Provider,
    Request, Step,
};
use echo_shared::{level::Level, to_json};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::OnceCell;

use super::{
    body::BodyWriter,
    catalogue::{Catalogue, Program},
    config::{Api, ServerConfig},
    endpoint::Endpoint,
    listing::Listed,
};
use crate::{
    adapter::{Adapter, Job},
    chat,
    dialect::{Dialect, Quirk},
    locality::{is_local_address, is_ollama_cloud},
    messages, ollama,
    output::Output,
    presets::Preset,
    responses, transport,
};

/// How often one request is rewritten and sent again after a refusal.
const MAX_ADAPTATIONS: usize = 8;
/// Hosted services ask that a longer answer be streamed.
const MAX_UNARY_TOKENS: u32 = 16_384;

pub struct Server {
    config: ServerConfig,
    endpoint: Endpoint,
    /// Replaced by an empty cell when it turns out to be out of date.
    catalogue: Mutex<Arc<OnceCell<Arc<Catalogue>>>>,
    /// What each model's refusals have taught.
    dialects: Mutex<HashMap<String, Dialect>>,
    /// The model that ECHO picked for each level, where the operator named none.
    picked: Mutex<[Option<String>; 3]>,
    /// Models that are listed like any other, and then refused to chat.
    cannot_chat: Mutex<HashSet<String>>,
}

/// A refusal, with the request that drew it.
struct Refused {
    fault: Fault,
    body: Option<Value>,
}

impl Server {
    pub fn new(mut config: ServerConfig) -> Self {
        let base_url = config.base_url.trim_end_matches('/').to_owned();
        // OpenAI's recent models take tools only through the Responses API.
        if config.api == Api::Compatible && Api::OpenAi.default_base_url() == Some(&base_url) {
            config.api = Api::OpenAi;
        }
        config.preset = config.preset.or(Preset::at(&base_url));
        let key = config.credential.key.clone();
        let endpoint = Endpoint { client: config.client.clone(), api: config.api, base_url, key };
        Self {
            config,
            endpoint,
            catalogue: Mutex::default(),
            dialects: Mutex::default(),
            picked: Mutex::default(),
            cannot_chat: Mutex::default(),
        }
    }

    fn is_hosted_service(&self) -> bool {
        self.config.api != Api::Compatible || self.config.preset.is_some_and(|it| it.is_hosted)
    }

    async fn fetch_catalogue(&self) -> Result<Catalogue, Fault> {
        Catalogue::fetch(&self.endpoint, !self.is_hosted_service(), self.config.window).await
    }

    async fn catalogue(&self) -> Result<Arc<Catalogue>, Fault> {
        let cell = self.catalogue.lock().clone();
        let fetch = || async { self.fetch_catalogue().await.map(Arc::new) };
        cell.get_or_try_init(fetch).await.cloned()
    }

    fn forget_catalogue(&self) {
        *self.catalogue.lock() = Arc::default();
    }

    fn configured_model(&self, level: Level) -> Option<&String> {
        level
            .cascade(Level::Prometheus)
            .find_map(|level| self.config.models[level as usize].as_ref())
    }

    /// The model picked earlier, as long as the server has it: a new download changes nothing.
    async fn pick_model(&self, level: Level, catalogue: &Catalogue) -> String {
        let lines = self.config.api.model_lines(level);
        // Without lines to go by, every level shares one pick.
        let level = if lines.is_empty() { Level::Zephyr } else { level };
        let key = format!("model {} {level}", self.endpoint.base_url);
        let in_memory = self.picked.lock()[level as usize].clone();
        let earlier = match in_memory {
            Some(model) => Some(model),
            None => self.config.notes.get(key.clone()).await,
        };
        let mut candidates: Vec<&Listed> =
            catalogue.models.iter().filter(|it| it.can_chat).collect();
        candidates.retain(|model| !self.cannot_chat.lock().contains(&model.id));
        candidates.sort_by_key(|model| model.is_remote);
        let same = candidates.iter().find(|model| Some(&model.id) == earlier.as_ref());
        let of_line =
            lines.iter().find_map(|line| candidates.iter().find(|it| it.id.contains(line)));
        let Some(model) = same.or(of_line).or(candidates.first()) else {
            // Its name may have misled, if it is the only one.
            let only = catalogue.serving("").map(|model| model.id.clone());
            return only.or(earlier).unwrap_or_else(|| "default".to_owned());
        };
        self.picked.lock()[level as usize] = Some(model.id.clone());
        if same.is_none() {
            self.config.notes.put(key, model.id.clone()).await;
        }
        model.id.clone()
    }

    fn dialect_key(&self, model: &str) -> String {
        format!("dialect {} {:?} {model}", self.endpoint.base_url, self.config.api)
    }

    async fn learnt_dialect(&self, model: &str) -> Dialect {
        if let Some(known) = self.dialects.lock().get(model) {
            return known.clone();
        }
        let stored = self.config.notes.get(self.dialect_key(model)).await;
        let stored: Dialect =
            stored.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
        self.dialects.lock().entry(model.to_owned()).or_insert(stored).clone()
    }

    async fn remember(&self, model: &str, learnt: &Dialect) {
        let durable = {
            let mut dialects = self.dialects.lock();
            let known = dialects.entry(model.to_owned()).or_default();
            known.extend(learnt);
            known.durable()
        };
        self.config.notes.put(self.dialect_key(model), to_json(&durable)).await;
    }

    /// What was learnt, with what the preset and the server's list say.
    fn whole_dialect(&self, learnt: &Dialect, listed: Option<&Listed>) -> Dialect {
        let mut dialect = self.config.preset.map(Preset::dialect).unwrap_or_default();
        dialect.extend(learnt);
        if let Some(listed) = listed {
            dialect.extend(&listed.dialect);
        }
        dialect
    }

    fn window_of(&self, listed: Option<&Listed>) -> u64 {
        let of_preset = self.config.preset.and_then(|preset| preset.window);
        let known = listed.and_then(|model| model.window).or(self.config.window).or(of_preset);
        known.unwrap_or(self.config.api.assumed_window())
    }

    fn adapter_and_url(&self, program: Program, dialect: &Dialect) -> (Adapter, String) {
        match self.config.api {
            Api::Anthropic => (messages::ADAPTER, self.endpoint.url("messages")),
            Api::Compatible if program == Program::Ollama => {
                (ollama::ADAPTER, self.endpoint.own_url("api/chat"))
            }
            Api::Compatible if !dialect.has(Quirk::ResponsesOnly) => {
                (chat::ADAPTER, self.endpoint.url("chat/completions"))
            }
            Api::Compatible | Api::OpenAi => (responses::ADAPTER, self.endpoint.url("responses")),
        }
    }

    async fn send_once(
        &self,
        request: Request<'_>,
        catalogue: &Catalogue,
        learnt: &Dialect,
        listener: &mut dyn Listener,
    ) -> Result<Step, Refused> {
        let Request { prompt, model, thinking, blobs, .. } = request;
        let listed = catalogue.serving(model);
        let dialect = self.whole_dialect(learnt, listed);
        let (adapter, url) = self.adapter_and_url(catalogue.program, &dialect);
        let is_taken = |file: &&Media| {
            let is_audio = file.mime.starts_with("audio/");
            (adapter.can_send)(file)
                && !dialect.has(if is_audio { Quirk::NoAudio } else { Quirk::NoImages })
        };
        let files: Vec<_> =
            prompt.contents.iter().flat_map(Content::media).filter(is_taken).collect();
        let media = transport::inline_media(files, blobs).await;
        // A stream that is still being written does not time out, however slow it is.
        let is_long = prompt.options.max_tokens.is_some_and(|limit| limit > MAX_UNARY_TOKENS);
        let streams = prompt.streamed
            || catalogue.program != Program::Unknown
            || dialect.has(Quirk::StreamSideJobs)
            || (self.config.api != Api::Compatible
                && (is_long || self.config.is_local == Some(true)));
        let job = Job {
            prompt,
            first_position: 0,
            model,
            thinking,
            streams,
            server: &self.endpoint.base_url,
            window: self.window_of(listed),
            max_output: listed.and_then(|model| model.max_output),
            dialect: &dialect,
            media: &media,
        };
        // The makers' own services read a special token in a text as text.
        let defuses = self.config.api.default_base_url() != Some(&self.endpoint.base_url);
        let body = BodyWriter { adapter: &adapter, url: &url, job, defuses };

        let post =
            transport::with_prompt(self.endpoint.client.post(&url), &body.extended(), prompt);
        let mut documents = match self.endpoint.send(post).await {
            Ok(documents) if catalogue.program == Program::Ollama => documents.by_line(),
            Ok(documents) => documents,
            Err(fault) => return Err(Refused { fault, body: Some(body.whole()) }),
        };
        let mut reader = (adapter.reader)(&job);
        let mut output = Output::default();
        // Nothing is sent again once a part of the reply may have been shown.
        let mut may_resend = true;
        let stop = async {
            while let Some(document) = documents.next().await? {
                let outcome = reader.read(&document, &mut output);
                output.report(listener).await;
                outcome?;
                may_resend = false;
            }
            reader.finish(&mut output)
        };
        let stop = stop.await;
        let stop =
            stop.map_err(|fault| Refused { fault, body: may_resend.then(|| body.whole()) })?;
        output.report(listener).await;
        Ok(output.into_step(adapter.author, model, stop))
    }

    /// Sends the request, and rewrites it for as long as each refusal shows what to change. What
    /// that teaches is kept only if the request then succeeds.
    async fn send_adapting(
        &self,
        request: Request<'_>,
        catalogue: &Catalogue,
        listener: &mut dyn Listener,
    ) -> Result<Step, Fault> {
        let mut learnt = self.learnt_dialect(request.model).await;
        let mut adaptations = 0;
        loop {
            let Refused { fault, body } =
                match self.send_once(request, catalogue, &learnt, listener).await {
                    Ok(step) if adaptations == 0 => return Ok(step),
                    Ok(step) => {
                        self.remember(request.model, &learnt).await;
                        return Ok(step);
                    }
                    Err(refused) => refused,
                };
            let can_adapt = body.is_some_and(|mut body| learnt.learn(&fault, &mut body));
            if !can_adapt || adaptations == MAX_ADAPTATIONS {
                return Err(fault);
            }
            adaptations += 1;
            let fault = request.credential.redact(fault);
            tracing::warn!(model = request.model, %fault, "sending the request again in the server's dialect");
        }
    }
}

#[async_trait]
impl Engine for Server {
    fn provider(&self) -> Provider {
        self.config.api.provider()
    }

    async fn model(&self, level: Level) -> Model {
        let catalogue = self.catalogue().await.unwrap_or_default();
        let id = match self.configured_model(level) {
            Some(id) => id.clone(),
            None => self.pick_model(level, &catalogue).await,
        };
        let listed = catalogue.serving(&id);
        let dialect = self.whole_dialect(&self.learnt_dialect(&id).await, listed);
        let seems_local = !self.is_hosted_service() && is_local_address(&self.endpoint.base_url);
        let is_remote = listed.is_some_and(|model| model.is_remote) || is_ollama_cloud(&id);
        let is_local = self.config.is_local.unwrap_or(seems_local) && !is_remote;
        Model {
            window: self.window_of(listed),
            max_request_bytes: self.config.api.max_request_bytes(),
            takes_tools: !dialect.has(Quirk::NoTools),
            default_price: listed.and_then(|model| model.price).or(is_local.then_some(Price::FREE)),
            is_local,
            id,
        }
    }

    /// A user's own keys are for another provider, and are never sent here.
    fn credentials(&self, _: &[Credential]) -> Vec<Credential> {
        vec![self.config.credential.clone()]
    }

    async fn generate(
        &self,
        request: Request<'_>,
        listener: &mut dyn Listener,
    ) -> Result<Step, Fault> {
        let catalogue = self.catalogue().await.unwrap_or_default();
        let mut outcome = self.send_adapting(request, &catalogue, listener).await;
        let is_picked = self.configured_model(Level::Zephyr).is_none();
        if is_picked
            && outcome.as_ref().is_err_and(|fault| fault.detail.contains("not support chat"))
        {
            self.cannot_chat.lock().insert(request.model.to_owned());
            let model = self.pick_model(Level::Zephyr, &catalogue).await;
            if model != request.model && catalogue.find(&model).is_some_and(|it| !it.is_remote) {
                outcome = self
                    .send_adapting(Request { model: &model, ..request }, &catalogue, listener)
                    .await;
            }
        }
        let is_outdated = match &outcome {
            Ok(_) => catalogue.serving(request.model).is_some_and(|it| it.is_window_provisional),
            // The server may have been restarted with another model, or a smaller window.
            Err(fault) => matches!(fault.kind, FaultKind::ModelMissing | FaultKind::TooLong),
        };
        if is_outdated {
            self.forget_catalogue();
        }
        outcome
    }

    async fn list_models(&self, _: &Credential) -> Result<Vec<String>, Fault> {
        let catalogue = self.fetch_catalogue().await?;
        let chat_models = catalogue.models.into_iter().filter(|model| model.can_chat);
        catalogue.refusal.map_or_else(|| Ok(chat_models.map(|model| model.id).collect()), Err)
    }
}
