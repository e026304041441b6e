//! Replies in the shapes that Gemini sends.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use super::Request;
use crate::Reply;

fn unique(prefix: &str) -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    format!("{prefix}{:08}", COUNT.fetch_add(1, Ordering::Relaxed))
}

/// One event. It counts 12 output tokens and 69 of thought.
pub fn event(parts: Value, finish: Option<&str>, prompt_tokens: usize) -> String {
    let mut candidate = json!({"content": {"parts": parts, "role": "model"}, "index": 0});
    if let Some(reason) = finish {
        candidate["finishReason"] = reason.into();
    }
    let usage = json!({"promptTokenCount": prompt_tokens, "candidatesTokenCount": 12, "thoughtsTokenCount": 69});
    frame(&json!({"candidates": [candidate], "usageMetadata": usage}))
}

pub fn frame(payload: &Value) -> String {
    format!("data: {payload}\r\n\r\n")
}

/// Text, then a signature on an empty last part.
pub struct Speech<'a> {
    pub chunks: &'a [&'a str],
    pub signature: &'a str,
    pub finish: &'a str,
    pub prompt_tokens: usize,
}

impl Default for Speech<'_> {
    fn default() -> Self {
        Self { chunks: &["Noted."], signature: "", finish: "STOP", prompt_tokens: 100 }
    }
}

impl Speech<'_> {
    pub fn reply(self) -> Reply {
        let signature =
            if self.signature.is_empty() { unique("sign") } else { self.signature.to_owned() };
        let closing = event(
            json!([{"text": "", "thoughtSignature": signature}]),
            Some(self.finish),
            self.prompt_tokens,
        );
        let texts =
            self.chunks.iter().map(|text| event(json!([{"text": text}]), None, self.prompt_tokens));
        Reply::in_pieces(texts.chain([closing]))
    }
}

pub fn say(text: &str) -> Reply {
    say_signed(text, "")
}

pub fn say_signed(text: &str, signature: &str) -> Reply {
    Speech { chunks: &[text], signature, ..Speech::default() }.reply()
}

pub fn say_counting(text: &str, prompt_tokens: usize) -> Reply {
    Speech { chunks: &[text], prompt_tokens, ..Speech::default() }.reply()
}

pub fn say_ending(text: &str, finish: &str) -> Reply {
    Speech { chunks: &[text], finish, ..Speech::default() }.reply()
}

/// Parallel calls, one an event, of which only the first is signed.
pub fn calls(calls: &[(&str, Value)]) -> Reply {
    let events = calls.iter().enumerate().map(|(index, (name, args))| {
        let mut part = json!({"functionCall": {"name": name, "args": args, "id": unique("id")}});
        if index == 0 {
            part["thoughtSignature"] = unique("call").into();
        }
        event(json!([part]), None, 100)
    });
    Reply::in_pieces(events.chain([event(json!([{"text": ""}]), Some("STOP"), 100)]))
}

/// The same reply, with the true size of the request as its count of prompt tokens.
pub fn counting(request: &Request, mut reply: Reply) -> Reply {
    let count = format!("\"promptTokenCount\":{},", request.raw.len() / 4);
    for piece in &mut reply.pieces {
        *piece = String::from_utf8_lossy(piece).replace("\"promptTokenCount\":100,", &count).into();
    }
    reply
}

pub fn call(name: &str, args: Value) -> Reply {
    calls(&[(name, args)])
}

pub fn get(url: &str) -> (&'static str, Value) {
    ("call_api", json!({"url": url, "method": "GET"}))
}

pub fn post(url: &str) -> (&'static str, Value) {
    ("call_api", json!({"url": url, "method": "POST", "body": "{}"}))
}

pub fn error(code: u16, status: &str, message: &str) -> Reply {
    error_with(code, status, message, json!([]))
}

fn error_with(code: u16, status: &str, message: &str, details: Value) -> Reply {
    let body =
        json!({"error": {"code": code, "message": message, "status": status, "details": details}});
    Reply::new(code, serde_json::to_vec_pretty(&body).unwrap())
}

pub fn invalid_key() -> Reply {
    error_with(
        400,
        "INVALID_ARGUMENT",
        "This key is no good.",
        json!([{"reason": "API_KEY_INVALID"}]),
    )
}

/// `period` is `PerDay` or `PerMinute`.
pub fn quota(period: &str, retry_delay: &str) -> Reply {
    let details = json!([{"violations": [{"quotaId": format!("Requests{period}PerModel")}]}, {"retryDelay": retry_delay}]);
    error_with(429, "RESOURCE_EXHAUSTED", "Quota exceeded.", details)
}

pub fn too_long() -> Reply {
    error(
        400,
        "INVALID_ARGUMENT",
        "The input token count (9999999) exceeds the maximum number of tokens allowed.",
    )
}
