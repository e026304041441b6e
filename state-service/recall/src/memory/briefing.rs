//! Chooses the memories that the model is given without asking.

use std::time::Duration;

use echo_store::{Json, Row, Space};
use jiff::SignedDuration;

use super::{AXIOM, Kind};
use crate::{Hit, MemoryId, Query, Result, Scope, Source, UserRecall, search::weigh_by_level};

const MOST_AXIOMS: u32 = 64;
const MOST_PREFERENCES: u32 = 16;
/// From this level on, a preference applies whatever the subject.
const SETTLED: u32 = 3;
const MOST_RELEVANT: usize = 5;
/// The first word of the answer waits for this.
const PATIENCE: Duration = Duration::from_millis(120);
const LEAST_SIMILARITY: f32 = 0.35;
/// A memory that scores under this share of the best one only shares a word by chance.
const LEAST_SHARE: f32 = 0.3;
/// Lifetimes are counted in days, so a use is not worth a write more often than this.
const USE_PRECISION: SignedDuration = SignedDuration::from_hours(24);

impl UserRecall {
    /// The axioms and the settled preferences, then the few memories that bear on `message`. A user
    /// who has no memory costs one query.
    pub async fn briefing(&self, message: &str) -> Result<Vec<Hit>> {
        let (mut briefing, has_others) = self.store.read(standing).await?;
        if has_others {
            let query = Query {
                patience: PATIENCE,
                least_similarity: LEAST_SIMILARITY,
                ..Query::new(message, Scope::Memories, MOST_RELEVANT + briefing.len())
            };
            let mut hits = self.matches(query).await?;
            let least = hits.first().map_or(0.0, |best| best.score * LEAST_SHARE);
            hits.retain(|hit| {
                hit.score >= least && briefing.iter().all(|given| given.source != hit.source)
            });
            weigh_by_level(&mut hits);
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
                    Row::take,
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

/// What is given with any message, and whether the user has other memories.
fn standing(space: Space<'_>) -> echo_store::Result<(Vec<Hit>, bool)> {
    let (db, user) = (space.db(), space.user());
    let sql = "SELECT count(*) FROM memories WHERE user = ? AND state = 'active'";
    let active: u64 = db.value(sql, &[&user])?;
    if active == 0 {
        return Ok((Vec::new(), false));
    }
    let read = |row: &mut Row| {
        let (text, created) = (row.take()?, row.take()?);
        let source = Source::Memory { memory: row.take()?, level: row.take()? };
        Ok(Hit { text, score: 1.0, created, source })
    };
    let axioms = db.all(
        "SELECT text, created, id, level FROM memories WHERE user = ? AND state = 'active'
           AND level = ? ORDER BY id DESC LIMIT ?",
        &[&user, &AXIOM, &MOST_AXIOMS],
        read,
    )?;
    let preferences = db.all(
        "SELECT text, created, id, level FROM memories WHERE user = ? AND state = 'active'
           AND level >= ? AND level < ? AND kind = ? ORDER BY level DESC, id DESC LIMIT ?",
        &[&user, &SETTLED, &AXIOM, &Kind::Preference, &MOST_PREFERENCES],
        read,
    )?;
    let given: Vec<Hit> = axioms.into_iter().rev().chain(preferences.into_iter().rev()).collect();
    let has_others = active > given.len() as u64;
    Ok((given, has_others))
}
