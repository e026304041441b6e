//! The event-stream decoder.

#![allow(clippy::unwrap_used)]

use echo_shared::sse::{Decoder, SseError};
use proptest::{prelude::*, test_runner::RngSeed};

fn decode(bytes: &[u8], piece: usize) -> Result<Vec<String>, SseError> {
    let mut decoder = Decoder::new(1000);
    let mut events = Vec::new();
    for piece in bytes.chunks(piece) {
        events.extend(decoder.push(piece)?);
    }
    events.extend(decoder.finish()?);
    Ok(events)
}

#[test]
fn keeps_json_that_has_no_prefix() {
    let events = decode(b": ping\n\ndata: a\ndata:b\n\n{\n \"error\": 1\n}", 7).unwrap();
    assert_eq!(events, ["a\nb", "{\n \"error\": 1\n}"]);
}

#[test]
fn refuses_an_endless_event() {
    assert_eq!(decode(&[b'x'; 1001], 10), Err(SseError::TooLarge(1000)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn events_survive_any_cut_and_line_end(
        events in prop::collection::vec("[a-z{]\\PC{0,30}", 0..6),
        separator in "\n\n|\r\n\r\n",
        is_closed: bool,
        piece in 1..40usize,
    ) {
        let framed: Vec<_> = events.iter().map(|event| format!("data: {event}")).collect();
        let body = framed.join(&separator) + if is_closed { &separator } else { "" };
        prop_assert_eq!(decode(body.as_bytes(), piece).unwrap(), events);
    }

    #[test]
    fn any_bytes_decode_alike_wherever_they_are_cut(bytes in "[data: \r\n{é]{0,80}", piece in 1..9usize) {
        prop_assert_eq!(decode(bytes.as_bytes(), piece), decode(bytes.as_bytes(), 1000));
    }
}
