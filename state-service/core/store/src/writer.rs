//! The one thread that writes. Writes that wait together share one commit, and so one disk sync.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use tokio::sync::{Notify, watch};

use crate::{Db, Result, StoreError, binding::FencingToken, write::Write, write_queue::WriteQueue};

/// How long an erasure waits for the reads that began before it. Every write waits with it.
const READS_END_WITHIN: Duration = Duration::from_secs(3);
/// During an outage, how often the writer looks whether it is over.
const PROBE_EVERY: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CommitPhase {
    Before,
    After,
}

/// Called on the writer's thread around each commit. An error before the commit fails it.
pub type CommitObserver = Arc<dyn Fn(CommitPhase) -> Result<()> + Send + Sync>;

pub(crate) struct Writer {
    /// Never used for reads, so that no read can delay a write.
    pub db: Db,
    pub jobs_changed: Arc<Notify>,
    /// False after a commit failed for a transient cause, until a probe succeeds.
    pub is_writable: watch::Sender<bool>,
    pub observer: Option<CommitObserver>,
    pub fencing_token: Option<FencingToken>,
}

impl Writer {
    pub fn run(self, mut queue: WriteQueue) {
        let mut is_scrub_owed = false;
        let db = &self.db;
        while let Some(mut batch) = self.wait_for_writes(&mut queue) {
            let commit = self.commit(db, || run_all(db, &mut batch));
            if db.has_erased.take() || is_scrub_owed {
                // A long read, such as a backup, is waited for only once.
                let max_wait = if is_scrub_owed { Duration::ZERO } else { READS_END_WITHIN };
                is_scrub_owed = !scrub(db, max_wait);
            }
            if commit.is_ok() {
                self.probe_if_out(db);
            }
            let has_new_jobs = db.has_new_jobs.take();
            for write in batch {
                write.answer(&commit);
            }
            if has_new_jobs {
                self.jobs_changed.notify_one();
            }
        }
    }

    /// `None` once the store is dropped.
    fn wait_for_writes(&self, queue: &mut WriteQueue) -> Option<Vec<Write>> {
        while !*self.is_writable.borrow() && queue.is_idle() {
            std::thread::sleep(PROBE_EVERY);
            if queue.is_idle() {
                self.probe_if_out(&self.db);
            }
        }
        Some(queue.next_batch()).filter(|batch| !batch.is_empty())
    }

    /// Only a probe ends an outage, because a commit that changes nothing succeeds even on a full
    /// disk.
    fn probe_if_out(&self, db: &Db) {
        if !*self.is_writable.borrow() && self.commit(db, || db.write_and_undo()).is_ok() {
            tracing::info!("the store takes writes again");
            self.is_writable.send_replace(true);
        }
    }

    /// One transaction. A panic fails it, and leaves the thread running.
    fn commit(&self, db: &Db, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let transaction = AssertUnwindSafe(|| {
            let commit = db.transaction("BEGIN IMMEDIATE", || {
                match &self.fencing_token {
                    Some(fencing_token) => fencing_token.guard(db, work)?,
                    None => work()?,
                }
                self.observe(CommitPhase::Before)
            });
            let _ = self.observe(CommitPhase::After);
            commit
        });
        let commit = catch_unwind(transaction).unwrap_or_else(|_| {
            Err(StoreError::Unavailable("the writer panicked; the log has the cause".into()))
        });
        let Err(error) = commit else { return Ok(()) };
        // Roll back, since a transaction left open would block every later write.
        let _ = db.connection.roll_back();
        if self.is_writable.send_replace(false) {
            tracing::error!(%error, "the store takes no writes");
        }
        Err(match error {
            StoreError::Unavailable(_) => error,
            StoreError::Server(_) => StoreError::Unavailable(error.to_string()),
            _ if error.is_transient() => StoreError::Unavailable(error.to_string()),
            _ => error,
        })
    }

    fn observe(&self, phase: CommitPhase) -> Result<()> {
        self.observer.as_ref().map_or(Ok(()), |observer| observer(phase))
    }
}

/// A savepoint around each write keeps its failure from undoing the others.
fn run_all(db: &Db, batch: &mut [Write]) -> Result<()> {
    for write in batch {
        db.queue("SAVEPOINT write", &[])?;
        let mark_before = db.next_mark.borrow().clone();
        if let Some(failure) = write.run(db) {
            db.next_mark.replace(mark_before);
            // On a full or failing disk, SQLite has already undone the whole transaction.
            db.execute("ROLLBACK TO write", &[]).map_err(|error| match failure.is_transient() {
                true => StoreError::Unavailable(failure.to_string()),
                false => error,
            })?;
            db.execute("RELEASE write", &[])?;
        }
    }
    Ok(())
}

/// Returns whether the erased bytes have left the write-ahead log.
fn scrub(db: &Db, max_wait: Duration) -> bool {
    db.connection.empty_log(max_wait).unwrap_or_else(|error| {
        tracing::warn!(%error, "erased bytes stay in the write-ahead log for now");
        false
    })
}
