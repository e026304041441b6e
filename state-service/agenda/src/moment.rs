//! A day, or a time of day with or without a zone.

use echo_cortex::{problem::Result, refusal};
use echo_shared::abridge;
use jiff::{
    Timestamp,
    civil::{Date, DateTime, Time},
    fmt::temporal::Pieces,
    tz::TimeZone,
};

const YEARS: std::ops::RangeInclusive<i16> = 1..=9000;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Moment {
    Day(Date),
    /// The same time on the clock, wherever the user is.
    Floating(DateTime),
    Zoned(DateTime, TimeZone),
}

impl Moment {
    /// Reads ISO 8601. A time with an offset is moved to `zone`, and one without is taken in it.
    pub fn read(text: &str, zone: &TimeZone) -> Result<Self> {
        let read = || {
            let pieces = Pieces::parse(text.trim()).ok()?;
            let date = Some(pieces.date()).filter(|date| YEARS.contains(&date.year()))?;
            let Some(time) = pieces.time() else { return Some(Self::Day(date)) };
            let mut clock = date.at(time.hour(), time.minute(), time.second(), 0);
            if let Some(offset) = pieces.to_numeric_offset() {
                clock = zone.to_datetime(offset.to_timestamp(clock).ok()?);
            }
            Some(Self::Zoned(clock, zone.clone()))
        };
        read().ok_or_else(|| {
            let text = abridge(text, 60);
            refusal!(400,
                en: "`{text}` is not a date. Write 2027-03-14 or 2027-03-14T09:30.",
                fr: "`{text}` n'est pas une date. Écrivez 2027-03-14 ou 2027-03-14T09:30.")
        })
    }

    /// Reads iCalendar's `20270314` or `20270314T093000`, with a `Z` for UTC.
    pub fn read_compact(text: &str, zone: Option<TimeZone>) -> Option<Self> {
        let text = text.trim();
        let clock = text.trim_end_matches(['Z', 'z']);
        let zone = if clock.len() < text.len() { Some(TimeZone::UTC) } else { zone };
        let pieces = Pieces::parse(clock).ok().filter(|pieces| pieces.offset().is_none())?;
        let date = Some(pieces.date()).filter(|date| YEARS.contains(&date.year()))?;
        Some(match (pieces.time(), zone) {
            (None, _) => Self::Day(date),
            (Some(time), None) => Self::Floating(date.to_datetime(time)),
            (Some(time), Some(zone)) => Self::Zoned(date.to_datetime(time), zone),
        })
    }

    pub fn is_day(&self) -> bool {
        matches!(self, Self::Day(_))
    }

    pub fn clock(&self) -> DateTime {
        match self {
            Self::Day(date) => date.to_datetime(Time::midnight()),
            Self::Floating(clock) | Self::Zoned(clock, _) => *clock,
        }
    }

    pub fn own_zone(&self) -> Option<&TimeZone> {
        match self {
            Self::Zoned(_, zone) => Some(zone),
            _ => None,
        }
    }

    /// The same kind of moment, at another time.
    pub fn at(&self, clock: DateTime) -> Self {
        match self {
            Self::Day(_) => Self::Day(clock.date()),
            Self::Floating(_) => Self::Floating(clock),
            Self::Zoned(_, zone) => Self::Zoned(clock, zone.clone()),
        }
    }

    /// A time that the clocks skip comes as much later; one that they repeat is the first.
    pub fn instant(&self, here: &TimeZone) -> Timestamp {
        self.own_zone().unwrap_or(here).to_timestamp(self.clock()).unwrap_or(Timestamp::MAX)
    }

    /// A date, or RFC 3339 with the offset of `here`.
    pub fn show(&self, here: &TimeZone) -> String {
        match self {
            Self::Day(date) => date.to_string(),
            _ => show_instant(self.instant(here), here),
        }
    }
}

pub(crate) fn show_instant(instant: Timestamp, here: &TimeZone) -> String {
    instant.to_zoned_datetime(here.clone()).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
}

pub(crate) fn zone_named(name: &str) -> Result<TimeZone> {
    TimeZone::get(name.trim()).ok().filter(|zone| zone.iana_name().is_some()).ok_or_else(|| {
        let name = abridge(name, 60);
        refusal!(400,
            en: "`{name}` is not a time zone. Use an IANA name such as Europe/Paris.",
            fr: "`{name}` n'est pas un fuseau horaire. Prenez un nom IANA comme Europe/Paris.")
    })
}

pub(crate) fn name_of(zone: &TimeZone) -> &str {
    zone.iana_name().unwrap_or("UTC")
}
