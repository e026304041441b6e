//! Gives passages their vectors, and queries theirs.

use std::{sync::Arc, time::Duration};

use echo_engine::{EmbedError, Embedder};
use echo_shared::hash::Digest;
use echo_store::{Space, UserStore};
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use tokio::sync::{OnceCell, Semaphore};

use crate::{
    Corpus, PassageId, Result, UserRecall,
    backlog::{self, BATCH_PASSAGES, Wanted},
    leases::Leases,
    vectors::{Model, VectorIndex},
};

const QUERY_CHARS: usize = 400;
const SHORTLISTED: usize = 2048;
const QUERIES_AT_ONCE: usize = 4;

pub(crate) struct Semantics {
    pub embedder: Arc<dyn Embedder>,
    pub index: Arc<dyn VectorIndex>,
    model: OnceCell<Model>,
    /// One batch at a time, in order of arrival, so that no passage is embedded twice and no user
    /// starves.
    batch: Semaphore,
    /// What the server is embedding, which is not worth leasing.
    pub current_batch: Mutex<Vec<PassageId>>,
    pub leases: Leases,
    /// One lease is prepared at a time, so that no two hold the same passage.
    pub leasing: Semaphore,
    queries: Arc<Semaphore>,
    /// The vectors of texts that are in no index, which are made one at a time.
    pub shortlisted: Cache<Digest, Arc<[f32]>>,
    pub shortlisting: Semaphore,
}

impl Semantics {
    pub fn new(embedder: Arc<dyn Embedder>, index: Arc<dyn VectorIndex>) -> Self {
        let queries = Arc::new(Semaphore::new(QUERIES_AT_ONCE));
        Self {
            embedder,
            index,
            model: OnceCell::new(),
            batch: Semaphore::new(1),
            current_batch: Mutex::default(),
            leases: Leases::default(),
            leasing: Semaphore::new(1),
            queries,
            shortlisted: Cache::new(SHORTLISTED),
            shortlisting: Semaphore::new(1),
        }
    }

    pub async fn model(&self, store: &UserStore) -> Result<&Model> {
        self.model.get_or_try_init(|| Model::named(store, self.embedder.model())).await
    }

    /// The query's vector, or `None` on timeout. A model that was still loading goes on, and serves
    /// the next query.
    pub async fn embed_query(&self, query: &str, max_wait: Duration) -> Result<Option<Vec<f32>>> {
        let text = echo_shared::first_chars(query, QUERY_CHARS).to_owned();
        let embedder = self.embedder.clone();
        let embedding = async {
            let slot = self.queries.clone().acquire_owned().await;
            echo_tasks::spawn(async move {
                let _slot = slot;
                embedder.embed(vec![text]).await
            })
            .await
        };
        match tokio::time::timeout(max_wait, embedding).await {
            Ok(Ok(vectors)) => Ok(vectors?.into_iter().flatten().next()),
            _ => Ok(None),
        }
    }
}

/// What one round of background embedding found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Embedded {
    /// There may be more.
    OneBatch,
    /// Browsers have the rest, and the first of their leases ends after this long.
    AllButLeased(Duration),
    All,
}

impl UserRecall {
    /// Embeds a batch that the model in use has not seen, and returns whether there was one. It is
    /// for a caller who waits, so it also takes what a browser is working on.
    pub async fn embed_some(&self, corpora: &'static [Corpus]) -> Result<bool> {
        let Some(semantics) = &self.semantics else { return Ok(false) };
        let turn = semantics.batch.acquire().await;
        let found_some = self.embed_batch(semantics, corpora, Vec::new()).await?;
        drop(turn);
        semantics.index.sync(&self.store, semantics.model(&self.store).await?).await?;
        Ok(found_some)
    }

    /// Embeds a batch that no browser is working on.
    pub async fn embed_unleased(&self) -> Result<Embedded> {
        let Some(semantics) = &self.semantics else { return Ok(Embedded::All) };
        let turn = semantics.batch.acquire().await;
        let leased = semantics.leases.held_by(&self.store);
        let found_some = self.embed_batch(semantics, &Corpus::ALL, leased.passages).await?;
        drop(turn);
        semantics.index.sync(&self.store, semantics.model(&self.store).await?).await?;
        Ok(match leased.first_ends_in {
            _ if found_some => Embedded::OneBatch,
            Some(wait) => Embedded::AllButLeased(wait),
            None => Embedded::All,
        })
    }

    async fn embed_batch(
        &self,
        semantics: &Semantics,
        corpora: &'static [Corpus],
        except: Vec<PassageId>,
    ) -> Result<bool> {
        let model = semantics.model(&self.store).await?.id;
        let is_model_local = semantics.embedder.is_local();
        let wanted = Wanted { corpora, model, is_model_local, except, limit: BATCH_PASSAGES };
        let batch = self.store.read(move |space| backlog::next_batch(space, &wanted)).await?;
        if batch.passages.is_empty() {
            return Ok(false);
        }
        *semantics.current_batch.lock() = batch.passages.iter().map(|passage| passage.id).collect();
        let embedded = semantics.embedder.embed(batch.texts).await?;
        if embedded.len() != batch.passages.len() {
            return Err(EmbedError("the model left texts out. Choose another".into()).into());
        }
        let write =
            move |space: Space<'_>| backlog::write(space, model, &batch.passages, &embedded);
        self.store.write(write).await?;
        semantics.current_batch.lock().clear();
        Ok(true)
    }
}
