//! Adapters for the APIs that serve language models. Each is the only code that knows its API's
//! wire format.
//!
//! [`Gemini`] is an engine by itself. The other four APIs (`chat`, `ollama`, `messages` and
//! `responses`) each write a request and read a reply, and share one engine, [`Server`].

mod adapter;
mod chat;
mod collector;
mod dialect;
mod embeddings;
mod errors;
mod exchanges;
pub mod gemini;
mod locality;
mod messages;
mod ollama;
mod output;
mod presets;
mod responses;
mod server;
mod signed;
mod special_tokens;
mod speech;
mod think_tags;
mod transport;

pub use embeddings::OpenAiEmbedder;
pub use gemini::Gemini;
pub use locality::is_local_address;
pub use presets::{PRESETS, Preset};
pub use server::{Api, Notes, Server, ServerConfig};
pub use speech::SpeechServer;

echo_shared::catalog!();
