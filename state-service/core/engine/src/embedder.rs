//! Models that turn text into vectors.

use std::{ops::Range, sync::Arc};

use async_trait::async_trait;
use echo_shared::hash::Digest;
use serde::Serialize;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct EmbedError(pub String);

#[async_trait]
pub trait Embedder: Send + Sync {
    /// Vectors of different models cannot be compared, so this is stored with them.
    fn model(&self) -> &str;

    /// Whether [`Embedder::embed`] would answer without first fetching or loading a model.
    fn is_ready(&self) -> bool;

    /// Whether it runs on the operator's own machines. If not, it is given nothing local only.
    fn is_local(&self) -> bool {
        true
    }

    /// For each text, one normalised vector for each window of the model that it fills.
    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<Vec<f32>>>, EmbedError>;

    /// The model in parts, if ECHO has its weights.
    fn portable(&self) -> Option<&dyn PortableEncoder> {
        None
    }
}

/// A BERT encoder in the parts that another machine needs to compute the same vectors. Numbers are
/// given as the bytes of little-endian `f32`.
#[async_trait]
pub trait PortableEncoder: Send + Sync {
    async fn layout(&self) -> Result<Arc<EncoderLayout>, EmbedError>;

    /// A range of the numbers of the layout's tensors, which lie end to end.
    async fn weights(&self, numbers: Range<usize>) -> Result<Vec<u8>, EmbedError>;

    /// For each text, the tokens of each of its windows.
    async fn tokenize(&self, texts: Vec<String>) -> Result<Vec<Vec<Vec<u32>>>, EmbedError>;

    /// The rows of these tokens in the vocabulary table, which is too large to send whole.
    async fn vocabulary_rows(&self, tokens: Vec<u32>) -> Result<Vec<u8>, EmbedError>;

    /// A normalised vector for each window of tokens.
    async fn embed_windows(&self, windows: Vec<Vec<u32>>) -> Result<Vec<Vec<f32>>, EmbedError>;
}

#[derive(Debug, Clone)]
pub struct EncoderLayout {
    /// Of all the weights.
    pub digest: Digest,
    pub width: usize,
    pub layers: usize,
    pub heads: usize,
    pub norm_epsilon: f32,
    pub pooling: Pooling,
    pub tensors: Vec<TensorLayout>,
}

#[derive(Debug, Clone)]
pub struct TensorLayout {
    pub name: String,
    pub rows: usize,
    pub columns: usize,
}

/// How the vectors of a window's tokens become one.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Pooling {
    Mean,
    Max,
    FirstToken,
}
