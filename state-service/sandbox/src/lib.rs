//! Runs programs under bubblewrap, and the tool that runs the model's code.

mod code;
pub mod confine;
mod gateway;
mod redaction;
pub mod tunnel;

pub use code::{CodeSettings, ExecuteCode, Language};
pub use gateway::{Gateway, Gateways, PROXY_URL, run_if_relay};
pub use redaction::redact_workspaces;
