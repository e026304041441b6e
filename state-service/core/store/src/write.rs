//! One write, from the queue to its answer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tokio::sync::oneshot;

use crate::{
    Db, Result, StoreError,
    work::{AnyValue, Work},
};

pub(crate) struct Write {
    work: Option<Work>,
    outcome: Result<AnyValue>,
    reply: oneshot::Sender<Result<AnyValue>>,
}

impl Write {
    pub fn new(work: Work) -> (Self, oneshot::Receiver<Result<AnyValue>>) {
        let (reply, receiver) = oneshot::channel();
        let outcome = Err(StoreError::NotCommitted("it panicked; the log has the cause".into()));
        (Self { work: Some(work), outcome, reply }, receiver)
    }

    /// Releases the write's savepoint, or else returns the work's failure.
    pub fn run(&mut self, db: &Db) -> Option<&StoreError> {
        if let Some(work) = self.work.take()
            && let Ok(outcome) = catch_unwind(AssertUnwindSafe(|| work(db)))
        {
            self.outcome = outcome;
        }
        if self.outcome.is_err() {
            // The write's savepoint may still be queued, and must exist to be rolled back.
            let _ = db.connection.flush();
        } else if let Err(error) = db.queue("RELEASE write", &[]).and(db.connection.flush()) {
            self.outcome = Err(error);
        }
        self.outcome.as_ref().err()
    }

    pub fn answer(self, commit: &Result<()>) {
        let failed_by_itself = self.work.is_none() && self.outcome.is_err();
        let outcome = match commit {
            // The transaction may have ended because of this very write, so report that cause.
            Err(StoreError::Unavailable(cause)) => Err(StoreError::Unavailable(cause.clone())),
            Err(cause) if !failed_by_itself => Err(StoreError::NotCommitted(cause.to_string())),
            _ => self.outcome,
        };
        // The write stands even if its caller is gone.
        let _ = self.reply.send(outcome);
    }
}
