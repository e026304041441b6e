//! The two languages in which ECHO's own code speaks to people.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString,
)]
#[strum(ascii_case_insensitive)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    #[strum(serialize = "en")]
    English,
    #[serde(rename = "fr")]
    #[strum(serialize = "fr")]
    French,
}

impl Language {
    /// The first known language of a tag (`fr-CA`, `fr_FR.UTF-8`) or of an `Accept-Language` list.
    pub fn from_tags(tags: &str) -> Option<Self> {
        tags.split(',').find_map(|tag| {
            let primary = tag.trim().split(['-', '_', ';', '.']).next()?;
            primary.parse().ok()
        })
    }
}

/// Formats one sentence in the given language: `say!(language, en: "…", fr: "…")`.
#[macro_export]
macro_rules! say {
    ($language:expr, en: $english:literal, fr: $french:literal $(,)?) => {
        match $language {
            $crate::language::Language::English => format!($english),
            $crate::language::Language::French => format!($french),
        }
    };
}

/// A phrase in both languages, for when its reader's is not known yet. It is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Words {
    pub en: String,
    pub fr: String,
}

impl Words {
    pub fn said_in(&self, language: Language) -> &str {
        match language {
            Language::English => &self.en,
            Language::French => &self.fr,
        }
    }

    pub fn from_fn(say: impl Fn(Language) -> String) -> Self {
        Self { en: say(Language::English), fr: say(Language::French) }
    }
}

/// Formats [`Words`]: `words!(en: "…", fr: "…")`.
#[macro_export]
macro_rules! words {
    (en: $english:literal, fr: $french:literal $(,)?) => {
        $crate::language::Words { en: format!($english), fr: format!($french) }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_tags_and_lists() {
        assert_eq!(Language::from_tags("fr_FR.UTF-8"), Some(Language::French));
        assert_eq!(Language::from_tags("de, EN-gb;q=0.8, fr"), Some(Language::English));
        assert_eq!(Language::from_tags("*"), None);
    }
}
