//! A deployed edge on a scripted platform: what no real runtime lets a test see or hurry.

#![allow(clippy::unwrap_used)]

use std::{cell::RefCell, time::Duration};

use bytes::Bytes;
use echo_edge::{Cause, Payload, Platform, Work, admit, serve};
use futures::{
    FutureExt, StreamExt, TryStreamExt,
    executor::block_on,
    future::{self, LocalBoxFuture},
    stream::{self, LocalBoxStream},
};
use http::{HeaderMap, Request, Response};
use jiff::Timestamp;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

type Body = LocalBoxStream<'static, Result<Bytes, Cause>>;

const TURN: &str =
    r#"{"model": "echo", "stream": true, "messages": [{"role": "user", "content": "Hi"}]}"#;

/// Gives one response, or never answers. Every wait is over as soon as it begins.
struct Scripted(RefCell<Option<Response<Body>>>);

impl Platform for Scripted {
    type Body = Body;

    const CLIENT_ADDRESS_HEADER: Option<&str> = None;

    fn setting(&self, name: &str) -> Option<String> {
        match name {
            "ECHO_STATE_URL" => Some("http://localhost/".into()),
            "ECHO_EDGE_KEY" => Some("edge".into()),
            "ECHO_API_KEY" => Some("owner".into()),
            _ => None,
        }
    }

    fn now(&self) -> Timestamp {
        Timestamp::UNIX_EPOCH
    }

    fn request_id(&self) -> String {
        "1".into()
    }

    fn log(&self, _: &str) {}

    fn sleep(_: Duration) -> LocalBoxFuture<'static, ()> {
        future::ready(()).boxed_local()
    }

    async fn fetch(&self, _: Request<Payload<Body>>) -> Result<Response<Body>, Cause> {
        match self.0.take() {
            Some(response) => Ok(response),
            None => future::pending().await,
        }
    }
}

fn body(text: &'static str) -> Body {
    stream::iter([Ok(text.into())]).boxed_local()
}

fn reply(status: u16, kind: &str, body: Body) -> Option<Response<Body>> {
    Response::builder().status(status).header("content-type", kind).body(body).ok()
}

fn ask(key: &str, sent: Body, reply: Option<Response<Body>>) -> (u16, String) {
    let request = Request::post("/v1/chat/completions").header("authorization", key);
    block_on(async {
        let response = serve(Scripted(reply.into()), request.body(sent).unwrap()).await;
        let status = response.status().as_u16();
        let pieces: Vec<_> = match response.into_body() {
            Payload::Whole(text) => return (status, text),
            Payload::Relayed(pieces) | Payload::Pieces(pieces) => {
                pieces.try_collect().await.unwrap()
            }
        };
        (status, String::from_utf8(pieces.concat()).unwrap())
    })
}

#[test]
fn a_stranger_s_body_is_never_read() {
    let unreadable = || stream::poll_fn(|_| panic!("the body was read")).boxed_local();
    let refusal = reply(401, "application/json", body("echod's refusal"));
    assert_eq!(ask("Bearer a-guess", unreadable(), refusal), (401, "echod's refusal".into()));
    assert_eq!(ask("", unreadable(), None).0, 401);
}

#[test]
fn whatever_answers_in_echod_s_place_is_named() {
    let stream = "text/event-stream";
    let then_silence =
        body("data: {\"text\": \"Half\"}\n\n").chain(stream::pending()).boxed_local();
    for (reply, status, code) in [
        (None, 503, "state_service_unavailable"),
        (reply(530, "text/html", body("No tunnel")), 503, "state_service_unavailable"),
        (reply(200, "text/html", body("Welcome")), 502, "edge_misconfigured"),
        (reply(200, stream, body("data: \"novelty\"\n\n")), 502, "edge_version_mismatch"),
        (reply(200, stream, then_silence), 200, "turn_interrupted"),
    ] {
        let answer = ask("Bearer owner", body(TURN), reply);
        assert!(answer.0 == status && answer.1.contains(code), "{answer:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        max_global_rejects: 100_000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_the_inlet_admits_passes_the_hop_s_check(picks in prop::collection::vec(0..9_usize, 1..7)) {
        let call = |id| json!({"id": id, "function": {"name": "f", "arguments": "{}"}});
        let result = |id| json!({"role": "tool", "tool_call_id": id, "content": ""});
        let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,-_8="}});
        let pool = [
            json!({"role": "user", "content": "Hi"}),
            json!({"role": "user", "content": " "}),
            json!({"role": "user", "content": [image]}),
            json!({"role": "assistant", "content": "Hello"}),
            json!({"role": "assistant", "content": ""}),
            json!({"role": "assistant", "tool_calls": [call("a"), call("b")]}),
            json!({"role": "assistant", "tool_calls": [call("a"), call("a")]}),
            result("a"),
            result("b"),
        ];
        let messages: Vec<_> = picks.iter().map(|pick| &pool[*pick]).collect();
        let request = json!({"model": "echo", "messages": messages}).to_string();
        let admitted = admit(&HeaderMap::new(), request.as_bytes(), Timestamp::UNIX_EPOCH);
        prop_assume!(admitted.is_ok());
        let sent = serde_json::to_string(&admitted.unwrap().work).unwrap();
        prop_assert_eq!(serde_json::from_str::<Work>(&sent).unwrap().checked().err(), None);
    }
}
