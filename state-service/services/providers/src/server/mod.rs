//! The engine for any server but Gemini. It finds out what the server is and which models it has,
//! sends each request through the right adapter, and learns from what the server refuses.

pub(crate) mod body;
mod catalogue;
mod config;
mod endpoint;
mod engine;
mod listing;
mod notes;

pub use config::{Api, ServerConfig};
pub use engine::Server;
pub use notes::Notes;
