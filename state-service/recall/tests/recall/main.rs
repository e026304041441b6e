//! Search and memory, against a real store.

mod import;
mod memory;
mod removal;
mod search;
mod support;
mod vectors;
