//! Chooses the memories that the model is given without asking.

use std::time::Duration;

use echo_store::{Json, Space};
use jiff::SignedDuration;

use super::AXIOM;
use crate::{Hit, MemoryId, Query, Result, Scope, Source, UserRecall};

const MOST_AXIOMS: u32 = 64;
const MOST_RELEVANT: usize = 5;
/// The first word of the answer waits for this.
const PATIENCE: Duration = Duration::from_millis(120);
const LEAST_SIMILARITY: f32 = 0.35;
/// A memory that scores under this share of the best one only shares a word by chance.
const LEAST_SHARE: f32 = 0.3;
/// Lifetimes are counted in days, so a use is not worth a write more often than this.
const USE_PRECISION: SignedDuration = SignedDuration::from_hours(24);

impl UserRecall {
    /// The axioms, then the few memories that bear on `message`. A user who has no memory costs
    /// one query.
    pub async fn briefing(&self, message: &str) -> Result<Vec<Hit>> {
        let (mut briefing, has_others) = self.store.read(axioms).await?;
        if has_others {
            let query = Query {
                patience: PATIENCE,
                least_similarity: LEAST_SIMILARITY,
                ..Query::new(message, Scope::Memories, MOST_RELEVANT + briefing.len())
            };
            let mut hits = self.search(query).await?;
            let least = hits.first().map_or(0.0, |best| best.score * LEAST_SHARE);
            hits.retain(|hit| {
                hit.score >= least && briefing.iter().all(|axiom| axiom.source != hit.source)
            });
            briefing.extend(hits.into_iter().take(MOST_RELEVANT));
        }
        Ok(briefing)
    }

    /// Keeps the memories that the model was shown from being archived.
    pub async fn mark_used(&self, shown: &[Hit]) -> Result<()> {
        let ids: Vec<MemoryId> = shown.iter().filter_map(Hit::memory).collect();
        if ids.is_empty() {
            return Ok(());
        }
        let now = self.store.world().now();
        let stale: Vec<MemoryId> = self
            .store
            .read(move |space| {
                space.db().all(
                    "SELECT memories.id FROM json_each(?) CROSS JOIN memories ON memories.id = value
                     WHERE +user = ? AND used < ?",
                    &[&Json(ids), &space.user(), &(now - USE_PRECISION)],
                    echo_store::Row::take,
                )
            })
            .await?;
        if !stale.is_empty() {
            let sql = "UPDATE memories SET used = ? WHERE id IN (SELECT value FROM json_each(?))";
            self.store.write(move |space| space.db().execute(sql, &[&now, &Json(stale)])).await?;
        }
        Ok(())
    }
}

/// The newest axioms, in the order they were given, and whether the user has other memories.
fn axioms(space: Space<'_>) -> echo_store::Result<(Vec<Hit>, bool)> {
    let mut axioms = space.db().all(
        "SELECT text, created, id, level FROM memories WHERE user = ? AND state = 'active'
         ORDER BY level DESC, id DESC LIMIT ? + 1",
        &[&space.user(), &MOST_AXIOMS],
        |row| {
            let (text, created) = (row.take()?, row.take()?);
            let source = Source::Memory { memory: row.take()?, level: row.take()? };
            Ok(Hit { text, score: 1.0, created, source })
        },
    )?;
    let read = axioms.len();
    axioms.retain(|hit| matches!(hit.source, Source::Memory { level: AXIOM, .. }));
    axioms.truncate(MOST_AXIOMS as usize);
    axioms.reverse();
    let has_others = read > axioms.len();
    Ok((axioms, has_others))
}
