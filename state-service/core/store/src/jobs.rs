//! The one durable queue, for all background work.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use strum::{EnumString, IntoStaticStr};

use crate::{Db, JobId, Json, Result, Row, Space, UserId, stored_by_name};

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum JobState {
    Queued,
    Running,
    /// Out of attempts. It stays until someone retries it.
    Dead,
}

stored_by_name!(JobState);

#[derive(Debug, Clone)]
pub struct NewJob {
    pub kind: &'static str,
    /// JSON.
    pub payload: String,
    pub delay: Duration,
}

impl NewJob {
    pub fn new(kind: &'static str, payload: &impl Serialize) -> Self {
        Self { kind, payload: echo_shared::to_json(payload), delay: Duration::ZERO }
    }
}

#[derive(Debug, Clone)]
pub struct Job {
    pub id: JobId,
    pub user: UserId,
    pub kind: String,
    pub payload: String,
    pub state: JobState,
    /// Includes the attempt that is running.
    pub attempts: u32,
    pub last_error: Option<String>,
    pub due: Timestamp,
}

fn read_job(row: &mut Row) -> Result<Job> {
    Ok(Job {
        id: row.take()?,
        user: row.take()?,
        kind: row.take()?,
        payload: row.take()?,
        state: row.take()?,
        attempts: row.take()?,
        last_error: row.take()?,
        due: row.take()?,
    })
}

fn after(now: Timestamp, delay: Duration) -> Timestamp {
    now.checked_add(delay).unwrap_or(Timestamp::MAX)
}

impl Space<'_> {
    /// Queues a job with the transaction around it, unless the same one is already waiting.
    pub fn enqueue(self, job: &NewJob) -> Result<()> {
        self.enqueue_at(job.kind, &job.payload, after(self.db.now(), job.delay))
    }

    pub(crate) fn enqueue_at(self, kind: &str, payload: &str, due: Timestamp) -> Result<()> {
        self.db.queue_raising(&self.db.has_new_jobs,
            "INSERT INTO jobs (user, kind, payload, state, attempts, due, created)
             SELECT ?1, ?2, ?3, 'queued', 0, ?4, ?5 WHERE NOT EXISTS (
                 SELECT 1 FROM jobs WHERE user = ?1 AND kind = ?2 AND payload = ?3 AND state = 'queued')",
            &[&self.user, &kind, &payload, &due, &self.db.now()],
        )
    }

    /// For clean-up that must outlive this user. The job runs as the owner's.
    pub fn enqueue_for_server(self, job: &NewJob) -> Result<()> {
        self.db.space(UserId::OWNER).enqueue(job)
    }

    /// Replaces the user's waiting jobs of this kind by one that is due `at`, or by none.
    pub fn set_alarm(self, kind: &'static str, at: Option<Timestamp>) -> Result<()> {
        let sql = "DELETE FROM jobs WHERE user = ? AND kind = ? AND state <> 'running'";
        self.db.execute(sql, &[&self.user, &kind])?;
        let Some(at) = at else { return Ok(()) };
        let delay = self.db.now().duration_until(at).try_into().unwrap_or_default();
        self.enqueue(&NewJob { delay, ..NewJob::new(kind, &()) })
    }

    /// The user's jobs that are not done, the newest first.
    pub fn jobs(self, limit: u32) -> Result<Vec<Job>> {
        self.db.all(
            "SELECT id, user, kind, payload, state, attempts, last_error, due FROM jobs
             WHERE user = ? ORDER BY id DESC LIMIT ?",
            &[&self.user, &limit],
            read_job,
        )
    }

    pub fn count_live_jobs(self, kind: &str) -> Result<u64> {
        let sql = "SELECT count(*) FROM jobs WHERE user = ? AND kind = ? AND state <> 'dead'";
        self.db.value(sql, &[&self.user, &kind])
    }

    /// Gives a dead job a new set of attempts. Returns whether there was one.
    pub fn revive_job(self, id: JobId) -> Result<bool> {
        self.db.has_new_jobs.raise();
        let revived = self.db.execute(
            "UPDATE jobs SET state = 'queued', attempts = 0, due = ? WHERE user = ? AND id = ? AND state = 'dead'",
            &[&self.db.now(), &self.user, &id],
        )?;
        Ok(revived > 0)
    }
}

/// Which jobs may start.
#[derive(Debug, Clone, Default)]
pub struct JobFilter {
    pub kinds: Vec<&'static str>,
    /// The users who already run their share of a kind.
    pub except: Vec<(&'static str, UserId)>,
}

impl JobFilter {
    pub fn of(kind: &'static str) -> Self {
        Self { kinds: vec![kind], except: Vec::new() }
    }
}

impl Db {
    /// When the next job that may start is due.
    pub fn next_job_due(
        &self,
        JobFilter { kinds, except }: &JobFilter,
    ) -> Result<Option<Timestamp>> {
        self.optional(
            "SELECT due FROM jobs WHERE state = 'queued' AND kind IN (SELECT value FROM json_each(?))
               AND (kind, user) NOT IN (SELECT value ->> 0, value ->> 1 FROM json_each(?))
             ORDER BY due LIMIT 1",
            &[&Json(kinds), &Json(except)],
            Row::take,
        )
    }

    /// Claims the oldest due job that may start. The attempt is counted now, so that a job that
    /// kills the process also runs out of attempts.
    pub fn claim_job(&self, JobFilter { kinds, except }: &JobFilter) -> Result<Option<Job>> {
        self.optional(
            "UPDATE jobs SET state = 'running', attempts = attempts + 1 WHERE id = (
                 SELECT id FROM jobs WHERE state = 'queued' AND due <= ?
                   AND kind IN (SELECT value FROM json_each(?))
                   AND (kind, user) NOT IN (SELECT value ->> 0, value ->> 1 FROM json_each(?))
                 ORDER BY due, id LIMIT 1)
             RETURNING id, user, kind, payload, state, attempts, last_error, due",
            &[&self.now(), &Json(kinds), &Json(except)],
            read_job,
        )
    }

    /// Whether the attempt that `claim_job` gave out has no outcome yet.
    pub fn is_job_running(&self, id: JobId) -> Result<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM jobs WHERE id = ? AND state = 'running')", &[&id])
    }

    /// Queues the job again, without counting the attempt.
    pub fn release_job(&self, id: JobId) -> Result<()> {
        let sql = "UPDATE jobs SET state = 'queued', attempts = attempts - 1 WHERE id = ?";
        self.execute(sql, &[&id]).map(drop)
    }

    pub fn finish_job(&self, id: JobId) -> Result<()> {
        self.queue("DELETE FROM jobs WHERE id = ?", &[&id])
    }

    /// Queues the job again after `retry_in`, or without one gives it up.
    pub fn fail_job(&self, id: JobId, error: &str, retry_in: Option<Duration>) -> Result<()> {
        let state = if retry_in.is_some() { JobState::Queued } else { JobState::Dead };
        let due = after(self.now(), retry_in.unwrap_or_default());
        let sql = "UPDATE jobs SET state = ?, last_error = ?, due = ? WHERE id = ?";
        self.execute(sql, &[&state, &error, &due, &id]).map(drop)
    }

    pub fn count_jobs(&self, state: JobState) -> Result<u64> {
        self.value("SELECT count(*) FROM jobs WHERE state = ?", &[&state])
    }

    /// Queues again the jobs that are marked as running, and that nothing runs.
    pub fn requeue_jobs_except(&self, running: &[JobId]) -> Result<()> {
        let sql = "UPDATE jobs SET state = 'queued'
                   WHERE state = 'running' AND id NOT IN (SELECT value FROM json_each(?))";
        self.execute(sql, &[&Json(running)]).map(drop)
    }

    /// A probe write: it changes nothing, but makes the commit write about as many pages as a turn
    /// does.
    pub(crate) fn write_and_undo(&self) -> Result<()> {
        self.execute(
            "INSERT INTO jobs (id, user, kind, payload, state, attempts, due, created)
             VALUES (0, ?, 'probe', hex(zeroblob(32768)), 'dead', 0, 0, 0)",
            &[&UserId::OWNER],
        )?;
        self.execute("DELETE FROM jobs WHERE id = 0", &[]).map(drop)
    }
}
