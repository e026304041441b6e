//! Scores messages in their setting: what was said around them, and when.

use std::{collections::HashMap, ops::Range};

use echo_store::{ChatId, Json, Result, Row, Space};
use jiff::{SignedDuration, Timestamp};

use super::{CANDIDATES, evidence::Evidence};
use crate::PassageId;

/// The share of its evidence that a message lends, by its distance.
const LENDERS: [(i64, f32); 4] = [(-2, 0.5), (-1, 0.7), (1, 0.5), (2, 0.3)];
/// A question lends more to the message that answers it.
const TO_ANSWER: f32 = 0.9;
const REACH: i64 = 2;

/// What a message gains by being from a period that the question names.
const DATE_WEIGHT: f32 = 0.3;
/// Things are often told some days after they happen.
const TOLD_LATER: SignedDuration = SignedDuration::from_hours(7 * 24);

struct Said {
    passage: PassageId,
    asks: bool,
    created: Timestamp,
}

pub fn score(
    space: Space<'_>,
    evidence: &Evidence,
    periods: &[Range<Timestamp>],
) -> Result<Vec<(PassageId, f32)>> {
    let mut candidates = evidence.candidates();
    for period in periods {
        candidates.extend(space.db().all(
            "SELECT id FROM passages WHERE user = ? AND shelf = 'turns' AND created >= ? AND created < ? LIMIT ?",
            &[&space.user(), &period.start, &period.end, &(CANDIDATES / periods.len())],
            Row::take::<PassageId>,
        )?);
    }

    let mut places: HashMap<(ChatId, i64), Vec<Said>> = HashMap::new();
    space.db().each(
        "SELECT DISTINCT near.chat, near.position, near.id, near.asks, near.created
         FROM json_each(?1) CROSS JOIN passages AS own ON own.id = value
         CROSS JOIN passages AS near INDEXED BY passages_of_chat ON near.chat = own.chat
           AND near.shelf = 'turns' AND near.position BETWEEN own.position - ?2 AND own.position + ?2",
        &[&Json(candidates), &REACH],
        |row| {
            let (place, passage) = ((row.take()?, row.take()?), row.take()?);
            if evidence.allows(passage) {
                places.entry(place).or_default().push(Said { passage, asks: row.take()?, created: row.take()? });
            }
            Ok(())
        },
    )?;

    let mut scored = Vec::new();
    for ((chat, position), passages) in &places {
        let lent_at = |(offset, share): (i64, f32)| {
            let lenders = places.get(&(*chat, position + offset)).into_iter().flatten();
            lenders.map(move |lender| {
                (lender.passage, if offset == -1 && lender.asks { TO_ANSWER } else { share })
            })
        };
        let neighbours: Vec<(PassageId, f32)> = LENDERS.into_iter().flat_map(lent_at).collect();
        for Said { passage, created, .. } in passages {
            let dated =
                periods.iter().map(|period| timeliness(period, *created)).fold(0.0, f32::max);
            scored.push((*passage, evidence.score(*passage, &neighbours) + DATE_WEIGHT * dated));
        }
    }
    Ok(scored)
}

fn timeliness(period: &Range<Timestamp>, written: Timestamp) -> f32 {
    if period.contains(&written) {
        1.0
    } else if written >= period.end && written.duration_since(period.end) < TOLD_LATER {
        0.5
    } else {
        0.0
    }
}
