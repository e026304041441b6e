//! Google's Gemini API. Its wire types are in `echo_shared::gemini`, which the edge uses too.

mod client;
mod engine;
mod errors;
mod files;
mod models;
mod reader;
pub(crate) mod render;
mod upload;
mod voice;

pub use client::Gemini;
pub use models::ID;
