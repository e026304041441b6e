//! The VEVENTs of one UID, and when they take place.

use std::collections::HashSet;

use echo_cortex::{problem::Result, refusal};
use echo_shared::abridge;
use jiff::{SignedDuration, Span, Timestamp, civil::Date, tz::TimeZone};

use super::{DAY, shifted};
use crate::{
    ical::{Component, Property},
    moment::Moment,
    rule::{Rule, ZONE_MARGIN},
};

#[derive(Debug, Clone, Default)]
pub(super) struct Series {
    pub events: Vec<Component>,
}

#[derive(Debug, Clone)]
pub(super) struct Occurrence<'a> {
    pub event: &'a Component,
    pub start: Moment,
    /// Where the series put it, if it is one of several.
    pub original: Option<Moment>,
}

impl Occurrence<'_> {
    /// Of an all-day event, the day after its last.
    pub fn end(&self, here: &TimeZone) -> Moment {
        let zone = self.start.own_zone().unwrap_or(here);
        let length = length_of(self.event, here);
        if let Moment::Day(first) = self.start {
            let end = first.checked_add(length).ok().filter(|end| *end > first);
            return Moment::Day(end.or(first.tomorrow().ok()).unwrap_or(first));
        }
        let start = self.start.instant(here).to_zoned_datetime(zone.clone());
        let end = start.checked_add(length).map_or(start.timestamp(), |end| end.timestamp());
        Moment::Zoned(TimeZone::UTC.to_datetime(end.max(start.timestamp())), TimeZone::UTC)
    }

    pub fn is_cancelled(&self) -> bool {
        self.event.text("STATUS").eq_ignore_ascii_case("CANCELLED")
    }
}

pub(super) fn length_of(event: &Component, here: &TimeZone) -> Span {
    let length = match (event.moment("DTSTART"), event.moment("DTEND")) {
        (Some(Moment::Day(first)), Some(end)) => first.until(end.clock().date()).ok(),
        (Some(start), Some(end)) => start.instant(here).until(end.instant(here)).ok(),
        _ => event.text("DURATION").trim().parse().ok(),
    };
    length.unwrap_or_default()
}

impl Series {
    pub fn uid(&self) -> String {
        self.events.first().map(|event| event.text("UID")).unwrap_or_default()
    }

    /// An invitation to one occurrence alone has none.
    pub fn master(&self) -> Option<&Component> {
        self.events.iter().find(|event| event.get("RECURRENCE-ID").is_none())
    }

    pub fn first(&self) -> Option<Occurrence<'_>> {
        let event = self.master().or(self.events.first())?;
        let (start, original) = (event.moment("DTSTART")?, event.moment("RECURRENCE-ID"));
        Some(Occurrence { event, start, original })
    }

    pub fn rule(&self) -> Result<Option<Rule>> {
        let written =
            self.master().and_then(|event| event.get("RRULE").zip(event.moment("DTSTART")));
        let rule = written.map(|(rule, start)| Rule::read(&rule.value, &start)).transpose()?;
        if rule.as_ref().is_some_and(Rule::counts_minutes) {
            return Err(refusal!(400,
                en: "An event repeats once an hour at most.",
                fr: "Un événement se répète au plus une fois par heure."));
        }
        Ok(rule)
    }

    /// Those that differ from the series.
    pub fn overrides(&self) -> impl Iterator<Item = Occurrence<'_>> {
        self.events.iter().filter_map(|event| {
            let original = Some(event.moment("RECURRENCE-ID")?);
            Some(Occurrence { event, start: event.moment("DTSTART")?, original })
        })
    }

    /// The others, in order, from the first that starts at or after `since`.
    pub fn regular<'a>(
        &'a self,
        since: Timestamp,
        here: &'a TimeZone,
    ) -> impl Iterator<Item = Occurrence<'a>> {
        let master = self.master().and_then(|event| Some((event, event.moment("DTSTART")?)));
        master.into_iter().flat_map(move |(event, start)| {
            let rule = self.rule().ok().flatten();
            let mut listed: Vec<_> = dates(event, "RDATE").collect();
            let repeats = rule.is_some() || !listed.is_empty();
            listed.push(start);
            listed.retain(|moment| moment.instant(here) >= since);
            listed.sort_by_key(|moment| std::cmp::Reverse(moment.instant(here)));
            let mut ruled =
                rule.into_iter().flat_map(move |rule| rule.since(since, here)).peekable();
            let merged = std::iter::from_fn(move || {
                let next_ruled = ruled.peek().map_or(Timestamp::MAX, |next| next.instant(here));
                listed.pop_if(|next| next.instant(here) <= next_ruled).or_else(|| ruled.next())
            });
            let overridden = self.overrides().filter_map(|occurrence| occurrence.original);
            let left_out = Slots::new(dates(event, "EXDATE").chain(overridden), here);
            let mut last = None;
            merged
                .filter(move |start| last.replace(start.instant(here)) != Some(start.instant(here)))
                .filter(move |start| !left_out.holds(start, here))
                .map(move |start| Occurrence {
                    event,
                    original: repeats.then(|| start.clone()),
                    start,
                })
        })
    }

    /// The one that the series put at this time or, given a date, on that day.
    pub fn occurrence<'a>(&'a self, text: &str, here: &'a TimeZone) -> Result<Occurrence<'a>> {
        let wanted = Moment::read(text, here)?;
        let around = wanted.instant(here);
        let is_wanted = |occurrence: &Occurrence<'_>| {
            let original = occurrence.original.as_ref().unwrap_or(&occurrence.start);
            match (&wanted, original) {
                (Moment::Day(_), _) | (_, Moment::Day(_)) => {
                    here.to_datetime(original.instant(here)).date() == wanted.clock().date()
                }
                _ => original.instant(here) == around,
            }
        };
        let nearby = self.regular(shifted(around, -DAY), here);
        let nearby = nearby.take_while(|next| next.start.instant(here) < shifted(around, DAY * 2));
        self.overrides().chain(nearby).find(is_wanted).ok_or_else(|| {
            let text = abridge(text, 60);
            refusal!(404,
                en: "This event has no occurrence on {text}. List the calendar for its occurrences.",
                fr: "Cet événement n'a pas lieu le {text}. Rechargez l'agenda.")
        })
    }

    /// How long its longest event lasts.
    pub fn longest(&self, here: &TimeZone) -> SignedDuration {
        let lengths = self.first().into_iter().chain(self.overrides());
        let length = |one: Occurrence<'_>| {
            one.start.instant(here).duration_until(one.end(here).instant(here))
        };
        lengths.map(length).max().unwrap_or_default()
    }

    /// Two times between which all of it lies, from whichever zone it is seen.
    pub fn bounds(&self, here: &TimeZone) -> Result<(Timestamp, Timestamp)> {
        let listed = |event| dates(event, "DTSTART").chain(dates(event, "RDATE"));
        let starts = self.events.iter().flat_map(listed).map(|start| start.instant(here));
        let starts: Vec<_> = starts.chain(self.rule()?.map(|rule| rule.end(here))).collect();
        let first = starts.iter().min().copied().unwrap_or_default();
        let last = starts.iter().max().copied().unwrap_or_default();
        Ok((shifted(first, -ZONE_MARGIN), shifted(last, self.longest(here) + ZONE_MARGIN)))
    }
}

fn dates(event: &Component, name: &'static str) -> impl Iterator<Item = Moment> {
    event.all(name).flat_map(Property::moments).flatten()
}

/// Places in a series. Files name them by date or by time, whichever the series itself uses.
pub(super) struct Slots {
    whole_days: HashSet<Date>,
    days_touched: HashSet<Date>,
    instants: HashSet<Timestamp>,
}

impl Slots {
    pub fn new(moments: impl IntoIterator<Item = Moment>, here: &TimeZone) -> Self {
        let moments = Vec::from_iter(moments);
        let (days, times): (Vec<_>, Vec<_>) = moments.iter().partition(|moment| moment.is_day());
        Self {
            whole_days: days.iter().map(|day| day.clock().date()).collect(),
            days_touched: moments.iter().map(|moment| moment.clock().date()).collect(),
            instants: times.iter().map(|time| time.instant(here)).collect(),
        }
    }

    pub fn holds(&self, start: &Moment, here: &TimeZone) -> bool {
        match start {
            Moment::Day(day) => self.days_touched.contains(day),
            _ => {
                self.whole_days.contains(&start.clock().date())
                    || self.instants.contains(&start.instant(here))
            }
        }
    }
}
