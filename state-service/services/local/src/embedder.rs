//! The in-process model as an [`Embedder`]. It is fetched and loaded when it is first needed.

use std::{num::NonZeroUsize, ops::Range, sync::Arc};

use async_trait::async_trait;
use echo_engine::{EmbedError, Embedder, EncoderLayout, PortableEncoder};
use echo_tasks::spawn_blocking;
use tokio::sync::OnceCell;

use crate::{EmbeddingModel, Error, Hub, ModelKind, Progress};

const BYTES_BETWEEN_LOG_LINES: u64 = 50_000_000;

pub struct LocalEmbedder {
    hub: Hub,
    name: String,
    model: OnceCell<Arc<EmbeddingModel>>,
    layout: OnceCell<Arc<EncoderLayout>>,
}

impl LocalEmbedder {
    /// `name` is a hub name or a folder.
    pub fn new(hub: Hub, name: &str) -> Self {
        Self { hub, name: name.to_owned(), model: OnceCell::new(), layout: OnceCell::new() }
    }

    /// Runs `work` on a blocking thread, once the model is loaded.
    async fn with_model<T: Send + 'static>(
        &self,
        work: impl FnOnce(&EmbeddingModel) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, EmbedError> {
        let model = self.model.get_or_try_init(|| self.load()).await?.clone();
        spawn_blocking(move || work(&model)).await.map_err(failure)?.map_err(failure)
    }

    async fn load(&self) -> Result<Arc<EmbeddingModel>, EmbedError> {
        let mut logged = None;
        let log = |Progress { file, received, total }: Progress<'_>| {
            let step = Some(received / BYTES_BETWEEN_LOG_LINES);
            if std::mem::replace(&mut logged, step) != step {
                let mb = received / 1_000_000;
                let of_mb = total.map(|total| total / 1_000_000);
                tracing::info!(
                    model = self.name,
                    file,
                    mb,
                    of_mb,
                    "downloading the embedding model"
                );
            }
        };
        let folder =
            self.hub.fetch(&self.name, ModelKind::Embedding, log).await.map_err(failure)?;
        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let model = spawn_blocking(move || EmbeddingModel::load(&folder, cores));
        let model = model.await.map_err(failure)?.map_err(failure)?;
        tracing::info!(model = self.name, "the embedding model is loaded");
        Ok(Arc::new(model))
    }
}

#[async_trait]
impl Embedder for LocalEmbedder {
    fn model(&self) -> &str {
        &self.name
    }

    fn is_ready(&self) -> bool {
        self.model.initialized()
    }

    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<Vec<f32>>>, EmbedError> {
        self.with_model(move |model| {
            let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
            model.embed(&texts)
        })
        .await
    }

    fn portable(&self) -> Option<&dyn PortableEncoder> {
        Some(self)
    }
}

#[async_trait]
impl PortableEncoder for LocalEmbedder {
    async fn layout(&self) -> Result<Arc<EncoderLayout>, EmbedError> {
        let read = || self.with_model(|model| model.layout().map(Arc::new));
        self.layout.get_or_try_init(read).await.cloned()
    }

    async fn weights(&self, numbers: Range<usize>) -> Result<Vec<u8>, EmbedError> {
        self.with_model(move |model| model.weights(numbers).map(little_endian)).await
    }

    async fn tokenize(&self, texts: Vec<String>) -> Result<Vec<Vec<Vec<u32>>>, EmbedError> {
        self.with_model(move |model| texts.iter().map(|text| model.tokenize(text)).collect()).await
    }

    async fn vocabulary_rows(&self, tokens: Vec<u32>) -> Result<Vec<u8>, EmbedError> {
        self.with_model(move |model| model.vocabulary_rows(&tokens).map(little_endian)).await
    }

    async fn embed_windows(&self, windows: Vec<Vec<u32>>) -> Result<Vec<Vec<f32>>, EmbedError> {
        self.with_model(move |model| model.embed_windows(&windows)).await
    }
}

fn little_endian(numbers: Vec<f32>) -> Vec<u8> {
    numbers.into_iter().flat_map(f32::to_le_bytes).collect()
}

fn failure(cause: impl std::fmt::Display) -> EmbedError {
    EmbedError(format!("{cause} (ECHO_EMBEDDINGS names the model; `off` searches by words alone)"))
}
