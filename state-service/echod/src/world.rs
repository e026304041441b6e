//! The system's clock and randomness. No other crate reads either.

use std::sync::{Arc, OnceLock};

use echo_shared::world::{SharedWorld, World};
use jiff::Timestamp;

static CLOCK: OnceLock<fn() -> Timestamp> = OnceLock::new();

/// For tests, before anything reads the time.
pub fn replace_clock(clock: fn() -> Timestamp) {
    CLOCK.get_or_init(|| clock);
}

struct System;

impl World for System {
    fn now(&self) -> Timestamp {
        CLOCK.get_or_init(|| Timestamp::now)()
    }

    fn fill(&self, bytes: &mut [u8]) {
        getrandom::fill(bytes).expect("the system has a source of randomness");
    }
}

pub fn system() -> SharedWorld {
    Arc::new(System)
}
