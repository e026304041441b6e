//! The phrases of which questions and grants are made.

use std::collections::BTreeSet;

use echo_shared::{
    first_chars,
    language::{Language, Words},
    say, words,
};
use echo_store::permissions::{Coverage, Grant};
use serde_json::{Map, Value};

use crate::{markdown::defuse, tool::Conduct};

/// Values are cut one by one, so that a long body cannot push the address out of sight.
pub(super) const SHOWN_CHARS: usize = 2000;

/// A value from the model, as Markdown that shows it on one line and does nothing else.
pub fn quote(value: &str) -> String {
    let start = first_chars(value, SHOWN_CHARS);
    let more = if start.len() < value.len() { "…" } else { "" };
    let line = visible(start).replace('\n', " ").replace('`', "'");
    format!("`{}{more}`", if line.trim().is_empty() { " " } else { &line })
}

pub fn quote_all<'a>(values: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(values.into_iter().map(|value| quote(value))).join(", ")
}

/// Spells out the characters that a reader would not see, and that could hide or reorder text.
pub(super) fn visible(text: &str) -> String {
    let mut shown = String::new();
    for character in text.replace("\r\n", "\n").chars() {
        let is_hidden = matches!(character,
            '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}'
            | '\u{E0000}'..='\u{E01EF}');
        match character {
            '\n' | '\t' => shown.push(character),
            _ if is_hidden || character.is_control() => shown.extend(character.escape_unicode()),
            _ => shown.push(character),
        }
    }
    defuse(&shown)
}

/// Arguments under their own names, for a tool or a function that has no better words for them.
pub fn labelled_arguments(arguments: &Map<String, Value>) -> Vec<(Words, String)> {
    let given = arguments.iter().filter(|(_, value)| !value.is_null());
    let labelled = given.map(|(name, value)| {
        let label = quote(&name.replace('_', " "));
        (words!(en: "{label}", fr: "{label}"), in_words(value))
    });
    labelled.collect()
}

fn in_words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(in_words)).join(", "),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(name, value)| format!("{name}: {}", in_words(value)));
            format!("({})", Vec::from_iter(fields).join("; "))
        }
        other => other.to_string(),
    }
}

/// What the call would do, with the secrets and files that it takes along.
pub(super) fn of_call(tool: &str, conduct: &Conduct, language: Language) -> String {
    deed(tool, conduct.wording.deed.as_ref(), language) + &cargo(&conduct.coverage, language)
}

pub(super) fn of_grant(tool: &str, conduct: &Conduct, coverage: &Coverage) -> Words {
    let phrase = conduct.wording.granted.as_ref().or(conduct.wording.deed.as_ref());
    Words::from_fn(|language| {
        let mut words = deed(tool, phrase, language) + &cargo(coverage, language);
        if let Some(options) = listed(&coverage.options) {
            words += &say!(language, en: ", with {options}", fr: ", avec {options}");
        }
        if let Some(hosts) = listed(&coverage.linked_hosts) {
            words +=
                &say!(language, en: ", with links to {hosts}", fr: ", avec des liens vers {hosts}");
        }
        words
    })
}

/// The grant that a user gives by allowing reads as they store a secret.
pub fn reads_with_secret(name: &str) -> Grant {
    let quoted = quote(name);
    Grant {
        tool: String::new(),
        coverage: Coverage {
            action: "read".into(),
            secrets: [name.to_owned()].into(),
            ..Coverage::default()
        },
        words: words!(
            en: "read with your secret {quoted}, from the hosts that it is bound to",
            fr: "lire avec votre secret {quoted}, sur les hôtes auxquels il est lié"),
        routine: None,
    }
}

fn deed(tool: &str, phrase: Option<&Words>, language: Language) -> String {
    let tool = quote(tool);
    match phrase {
        Some(phrase) => phrase.said_in(language).to_owned(),
        None => say!(language, en: "use its tool {tool}", fr: "utiliser son outil {tool}"),
    }
}

fn cargo(coverage: &Coverage, language: Language) -> String {
    let mut words = String::new();
    if let Some(secrets) = listed(&coverage.secrets) {
        words += &say!(language, en: ", using your secret {secrets}", fr: ", avec votre secret {secrets}");
    }
    if let Some(files) = listed(&coverage.files) {
        words += &say!(language, en: ", with the file {files}", fr: ", avec le fichier {files}");
    }
    words
}

fn listed(values: &BTreeSet<String>) -> Option<String> {
    const MOST_NAMED: usize = 20;
    let more = values.len().checked_sub(MOST_NAMED + 1).map(|more| format!(" (+{})", more + 1));
    (!values.is_empty())
        .then(|| quote_all(values.iter().take(MOST_NAMED)) + &more.unwrap_or_default())
}
