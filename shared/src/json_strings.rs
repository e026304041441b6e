//! Rewrites the strings of a JSON text, at any depth, and leaves every other byte as it is.

use crate::json::{end_of_string, value_of};

/// `replace` gets each string, keys included, without its escapes. Returns `None` if it replaced
/// none of them.
pub fn replace(json: &str, mut replace: impl FnMut(&str) -> Option<String>) -> Option<String> {
    let mut rewritten = String::new();
    let mut copied = 0;
    let mut from = 0;
    while let Some(offset) = json[from..].find('"') {
        let start = from + offset;
        from = end_of_string(json.as_bytes(), start + 1).min(json.len());
        if let Some(replacement) = value_of(&json[start..from]).as_str().and_then(&mut replace) {
            rewritten += &json[copied..start];
            rewritten += &crate::to_json(&replacement);
            copied = from;
        }
    }
    (copied > 0).then(|| rewritten + &json[copied..])
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::{Value, json};

    use super::*;

    fn shout(text: &str) -> Option<String> {
        text.contains('a').then(|| text.replace('a', "A"))
    }

    #[test]
    fn only_replaced_strings_change() {
        let json = r#"{"k": [1.50, "\u0062", "\ud800\"", "\u0061\"" ], "a":null}"#;
        let expected = r#"{"k": [1.50, "\u0062", "\ud800\"", "A\"" ], "A":null}"#;
        assert_eq!(replace(json, shout).as_deref(), Some(expected));
        assert_eq!(replace(r#"["\ud800a"]"#, shout).as_deref(), Some("[\"\u{fffd}A\"]"));
        assert_eq!(replace(r#"["b", "cut"#, shout), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_result_reads_as_the_replaced_strings(
            texts in prop::collection::vec("[ab\"\\\\é\n]{0,6}", 0..5),
        ) {
            let json = json!([false, texts]).to_string();
            let rewritten = replace(&json, shout).unwrap_or(json);
            let expected: Vec<String> = texts.iter().map(|text| text.replace('a', "A")).collect();
            let read = serde_json::from_str::<Value>(&rewritten).ok();
            prop_assert_eq!(read, Some(json!([false, expected])));
        }
    }
}
