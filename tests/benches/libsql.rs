//! The round trips of a turn to a libsql server that is 5 ms away.
//!
//!     tests/benches/run.sh libsql

#![allow(clippy::unwrap_used)]

use std::time::{Duration, Instant};

use echo_tests::{
    Launch, SlowLink, assistant,
    bench::{self, Target, quantile_ms},
    user,
};
use serde_json::json;

const LATENCY: Duration = Duration::from_millis(5);
const TURNS: usize = 11;
/// Long enough for what follows a turn at once, and shorter than the delay of its indexing.
const AFTER_TURN: Duration = Duration::from_millis(600);
const AFTER_INDEXING: Duration = Duration::from_millis(1500);

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let launch = Launch::new(&bench::instant_engine());
    let Some(sqld) = &launch.sqld else {
        return println!("There is no libsql server: tests/benches/run.sh has one.");
    };
    let link = SlowLink::start(sqld.url(), LATENCY).await;
    let echo = launch.with(&[("ECHO_LIBSQL_URL", link.url())]).start().await;
    let target = Target::of(&echo);

    println!(
        "medians of {TURNS} turns: round trips before the first text, in the turn, with its indexing; ms to the first text, to the end"
    );
    measure("new chat", &target, &link, false).await;
    measure("next turn", &target, &link, true).await;
    echo.api("POST", "/api/memories", json!({"text": "Lives in Lyon."})).await;
    measure("next turn, with a memory", &target, &link, true).await;
}

async fn measure(label: &str, target: &Target, link: &SlowLink, goes_on: bool) {
    let mut history = Vec::new();
    let mut counts = [Vec::new(), Vec::new(), Vec::new()];
    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..TURNS {
        history.truncate(if goes_on { history.len() } else { 0 });
        history.push(user(&format!("Question {turn}, {label}")));
        let before = link.round_trips();
        let began = Instant::now();
        let (waited, _, response) = target.until_first_text(&history).await;
        counts[0].push(link.round_trips() - before);
        response.bytes().await.unwrap();
        times[0].push(waited);
        times[1].push(began.elapsed());
        for (counts, pause) in counts[1..].iter_mut().zip([AFTER_TURN, AFTER_INDEXING]) {
            tokio::time::sleep(pause).await;
            counts.push(link.round_trips() - before);
        }
        history.push(assistant(&bench::whole_answer()));
    }
    counts.iter_mut().for_each(|counts| counts.sort_unstable());
    let [first, turn, indexed] = counts.map(|counts| counts[TURNS / 2]);
    let [first_ms, end_ms] = times.map(|times| quantile_ms(&times, 0.5));
    println!("{label:28}{first:6}{turn:6}{indexed:6}{first_ms:9.1}{end_ms:9.1}");
}
