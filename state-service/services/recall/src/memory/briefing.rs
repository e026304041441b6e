//! Chooses the memories that the model is given without asking.

use std::time::Duration;

use echo_store::{Json, Row, Space};
use jiff::{SignedDuration, Timestamp};

use super::{AXIOM, Kind};
use crate::{Hit, MemoryId, Query, Result, Scope, Source, UserRecall, search::weigh_by_level};

/// Up to here the model gets every memory, since no search links "vegetarian" to "a restaurant".
const FEW: usize = 50;
const FEW_BYTES: usize = 10_000;
/// About what the model is sent of a memory, beside its text.
const HEADING_BYTES: usize = 100;
const MAX_AXIOMS: u32 = 64;
const MAX_PREFERENCES: u32 = 16;
/// From this level on, a memory is no guess, and a preference applies whatever the subject.
const SETTLED: u32 = 3;
const MAX_RELEVANT: usize = 5;
/// The first word of the answer waits for this.
const TIMEOUT: Duration = Duration::from_millis(120);
const MIN_SIMILARITY: f32 = 0.35;
/// A memory that scores under this share of the best one only shares a word by chance.
const MIN_SHARE: f32 = 0.3;
/// Lifetimes are counted in days, so a use is not worth a write more often than this.
const USE_PRECISION: SignedDuration = SignedDuration::from_hours(24);

impl UserRecall {
    /// Every memory, if they are few and fit in `room` bytes; otherwise a selection for `message`.
    /// Being given counts as a use, except for a guess that does not bear on the message.
    pub async fn briefing(&self, message: &str, room: usize) -> Result<Vec<Hit>> {
        let sees_local_only = self.reader.sees_local_only();
        let stale_before = self.store.world().now() - USE_PRECISION;
        let read = self.store.read(move |space| {
            space.db().read_together(|| {
                Ok((
                    all_if_few(space, sees_local_only, room)?,
                    any_unused_since(space, stale_before)?,
                ))
            })
        });
        let (all, any_is_stale) = read.await?;
        let Some(all) = all else {
            let selection = self.selection(message).await?;
            return self.mark_used(&selection).await.map(|()| selection);
        };
        if !any_is_stale {
            return Ok(all);
        }
        let is_settled =
            |hit: &&Hit| matches!(hit.source, Source::Memory { level, .. } if level >= SETTLED);
        let mut used: Vec<Hit> = all.iter().filter(is_settled).cloned().collect();
        if used.len() < all.len() {
            used.extend(self.selection(message).await?);
        }
        self.mark_used(&used).await.map(|()| all)
    }

    /// The axioms and the settled preferences, then the few memories that bear on `message`.
    async fn selection(&self, message: &str) -> Result<Vec<Hit>> {
        let sees_local_only = self.reader.sees_local_only();
        let (mut briefing, has_others) =
            self.store.read(move |space| standing(space, sees_local_only)).await?;
        if has_others {
            let query = Query {
                max_wait: TIMEOUT,
                least_similarity: MIN_SIMILARITY,
                ..Query::new(message, Scope::Memories, MAX_RELEVANT + briefing.len())
            };
            let mut hits = self.matches(query).await?;
            let least = hits.first().map_or(0.0, |best| best.score * MIN_SHARE);
            hits.retain(|hit| {
                hit.score >= least && briefing.iter().all(|given| given.source != hit.source)
            });
            weigh_by_level(&mut hits);
            briefing.extend(hits.into_iter().take(MAX_RELEVANT));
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
fn standing(space: Space<'_>, sees_local_only: bool) -> echo_store::Result<(Vec<Hit>, bool)> {
    let db = space.db();
    let user = space.user();
    let sql = "SELECT count(*) FROM memories WHERE user = ? AND state = 'active'";
    let active: u64 = db.value(sql, &[&user])?;
    if active == 0 {
        return Ok((Vec::new(), false));
    }
    let axioms = db.all(
        "SELECT text, created, id, level FROM memories WHERE user = ? AND state = 'active'
           AND level = ? AND (? OR NOT local_only) ORDER BY id DESC LIMIT ?",
        &[&user, &AXIOM, &sees_local_only, &MAX_AXIOMS],
        read_memory,
    )?;
    let preferences = db.all(
        "SELECT text, created, id, level FROM memories WHERE user = ? AND state = 'active'
           AND level >= ? AND level < ? AND kind = ? AND (? OR NOT local_only)
         ORDER BY level DESC, id DESC LIMIT ?",
        &[&user, &SETTLED, &AXIOM, &Kind::Preference, &sees_local_only, &MAX_PREFERENCES],
        read_memory,
    )?;
    let given: Vec<Hit> = axioms.into_iter().rev().chain(preferences.into_iter().rev()).collect();
    let has_others = active > given.len() as u64;
    Ok((given, has_others))
}

fn any_unused_since(space: Space<'_>, time: Timestamp) -> echo_store::Result<bool> {
    let sql =
        "SELECT EXISTS (SELECT 1 FROM memories WHERE user = ? AND state = 'active' AND used < ?)";
    space.db().value(sql, &[&space.user(), &time])
}

fn all_if_few(
    space: Space<'_>,
    sees_local_only: bool,
    room: usize,
) -> echo_store::Result<Option<Vec<Hit>>> {
    let memories = space.db().all(
        "SELECT text, created, id, level FROM memories WHERE user = ? AND state = 'active'
           AND (? OR NOT local_only) ORDER BY level DESC, id LIMIT ?",
        &[&space.user(), &sees_local_only, &(FEW + 1)],
        read_memory,
    )?;
    let bytes: usize = memories.iter().map(|memory| HEADING_BYTES + memory.text.len()).sum();
    Ok((memories.len() <= FEW && bytes <= room.min(FEW_BYTES)).then_some(memories))
}

fn read_memory(row: &mut Row) -> echo_store::Result<Hit> {
    let text = row.take()?;
    let created = row.take()?;
    let source = Source::Memory { memory: row.take()?, level: row.take()? };
    Ok(Hit { text, score: 1.0, created, source })
}
