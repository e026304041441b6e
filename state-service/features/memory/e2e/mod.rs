//! This feature from the outside, through a running `echod`.

mod formalities;
mod leases;
mod memories;
mod search;
#[expect(dead_code, reason = "it also makes chat models")]
#[path = "../../../services/local/tests/local/tiny.rs"]
mod tiny;
