//! Tells a repeat or a plain denial by the words alone.
//!
//! Vectors cannot: "lives in Lyon" is nearer to "lives in Lille" than to many a paraphrase.

use echo_shared::hash::{Digest, Hasher};

use crate::text::{Tongue, fold, stems};

const FILLERS: &[&str] = &[
    "the",
    "a",
    "an",
    "user",
    "s",
    "is",
    "do",
    "does",
    "to",
    "le",
    "la",
    "les",
    "l",
    "un",
    "une",
    "des",
    "du",
    "de",
    "d",
    "au",
    "aux",
    "utilisateur",
    "utilisatrice",
    "est",
    "ne",
    "n",
    "don",
    "doesn",
    "isn",
];
const NEGATIONS: &[&str] = &["not", "pas"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Gist {
    pub digest: Digest,
    pub negated: bool,
}

impl Gist {
    pub fn of(text: &str) -> Self {
        // "C++" is not "C#", and -5 is not 5.
        let signs: String = text.matches(['+', '#', '<', '>', '=', '$', '€', '£', '%']).collect();
        let folded =
            fold(&text.replace("n't", "n not").replace("n’t", "n not").replace(" -", " minus "));
        let (negations, words): (Vec<&str>, Vec<&str>) =
            folded.split_ascii_whitespace().partition(|word| NEGATIONS.contains(word));
        let last = words.len().saturating_sub(1);
        let mut hasher = Hasher::new("gist").field(signs);
        for (at, word) in words.iter().enumerate() {
            // A last letter is a name: vitamin A, vitamin D.
            if at == last || !FILLERS.contains(word) {
                hasher = hasher.field(stems(word, Tongue::English).concat());
            }
        }
        // With two negations, which of them moved matters.
        if negations.len() > 1 {
            hasher = hasher.field(&folded);
        }
        Self { digest: hasher.finish(), negated: !negations.is_empty() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wording_is_ignored_and_meaning_is_not() {
        let compare = |a, b| {
            let (a, b) = (Gist::of(a), Gist::of(b));
            (a.digest == b.digest).then_some(a.negated == b.negated)
        };
        assert_eq!(compare("Aime le café.", "L'utilisateur aime le CAFE"), Some(true));
        assert_eq!(compare("Aime le café.", "N'aime pas le café."), Some(false));
        assert_eq!(compare("Eats meat", "The user doesn't eat meat."), Some(false));
        assert_eq!(compare("Prefers tea to coffee", "Prefers coffee to tea"), None);
        assert_eq!(compare("Writes C++", "Writes C#"), None);
        assert_eq!(compare("Takes vitamin A", "Takes vitamin D"), None);
    }
}
