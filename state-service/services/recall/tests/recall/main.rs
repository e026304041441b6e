//! Search and memory, against a real store.

#![allow(clippy::unwrap_used)]

mod browser;
mod import;
mod memory;
mod ranking;
mod removal;
mod search;
mod support;
mod vectors;
