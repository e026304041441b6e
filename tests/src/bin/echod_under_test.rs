//! `echod` itself, with three variables for tests:
//!
//! - `STOP_AT_COMMIT_PHASE=n` ends the process, with no clean-up, the nth time that it is just
//!   before or just after a commit.
//! - `FAULT_FILE` names a file that may hold `n code`. From the nth commit after it is written until
//!   it is removed, commits fail with that result code of SQLite. `FAULT_FILE.felt` then exists.
//! - `CLOCK_FILE` names a file which holds the time.

use std::{
    path::PathBuf,
    process::ExitCode,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use echo_store::{CommitObserver, CommitPhase, testing::sqlite_failure};
use parking_lot::Mutex;

fn main() -> ExitCode {
    if std::env::var_os("CLOCK_FILE").is_some() {
        echod::replace_clock(|| {
            let time = std::fs::read_to_string(std::env::var_os("CLOCK_FILE").unwrap_or_default());
            time.expect("the clock's file").parse().expect("an RFC 3339 time")
        });
    }
    let stop_at = std::env::var("STOP_AT_COMMIT_PHASE").ok().and_then(|count| count.parse().ok());
    let fault_file = std::env::var_os("FAULT_FILE").map(PathBuf::from);
    echod::main(stop_at.map(stopping_at).or(fault_file.map(failing_as_told)))
}

fn stopping_at(stop_at: u32) -> CommitObserver {
    let phases = AtomicU32::new(0);
    Arc::new(move |_| {
        if phases.fetch_add(1, Ordering::Relaxed) + 1 == stop_at {
            std::process::exit(70);
        }
        Ok(())
    })
}

fn failing_as_told(file: PathBuf) -> CommitObserver {
    let seen = Mutex::new((String::new(), 0));
    Arc::new(move |phase| {
        if phase == CommitPhase::After {
            return Ok(());
        }
        let order = std::fs::read_to_string(&file).unwrap_or_default();
        let (last_order, commits) = &mut *seen.lock();
        *commits = if *last_order == order { *commits + 1 } else { 1 };
        last_order.clone_from(&order);
        let numbers: Vec<i32> = order.split(' ').filter_map(|word| word.parse().ok()).collect();
        match numbers[..] {
            [first, code] if *commits >= first => {
                std::fs::write(file.with_extension("felt"), "").expect("the test's folder");
                Err(sqlite_failure(code))
            }
            _ => Ok(()),
        }
    })
}
