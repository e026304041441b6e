//! Gemini as an engine.

use async_trait::async_trait;
use echo_engine::{
    Content, Credential, Engine, Fault, FaultKind, Listener, Model, Provider, Request, Step, Voice,
};
use echo_shared::{gemini::generate_url, level::Level};
use serde::Deserialize;

use super::{
    client::Gemini,
    files::{Copies, FileService},
    models::{MAX_REQUEST_BYTES, PROVIDER, WINDOW, default_model},
    reader::Reader,
    render::{self, MediaSources},
};
use crate::transport::{self, LISTING_TIMEOUT};

const MAX_CONTINUATIONS: usize = 16;
const NO_FREE_GROUNDING: &str =
    "A free key may not include web search: turn billing on, or set ECHO_SEARXNG_URL.";

impl Gemini {
    async fn write(
        &self,
        request: Request<'_>,
        copies: &Copies,
        listener: &mut dyn Listener,
    ) -> Result<Step, Fault> {
        let Request { prompt, model, thinking, credential, blobs } = request;
        let media: Vec<_> = prompt.contents.iter().flat_map(Content::inline_media).collect();
        let inline = transport::inline_media(media, blobs).await;
        let history = render::History::of(prompt, &MediaSources { inline, copies });
        let mut body = render::request(prompt, thinking, &history);
        let url = generate_url(&self.base_url, model, prompt.streamed);

        // A long answer comes in several replies. Each is asked for with the last one's token.
        let mut reader = Reader::new(model, prompt.options.grounding);
        for _ in 0..MAX_CONTINUATIONS {
            let request = transport::with_prompt(self.client.post(&url), &body, prompt);
            let mut documents = self.send(request, credential).await?;
            reader.start_reply();
            while let Some(document) = documents.next().await? {
                reader.read(&document, self.world.now(), listener).await?;
            }
            match reader.continuation() {
                Some(token) if body.continuation_token.as_ref() != Some(&token) => {
                    body.continuation_token = Some(token);
                }
                _ => break,
            }
        }
        reader.finish()
    }
}

#[async_trait]
impl Engine for Gemini {
    fn provider(&self) -> Provider {
        PROVIDER
    }

    async fn model(&self, level: Level) -> Model {
        // Another model gets its level's price, so that the daily cap holds without a setting.
        let (default_id, default_price) = default_model(level);
        Model {
            id: self.models[level as usize].as_deref().unwrap_or(default_id).to_owned(),
            window: WINDOW,
            max_request_bytes: MAX_REQUEST_BYTES,
            takes_tools: true,
            default_price: Some(default_price),
            is_local: false,
        }
    }

    fn credentials(&self, own: &[Credential]) -> Vec<Credential> {
        self.credentials_for(own)
    }

    fn voice(&self) -> Option<&dyn Voice> {
        Some(self)
    }

    async fn generate(
        &self,
        request: Request<'_>,
        listener: &mut dyn Listener,
    ) -> Result<Step, Fault> {
        let files =
            FileService { gemini: self, credential: request.credential, blobs: request.blobs };
        let is_grounded = request.prompt.options.grounding.is_some();
        let mut refusals = 0;
        loop {
            let copies = files.copies(request.prompt, listener).await?;
            match self.write(request, &copies, listener).await {
                // The service names one lost file at a time.
                Err(fault)
                    if refusals < copies.len() && files.forget_refused(&copies, &fault).await =>
                {
                    refusals += 1
                }
                // The error itself gives no reason.
                Err(fault) if fault.kind == FaultKind::Throttled && is_grounded => {
                    return Err(fault.kind.because(format!("{NO_FREE_GROUNDING} {fault}")));
                }
                outcome => return outcome,
            }
        }
    }

    async fn list_models(&self, credential: &Credential) -> Result<Vec<String>, Fault> {
        #[derive(Deserialize)]
        struct Listing {
            #[serde(default)]
            models: Vec<Entry>,
        }
        #[derive(Deserialize)]
        struct Entry {
            name: String,
        }

        let url = format!("{}/v1beta/models?pageSize=1000", self.base_url.trim_end_matches('/'));
        let documents =
            self.send(self.client.get(url).timeout(LISTING_TIMEOUT), credential).await?;
        let listing: Listing =
            serde_json::from_str(&documents.whole().await?).map_err(transport::unreadable)?;
        let names = listing.models.iter().map(|entry| entry.name.trim_start_matches("models/"));
        Ok(names.map(str::to_owned).collect())
    }
}
