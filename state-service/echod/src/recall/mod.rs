//! Search and memory, as the settings ask for them.

pub mod jobs;

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, ensure};
use clap::Args;
use echo_engine::{Embedder, OpenAiEmbedder, http_client};
use echo_local::{DEFAULT_EMBEDDING_MODEL, Hub, LocalEmbedder};
use echo_qdrant::Qdrant;
use echo_recall::{
    Recall,
    vectors::{InProcess, VectorIndex, mirror::Mirror},
};
use echo_shared::secret::Secret;
use url::Url;

use crate::settings::{OrOff, Settings, web_address};

#[derive(Args, Clone)]
pub struct RecallSettings {
    /// The embedding model: a hub name or a folder; or off, to search by words alone
    #[arg(long, env = "ECHO_EMBEDDINGS", default_value = DEFAULT_EMBEDDING_MODEL)]
    pub embeddings: OrOff<String>,

    /// Where downloaded models are kept [default: `models` in the data folder]
    #[arg(long, env = "ECHO_MODEL_CACHE")]
    model_cache: Option<PathBuf>,

    /// An OpenAI-compatible server that runs the embedding model (ends in /v1)
    #[arg(long, env = "ECHO_EMBEDDINGS_BASE_URL", value_parser = web_address)]
    pub embeddings_base_url: Option<Url>,

    /// The key of that server, if it wants one
    #[arg(long, env = "ECHO_EMBEDDINGS_API_KEY", hide_env_values = true)]
    pub embeddings_api_key: Option<Secret>,

    /// Qdrant's gRPC address, such as http://127.0.0.1:6334 [default: search in-process]
    #[arg(long, env = "ECHO_QDRANT_URL", value_parser = web_address)]
    pub qdrant_url: Option<Url>,

    /// The key of that server, if it wants one
    #[arg(long, env = "ECHO_QDRANT_API_KEY", hide_env_values = true)]
    pub qdrant_api_key: Option<Secret>,

    /// How long after a turn memories are drawn from what the user said; or off
    #[arg(long, env = "ECHO_DISTIL_AFTER_SECONDS", default_value = "600")]
    pub distil_after_seconds: OrOff<u32>,
}

impl RecallSettings {
    pub fn back_ends(&self) -> impl Iterator<Item = Url> {
        // Qdrant serves the same data over HTTP, on the port before its gRPC one.
        let qdrant_http = self.qdrant_url.clone().filter(|url| url.port() == Some(6334));
        let qdrant_http =
            qdrant_http.and_then(|mut url| url.set_port(Some(6333)).ok().map(|()| url));
        [self.embeddings_base_url.clone(), self.qdrant_url.clone(), qdrant_http]
            .into_iter()
            .flatten()
    }

    pub fn qdrant(&self) -> anyhow::Result<Option<Qdrant>> {
        let connect = |url: &Url| Qdrant::new(url.as_str(), self.qdrant_api_key.as_ref());
        Ok(self.qdrant_url.as_ref().map(connect).transpose()?)
    }
}

/// Where local models come from, and are kept.
pub fn hub(settings: &Settings) -> anyhow::Result<Hub> {
    model_cache(settings).map(Hub::new)
}

pub fn model_cache(settings: &Settings) -> anyhow::Result<PathBuf> {
    let in_data_dir = || anyhow::Ok(settings.data_dir()?.join("models"));
    settings.recall.model_cache.clone().map_or_else(in_data_dir, Ok)
}

/// Nothing is fetched, loaded or contacted before it is first used.
pub fn build(settings: &Settings) -> anyhow::Result<Recall> {
    let Some(embedder) = embedder(settings)? else { return Ok(Recall::default()) };
    let index: Arc<dyn VectorIndex> = match settings.recall.qdrant()? {
        Some(qdrant) => Arc::new(Mirror::new(qdrant)),
        None => Arc::new(InProcess::default()),
    };
    Ok(Recall::with_vectors(embedder, index))
}

pub fn embedder(settings: &Settings) -> anyhow::Result<Option<Arc<dyn Embedder>>> {
    let RecallSettings { embeddings, embeddings_base_url, embeddings_api_key, .. } =
        &settings.recall;
    let Some(model) = &embeddings.0 else { return Ok(None) };
    if let Some(url) = embeddings_base_url {
        let client =
            http_client().context("cannot set up HTTPS. Install the system's CA certificates")?;
        return Ok(Some(Arc::new(OpenAiEmbedder::new(
            client,
            url.as_str(),
            model,
            embeddings_api_key.clone(),
        ))));
    }
    let hub = hub(settings)?;
    ensure!(
        hub.accepts(model),
        "ECHO_EMBEDDINGS must be a hub name such as OWNER/NAME, a folder, or `off`"
    );
    Ok(Some(Arc::new(LocalEmbedder::new(hub, model))))
}
