//! French and English stems. A text is indexed in its own language, and a query asks in both.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};

use super::stop_words::{ENGLISH, FRENCH};

/// Anything longer is a code or a hash.
const LONGEST_WORD: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tongue {
    English,
    French,
    Either,
}

impl Tongue {
    /// Tells from folded words, each with its count.
    pub fn of<'a>(words: impl Iterator<Item = (&'a str, u32)>) -> Self {
        let (mut english, mut french) = (0, 0);
        for (word, count) in words {
            match (ENGLISH.contains(word), FRENCH.contains(word)) {
                (true, false) => english += count,
                (false, true) => french += count,
                _ => {}
            }
        }
        if english > 4 * french + 1 {
            Self::English
        } else if french > 4 * english + 1 {
            Self::French
        } else {
            Self::Either
        }
    }
}

/// The one or two stems of a folded word.
pub fn stems(word: &str, tongue: Tongue) -> Vec<Cow<'_, str>> {
    if word.len() > LONGEST_WORD || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return vec![word.into()];
    }
    let mut stems = match tongue {
        Tongue::English => vec![english(word)],
        Tongue::French => vec![french(word)],
        Tongue::Either => vec![english(word), french(word)],
    };
    stems.dedup();
    stems
}

fn english(word: &str) -> Cow<'_, str> {
    Stemmer::create(Algorithm::English).stem(regular_form(word))
}

/// The stemmer knows endings by their accents, which folding took away.
fn french(word: &str) -> Cow<'_, str> {
    const ENDINGS: [(&str, &str); 5] =
        [("ees", "ées"), ("ee", "ée"), ("ieres", "ières"), ("iere", "ière"), ("oux", "ou")];
    let stemmer = Stemmer::create(Algorithm::French);
    let restored = ENDINGS
        .iter()
        .find_map(|(bare, accented)| Some(format!("{}{accented}", word.strip_suffix(bare)?)));
    match restored {
        Some(word) => super::fold(&stemmer.stem(&word)).into(),
        None => stemmer.stem(word),
    }
}

/// People ask "when did I buy it?" about a day on which they wrote "I bought it".
fn regular_form(word: &str) -> &str {
    match word {
        "ate" | "eaten" => "eat",
        "became" => "become",
        "began" | "begun" => "begin",
        "bought" => "buy",
        "broke" | "broken" => "break",
        "brought" => "bring",
        "built" => "build",
        "came" => "come",
        "caught" => "catch",
        "children" => "child",
        "chose" | "chosen" => "choose",
        "drew" | "drawn" => "draw",
        "drove" | "driven" => "drive",
        "felt" => "feel",
        "flew" | "flown" => "fly",
        "forgot" | "forgotten" => "forget",
        "found" => "find",
        "gave" | "given" => "give",
        "got" | "gotten" => "get",
        "grew" | "grown" => "grow",
        "heard" => "hear",
        "held" => "hold",
        "kept" => "keep",
        "knew" | "known" => "know",
        "lost" => "lose",
        "made" => "make",
        "met" => "meet",
        "paid" => "pay",
        "ran" => "run",
        "said" => "say",
        "saw" | "seen" => "see",
        "sent" => "send",
        "sold" => "sell",
        "spent" => "spend",
        "spoke" | "spoken" => "speak",
        "taught" => "teach",
        "thought" => "think",
        "told" => "tell",
        "took" | "taken" => "take",
        "went" | "gone" => "go",
        "won" => "win",
        "wrote" | "written" => "write",
        regular => regular,
    }
}
