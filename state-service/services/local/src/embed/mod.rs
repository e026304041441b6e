//! Sentence embeddings from a BERT-family sentence-transformers model.

mod bert;
mod pooling;
mod portable;
mod tokenizer;
mod unigram;
mod windows;

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::Path;

use echo_engine::{EncoderLayout, Pooling};
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::{Error, math};
pub(crate) use bert::ARCHITECTURES;
use bert::Bert;
use windows::Splitter;

/// Enough tokens to pay for a pass over the weights, few enough to stay in the cache.
const BATCH_TOKENS: usize = 192;
const QUERY_BYTES: usize = 1600;

pub struct EmbeddingModel {
    bert: Bert,
    splitter: Splitter,
    pooling: Pooling,
    background: ThreadPool,
    /// For one short text, as a search has. It neither waits for a batch nor gives way.
    urgent: ThreadPool,
}

impl EmbeddingModel {
    /// However many callers share the model, it computes on `threads` threads, and one more for queries.
    pub fn load(folder: &Path, threads: NonZeroUsize) -> Result<Self, Error> {
        let bert = Bert::load(folder)?;
        Ok(Self {
            pooling: pooling::read(folder)?,
            splitter: Splitter::load(folder, bert.max_tokens())?,
            background: math::background_pool("embed", threads)?,
            urgent: math::thread_pool("query", NonZeroUsize::MIN)?,
            bert,
        })
    }

    pub fn dimensions(&self) -> usize {
        self.bert.width()
    }

    /// How many tokens one vector covers at most.
    pub fn window_tokens(&self) -> usize {
        self.splitter.window
    }

    /// For each text, a unit vector for each of its windows: at least one, in reading order.
    /// A text's vectors do not depend on the texts that come with it.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<Vec<f32>>>, Error> {
        let is_query = matches!(texts, [text] if text.len() <= QUERY_BYTES);
        let threads = if is_query { &self.urgent } else { &self.background };
        threads.install(|| {
            let windows: Vec<Vec<Vec<u32>>> =
                texts.par_iter().map(|text| self.splitter.split(text)).collect::<Result<_, _>>()?;
            let counts: Vec<usize> = windows.iter().map(Vec::len).collect();

            let embedded: Vec<Vec<Vec<f32>>> = batches(windows.into_iter().flatten())
                .par_iter()
                .map(|batch| self.embed_batch(batch))
                .collect::<Result<_, _>>()?;

            let mut vectors = embedded.into_iter().flatten();
            let of_text = |count| vectors.by_ref().take(count).collect();
            Ok(counts.into_iter().map(of_text).collect())
        })
    }

    /// The tokens of each of the text's windows.
    pub fn tokenize(&self, text: &str) -> Result<Vec<Vec<u32>>, Error> {
        self.splitter.split(text)
    }

    /// A unit vector for each window that [`Self::tokenize`] gave.
    pub fn embed_windows(&self, windows: &[Vec<u32>]) -> Result<Vec<Vec<f32>>, Error> {
        self.background.install(|| self.embed_batch(windows))
    }

    /// Reads all the weights, for their digest.
    pub fn layout(&self) -> Result<EncoderLayout, Error> {
        Ok(EncoderLayout {
            digest: self.bert.portable.digest()?,
            width: self.dimensions(),
            layers: self.bert.depth(),
            heads: self.bert.heads,
            norm_epsilon: self.bert.norm_epsilon,
            pooling: self.pooling,
            tensors: self.bert.portable.layout(),
        })
    }

    /// A range of the numbers of the layout's tensors, which lie end to end.
    pub fn weights(&self, numbers: Range<usize>) -> Result<Vec<f32>, Error> {
        self.bert.portable.read(numbers)
    }

    pub fn vocabulary_rows(&self, tokens: &[u32]) -> Result<Vec<f32>, Error> {
        self.bert.vocabulary.look_up(tokens)
    }

    fn embed_batch(&self, batch: &[Vec<u32>]) -> Result<Vec<Vec<f32>>, Error> {
        let width = self.dimensions();
        let state = self.bert.forward(batch)?;
        let mut rest = state.as_slice();
        let pool = |tokens: &Vec<u32>| {
            let rows;
            (rows, rest) = rest.split_at(tokens.len() * width);
            pooling::apply(self.pooling, rows, width)
        };
        Ok(batch.iter().map(pool).collect())
    }
}

/// A batch has no padding, so sorting the windows by length would save nothing.
fn batches(windows: impl Iterator<Item = Vec<u32>>) -> Vec<Vec<Vec<u32>>> {
    let mut batches: Vec<Vec<Vec<u32>>> = Vec::new();
    for window in windows {
        match batches.last_mut() {
            Some(batch) if batch.iter().map(Vec::len).sum::<usize>() < BATCH_TOKENS => {
                batch.push(window);
            }
            _ => batches.push(vec![window]),
        }
    }
    batches
}
