//! The system's clock and randomness. No other crate reads either.

use std::sync::Arc;

use echo_shared::world::{SharedWorld, World};
use jiff::Timestamp;

struct System;

impl World for System {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn fill(&self, bytes: &mut [u8]) {
        getrandom::fill(bytes).expect("the system has a source of randomness");
    }
}

pub fn system() -> SharedWorld {
    Arc::new(System)
}
