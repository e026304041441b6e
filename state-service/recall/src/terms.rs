//! The inverted index, kept in FTS5.
//!
//! FTS5 would rank with figures taken over every user. So a term starts with its user and shelf,
//! which keeps each list of postings apart, and ends with its BM25 weight in the passage. Between
//! them is a hash of the stem, since FTS5 keeps some terms as page keys after they are deleted.

use std::collections::{BTreeMap, HashMap};

use echo_store::{Result, Space, UserId};

use crate::{
    PassageId, Shelf,
    text::{Tongue, indexed_words, is_stop_word, stems},
};

/// BM25's `k1` and `b`, at the values that are usual for short passages.
const SATURATION: f32 = 0.9;
const LENGTH_PENALTY: f32 = 0.4;

const PAGES_PER_WRITE: i64 = 64;

const DIGITS: &[u8; 32] = b"0123456789abcdefghijklmnopqrstuv";
const WEIGHT_STEP: f32 = (SATURATION + 1.0) / 31.0;

/// The terms of one passage, ready to be written.
pub struct Terms(pub String);

impl Terms {
    pub fn of(user: UserId, shelf: Shelf, text: &str) -> Self {
        let folded = indexed_words(text);
        let mut words: HashMap<&str, u32> = HashMap::new();
        for word in folded.split_ascii_whitespace() {
            *words.entry(word).or_default() += 1;
        }
        let tongue = Tongue::of(words.iter().map(|(word, count)| (*word, *count)));
        words.retain(|word, _| !is_stop_word(word));

        let length = words.values().sum::<u32>() as f32 / shelf.usual_words();
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
        let mut counts: BTreeMap<u64, f32> = BTreeMap::new();
        for (word, count) in words {
            for stem in stems(word, tongue) {
                *counts.entry(hash(&stem)).or_default() += count as f32;
            }
        }
        let (prefix, mut terms) = (prefix(user, shelf), String::new());
        for (stem, count) in counts {
            let weight = count * (SATURATION + 1.0) / (count + damping);
            terms += &prefix;
            terms.extend(spell(stem));
            terms.extend([digit((weight / WEIGHT_STEP).round().max(1.0) as u64), ' ']);
        }
        Self(terms)
    }

    pub fn write(&self, space: Space<'_>, passage: PassageId) -> Result<()> {
        let sql = "INSERT INTO passage_terms (rowid, terms) VALUES (?, ?)";
        space.db().execute(sql, &[&passage, &self.0]).map(drop)
    }
}

/// The passages of a shelf that hold a form of this folded word, with its weight in each.
pub fn postings(space: Space<'_>, shelf: Shelf, word: &str) -> Result<HashMap<PassageId, f32>> {
    let mut weights: HashMap<PassageId, f32> = HashMap::new();
    for stem in stems(word, Tongue::Either) {
        let mut key = prefix(space.user(), shelf);
        key.extend(spell(hash(&stem)));
        space.db().each(
            "SELECT doc, instr('123456789abcdefghijklmnopqrstuv', substr(term, -1)) FROM postings
             WHERE term >= ?1 AND term <= ?1 || 'z'",
            &[&key],
            |row| {
                let weight = weights.entry(row.take()?).or_default();
                *weight = weight.max(row.take::<u32>()? as f32 * WEIGHT_STEP);
                Ok(())
            },
        )?;
    }
    Ok(weights)
}

/// Runs deletions that only mark their terms as gone, which is far quicker. A rewrite must follow.
pub fn leaving_traces<T>(space: Space<'_>, delete: impl FnOnce() -> Result<T>) -> Result<T> {
    command(space, "secure-delete", 0)?;
    let deleted = delete();
    command(space, "secure-delete", 1).and(deleted)
}

/// Starts merging the whole index into one segment, which drops what is marked as gone.
pub fn begin_rewrite(space: Space<'_>) -> Result<()> {
    command(space, "merge", -PAGES_PER_WRITE)
}

/// Returns whether there was work left, which FTS5 tells only by the rows that it changes.
pub fn continue_rewrite(space: Space<'_>) -> Result<bool> {
    let changes = || space.db().value::<u64>("SELECT total_changes()", &[]);
    let before = changes()?;
    command(space, "merge", PAGES_PER_WRITE)?;
    Ok(changes()? - before > 1)
}

fn command(space: Space<'_>, name: &str, value: i64) -> Result<()> {
    let sql = "INSERT INTO passage_terms (passage_terms, rank) VALUES (?, ?)";
    space.db().execute(sql, &[&name, &value]).map(drop)
}

fn prefix(user: UserId, shelf: Shelf) -> String {
    format!("{}{}", user.0, &<&str>::from(shelf)[..1])
}

/// FNV-1a, folded to 40 bits. It is stored, so it must never change.
fn hash(stem: &str) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    let hash = stem.bytes().fold(0xcbf2_9ce4_8422_2325, step);
    (hash ^ (hash >> 40)) & ((1 << 40) - 1)
}

fn spell(hash: u64) -> impl Iterator<Item = char> {
    (0..8).map(move |place| digit(hash >> (5 * place)))
}

fn digit(bits: u64) -> char {
    DIGITS[(bits % 32) as usize].into()
}
