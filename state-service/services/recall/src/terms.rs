//! The inverted index, kept in FTS5.
//!
//! FTS5 would rank with figures taken over every user. So a term starts with its user and corpus,
//! which keeps each list of postings apart, and ends with its BM25 weight in the passage. Between
//! them is a hash of the stem, since FTS5 keeps some terms as page keys after they are deleted.
//!
//! A word has one more term for its start, in which each letter lengthens the hash. The words that
//! start alike are then one range of the index.

use std::collections::{BTreeMap, HashMap};

use echo_store::{Result, Space, UserId};

use crate::{
    Corpus, PassageId,
    text::{StemLanguage, indexed_words, is_stop_word, search_stems, word_start},
};

/// BM25's `k1` and `b`, at the values that are usual for short passages.
const SATURATION: f32 = 0.9;
const LENGTH_PENALTY: f32 = 0.4;

const PAGES_PER_WRITE: i64 = 64;

/// The fewest letters by which a word is found, and the most that are told apart.
pub const SHORTEST_START: usize = 3;
const LONGEST_START: usize = 7;
/// Not one of the digits. It opens the key of a start, and pads that of a short word.
const START_MARK: char = 'w';
const START_KEY_LENGTH: usize = 1 + HASH_DIGITS + LONGEST_START - SHORTEST_START;
const HASH_DIGITS: usize = 8;

const DIGITS: &[u8; 32] = b"0123456789abcdefghijklmnopqrstuv";
const WEIGHT_STEP: f32 = (SATURATION + 1.0) / 31.0;

/// The terms of one passage, ready to be written.
pub struct Terms(pub String);

impl Terms {
    pub fn of(user: UserId, corpus: Corpus, text: &str) -> Self {
        let folded = indexed_words(text);
        let mut words: HashMap<&str, u32> = HashMap::new();
        for word in folded.split_ascii_whitespace() {
            *words.entry(word).or_default() += 1;
        }
        let language = StemLanguage::of(words.iter().map(|(word, count)| (*word, *count)));
        words.retain(|word, _| !is_stop_word(word));

        let length = words.values().sum::<u32>() as f32 / corpus.usual_words();
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
        let mut counts: BTreeMap<String, f32> = BTreeMap::new();
        for (word, count) in words {
            for key in stem_keys(word, language).chain(whole_start_key(word)) {
                *counts.entry(key).or_default() += count as f32;
            }
        }
        let prefix = prefix(user, corpus);
        let mut terms = String::new();
        for (key, count) in counts {
            let weight = count * (SATURATION + 1.0) / (count + damping);
            terms += &prefix;
            terms += &key;
            terms.extend([digit((weight / WEIGHT_STEP).round().max(1.0) as u64), ' ']);
        }
        Self(terms)
    }

    pub fn write(&self, space: Space<'_>, passage: PassageId) -> Result<()> {
        let sql = "INSERT INTO passage_terms (rowid, terms) VALUES (?, ?)";
        space.db().queue(sql, &[&passage, &self.0])
    }
}

/// The passages of a corpus that hold a form of this folded word, with its weight in each.
pub fn postings(space: Space<'_>, corpus: Corpus, word: &str) -> Result<HashMap<PassageId, f32>> {
    read_postings(space, corpus, stem_keys(word, StemLanguage::Either))
}

/// As [`postings`], for the words that start with this one.
pub fn postings_by_start(
    space: Space<'_>,
    corpus: Corpus,
    word: &str,
) -> Result<HashMap<PassageId, f32>> {
    read_postings(space, corpus, start_key(word).into_iter())
}

fn read_postings(
    space: Space<'_>,
    corpus: Corpus,
    keys: impl Iterator<Item = String>,
) -> Result<HashMap<PassageId, f32>> {
    let mut weights: HashMap<PassageId, f32> = HashMap::new();
    for key in keys {
        let key = prefix(space.user(), corpus) + &key;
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

/// Runs deletions that only mark their terms as deleted, which is much faster. A rewrite must
/// follow, to really erase them.
pub fn without_secure_delete<T>(space: Space<'_>, delete: impl FnOnce() -> Result<T>) -> Result<T> {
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

fn prefix(user: UserId, corpus: Corpus) -> String {
    format!("{}{}", user.0, &<&str>::from(corpus)[..1])
}

fn stem_keys(word: &str, language: StemLanguage) -> impl Iterator<Item = String> {
    search_stems(word, language).into_iter().map(|stem| spell(hash(&stem)).collect())
}

/// The hash of the first letters, then one digit for each later letter.
fn start_key(word: &str) -> Option<String> {
    let letters = word_start(word)?;
    let (at, last) = letters.char_indices().nth(SHORTEST_START - 1)?;
    let mut key = String::from(START_MARK);
    key.extend(spell(hash(&letters[..at + last.len_utf8()])));
    for (at, letter) in letters.char_indices().take(LONGEST_START).skip(SHORTEST_START) {
        key.push(digit(hash(&letters[..at]) + u64::from(letter)));
    }
    Some(key)
}

/// Padded, so that the weight is not read as one more letter. A short word needs only its stem.
fn whole_start_key(word: &str) -> Option<String> {
    word.chars().nth(SHORTEST_START)?;
    let mut key = start_key(word)?;
    key.extend(std::iter::repeat_n(START_MARK, START_KEY_LENGTH - key.len()));
    Some(key)
}

/// FNV-1a, folded to 40 bits. It is stored, so it must never change.
fn hash(stem: &str) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    let hash = stem.bytes().fold(0xcbf2_9ce4_8422_2325, step);
    (hash ^ (hash >> 40)) & ((1 << 40) - 1)
}

fn spell(hash: u64) -> impl Iterator<Item = char> {
    (0..HASH_DIGITS).map(move |place| digit(hash >> (5 * place)))
}

fn digit(bits: u64) -> char {
    DIGITS[(bits % 32) as usize].into()
}
