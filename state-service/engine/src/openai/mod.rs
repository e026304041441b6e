//! Servers that speak OpenAI's chat completions: llama.cpp, Ollama, vLLM and their like.

mod embeddings;
mod errors;
mod reader;
mod render;
mod special_tokens;
mod speech;

use std::{collections::HashMap, sync::Arc};

use async_trait::async_trait;
use echo_shared::level::Level;
use parking_lot::Mutex;
use reqwest::{Client, RequestBuilder};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::sync::OnceCell;

use crate::{
    Credential, Engine, Family, Fault, FaultKind, Listener, Model, Price, Request, Step,
    transport::{self, Documents, LISTING_TIMEOUT},
};
pub use embeddings::OpenAiEmbedder;
use reader::Reader;
pub use speech::SpeechServer;

/// For a server that does not say. `ECHO_MAX_CONTEXT_TOKENS` replaces it.
const ASSUMED_WINDOW: u64 = 32_768;
const MAX_REQUEST_BYTES: u64 = 64 << 20;

pub struct OpenAi {
    client: Client,
    base_url: String,
    models: [Option<String>; 3],
    credential: Credential,
    /// Replaced by an empty one when a fault shows that it is out of date.
    catalogue: Mutex<Arc<OnceCell<Vec<Served>>>>,
    lacks: Mutex<HashMap<String, Lacks>>,
}

/// What a model has said that it cannot take.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Lacks {
    media: bool,
    tools: bool,
    /// It wants `max_completion_tokens`.
    max_tokens: bool,
}

#[derive(Debug, Deserialize)]
struct Served {
    id: String,
    /// vLLM gives this.
    max_model_len: Option<u64>,
}

impl OpenAi {
    /// A level without a model of its own runs on another level's, or on the server's first.
    pub fn new(
        client: Client,
        base_url: &str,
        models: [Option<String>; 3],
        credential: Credential,
    ) -> Self {
        let base_url = base_url.trim_end_matches('/').to_owned();
        Self {
            client,
            base_url,
            models,
            credential,
            catalogue: Mutex::default(),
            lacks: Mutex::default(),
        }
    }

    async fn send(&self, request: RequestBuilder) -> Result<Documents, Fault> {
        let request = match &self.credential.key {
            Some(key) => request.bearer_auth(key.expose()),
            None => request,
        };
        transport::send(request, errors::classify_body).await
    }

    async fn get<T: DeserializeOwned>(&self, url: String) -> Result<T, Fault> {
        let documents = self.send(self.client.get(url).timeout(LISTING_TIMEOUT)).await?;
        serde_json::from_str(&documents.whole().await?).map_err(transport::unreadable)
    }

    async fn served(&self) -> Result<Vec<Served>, Fault> {
        #[derive(Deserialize)]
        struct Listing {
            data: Option<Vec<Served>>,
        }
        let listing: Listing = self.get(format!("{}/models", self.base_url)).await?;
        Ok(listing.data.unwrap_or_default())
    }

    /// llama.cpp gives the window that it really has on a route of its own.
    async fn llama_cpp_window(&self) -> Option<u64> {
        #[derive(Deserialize)]
        struct Properties {
            default_generation_settings: Generation,
        }
        #[derive(Deserialize)]
        struct Generation {
            n_ctx: u64,
        }
        let url = format!("{}/props", self.base_url.trim_end_matches("/v1"));
        let properties: Properties = self.get(url).await.ok()?;
        Some(properties.default_generation_settings.n_ctx).filter(|window| *window > 0)
    }

    async fn discover(&self) -> Result<Vec<Served>, Fault> {
        let mut served = match self.served().await {
            Err(fault) if fault.kind == FaultKind::Unavailable => return Err(fault),
            listed => listed.unwrap_or_default(),
        };
        if served.iter().any(|model| model.max_model_len.is_none()) {
            let window = self.llama_cpp_window().await;
            served
                .iter_mut()
                .for_each(|model| model.max_model_len = model.max_model_len.or(window));
        }
        Ok(served)
    }

    async fn generate_once(
        &self,
        request: Request<'_>,
        lacks: Lacks,
        listener: &mut dyn Listener,
    ) -> Result<Step, Fault> {
        let contents = if lacks.media { &[] } else { request.prompt.contents };
        let media = contents.iter().flat_map(|content| content.media());
        let media: Vec<_> = media.filter(|media| render::can_show(media)).collect();
        let media = transport::inline_media(media, request.blobs).await;
        let mut body = render::request(request.prompt, request.model, &media, lacks);
        special_tokens::defuse(&mut body);
        let url = format!("{}/chat/completions", self.base_url);
        let post = transport::with_prompt(self.client.post(url), &body, request.prompt);
        let mut documents = self.send(post).await?;
        let mut reader = Reader::new(request.model);
        while let Some(document) = documents.next().await? {
            reader.read(&document, listener).await?;
        }
        reader.finish()
    }
}

#[async_trait]
impl Engine for OpenAi {
    fn family(&self) -> Family {
        Family::OpenAi
    }

    async fn model(&self, level: Level) -> Model {
        let catalogue = self.catalogue.lock().clone();
        let served = catalogue.get_or_try_init(|| self.discover()).await;
        let served = served.map(Vec::as_slice).unwrap_or_default();
        let configured =
            level.cascade(Level::Prometheus).find_map(|level| self.models[level as usize].as_ref());
        let id =
            configured.or(served.first().map(|model| &model.id)).map_or("default", String::as_str);
        // llama.cpp serves its one model under any name.
        let entry = served.iter().find(|model| model.id == id || served.len() == 1);
        Model {
            id: id.to_owned(),
            window: entry.and_then(|model| model.max_model_len).unwrap_or(ASSUMED_WINDOW),
            max_request_bytes: MAX_REQUEST_BYTES,
            takes_tools: !self.lacks.lock().get(id).is_some_and(|lacks| lacks.tools),
            default_price: Price::default(),
        }
    }

    /// A user's own keys are Gemini's, and go nowhere else.
    fn credentials(&self, _: &[Credential]) -> Vec<Credential> {
        vec![self.credential.clone()]
    }

    async fn generate(
        &self,
        request: Request<'_>,
        listener: &mut dyn Listener,
    ) -> Result<Step, Fault> {
        // Without this, one picture would make a chat fail for ever on a model that has no eyes.
        let mut lacks = self.lacks.lock().get(request.model).copied().unwrap_or_default();
        loop {
            let fault = match self.generate_once(request, lacks, listener).await {
                Ok(step) => return Ok(step),
                Err(fault) => fault,
            };
            // The server may have been restarted with another model, or a smaller window.
            if matches!(fault.kind, FaultKind::ModelMissing | FaultKind::TooLong) {
                *self.catalogue.lock() = Arc::default();
            }
            let learnt = errors::lacks_named_in(&fault, lacks);
            if learnt == lacks {
                return Err(fault);
            }
            tracing::warn!(model = request.model, %fault, "going on without what the model cannot take");
            lacks = learnt;
            self.lacks.lock().insert(request.model.to_owned(), lacks);
        }
    }

    async fn list_models(&self, _: &Credential) -> Result<Vec<String>, Fault> {
        Ok(self.served().await?.into_iter().map(|model| model.id).collect())
    }
}
