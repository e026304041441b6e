//! Starts the runs that are due. A run is queued in the transaction that moves its schedule on to
//! the next time, so no time is run twice and none is lost, wherever ECHO is stopped.

use async_trait::async_trait;
use echo_cortex::jobs::{JobError, JobHandler};
use echo_store::{Result, Space, UserStore, inbox::Notice, jobs::Job};

use super::{rows, runs};

const JOB: &str = "schedules";

/// Has the job queue wake up for the user's next due time.
pub(super) fn arm(space: Space<'_>) -> Result<()> {
    let sql = "SELECT min(next_due) FROM schedules WHERE user = ?";
    space.set_alarm(JOB, space.db().value(sql, &[&space.user()])?)
}

pub struct ScheduleClock;

#[async_trait]
impl JobHandler for ScheduleClock {
    fn kind(&self) -> &'static str {
        JOB
    }

    /// Every later run hangs on this job.
    fn attempts(&self) -> u32 {
        u32::MAX
    }

    async fn run(&self, store: UserStore, _: &Job) -> Result<Option<Notice>, JobError> {
        let world = store.world().clone();
        let started = store.write(move |space| {
            let now = world.now();
            for mut schedule in rows::all(space)? {
                let Some(due) = schedule.next_due.filter(|due| *due <= now) else { continue };
                if runs::is_under_way(space, &mut schedule)? {
                    runs::skip(space, &schedule, due)?;
                } else if !schedule.is_paused {
                    runs::start(space, &schedule, due, world.random_id("chat"))?;
                }
                schedule.last_due = Some(due);
                // From now, so that all the times that were missed make this one run.
                schedule.next_due = schedule.definition.timing.next_after(now);
                rows::save(space, &schedule)?;
            }
            arm(space)
        });
        started.await?;
        Ok(None)
    }
}
