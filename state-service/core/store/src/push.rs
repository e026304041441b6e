//! Where a user's notifications are pushed, and the hours in which they are held back.

use echo_shared::to_json;
use jiff::{Timestamp, civil::Time, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::{Json, NotificationId, Result, Row, Space, secrets::SecretKind};

/// The kind of the job that pushes to a webhook or to ntfy. Its payload is the notification's id.
pub const PUSH_JOB: &str = "push";

/// A stored format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct QuietHours {
    pub start: Time,
    /// On the next day, if it comes before `start`.
    pub end: Time,
    pub zone: String,
}

impl QuietHours {
    /// When the quiet that covers `now` ends. `None` outside of these hours.
    fn end_after(&self, now: Timestamp) -> Option<Timestamp> {
        let zone = TimeZone::get(&self.zone).ok()?;
        let clock = zone.to_datetime(now);
        let has_started = clock.time() >= self.start;
        let is_before_end = clock.time() < self.end;
        let day = match (self.start <= self.end, has_started, is_before_end) {
            (true, true, true) | (false, _, true) => clock.date(),
            (false, true, false) => clock.date().tomorrow().ok()?,
            _ => return None,
        };
        zone.to_timestamp(day.to_datetime(self.end)).ok()
    }
}

impl Space<'_> {
    /// Has each new notification start a job of this kind, whose payload is the notification's id.
    pub fn add_push_route(self, job: &'static str) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO push_routes VALUES (?, ?)";
        self.db.execute(sql, &[&self.user, &job]).map(drop)
    }

    pub fn remove_push_route(self, job: &'static str) -> Result<()> {
        let sql = "DELETE FROM push_routes WHERE user = ? AND job = ?";
        self.db.execute(sql, &[&self.user, &job]).map(drop)
    }

    pub fn quiet_hours(self) -> Result<Option<QuietHours>> {
        let sql = "SELECT body FROM quiet_hours WHERE user = ?";
        self.db.optional(sql, &[&self.user], |row| Ok(row.take::<Json<_>>()?.0))
    }

    /// The pushes that are held back follow the new hours.
    pub fn set_quiet_hours(self, hours: Option<&QuietHours>) -> Result<()> {
        self.db.execute("DELETE FROM quiet_hours WHERE user = ?", &[&self.user])?;
        if let Some(hours) = hours {
            self.db
                .execute("INSERT INTO quiet_hours VALUES (?, ?)", &[&self.user, &Json(hours)])?;
        }
        self.db.has_new_jobs.raise();
        self.db.execute(
            "UPDATE jobs SET due = ? WHERE user = ? AND state = 'queued' AND attempts = 0
             AND kind IN (SELECT value FROM json_each(?))",
            &[&self.next_push_time()?, &self.user, &Json(self.push_jobs()?)],
        )?;
        Ok(())
    }

    /// Now, or the end of the quiet hours.
    pub fn next_push_time(self) -> Result<Timestamp> {
        let now = self.db.now();
        Ok(self.quiet_hours()?.and_then(|hours| hours.end_after(now)).unwrap_or(now))
    }

    pub(crate) fn push(self, notification: NotificationId) -> Result<()> {
        let due = self.next_push_time()?;
        let payload = to_json(&notification);
        self.push_jobs()?.iter().try_for_each(|kind| self.enqueue_at(kind, &payload, due))
    }

    fn push_jobs(self) -> Result<Vec<String>> {
        let sql = "SELECT job FROM push_routes WHERE user = ?";
        let mut kinds = self.db.all(sql, &[&self.user], Row::take)?;
        if !self.secrets_of_kind(SecretKind::Push)?.is_empty() {
            kinds.push(PUSH_JOB.to_owned());
        }
        Ok(kinds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quiet_hours_end_on_the_user_s_clock() {
        for (start, end, now, expected) in [
            ("22:00", "07:00", "2027-03-27T22:30Z", Some("2027-03-28T05:00Z")),
            ("22:00", "07:00", "2027-01-10T03:00Z", Some("2027-01-10T06:00Z")),
            ("22:00", "07:00", "2027-01-10T06:00Z", None),
            ("12:00", "14:00", "2027-01-10T11:00Z", Some("2027-01-10T13:00Z")),
            ("12:00", "14:00", "2027-01-10T10:59Z", None),
            ("12:00", "14:00", "2027-01-10T20:00Z", None),
        ] {
            let hours = QuietHours {
                start: start.parse().unwrap(),
                end: end.parse().unwrap(),
                zone: "Europe/Paris".into(),
            };
            let expected = expected.map(|time| time.parse().unwrap());
            assert_eq!(hours.end_after(now.parse().unwrap()), expected, "{now}");
        }
    }
}
