//! Runs the durable job queue: retries with back-off, a dead-letter state, resumed at start.

use std::{collections::HashMap, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_shared::{error::ApiError, language::Language, mask::Masker, text};
use echo_store::{
    Db, JobId, Store, StoreError, UserId, UserStore,
    inbox::Notice,
    jobs::{Job, JobFilter, JobState},
};
use futures::FutureExt;
use serde::de::DeserializeOwned;
use tokio::{task::JoinSet, time::timeout};
use tracing::Instrument;

echo_shared::catalog!();

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(3600);
/// The queue is also polled, because another process that adds a job cannot wake this one.
const POLL: Duration = Duration::from_secs(5);
/// Once a kind has this many times its per-user concurrency running, only users with no running job
/// of that kind may start one.
const CROWDED_FACTOR: usize = 4;
/// At this multiple, no more jobs of that kind start.
const FULL_FACTOR: usize = 16;
/// A job that fails during a longer outage of the store does not use up an attempt.
const BRIEF_OUTAGE: Duration = Duration::from_secs(1);

/// Runs one kind of job. A job may be interrupted at any point and run again, so it must be
/// idempotent.
#[async_trait]
pub trait JobHandler: Send + Sync {
    fn kind(&self) -> &'static str;

    /// A notice is filed in the same transaction that marks the job as done.
    async fn run(&self, store: UserStore, job: &Job) -> Result<Option<Notice>, JobError>;

    fn attempts(&self) -> u32 {
        6
    }

    /// How many jobs of this kind one user runs at a time. Kinds do not wait for each other.
    fn concurrency(&self) -> usize {
        2
    }

    fn time_limit(&self) -> Duration {
        Duration::from_secs(3600)
    }

    /// Whether the user is told when the job is given up.
    fn reports_failure(&self) -> bool {
        true
    }

    /// Cleans up before the job is given up, whether it failed, crashed or ran out of time.
    async fn give_up(&self, _store: UserStore, _job: &Job, _error: &str) -> Result<(), JobError> {
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error("{0}")]
    Retryable(String),
    /// Another attempt would fail in the same way.
    #[error("{0}")]
    Fatal(String),
}

impl From<StoreError> for JobError {
    fn from(error: StoreError) -> Self {
        echo_store::store_failure(error).into()
    }
}

impl From<ApiError> for JobError {
    fn from(error: ApiError) -> Self {
        match error.status {
            429 | 500.. => Self::Retryable(error.message),
            _ => Self::Fatal(error.message),
        }
    }
}

pub fn payload<T: DeserializeOwned>(job: &Job) -> Result<T, JobError> {
    serde_json::from_str(&job.payload)
        .map_err(|cause| JobError::Fatal(format!("The job cannot be read: {cause}")))
}

pub struct JobRunner {
    pub store: Store,
    pub handlers: Vec<Arc<dyn JobHandler>>,
    pub language: Language,
}

impl JobRunner {
    /// Never returns. Dropping it leaves its jobs marked as running, and the next runner resumes them.
    pub async fn run(self) {
        let mut attempts = JoinSet::new();
        let mut running = HashMap::new();
        let mut may_have_orphans = true;
        loop {
            if may_have_orphans {
                may_have_orphans = self.requeue_orphans(running.values()).await.is_err();
            }
            let wait = match self.next(self.job_filter(running.values())).await {
                Ok(Next::Job(job, handler)) => {
                    let place = RunningJob { job: job.id, kind: handler.kind(), user: job.user };
                    let span = tracing::error_span!("job", job = %job.id, kind = place.kind, user = %job.user);
                    let attempt = attempt(self.store.clone(), handler, job, self.language);
                    running.insert(attempts.spawn(attempt.instrument(span)).id(), place);
                    continue;
                }
                Ok(Next::Wait(wait)) => wait,
                Err(error) => {
                    // The writer has logged an outage already.
                    if self.store.is_writable() {
                        tracing::error!(%error, "the job queue cannot be read");
                    }
                    // A libsql server may have committed the claim even though its reply was lost.
                    may_have_orphans = true;
                    BRIEF_OUTAGE
                }
            };
            tokio::select! {
                Some(ended) = attempts.join_next_with_id() => {
                    may_have_orphans |= !matches!(ended, Ok((_, Ok(()))));
                    running.remove(&ended.map_or_else(|crash| crash.id(), |(task, _)| task));
                }
                () = self.store.jobs_changed() => {}
                () = tokio::time::sleep(wait) => {}
            }
        }
    }

    /// Queues again the jobs that are marked as running but have no running attempt.
    async fn requeue_orphans(
        &self,
        running: impl Iterator<Item = &RunningJob>,
    ) -> Result<(), StoreError> {
        let ours: Vec<_> = running.map(|place| place.job).collect();
        if self.store.read(|db| db.count_jobs(JobState::Running)).await? == 0 {
            return Ok(());
        }
        self.store.write(move |db| db.requeue_jobs_except(&ours)).await
    }

    /// Which kinds may start a job, and for which users. Most of the capacity is reserved for users
    /// who have nothing running.
    fn job_filter<'a>(&self, running: impl Iterator<Item = &'a RunningJob>) -> JobFilter {
        let mut counts: HashMap<&str, HashMap<UserId, usize>> = HashMap::new();
        for place in running {
            *counts.entry(place.kind).or_default().entry(place.user).or_default() += 1;
        }
        let mut job_filter = JobFilter::default();
        for handler in &self.handlers {
            let kind = handler.kind();
            let by_user = counts.remove(kind).unwrap_or_default();
            let total: usize = by_user.values().sum();
            if total >= handler.concurrency() * FULL_FACTOR {
                continue;
            }
            let is_crowded = total >= handler.concurrency() * CROWDED_FACTOR;
            let share = if is_crowded { 1 } else { handler.concurrency() };
            let served = by_user.into_iter().filter(|(_, count)| *count >= share);
            job_filter.kinds.push(kind);
            job_filter.except.extend(served.map(|(user, _)| (kind, user)));
        }
        job_filter
    }

    /// An idle queue is only read, so that it costs no disk sync.
    async fn next(&self, job_filter: JobFilter) -> Result<Next, StoreError> {
        let wanted = job_filter.clone();
        let Some(due) = self.store.read_one(move |db| db.next_job_due(&wanted)).await? else {
            return Ok(Next::Wait(POLL));
        };
        let wait = self.store.world().now().duration_until(due);
        if wait.is_positive() {
            return Ok(Next::Wait(wait.unsigned_abs().min(POLL)));
        }
        let claimed =
            self.store.write(move |db| db.claim_job(&job_filter)).await?.and_then(|job| {
                let handler = self.handlers.iter().find(|handler| handler.kind() == job.kind)?;
                Some(Next::Job(job, handler.clone()))
            });
        Ok(claimed.unwrap_or(Next::Wait(POLL)))
    }
}

struct RunningJob {
    job: JobId,
    kind: &'static str,
    user: UserId,
}

enum Next {
    Job(Job, Arc<dyn JobHandler>),
    Wait(Duration),
}

/// Runs the job once, and returns when its outcome is on record.
async fn attempt(
    store: Store,
    handler: Arc<dyn JobHandler>,
    job: Job,
    language: Language,
) -> Result<(), StoreError> {
    let id = job.id;
    let user = job.user;
    let outcome = if job.attempts > handler.attempts() {
        Err(JobError::Fatal("ECHO stopped during each attempt.".into()))
    } else {
        within_limits(&*handler, handler.run(store.of(user), &job)).await
    };
    let may_pass = matches!(outcome, Err(JobError::Retryable(_)));
    if may_pass && timeout(BRIEF_OUTAGE, store.until_writable()).await.is_err() {
        store.until_writable().await;
        return record(&store, id, move |db| db.release_job(id)).await;
    }

    let verdict = Verdict::on(outcome, &job, &*handler, language);
    let label = match (&verdict.error, verdict.retry_in) {
        (None, _) => "done",
        (Some(_), Some(_)) => "retried",
        // The clean-up may itself be what crashes the process, so it is skipped after many
        // attempts.
        (Some(_), None) if job.attempts / 3 > handler.attempts() => "dead",
        (Some(error), None) => {
            let giving_up = handler.give_up(store.of(user), &job, error);
            if let Err(error) = within_limits(&*handler, giving_up).await {
                tracing::error!(%error, "a job that is given up was not left in order");
            }
            "dead"
        }
    };
    metrics::counter!("echo_jobs_total", "kind" => handler.kind(), "outcome" => label).increment(1);
    let recorded = record(&store, id, move |db| {
        match &verdict.error {
            None => db.finish_job(id)?,
            Some(error) => db.fail_job(id, error, verdict.retry_in)?,
        }
        verdict.notice.map_or(Ok(()), |notice| db.space(user).notify(&notice).map(drop))
    });
    recorded.await
}

async fn within_limits<T>(
    handler: &dyn JobHandler,
    work: impl Future<Output = Result<T, JobError>>,
) -> Result<T, JobError> {
    match timeout(handler.time_limit(), AssertUnwindSafe(work).catch_unwind()).await {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(_)) => Err(JobError::Retryable("The job crashed; the log has the cause.".into())),
        Err(_) => Err(JobError::Retryable("The job ran out of time.".into())),
    }
}

async fn record(
    store: &Store,
    id: JobId,
    outcome: impl FnOnce(&Db) -> Result<(), StoreError> + Clone + Send + 'static,
) -> Result<(), StoreError> {
    let once = move |db: &Db| if db.is_job_running(id)? { outcome(db) } else { Ok(()) };
    let recorded = store.write_retrying(once).await;
    if let Err(error) = &recorded {
        tracing::error!(%error, "a job's outcome was not saved, so it will run again");
        tokio::time::sleep(POLL).await;
    }
    recorded
}

#[derive(Clone)]
struct Verdict {
    error: Option<String>,
    retry_in: Option<Duration>,
    notice: Option<Notice>,
}

impl Verdict {
    fn on(
        outcome: Result<Option<Notice>, JobError>,
        job: &Job,
        handler: &dyn JobHandler,
        language: Language,
    ) -> Self {
        let error = match outcome {
            Ok(notice) => return Self { error: None, retry_in: None, notice },
            Err(error) => error,
        };
        let may_pass = matches!(error, JobError::Retryable(_)) && job.attempts < handler.attempts();
        let retry_in = may_pass.then(|| back_off(job.attempts));
        let id = job.id;
        let kind = &job.kind;
        let body = Masker::default().mask(&error.to_string()).into_owned();
        tracing::warn!(attempt = job.attempts, error = body, "a job failed");
        let notice = (!may_pass && handler.reports_failure()).then(|| Notice {
            title: text!(language, "job-given-up", kind, id),
            body: body.clone(),
            ..Notice::default()
        });
        Self { error: Some(body), retry_in, notice }
    }
}

/// 2 s, 8 s, 32 s, and so on.
fn back_off(attempts: u32) -> Duration {
    FIRST_RETRY.saturating_mul(4u32.saturating_pow(attempts.saturating_sub(1))).min(LONGEST_RETRY)
}

#[cfg(test)]
mod tests {
    use echo_store::{jobs::NewJob, testing::TestStore};

    use super::*;

    struct Failing;

    #[async_trait]
    impl JobHandler for Failing {
        fn kind(&self) -> &'static str {
            "failing"
        }

        fn attempts(&self) -> u32 {
            3
        }

        async fn run(&self, _: UserStore, job: &Job) -> Result<Option<Notice>, JobError> {
            assert_ne!(job.attempts, 2, "a panic is one more failure");
            Err(JobError::Retryable("not yet".into()))
        }
    }

    #[tokio::test]
    async fn a_job_backs_off_then_is_given_up_and_reported() {
        let test = TestStore::new();
        let runner = JobRunner {
            store: test.store.clone(),
            handlers: vec![Arc::new(Failing)],
            language: Language::English,
        };
        test.owner().write(|space| space.enqueue(&NewJob::new("failing", &()))).await.unwrap();
        for pause in [2, 8, 0] {
            let Next::Job(job, handler) = runner.next(JobFilter::of("failing")).await.unwrap()
            else {
                panic!("not due")
            };
            attempt(test.store.clone(), handler, job, Language::English).await.unwrap();
            let job = test.owner().read(|space| space.jobs(1)).await.unwrap().remove(0);
            assert_eq!(test.store.world().now().duration_until(job.due).as_secs(), pause);
            assert_eq!(job.state, if pause > 0 { JobState::Queued } else { JobState::Dead });
            assert!(matches!(runner.next(JobFilter::of("failing")).await.unwrap(), Next::Wait(_)));
            test.world.advance(Duration::from_secs(pause as u64));
        }
        let inbox = test.owner().read(|space| space.notifications(None, 9)).await.unwrap();
        assert_eq!(
            inbox.iter().map(|filed| filed.notice.body.as_str()).collect::<Vec<_>>(),
            ["not yet"]
        );
    }

    #[tokio::test]
    async fn users_who_have_nothing_running_come_first() {
        let test = TestStore::new();
        let runner = JobRunner {
            store: test.store.clone(),
            handlers: vec![Arc::new(Failing)],
            language: Language::English,
        };
        let queued = test.store.write(|db| {
            for number in 0..40 {
                let space = db.space(db.ensure_user(&format!("user{number}"))?);
                (0..5).try_for_each(|job| space.enqueue(&NewJob::new("failing", &job)))?;
            }
            Ok(())
        });
        queued.await.unwrap();
        let mut running = Vec::new();
        while let Next::Job(job, _) = runner.next(runner.job_filter(running.iter())).await.unwrap()
        {
            running.push(RunningJob { job: job.id, kind: "failing", user: job.user });
        }
        let shares: Vec<_> = running.chunk_by(|a, b| a.user == b.user).map(<[_]>::len).collect();
        assert_eq!(shares, [vec![2; 4], vec![1; 24]].concat());

        runner.requeue_orphans(running[..3].iter()).await.unwrap();
        assert_eq!(test.store.read(|db| db.count_jobs(JobState::Running)).await.unwrap(), 3);
    }
}
