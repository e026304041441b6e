//! Runs the durable job queue: retries with back-off, a dead-letter state, resumed at start.

use std::{collections::HashMap, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_shared::{error::ApiError, language::Language, mask::Masker, say};
use echo_store::{Store, StoreError, UserStore, inbox::Notice, jobs::Job};
use futures::{FutureExt, StreamExt, stream::FuturesUnordered};
use serde::de::DeserializeOwned;

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(3600);
/// Another process may queue a job, and cannot wake this one.
const POLL: Duration = Duration::from_secs(5);

/// A job may be cut at any point and run again, so its work must bear that.
#[async_trait]
pub trait JobHandler: Send + Sync {
    fn kind(&self) -> &'static str;

    /// A notice is filed in the same transaction that marks the job as done.
    async fn run(&self, store: UserStore, job: &Job) -> Result<Option<Notice>, JobError>;

    fn attempts(&self) -> u32 {
        6
    }

    /// How many jobs of this kind run at a time. Kinds do not wait for each other.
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
}

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error("{0}")]
    Passing(String),
    /// Another attempt would fail in the same way.
    #[error("{0}")]
    Lasting(String),
}

impl From<StoreError> for JobError {
    fn from(error: StoreError) -> Self {
        crate::store_failure(error).into()
    }
}

impl From<ApiError> for JobError {
    fn from(error: ApiError) -> Self {
        match error.status {
            429 | 500.. => Self::Passing(error.message),
            _ => Self::Lasting(error.message),
        }
    }
}

pub fn payload<T: DeserializeOwned>(job: &Job) -> Result<T, JobError> {
    serde_json::from_str(&job.payload)
        .map_err(|cause| JobError::Lasting(format!("The job cannot be read: {cause}")))
}

pub struct JobRunner {
    pub store: Store,
    pub handlers: Vec<Arc<dyn JobHandler>>,
    pub language: Language,
}

impl JobRunner {
    /// Never returns. Dropping it leaves its jobs marked as running, and the next start resumes them.
    pub async fn run(self) {
        let mut running = FuturesUnordered::new();
        let mut counts: HashMap<&'static str, usize> = HashMap::new();
        loop {
            let has_room = |handler: &&Arc<dyn JobHandler>| {
                counts.get(handler.kind()).copied().unwrap_or(0) < handler.concurrency()
            };
            let kinds: Vec<_> =
                self.handlers.iter().filter(has_room).map(|handler| handler.kind()).collect();
            let wait = match self.next(kinds).await {
                Ok(Next::Job(job, handler)) => {
                    let kind = handler.kind();
                    *counts.entry(kind).or_default() += 1;
                    let attempt =
                        tokio::spawn(attempt(self.store.clone(), handler, job, self.language));
                    running
                        .push(tokio_util::task::AbortOnDropHandle::new(attempt).map(move |_| kind));
                    continue;
                }
                Ok(Next::Wait(wait)) => wait,
                Err(error) => {
                    tracing::error!(%error, "the job queue cannot be read");
                    POLL
                }
            };
            tokio::select! {
                Some(kind) = running.next() => *counts.entry(kind).or_insert(1) -= 1,
                () = self.store.jobs_changed() => {}
                () = tokio::time::sleep(wait) => {}
            }
        }
    }

    /// An idle queue is only read, so that it costs no disk sync.
    async fn next(&self, kinds: Vec<&'static str>) -> Result<Next, StoreError> {
        let wanted = kinds.clone();
        let Some(due) = self.store.read(move |db| db.next_job_due(&wanted)).await? else {
            return Ok(Next::Wait(POLL));
        };
        let wait = self.store.world().now().duration_until(due);
        if wait.is_positive() {
            return Ok(Next::Wait(wait.unsigned_abs().min(POLL)));
        }
        let claimed = self.store.write(move |db| db.claim_job(&kinds)).await?.and_then(|job| {
            let handler = self.handlers.iter().find(|handler| handler.kind() == job.kind)?;
            Some(Next::Job(job, handler.clone()))
        });
        Ok(claimed.unwrap_or(Next::Wait(POLL)))
    }
}

enum Next {
    Job(Job, Arc<dyn JobHandler>),
    Wait(Duration),
}

async fn attempt(store: Store, handler: Arc<dyn JobHandler>, job: Job, language: Language) {
    let outcome = if job.attempts > handler.attempts() {
        Err(JobError::Lasting("ECHO stopped during each attempt.".into()))
    } else {
        let run = AssertUnwindSafe(handler.run(store.of(job.user), &job)).catch_unwind();
        match tokio::time::timeout(handler.time_limit(), run).await {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(_)) => Err(JobError::Passing("The job crashed; the log has the cause.".into())),
            Err(_) => Err(JobError::Passing("The job ran out of time.".into())),
        }
    };
    let verdict = Verdict::on(outcome, &job, &*handler, language);
    let label = if verdict.error.is_none() {
        "done"
    } else if verdict.retry_in.is_some() {
        "retried"
    } else {
        "dead"
    };
    metrics::counter!("echo_jobs_total", "kind" => handler.kind(), "outcome" => label).increment(1);
    let (id, user) = (job.id, job.user);
    let recorded = store.write(move |db| {
        match &verdict.error {
            None => db.finish_job(id)?,
            Some(error) => db.fail_job(id, error, verdict.retry_in)?,
        }
        verdict.notice.map(|notice| db.space(user).notify(&notice)).transpose()
    });
    if let Err(error) = recorded.await {
        tracing::error!(%id, %error, "a job's outcome was not saved; it runs again at the next start");
    }
}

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
        let may_pass = matches!(error, JobError::Passing(_)) && job.attempts < handler.attempts();
        let retry_in = may_pass.then(|| back_off(job.attempts));
        let (id, kind, body) =
            (job.id, &job.kind, Masker::default().mask(&error.to_string()).into_owned());
        tracing::warn!(%id, kind, attempt = job.attempts, error = body, "a job failed");
        let notice = (!may_pass && handler.reports_failure()).then(|| Notice {
            title: say!(language,
                en: "A background job was given up ({kind}, {id})",
                fr: "Une tâche de fond a été abandonnée ({kind}, {id})"),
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
    use echo_store::{
        jobs::{JobState, NewJob},
        testing::TestStore,
    };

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
            Err(JobError::Passing("not yet".into()))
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
            let Next::Job(job, handler) = runner.next(vec!["failing"]).await.unwrap() else {
                panic!("not due")
            };
            attempt(test.store.clone(), handler, job, Language::English).await;
            let job = test.owner().read(|space| space.jobs(1)).await.unwrap().remove(0);
            assert_eq!(test.store.world().now().duration_until(job.due).as_secs(), pause);
            assert_eq!(job.state, if pause > 0 { JobState::Queued } else { JobState::Dead });
            assert!(matches!(runner.next(vec!["failing"]).await.unwrap(), Next::Wait(_)));
            test.world.advance(Duration::from_secs(pause as u64));
        }
        let inbox = test.owner().read(|space| space.notifications(None, 9)).await.unwrap();
        assert_eq!(
            inbox.iter().map(|filed| filed.notice.body.as_str()).collect::<Vec<_>>(),
            ["not yet"]
        );
    }
}
