//! What is particular to a libsql server. `tests/real/libsql.sh` also runs all the other tests on one.

use echo_tests::*;
use serde_json::json;
use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use crate::backup::{back_up, restore, run};

#[tokio::test]
async fn a_server_that_refuses_is_named_without_the_token() {
    let server = Site::answering(|_| Reply::new(401, "no entry")).await;
    let settings = [("ECHO_LIBSQL_URL", &*server.url("")), ("ECHO_LIBSQL_TOKEN", "the-token")];
    let output = Launch::new("http://127.0.0.1:1").with(&settings).run(&[], "").await;
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("401") && said.contains("ECHO_LIBSQL_TOKEN"), "{said}");
    assert!(!output.status.success() && !said.contains("the-token"));
    assert_eq!(server.hits()[0].header("authorization"), "Bearer the-token");
}

#[tokio::test]
#[ignore = "needs a libsql server: run tests/real/libsql.sh"]
async fn on_a_server_a_chat_goes_on_after_an_outage() {
    let (mut echo, gemini) = start(&[]).await;
    let mut chat = Chat::new("c");
    echo.talk(&mut chat, "Before").await;
    echo.launch.sqld.as_mut().unwrap().kill();
    let during = echo.send(&chat.next(user("During"))).await;
    assert!(during.error.unwrap().contains("could not use its store"));
    echo.launch.sqld.as_mut().unwrap().restart();
    echo.talk(&mut chat, "After").await;
    assert_eq!((gemini.turns().len(), gemini.prefix_breaks()), (2, 0));
    echo.assert_verifies().await;
}

#[tokio::test]
#[ignore = "needs a libsql server: run tests/real/libsql.sh"]
async fn on_a_server_and_back_a_store_is_the_same() {
    let gemini = Gemini::start().await;
    let mut echo = Launch::new(&gemini.url()).embedded().start().await;
    let mut chat = Chat::new("c");
    echo.talk(&mut chat, "We met in Zanzibar").await;
    for launch in [Launch::new(&gemini.url()), Launch::new(&gemini.url()).embedded()] {
        restore(&launch, &back_up(&echo).await).await;
        echo = launch.start().await;
        echo.talk(&mut chat, "And then?").await;
        until("the first message is found", async || {
            echo.get("/api/search?scope=chats&q=zanzibar").await["hits"].get(0).cloned()
        })
        .await;
    }
    assert_eq!(gemini.prefix_breaks(), 0);

    let (taken, _gemini) = start(&[]).await;
    let url = taken.launch.sqld.as_ref().unwrap().url();
    let launch = Launch::new(&gemini.url()).with(&[("ECHO_LIBSQL_URL", &url)]);
    assert!(run(&launch, "restore", &back_up(&echo).await).await.1.contains("is not empty"));
}

#[tokio::test]
#[ignore = "needs a libsql server: run tests/real/libsql.sh"]
async fn on_a_server_a_turn_takes_ten_round_trips_at_most_and_two_before_its_first_word() {
    let gemini = Gemini::start().await;
    let launch = Launch::new(&gemini.url());
    let link = Arc::new(SlowLink::start(launch.sqld.as_ref().unwrap().url(), Duration::ZERO).await);
    // The clock stands still, so that no indexing is counted.
    let clock = Clock::at("2030-01-01T00:00:00Z");
    let settings = [("ECHO_LIBSQL_URL", link.url()), ("CLOCK_FILE", &clock.file())];
    let echo = launch.with(&settings).start().await;
    let at_request = Arc::new(AtomicUsize::new(0));
    let (counter, seen) = (link.clone(), at_request.clone());
    gemini.otherwise(move |_| {
        seen.store(counter.round_trips(), Ordering::Relaxed);
        gemini::say("Noted.")
    });
    echo.api("POST", "/api/memories", json!({"text": "Lives in Lyon."})).await;

    for is_named in [true, false] {
        // The job queue is also read now and then, so each count is the least of three chats'.
        let mut least = [(usize::MAX, usize::MAX); 3];
        for number in 0..3 {
            let mut chat = Chat::new(&if is_named { format!("c{number}") } else { String::new() });
            for (turn, least) in least.iter_mut().enumerate() {
                let before = link.round_trips();
                echo.talk(&mut chat, &format!("Question {is_named} {number} {turn}")).await;
                let first = at_request.load(Ordering::Relaxed) - before;
                *least = (least.0.min(first), least.1.min(link.round_trips() - before));
            }
        }
        assert!(least.iter().all(|(first, all)| *first <= 2 && *all <= 10), "{least:?}");
    }
    assert!(gemini.last().text().contains("Lives in Lyon."));
}
