//! A real `echod` in a process of its own, a client for it, and stand-ins for what it talks to.
//! Everything listens on loopback.

#![allow(clippy::unwrap_used)]

pub mod bench;
mod browser;
mod client;
mod clock;
mod echo;
mod edge;
mod files;
pub mod gemini;
pub mod mcp;
pub mod n8n;
pub mod process;
pub mod responses;
mod server;
mod site;
mod slow_link;
mod stored_turns;
mod tools;
mod week;

use std::time::Duration;

pub use browser::{Browser, link_token, signed_user};
pub use client::{Answer, Ask, Chat, OWNER_KEY, assistant, attach, user};
pub use clock::Clock;
pub use echo::{APOLLO, Echo, Launch, PRIMARY, PROMETHEUS, ZEPHYR, google_key};
pub use edge::{EDGE_KEY, Edge};
pub use files::{cite, long_report, upload_form};
pub use gemini::Gemini;
pub use process::has_ended;
pub use server::{Gate, Reply, Server};
pub use site::{Hit, Site};
pub use slow_link::SlowLink;
pub use stored_turns::Following;
pub use week::{PRIVATE_WORD, WEEK_SETTINGS};

pub const GOOGLE_MASK: &str = "[CLÉ API GOOGLE MASQUÉE PAR SÉCURITÉ]";

/// An `echod` on a Gemini stand-in, with these settings on top of the usual ones.
pub async fn start(settings: &[(&str, &str)]) -> (Echo, Gemini) {
    let gemini = Gemini::start().await;
    (Launch::new(&gemini.url()).with(settings).start().await, gemini)
}

/// Waits for something that must happen. The limit only keeps a failure from hanging.
pub async fn until<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let waited = tokio::time::timeout(Duration::from_secs(90), async {
        loop {
            match check().await {
                Some(value) => return value,
                None => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
    });
    waited.await.unwrap_or_else(|_| panic!("it never happened that {what}"))
}
