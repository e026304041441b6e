//! From the bytes of a file to components.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use echo_cortex::{
    problem::{Problem, Result},
    refusal,
};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{Component, Property};

const DEEPEST: usize = 8;

/// The text of a file in any encoding, with one property on each line.
pub fn decode(bytes: &[u8]) -> String {
    let (marked, start) = match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, start)), _) => (Some(encoding), start),
        (None, [0, ..]) => (Some(UTF_16BE), 0),
        (None, [_, 0, ..]) => (Some(UTF_16LE), 0),
        (None, _) => (None, 0),
    };
    let bytes = &bytes[start..];
    if let Some(wide) = marked.filter(|encoding| *encoding != UTF_8) {
        let text = wide.decode_without_bom_handling(bytes).0;
        return String::from_utf8_lossy(&unfold(text.as_bytes())).into_owned();
    }
    // Before decoding, since some programs fold in the middle of a character.
    String::from_utf8(unfold(bytes)).unwrap_or_else(|not_utf8| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(not_utf8.as_bytes(), true);
        let encoding = marked.unwrap_or_else(|| detector.guess(None, Utf8Detection::Allow));
        encoding.decode_without_bom_handling(not_utf8.as_bytes()).0.into_owned()
    })
}

fn unfold(bytes: &[u8]) -> Vec<u8> {
    let mut unfolded = Vec::with_capacity(bytes.len());
    for line in bytes.split(|byte| matches!(byte, b'\r' | b'\n')) {
        match line {
            [] => {}
            [b' ' | b'\t', rest @ ..] => unfolded.extend(rest),
            _ => unfolded.extend([b'\n'].iter().chain(line)),
        }
    }
    unfolded
}

/// Reads what [`decode`] returns. A line that is no property is passed over.
pub fn parse(text: &str) -> Result<Vec<Component>> {
    let (mut roots, mut open) = (Vec::new(), Vec::<Component>::new());
    for property in text.lines().filter_map(property) {
        let component = || property.value.trim().to_ascii_uppercase();
        match property.name.as_str() {
            "BEGIN" if open.len() == DEEPEST => return Err(never_ends(&open)),
            "BEGIN" => open.push(Component::new(&component())),
            "END" if open.is_empty() => {}
            "END" => {
                let closed = open.pop_if(|last| last.name == component());
                let closed = closed.ok_or_else(|| never_ends(&open))?;
                open.last_mut().map_or(&mut roots, |parent| &mut parent.children).push(closed);
            }
            _ => {
                if let Some(current) = open.last_mut() {
                    current.properties.push(property);
                }
            }
        }
    }
    if open.is_empty() { Ok(roots) } else { Err(never_ends(&open)) }
}

fn never_ends(open: &[Component]) -> Problem {
    let name = open.last().map_or("", |last| echo_shared::first_chars(&last.name, 30));
    refusal!(400,
        en: "The calendar file is cut short or damaged: END:{name} is missing. Export it again.",
        fr: "Le fichier d'agenda est tronqué ou endommagé : il manque END:{name}. Exportez-le de nouveau.")
}

fn property(line: &str) -> Option<Property> {
    let (head, value) = split_unquoted(line, ':')?;
    let (name, mut rest) = head.split_once(';').unwrap_or((head, ""));
    // Files that were joined end to end each bring their byte order mark.
    let name = name.trim_start_matches('\u{FEFF}').trim();
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    if name.is_empty() || !name.bytes().all(is_name) {
        return None;
    }
    let mut parameters = Vec::new();
    while !rest.is_empty() {
        let parameter;
        (parameter, rest) = split_unquoted(rest, ';').unwrap_or((rest, ""));
        let named = parameter.split_once('=');
        parameters.extend(named.map(|(name, value)| (name.to_ascii_uppercase(), value.to_owned())));
    }
    Some(Property { name: name.to_ascii_uppercase(), parameters, value: value.to_owned() })
}

fn split_unquoted(text: &str, separator: char) -> Option<(&str, &str)> {
    let mut is_quoted = false;
    text.split_once(|character| {
        is_quoted ^= character == '"';
        character == separator && !is_quoted
    })
}
