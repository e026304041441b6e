//! Lets a user's browser embed that user's backlog, a leased batch at a time.
//!
//! The browser never names a passage: its vectors go to those of its lease, in their order.

mod check;

use std::{collections::HashMap, time::Duration};

use echo_engine::PortableEncoder;
use echo_store::{Space, jobs::NewJob};

pub use crate::leases::LEASE_DURATION;
use crate::{
    Corpus, Result, UserRecall,
    backlog::{self, BATCH_PASSAGES, Wanted},
    embedding::Semantics,
    jobs,
    leases::Work,
};
pub use check::Flaw;

pub const LEASES_PER_USER: usize = 4;

/// A batch, as a browser gets it.
pub struct Lease {
    pub id: String,
    pub passages: usize,
    /// The tokens of each window, as indexes into `rows`.
    pub windows: Vec<Vec<usize>>,
    /// The rows of the vocabulary table that the batch needs, in little-endian `f32`.
    pub rows: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Verdict {
    /// `cosine` is the lowest between a sampled vector and the server's own.
    Accepted {
        cosine: f32,
    },
    Refused(Flaw),
    /// It has expired or was answered, or it is not this user's.
    NoSuchLease,
}

/// Embeds what a browser has left undone by then. Its payload differs from that of [`jobs::embed`],
/// which would not be queued while an identical job waits.
pub fn takeover(delay: Duration) -> NewJob {
    NewJob { delay, ..NewJob::new(jobs::EMBED, &"takeover") }
}

impl UserRecall {
    /// Reserves up to `passages` of the backlog. `None` if there is nothing to give, if the user
    /// holds too many leases, or if no browser can run the model.
    pub async fn lease(&self, passages: u32) -> Result<Option<Lease>> {
        let Some((semantics, encoder)) = self.portable() else { return Ok(None) };
        let _turn = semantics.leasing.acquire().await;
        let held = semantics.leases.held_by(&self.store);
        if held.leases >= LEASES_PER_USER {
            return Ok(None);
        }
        let mut except = held.passages;
        except.extend_from_slice(&semantics.current_batch.lock());
        let wanted = Wanted {
            corpora: &Corpus::ALL,
            model: semantics.model(&self.store).await?.id,
            is_model_local: true,
            except,
            limit: passages.clamp(1, BATCH_PASSAGES),
        };
        let batch = self.store.read(move |space| backlog::next_batch(space, &wanted)).await?;
        if batch.passages.is_empty() {
            return Ok(None);
        }

        let work = Work { windows: encoder.tokenize(batch.texts).await?, passages: batch.passages };
        let (tokens, windows) = renumber(work.windows.iter().flatten());
        let rows = encoder.vocabulary_rows(tokens).await?;
        let passages = work.passages.len();
        let id = semantics.leases.grant(&self.store, work);
        Ok(Some(Lease { id, passages, windows, rows }))
    }

    /// Takes a vector for each window of a lease, in little-endian `f32`, and keeps all or none.
    pub async fn fulfil_lease(&self, id: &str, bytes: &[u8]) -> Result<Verdict> {
        let Some((semantics, encoder)) = self.portable() else { return Ok(Verdict::NoSuchLease) };
        let Some(work) = semantics.leases.answer(&self.store, id) else {
            return Ok(Verdict::NoSuchLease);
        };
        let checked = match check::vectors(encoder, self.store.world(), &work, bytes).await? {
            Ok(checked) => checked,
            Err(flaw) => {
                tracing::warn!(?flaw, "a browser's vectors were refused");
                self.release_lease(id).await?;
                return Ok(Verdict::Refused(flaw));
            }
        };
        let model = semantics.model(&self.store).await?.id;
        let cosine = checked.lowest_cosine;
        let write =
            move |space: Space<'_>| backlog::write(space, model, &work.passages, &checked.vectors);
        self.write_and_sync(write).await?;
        semantics.leases.end(&self.store, id);
        Ok(Verdict::Accepted { cosine })
    }

    /// Hands a batch back to the server at once. Returns whether the user held that lease.
    pub async fn release_lease(&self, id: &str) -> Result<bool> {
        let Some(semantics) = &self.semantics else { return Ok(false) };
        if !semantics.leases.end(&self.store, id) {
            return Ok(false);
        }
        self.store.write(|space| space.enqueue(&jobs::embed())).await?;
        Ok(true)
    }

    fn portable(&self) -> Option<(&Semantics, &dyn PortableEncoder)> {
        let semantics = self.semantics.as_deref()?;
        Some((semantics, semantics.embedder.portable()?))
    }
}

/// The distinct tokens, and the windows as indexes into them.
fn renumber<'a>(windows: impl Iterator<Item = &'a Vec<u32>>) -> (Vec<u32>, Vec<Vec<usize>>) {
    let mut tokens = Vec::new();
    let mut indexes = HashMap::new();
    let mut index_of = |token: &u32| {
        *indexes.entry(*token).or_insert_with(|| {
            tokens.push(*token);
            tokens.len() - 1
        })
    };
    let windows = windows.map(|window| window.iter().map(&mut index_of).collect()).collect();
    (tokens, windows)
}
