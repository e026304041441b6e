//! One user, one client or one engine that takes too much must not cost the others anything.

use std::convert::Infallible;

use axum::{Router, body::Body};
use echo_tests::{gemini::*, *};
use futures::{StreamExt, future::join_all, stream};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

#[tokio::test]
async fn slow_runs_of_some_users_do_not_hold_up_another_s() {
    let (echo, gemini) = start(&[]).await;
    gemini.otherwise(|request| match request.text().contains("SLOW") {
        true => say("Never.").stuck(),
        false => say("Done."),
    });
    for who in ["a", "b", "c", "d", "e"] {
        for _ in 0..6 {
            echo.api_for(who, "POST", "/api/runs", json!({"prompt": "SLOW"})).await;
        }
    }
    echo.api_for("bob", "POST", "/api/runs", json!({"prompt": "Quick"})).await;
    until("Bob's run was answered", async || {
        let (_, inbox) = echo.api_for("bob", "GET", "/api/inbox", Value::Null).await;
        (inbox["unread"] == 1).then_some(())
    })
    .await;
}

#[tokio::test]
async fn parallel_turns_pass_the_cap_by_one_request_at_most() {
    // Each request costs $0.181, which its few words do not foretell.
    let prices = ("ECHO_PRICES", "light-model=1000/100/1000");
    let (echo, gemini) = start(&[prices, ("ECHO_DAILY_CAP_USD", "0.5")]).await;
    gemini.otherwise(|_| Reply { pause: std::time::Duration::from_millis(100), ..say("Done.") });
    let answers = join_all((0..20).map(async |number| echo.ask(&format!("{number}")).await)).await;
    assert_eq!(answers.iter().filter(|answer| answer.text == "Done.").count(), 3);
    assert_eq!(answers.iter().filter(|answer| answer.status == 429).count(), 17);
    assert_eq!(gemini.requests().len(), 3);
}

async fn connect(echo: &Echo, sent: &str) -> TcpStream {
    let mut connection = TcpStream::connect(echo.url.trim_start_matches("http://")).await.unwrap();
    connection.write_all(sent.as_bytes()).await.unwrap();
    connection
}

fn head_of(who: &str, length: usize) -> String {
    format!(
        "POST /v1/chat/completions HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {OWNER_KEY}\r\n\
         x-echo-user: {who}\r\ncontent-length: {length}\r\n"
    )
}

/// A request that has been given its room, and whose body never comes.
async fn occupy(echo: &Echo, who: &str, mebibytes: usize) -> TcpStream {
    let head = head_of(who, mebibytes << 20) + "expect: 100-continue\r\n\r\n";
    let mut connection = connect(echo, &head).await;
    let mut status = [0; 12];
    connection.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 100");
    connection
}

fn padded(who: &str, mebibytes: usize) -> Ask {
    Ask::new([user("Hi")]).by(who).field("padding", " ".repeat(mebibytes << 20))
}

#[tokio::test]
async fn large_requests_share_a_budget_of_memory() {
    let (echo, gemini) = start(&[]).await;
    let first = occupy(&echo, "alice", 60).await;
    gemini.script([say("Half").stuck()]);
    let turn = padded("alice", 3).read_until(&echo.client, &echo.url, "Half").await;

    let refused = echo.send(&padded("alice", 2)).await;
    assert!(refused.status == 503 && refused.raw.contains("server_busy"), "{}", refused.raw);
    assert_eq!(refused.headers["retry-after"], "5");
    assert_eq!(echo.send(&padded("alice", 0)).await.text, "Noted.");
    assert_eq!(echo.send(&padded("bob", 2)).await.text, "Noted.");

    let _second = occupy(&echo, "bob", 32).await;
    assert_eq!(echo.send(&padded("carol", 2)).await.status, 503);
    drop((first, turn));
    assert_eq!(echo.send(&padded("alice", 2)).await.text, "Noted.");
}

#[tokio::test]
async fn connections_that_are_idle_or_half_sent_are_closed() {
    let (echo, gemini) = start(&[]).await;
    let gate = Gate::default();
    gemini.script([say("Slow").held_by(&gate)]);
    let slow_turn = Ask::new([user("Hi")]).read_until(&echo.client, &echo.url, "Slow").await;
    let cases = [
        (String::new(), ""),
        ("GET /health HTTP/1.1\r\nhost: loc".to_owned(), ""),
        ("GET /health HTTP/1.1\r\nhost: localhost\r\n\r\n".to_owned(), "HTTP/1.1 200"),
        (head_of("alice", 1000) + "\r\n{", "HTTP/1.1 408"),
    ];
    let closed = join_all(cases.iter().map(async |(sent, expected)| {
        let mut reply = String::new();
        connect(&echo, sent).await.read_to_string(&mut reply).await.unwrap();
        assert!(reply.starts_with(expected), "{sent}: {reply}");
    }));
    tokio::time::timeout(std::time::Duration::from_secs(90), closed).await.unwrap();
    gate.open();
    assert_eq!(Answer::read(slow_turn).await.finish, "stop");
}

#[tokio::test]
async fn an_engine_that_never_ends_is_stopped() {
    let words = "and so on ".repeat(1000);
    let call = json!({"index": 0, "function": {"name": "a", "arguments": words}});
    let cases = [
        ("ECHO_GEMINI_BASE_URL", event(json!([{"text": words}]), None, 100)),
        ("ECHO_GEMINI_BASE_URL", event(json!([{"unknown": words}]), None, 100)),
        ("ECHO_GEMINI_BASE_URL", words.clone()),
        ("ECHO_OPENAI_BASE_URL", frame(&json!({"choices": [{"delta": {"reasoning": words}}]}))),
        ("ECHO_OPENAI_BASE_URL", frame(&json!({"choices": [{"delta": {"tool_calls": [call]}}]}))),
    ];
    for (setting, piece) in cases {
        let endless = move || async move {
            Body::from_stream(stream::repeat(piece).map(Ok::<_, Infallible>))
        };
        let routes = Router::new().route("/{*any}", axum::routing::post(endless));
        let engine = Server::start(routes).await;
        let (echo, _gemini) = start(&[(setting, &engine.url)]).await;
        let answer = echo.ask("Go on").await;
        let error = answer.error.unwrap_or_default();
        assert!(error.contains("would not stop writing"), "{setting}: {error}");
        assert!(answer.text.len() + answer.thoughts.len() <= 2 << 20);
    }
}
