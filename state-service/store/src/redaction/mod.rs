//! Erases a secret from what was stored before it went into the vault. Its placeholder takes its
//! place, and the text around it stays.
//!
//! Rows are searched in short reads, and only those that hold the value are written. Any step can
//! be cut and run again.

mod columns;
mod history;

use echo_shared::{
    json_strings,
    mask::Masker,
    secret::{Secret, placeholder},
};

/// A shorter value could be an ordinary word.
pub const SHORTEST_ERASED_UNASKED: usize = 12;

/// Starts the tag of a part from which a secret was erased.
pub const REDACTED_TAG: &str = "redacted_";

/// One secret, to be found in all the forms that the masker knows.
#[derive(Clone)]
pub struct Redaction {
    name: String,
    value: Secret,
    masker: Masker,
    is_short: bool,
    is_agreed: bool,
}

impl Redaction {
    /// `is_agreed`: the user wants the value erased even if it is short.
    pub fn new(name: &str, value: &Secret, is_agreed: bool) -> Self {
        let in_calendars =
            value.expose().replace('\\', r"\\").replace(',', r"\,").replace(';', r"\;");
        let spellings = [value.clone(), Secret::new(in_calendars)];
        let masker = Masker::knowing(spellings.map(|spelling| (spelling, placeholder(name))));
        Self {
            name: name.to_owned(),
            value: value.clone(),
            masker: masker.without_shapes(),
            is_short: value.expose().trim().chars().count() < SHORTEST_ERASED_UNASKED,
            is_agreed,
        }
    }

    /// If not, the places that hold the value are only counted.
    pub fn erases(&self) -> bool {
        self.is_agreed || !self.is_short
    }

    pub fn value(&self) -> &Secret {
        &self.value
    }

    pub fn masker(&self) -> &Masker {
        &self.masker
    }

    /// The text without the value, if it held it.
    pub fn in_text(&self, text: &str) -> Option<String> {
        let masked = self.masker.mask(text);
        (masked != text).then(|| masked.into_owned())
    }

    /// The same for the strings of a JSON text. A short value turns up by chance in names, ids,
    /// dates and digests, which must stay as they are.
    pub fn in_json(&self, json: &str) -> Option<String> {
        json_strings::replace(json, |text| {
            let is_identifier = || {
                text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-:./+*".contains(&byte))
            };
            self.in_text(text).filter(|_| !self.is_short || !is_identifier())
        })
    }

    /// The same for an event, which is stored with one property on each line.
    fn in_calendar(&self, event: &str) -> Option<String> {
        const FREE_TEXT: [&str; 5] = ["SUMMARY", "DESCRIPTION", "LOCATION", "COMMENT", "URL"];
        let redact = |line: &str| {
            let (name, value) = line.split_once(':')?;
            let is_free_text = FREE_TEXT.contains(&name.split(';').next()?);
            let value = self.in_text(value).filter(|_| is_free_text || !self.is_short)?;
            Some(format!("{name}:{value}"))
        };
        let lines = event.split_inclusive('\n');
        let redacted: String = lines.map(|line| redact(line).unwrap_or(line.to_owned())).collect();
        (redacted != event).then_some(redacted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_value_is_erased_from_words_and_not_from_structure() {
        let pin = Redaction::new("PIN", &Secret::new("2027"), true);
        let json = r#"{"at":"2027-01-04T09:00:00Z","count":2027,"title":"Type 2027"}"#;
        assert_eq!(pin.in_json(json), Some(json.replace("Type 2027", "Type __ECHO_SECRET_PIN__")));
        let event = "DTSTART:20270104\nSUMMARY:Door 2027\n";
        let expected = "DTSTART:20270104\nSUMMARY:Door __ECHO_SECRET_PIN__\n";
        assert_eq!(pin.in_calendar(event).as_deref(), Some(expected));
    }
}
