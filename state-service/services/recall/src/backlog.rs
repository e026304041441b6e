//! The passages that the model in use has not embedded yet.

use echo_shared::hash::Digest;
use echo_store::{Json, Result, Row, Space};

use crate::{Corpus, PassageId, vectors};

/// Enough to keep several cores busy. Another user's batch has to wait for it.
const BATCH_BYTES: usize = 16_000;
pub(crate) const BATCH_PASSAGES: u32 = 32;

pub(crate) struct Wanted {
    pub corpora: &'static [Corpus],
    pub model: i64,
    pub is_model_local: bool,
    pub except: Vec<PassageId>,
    pub limit: u32,
}

#[derive(Default)]
pub(crate) struct Batch {
    pub passages: Vec<Pending>,
    /// One for each passage.
    pub texts: Vec<String>,
}

/// A passage as it was when it was taken to be embedded.
#[derive(Clone, Copy)]
pub(crate) struct Pending {
    pub id: PassageId,
    text: Digest,
}

pub(crate) fn next_batch(space: Space<'_>, wanted: &Wanted) -> Result<Batch> {
    let Wanted { corpora, model, is_model_local, except, limit } = wanted;
    for corpus in *corpora {
        // Two ranges of the index, where `<>` would read all of it.
        let rows: Vec<(PassageId, String)> = space.db().all(
            "SELECT id, text FROM (
                 SELECT id, text FROM passages WHERE user = ?1 AND shelf = ?2 AND model < ?3
                 UNION ALL SELECT id, text FROM passages WHERE user = ?1 AND shelf = ?2 AND model > ?3)
             WHERE id NOT IN (SELECT value FROM json_each(?6))
               AND (?5 OR id NOT IN (SELECT passage FROM local_only_passages WHERE user = ?1)
                      AND id NOT IN (SELECT passage FROM unclaimed_passages WHERE user = ?1))
             LIMIT ?4",
            &[&space.user(), corpus, model, limit, is_model_local, &Json(except)],
            |row| Ok((row.take()?, row.take()?)),
        )?;
        if !rows.is_empty() {
            return Ok(within_size(rows));
        }
    }
    Ok(Batch::default())
}

/// The first passage is taken whatever its size.
fn within_size(rows: Vec<(PassageId, String)>) -> Batch {
    let mut batch = Batch::default();
    let mut bytes = 0;
    for (id, text) in rows {
        bytes += text.len();
        if bytes > BATCH_BYTES && !batch.passages.is_empty() {
            break;
        }
        batch.passages.push(Pending { id, text: Digest::of(&text) });
        batch.texts.push(text);
    }
    batch
}

/// Gives each passage its vectors, unless it was erased or rewritten since it was taken.
pub(crate) fn write(
    space: Space<'_>,
    model: i64,
    passages: &[Pending],
    embedded: &[Vec<Vec<f32>>],
) -> Result<()> {
    for (passage, windows) in passages.iter().zip(embedded) {
        let sql = "SELECT text FROM passages WHERE id = ? AND user = ?";
        let text = space.db().optional(sql, &[&passage.id, &space.user()], Row::take::<String>)?;
        if text.map(Digest::of) == Some(passage.text) {
            vectors::write(space, model, passage.id, windows)?;
        }
    }
    Ok(())
}
