//! `echod` itself, but that `STOP_AT_COMMIT_PHASE=n` ends the process, with no clean-up, the nth
//! time that it is just before or just after a commit.

use std::{
    process::ExitCode,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use echo_store::CommitObserver;

fn main() -> ExitCode {
    let stop_at =
        std::env::var("STOP_AT_COMMIT_PHASE").ok().and_then(|count| count.parse::<u32>().ok());
    echod::main(stop_at.map(|stop_at| -> CommitObserver {
        let phases = AtomicU32::new(0);
        Arc::new(move |_| {
            if phases.fetch_add(1, Ordering::Relaxed) + 1 == stop_at {
                std::process::exit(70);
            }
        })
    }))
}
