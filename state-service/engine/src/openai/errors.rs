//! Sorts the errors of OpenAI-compatible servers into faults.

use serde_json::Value;

use super::Lacks;
use crate::{Fault, FaultKind};

/// How llama.cpp, vLLM and OpenAI say that a prompt is too long.
const TOO_LONG: [&str; 5] =
    ["context size", "context length", "context window", "maximum model length", "exceed_context"];
/// How llama.cpp, vLLM and Ollama say that a model takes no media, or no tools.
const NO_MEDIA: [&str; 3] =
    ["input is not supported", "not a multimodal model", "required for image input"];
const NO_TOOLS: [&str; 3] =
    ["does not support tools", "requires --jinja", "--enable-auto-tool-choice"];
/// How OpenAI's reasoning models refuse the only name that every local server knows.
const NO_MAX_TOKENS: [&str; 1] = ["'max_tokens' is not supported"];

pub(super) fn classify_body(code: u16, body: &str) -> Fault {
    match serde_json::from_str::<Value>(body) {
        Ok(parsed) => classify(Some(code), parsed.get("error").unwrap_or(&parsed)),
        Err(_) => classify(Some(code), &format!("HTTP {code} {body}").into()),
    }
}

/// `code` is the HTTP status, which an error in the middle of a stream does not have.
pub(super) fn classify(code: Option<u16>, error: &Value) -> Fault {
    let message = error
        .as_str()
        .or(error["message"].as_str())
        .map_or_else(|| error.to_string(), str::to_owned);
    let code = code.map(u64::from).or(error["code"].as_u64()).unwrap_or(500);
    let kind = match code {
        // OpenAI's word for spent credit, which no wait brings back.
        429 if error["type"] == "insufficient_quota" => FaultKind::KeyUnusable,
        429 => FaultKind::Throttled,
        _ if code == 413 || mentions(&message, &TOO_LONG) => FaultKind::TooLong,
        401 => FaultKind::KeyRefused,
        402 | 403 => FaultKind::KeyUnusable,
        404 => FaultKind::ModelMissing,
        408 => FaultKind::Unavailable,
        300..=499 => FaultKind::Rejected,
        _ => FaultKind::Unavailable,
    };
    kind.because(message)
}

pub(super) fn lacks_named_in(fault: &Fault, known: Lacks) -> Lacks {
    Lacks {
        media: known.media || mentions(&fault.detail, &NO_MEDIA),
        tools: known.tools || mentions(&fault.detail, &NO_TOOLS),
        max_tokens: known.max_tokens || mentions(&fault.detail, &NO_MAX_TOKENS),
    }
}

fn mentions(message: &str, phrases: &[&str]) -> bool {
    let message = message.to_lowercase();
    phrases.iter().any(|phrase| message.contains(phrase))
}
