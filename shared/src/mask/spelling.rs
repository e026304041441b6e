//! The ways in which one character can be written: as it is, as in a URL, or as in JSON.

/// A surrogate pair in JSON, or four bytes in a URL.
const LONGEST_ESCAPE: usize = 12;

pub(super) enum Reading {
    Whole(usize),
    Cut,
}

/// Reports each spelling of `character` with which `text` starts: plain, URL or JSON.
pub(super) fn read(character: char, text: &[u8], mut report: impl FnMut(Reading)) {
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

pub(super) fn may_be_cut_escape(text: &str) -> bool {
    text.len() < LONGEST_ESCAPE && text.starts_with(['%', '\\'])
}

/// The only character that the escape at the start of `text` could stand for. [`read`] checks it.
pub(super) fn unescape(text: &str) -> Option<char> {
    let hex = |at: usize, digits: usize| u16::from_str_radix(text.get(at..at + digits)?, 16).ok();
    match text.as_bytes() {
        [b'+', ..] => Some(' '),
        [b'%', ..] => {
            let bytes: Vec<u8> = (0..4).map_while(|n| hex(3 * n + 1, 2)?.try_into().ok()).collect();
            bytes.utf8_chunks().next()?.valid().chars().next()
        }
        [b'\\', b'u' | b'U', ..] => {
            char::decode_utf16((0..2).map_while(|n| hex(6 * n + 2, 4))).next()?.ok()
        }
        [b'\\', letter, ..] => {
            "\"'\\/\n\r\t\u{8}\u{c}".chars().find(|it| short_escape(*it) == Some(*letter))
        }
        _ => None,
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
