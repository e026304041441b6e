//! Tokio's `spawn` and `spawn_blocking`, keeping the caller's `tracing` span.
//!
//! With Tokio's own, what the new task logs would not say which user, chat, turn or job it is
//! about. `clippy.toml` forbids them everywhere else.

#![expect(clippy::disallowed_methods, reason = "these are the replacements")]

use tokio::task::JoinHandle;
use tracing::{Instrument, Span};

pub fn spawn<F>(future: F) -> JoinHandle<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
{
    tokio::spawn(future.in_current_span())
}

pub fn spawn_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    spawn_boxed_blocking(Box::new(work))
}

/// Tokio's task is compiled for each type of closure, so they are all given the same one.
fn spawn_boxed_blocking<T: Send + 'static>(work: Box<dyn FnOnce() -> T + Send>) -> JoinHandle<T> {
    let span = Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(work))
}
