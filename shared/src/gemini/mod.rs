//! The wire format of Gemini's `generateContent`, used by the engine and by the edge's fast track.

pub mod request;
pub mod response;

pub const DEFAULT_BASE_URL: &str = "https://generativelanguage.googleapis.com";

/// Named here because the edge's fast track uses it too.
pub const DEFAULT_ZEPHYR_MODEL: &str = "gemini-3.5-flash-lite";

/// Keys go in this header: in a query string they would end up in error texts.
pub const KEY_HEADER: &str = "x-goog-api-key";

/// Stands in for the signature of a call that Gemini did not write.
pub const DUMMY_SIGNATURE: &str = "skip_thought_signature_validator";

pub fn generate_url(base_url: &str, model: &str, streamed: bool) -> String {
    let method = if streamed { "streamGenerateContent?alt=sse" } else { "generateContent" };
    format!("{}/v1beta/models/{model}:{method}", base_url.trim_end_matches('/'))
}
