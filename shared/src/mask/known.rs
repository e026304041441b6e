//! Finds known secret values, however a server may have spelled them on their way back.

use std::collections::BTreeSet;

use base64::{
    Engine as _,
    engine::general_purpose::{STANDARD, URL_SAFE},
};

use super::{GOOGLE_KEY_MASK, Masker, Openings, Probe, TOKEN_MASK, shapes};
use crate::secret::Secret;

/// Shorter pieces of base64 would turn up by chance.
const SHORTEST_FRAGMENT: usize = 8;
const LINE_BREAKS: [&[u8]; 4] = [b"\n", b"\r\n", br"\n", br"\r\n"];

pub(super) struct KnownValues {
    forms: Vec<Form>,
    /// Those of the key shapes too.
    openings: Openings,
}

/// A value, or one of its base64 encodings. Any character of it may be escaped.
struct Form {
    text: String,
    mask: String,
    /// Base64 may be broken into lines.
    may_wrap: bool,
}

impl KnownValues {
    pub(super) fn new(values: impl IntoIterator<Item = (Secret, String)>) -> Option<Self> {
        let mut forms = Vec::new();
        for (value, mask) in values {
            for (texts, may_wrap) in
                [(spellings_of(&value), false), (base64_of(value.expose()), true)]
            {
                let texts = texts.into_iter().filter(|text| !text.is_empty());
                forms.extend(texts.map(|text| Form { text, mask: mask.clone(), may_wrap }));
            }
        }
        if forms.is_empty() {
            return None;
        }
        let mut openings = shapes::openings().clone();
        for escape in [b"%", b"\\", b"+"] {
            openings.add(escape);
        }
        for form in &forms {
            let start = form.text.as_bytes();
            match start.get(1) {
                Some(_) if start[0].is_ascii() => {
                    for second in [start[1], b'%', b'\\', b'+', b'\r', b'\n'] {
                        openings.add(&[start[0], second]);
                    }
                }
                _ => openings.add(start),
            }
        }
        Some(Self { forms, openings })
    }

    pub(super) fn openings(&self) -> &Openings {
        &self.openings
    }

    pub(super) fn probe(&self, text: &[u8], is_last: bool) -> Probe<'_> {
        self.forms.iter().map(|form| form.probe(text, is_last)).fold(Probe::Nothing, Probe::or)
    }
}

// What ECHO sends is spelled here, so that the masker cannot miss one of those spellings.
impl Secret {
    /// As one segment of a path, or one value of a query or a form.
    pub fn expose_for_url(&self) -> String {
        let escape = |byte: u8| {
            if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
                char::from(byte).to_string()
            } else {
                format!("%{byte:02X}")
            }
        };
        self.expose().bytes().map(escape).collect()
    }

    /// As it stands between the quotes of a JSON string.
    pub fn expose_for_json(&self) -> String {
        let quoted = crate::to_json(self);
        quoted[1..quoted.len() - 1].to_owned()
    }
}

/// The value; as a server trims it; as ECHO sends it, which an echo then escapes once more; and
/// as the inlet leaves it if a key shape is part of it.
fn spellings_of(secret: &Secret) -> BTreeSet<String> {
    let (value, sent) = (secret.expose(), [secret.expose_for_json(), secret.expose_for_url()]);
    let admitted = Masker::default().mask(value).into_owned();
    let admitted =
        Some(admitted).filter(|text| ![GOOGLE_KEY_MASK, TOKEN_MASK].contains(&text.trim()));
    [value, value.trim()].map(str::to_owned).into_iter().chain(sent).chain(admitted).collect()
}

/// Both alone, and at each alignment inside a longer encoded text.
fn base64_of(value: &str) -> BTreeSet<String> {
    let mut forms = BTreeSet::new();
    for alphabet in [STANDARD, URL_SAFE] {
        let whole = alphabet.encode(value);
        forms.insert(whole.trim_end_matches('=').to_owned());
        forms.insert(whole);
        for shift in 0..3 {
            let encoded = alphabet.encode([&[0; 2][..shift], value.as_bytes()].concat());
            let own_bits = shift * 8..(shift + value.len()) * 8;
            let own = encoded.get(own_bits.start.div_ceil(6)..own_bits.end / 6);
            forms.extend(own.filter(|own| own.len() >= SHORTEST_FRAGMENT).map(str::to_owned));
        }
    }
    forms
}

impl Form {
    fn probe(&self, text: &[u8], is_last: bool) -> Probe<'_> {
        // `%` and `\` can stand for themselves or start an escape, so several readings may be live.
        let mut ends: Vec<usize> = Vec::new();
        let mut ran_out = false;
        for (index, character) in self.text.chars().enumerate() {
            if self.may_wrap {
                for end in ends.clone() {
                    for line_break in LINE_BREAKS {
                        ran_out |= line_break.starts_with(&text[end..]);
                        ends.extend(
                            text[end..].starts_with(line_break).then(|| end + line_break.len()),
                        );
                    }
                }
            }
            let starts = if index == 0 { &[0][..] } else { &ends };
            let mut next = Vec::new();
            for &start in starts {
                read(character, &text[start..], |reading| match reading {
                    Reading::Whole(length) => next.push(start + length),
                    Reading::Cut => ran_out = true,
                });
            }
            next.sort_unstable();
            next.dedup();
            ends = next;
            if ends.is_empty() {
                break;
            }
        }
        match ends.last() {
            _ if ran_out && !is_last => Probe::Undecided,
            Some(&length) => Probe::Secret { length, mask: &self.mask },
            None => Probe::Nothing,
        }
    }
}

enum Reading {
    Whole(usize),
    Cut,
}

/// Reports each spelling of `character` with which `text` starts: plain, URL or JSON.
fn read(character: char, text: &[u8], mut report: impl FnMut(Reading)) {
    let mut compare = |spelling: &[u8], same: fn(&[u8], &[u8]) -> bool| {
        let shared = spelling.len().min(text.len());
        if same(&spelling[..shared], &text[..shared]) {
            report(if shared == spelling.len() { Reading::Whole(shared) } else { Reading::Cut });
        }
    };
    let mut utf8 = [0; 4];
    let plain = character.encode_utf8(&mut utf8).as_bytes();
    compare(plain, <[u8]>::eq);
    match text.first() {
        Some(b'+') if character == ' ' => compare(b"+", <[u8]>::eq),
        Some(b'%') => {
            let escaped: String = plain.iter().map(|byte| format!("%{byte:02x}")).collect();
            compare(escaped.as_bytes(), <[u8]>::eq_ignore_ascii_case);
        }
        Some(b'\\') => {
            let mut utf16 = [0; 2];
            let units = character.encode_utf16(&mut utf16).iter();
            let escaped: String = units.map(|unit| format!("\\u{unit:04x}")).collect();
            compare(escaped.as_bytes(), <[u8]>::eq_ignore_ascii_case);
            if let Some(letter) = short_escape(character) {
                compare(&[b'\\', letter], <[u8]>::eq);
            }
        }
        _ => {}
    }
}

fn short_escape(character: char) -> Option<u8> {
    match character {
        '"' | '\'' | '\\' | '/' => Some(character as u8),
        '\n' => Some(b'n'),
        '\r' => Some(b'r'),
        '\t' => Some(b't'),
        '\u{8}' => Some(b'b'),
        '\u{c}' => Some(b'f'),
        _ => None,
    }
}
