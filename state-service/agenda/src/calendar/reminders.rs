//! Reminders. Each is filed in the transaction that moves its event on to the next, so it comes once.

use async_trait::async_trait;
use echo_cortex::jobs::{JobError, JobHandler};
use echo_shared::{abridge, say};
use echo_store::{Result, Space, UserStore, inbox::Notice, jobs::Job};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, tz::TimeZone};

use super::{
    DAY,
    rows::{self, Stored},
    series::{Occurrence, Series, length_of},
    shifted,
};
use crate::{ical::Component, moment::Moment};

const JOB: &str = "reminders";
const FILED_AT_ONCE: u32 = 100;
pub(super) const MOST_PER_EVENT: usize = 10;
pub(super) const LONGEST_LEAD: SignedDuration = SignedDuration::from_hours(366 * 24);
const TICK: SignedDuration = SignedDuration::from_millis(1);

/// How long before its start each alarm of an event rings.
pub(super) fn leads(event: &Component, here: &TimeZone) -> Vec<SignedDuration> {
    let exact = |span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok();
    let lead = |alarm: &Component| {
        let trigger = alarm.get("TRIGGER")?;
        let Some(offset) = trigger.value.trim().parse().ok().and_then(exact) else {
            // A fixed time says nothing of the other occurrences.
            let at = alarm.moment("TRIGGER").filter(|_| event.get("RRULE").is_none())?;
            return Some(at.instant(here).duration_until(event.moment("DTSTART")?.instant(here)));
        };
        match trigger.parameter("RELATED").is_some_and(|to| to.eq_ignore_ascii_case("END")) {
            true => Some(-offset - exact(length_of(event, here))?),
            false => Some(-offset),
        }
    };
    let rings = |part: &&Component| part.name == "VALARM" && part.text("ACTION") != "NONE";
    let mut leads: Vec<_> = event.children.iter().filter(rings).filter_map(lead).collect();
    leads.retain(|lead| lead.abs() <= LONGEST_LEAD);
    leads.sort();
    leads.dedup();
    leads.truncate(MOST_PER_EVENT);
    leads
}

/// The first reminder after `after`, and what it is for.
pub(super) fn next<'a>(
    series: &'a Series,
    after: Timestamp,
    here: &'a TimeZone,
) -> Option<(Timestamp, Occurrence<'a>)> {
    let ring =
        |one: Occurrence<'a>, lead: SignedDuration| (shifted(one.start.instant(here), -lead), one);
    let of_master = series.master().map(|master| leads(master, here)).unwrap_or_default();
    let regular = of_master.into_iter().filter_map(|lead| {
        Some(ring(series.regular(shifted(after, lead + TICK), here).next()?, lead))
    });
    let overrides = series.overrides().flat_map(|one| {
        leads(one.event, here).into_iter().map(move |lead| ring(one.clone(), lead))
    });
    let ahead = regular.chain(overrides).filter(|(time, one)| *time > after && !one.is_cancelled());
    ahead.min_by_key(|(time, _)| *time)
}

/// Has the job queue wake up for the user's next reminder.
pub(super) fn arm(space: Space<'_>) -> Result<()> {
    let sql = "SELECT min(next_reminder) FROM calendar_events
               WHERE user = ? AND next_reminder IS NOT NULL";
    space.set_alarm(JOB, space.db().value(sql, &[&space.user()])?)
}

pub struct Reminders;

#[async_trait]
impl JobHandler for Reminders {
    fn kind(&self) -> &'static str {
        JOB
    }

    /// Every later reminder hangs on this job.
    fn attempts(&self) -> u32 {
        u32::MAX
    }

    async fn run(&self, store: UserStore, _: &Job) -> Result<Option<Notice>, JobError> {
        let filed = store.write(|space| {
            rows::to_remind(space, FILED_AT_ONCE)?.iter().try_for_each(|due| remind(space, due))?;
            arm(space)
        });
        filed.await?;
        Ok(None)
    }
}

/// Of those that were missed while ECHO was down, one is filed: the last day's, if there is one.
fn remind(space: Space<'_>, stored: &Stored) -> Result<()> {
    let (now, series, here) = (space.db().now(), &stored.series, &stored.zone);
    let missed_since = shifted(stored.next_reminder.unwrap_or(now), -TICK);
    let due_after = |after| next(series, after, here).filter(|(time, _)| *time <= now);
    let due = due_after(shifted(now, -DAY).max(missed_since)).or_else(|| due_after(missed_since));
    if let Some((_, occurrence)) = due {
        let notice = notice(stored, &occurrence);
        match stored.is_outside {
            true => space.notify_as(&format!("Rappel d'agenda ({})", stored.id), &notice)?,
            false => space.notify(&notice)?,
        };
    }
    let following = next(series, now, here).map(|(time, _)| time);
    let sql = "UPDATE calendar_events SET next_reminder = ?, reminded = ? WHERE id = ?";
    space.db().execute(sql, &[&following, &now, &stored.id]).map(drop)
}

fn notice(stored: &Stored, Occurrence { event, start, .. }: &Occurrence<'_>) -> Notice {
    let when = match start {
        Moment::Day(day) => day.to_string(),
        time => {
            stored.zone.to_datetime(time.instant(&stored.zone)).strftime("%F %H:%M").to_string()
        }
    };
    let name = abridge(&event.text("SUMMARY"), 200);
    let lines = [name.clone(), when.clone(), abridge(&event.text("LOCATION"), 200)];
    Notice {
        title: say!(stored.language, en: "Reminder: {name} ({when})", fr: "Rappel : {name} ({when})"),
        body: lines.join("\n").trim().to_owned(),
        ..Notice::default()
    }
}
