//! `echod` itself, but that `STOP_AT_COMMIT_PHASE=n` ends the process, with no clean-up, the nth
//! time that it is just before or just after a commit, and that `CLOCK_FILE` names a file which holds
//! the time.

use std::{
    process::ExitCode,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use echo_store::CommitObserver;

fn main() -> ExitCode {
    if std::env::var_os("CLOCK_FILE").is_some() {
        echod::replace_clock(|| {
            let time = std::fs::read_to_string(std::env::var_os("CLOCK_FILE").unwrap_or_default());
            time.expect("the clock's file").parse().expect("an RFC 3339 time")
        });
    }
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
