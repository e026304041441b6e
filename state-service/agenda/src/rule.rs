//! Recurrence rules (RFC 5545). They are unrolled on the clock, and only then put in a zone, so
//! that a change of time neither drops nor doubles an occurrence.

use echo_cortex::{
    problem::{Problem, Result},
    refusal,
};
use echo_shared::abridge;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use rrule::{Frequency, RRule, RRuleSet};

use crate::moment::Moment;

const MOST_COUNTED: u32 = 10_000;
const MOST_TIMES_A_DAY: usize = 288;
/// More than any two zones are apart.
pub(crate) const ZONE_MARGIN: SignedDuration = SignedDuration::from_hours(27);

pub(crate) struct Rule {
    /// Without its `UNTIL`.
    pattern: String,
    until: Option<Moment>,
    start: Moment,
    parsed: RRule,
}

impl Rule {
    /// The spelling in which a rule is stored.
    pub fn tidy(text: &str) -> String {
        let text = text.to_ascii_uppercase().replace(char::is_whitespace, "");
        text.trim_start_matches("RRULE:").trim_end_matches(';').to_owned()
    }

    pub fn read(text: &str, start: &Moment) -> Result<Self> {
        let text = Self::tidy(text);
        // The parser slices by bytes, and panics inside a longer character.
        if !text.is_ascii() {
            return Err(invalid(&text, "ASCII"));
        }
        let (mut parts, mut until) = (Vec::new(), None);
        for part in text.split(';').filter(|part| !part.is_empty() && !part.starts_with("X-")) {
            match part.strip_prefix("UNTIL=") {
                Some(end) => {
                    let end = Moment::read_compact(end, start.own_zone().cloned());
                    until = Some(end.ok_or_else(|| invalid(&text, "UNTIL"))?);
                }
                None => parts.push(part),
            }
        }
        let pattern = parts.join(";");
        let set = unroll(&pattern, start).map_err(|cause| invalid(&text, &cause.to_string()))?;
        let parsed = set.get_rrule().first().cloned().ok_or_else(|| invalid(&text, "FREQ"))?;
        let times_a_day = parsed.get_by_hour().len().max(1) * parsed.get_by_minute().len().max(1);
        if parsed.get_freq() == Frequency::Secondly
            || parsed.get_by_second().len() > 1
            || times_a_day > MOST_TIMES_A_DAY
            || parsed.get_count() > Some(MOST_COUNTED)
        {
            return Err(refusal!(400,
                en: "The rule is too dense: no seconds, {MOST_TIMES_A_DAY} times a day and a COUNT of {MOST_COUNTED} at most.",
                fr: "La règle est trop dense : pas de secondes, {MOST_TIMES_A_DAY} fois par jour et un COUNT de {MOST_COUNTED} au plus."));
        }
        if parsed.get_interval() == 0 || set.into_iter().next().is_none() {
            let text = abridge(&text, 100);
            return Err(refusal!(400,
                en: "The rule `{text}` matches no date.",
                fr: "La règle `{text}` ne correspond à aucune date."));
        }
        Ok(Self { pattern, until, start: start.clone(), parsed })
    }

    /// Whether it may come more than once an hour.
    pub fn counts_minutes(&self) -> bool {
        self.parsed.get_freq() == Frequency::Minutely || self.parsed.get_by_minute().len() > 1
    }

    /// No occurrence starts after this.
    pub fn end(&self, here: &TimeZone) -> Timestamp {
        match (&self.until, self.parsed.get_count()) {
            (Some(Moment::Day(last)), _) => {
                let zone = self.start.own_zone().unwrap_or(here);
                zone.to_timestamp(last.at(23, 59, 59, 0)).unwrap_or(Timestamp::MAX)
            }
            (Some(until), _) if self.start.is_day() => {
                Moment::Floating(until.clock()).instant(here)
            }
            (Some(until), _) => until.instant(here),
            (None, Some(_)) => {
                self.from(&self.start).last().map_or(Timestamp::MAX, |last| last.instant(here))
            }
            (None, None) => Timestamp::MAX,
        }
    }

    /// The occurrences at or after `since`, in the order of the clock.
    pub fn since(&self, since: Timestamp, here: &TimeZone) -> impl Iterator<Item = Moment> + use<> {
        let end = if self.until.is_some() { self.end(here) } else { Timestamp::MAX };
        let (early, late) = (here.clone(), here.clone());
        self.from(&self.start_near(since))
            .take_while(move |moment| moment.instant(&late) <= end)
            .filter(move |moment| moment.instant(&early) >= since)
    }

    fn from(&self, start: &Moment) -> impl Iterator<Item = Moment> + use<> {
        let (set, kind) = (unroll(&self.pattern, start).ok(), start.clone());
        set.into_iter().flat_map(|set| set.into_iter()).map_while(move |time| {
            let time = Timestamp::from_second(time.timestamp()).ok()?;
            Some(kind.at(TimeZone::UTC.to_datetime(time)))
        })
    }

    /// Skips whole periods, so that an old rule costs no more than a new one.
    fn start_near(&self, since: Timestamp) -> Moment {
        let unit = match self.parsed.get_freq() {
            _ if self.parsed.get_count().is_some() => return self.start.clone(),
            Frequency::Yearly | Frequency::Monthly => return self.start.clone(),
            Frequency::Weekly => 7 * 86_400,
            Frequency::Daily => 86_400,
            Frequency::Hourly => 3600,
            Frequency::Minutely | Frequency::Secondly => 60,
        };
        let (period, start) = (unit * i64::from(self.parsed.get_interval()), self.start.clock());
        let elapsed = start.duration_until(TimeZone::UTC.to_datetime(since)) - ZONE_MARGIN;
        let skipped = (elapsed.as_secs() / period - 1).max(0) * period;
        self.start.at(start.checked_add(SignedDuration::from_secs(skipped)).unwrap_or(start))
    }
}

/// UTC stands for the clock here, since it has no change of time.
fn unroll(pattern: &str, start: &Moment) -> Result<RRuleSet, rrule::RRuleError> {
    let start = start.clock().strftime("%Y%m%dT%H%M%SZ");
    format!("DTSTART:{start}\nRRULE:{pattern}").parse().map(RRuleSet::limit)
}

fn invalid(text: &str, cause: &str) -> Problem {
    let (text, cause) = (abridge(text, 100), abridge(cause, 200));
    refusal!(400,
        en: "`{text}` is not a recurrence rule ({cause}). Write it like FREQ=WEEKLY;BYDAY=MO,TH.",
        fr: "`{text}` n'est pas une règle de récurrence ({cause}). Écrivez-la comme FREQ=WEEKLY;BYDAY=MO,TH.")
}
