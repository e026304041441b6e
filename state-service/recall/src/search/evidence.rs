//! What speaks for each passage of one shelf: the words it shares with a query, and its vectors.

use std::collections::{HashMap, HashSet};

use echo_store::{Result, Space};

use super::{Area, CANDIDATES};
use crate::{PassageId, terms};

/// The cosine of two texts that have nothing to do with each other.
const UNRELATED: f32 = 0.2;

pub struct Evidence {
    /// For each word of the query, its BM25 score in each passage, as a share of the query's.
    words: Vec<HashMap<PassageId, f32>>,
    /// From 0 to 1, so that meaning weighs as much as all the words.
    meaning: HashMap<PassageId, f32>,
    allowed: Option<HashSet<PassageId>>,
}

impl Evidence {
    pub(super) fn gather(
        space: Space<'_>,
        area: &Area,
        query: &[&str],
        allowed: Option<HashSet<PassageId>>,
    ) -> Result<Self> {
        let mut evidence = Self { words: Vec::new(), meaning: HashMap::new(), allowed };
        let size = area.shelf.size(space)? as f32;
        let mut whole = 0.0;
        for word in query {
            let mut postings = terms::postings(space, area.shelf, word)?;
            // A word that is nowhere counts as one that is in a single passage.
            let holders = postings.len().max(1) as f32;
            let rarity = (1.0 + (size - holders + 0.5) / (holders + 0.5)).ln();
            whole += rarity;
            postings.retain(|passage, _| evidence.allows(*passage));
            postings.values_mut().for_each(|weight| *weight *= rarity);
            evidence.words.push(postings);
        }
        evidence.words.iter_mut().flat_map(HashMap::values_mut).for_each(|score| *score /= whole);

        // A full list ends at what is merely usual for this shelf and this model.
        let floor = area
            .nearest
            .get(CANDIDATES - 1)
            .map_or(UNRELATED, |last| last.similarity.max(UNRELATED));
        for found in &area.nearest {
            if found.similarity > floor && evidence.allows(found.passage) {
                let score = (found.similarity - floor) / (1.0 - floor);
                evidence.meaning.entry(found.passage).or_insert(score);
            }
        }
        Ok(evidence)
    }

    pub fn allows(&self, passage: PassageId) -> bool {
        self.allowed.as_ref().is_none_or(|allowed| allowed.contains(&passage))
    }

    /// The best passages by words, and those that are near in meaning.
    pub fn candidates(&self) -> HashSet<PassageId> {
        let mut totals: HashMap<PassageId, f32> = HashMap::new();
        for (passage, score) in self.words.iter().flatten() {
            *totals.entry(*passage).or_default() += score;
        }
        let mut totals: Vec<(PassageId, f32)> = totals.into_iter().collect();
        totals.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        let by_words = totals.into_iter().take(CANDIDATES).map(|(passage, _)| passage);
        by_words.chain(self.meaning.keys().copied()).collect()
    }

    /// A passage may borrow each piece of evidence from one of its `neighbours`, at their share.
    pub fn score(&self, passage: PassageId, neighbours: &[(PassageId, f32)]) -> f32 {
        let best = |scores: &HashMap<PassageId, f32>| {
            let of = |passage| scores.get(&passage).copied().unwrap_or_default();
            neighbours.iter().map(|(other, share)| share * of(*other)).fold(of(passage), f32::max)
        };
        self.words.iter().chain([&self.meaning]).map(best).sum()
    }
}
