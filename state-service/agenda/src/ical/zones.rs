//! Zones are stored by their IANA name: a file's own are matched to one on the way in, and
//! described from the database on the way out.

use std::collections::{BTreeMap, HashMap};

use jiff::{
    SignedDuration, Timestamp,
    civil::DateTime,
    tz::{Offset, TimeZone},
};
use windows_timezones::WindowsTimezone;

use super::{Component, Property};
use crate::{
    moment::{Moment, name_of},
    rule::Rule,
};

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
const WEEKS_COMPARED: i32 = 52;
/// A description with outdated dates of change still fits its zone this well.
const FEWEST_WEEKS_ALIKE: usize = 44;
const MOST_MATCHED: usize = 100;
const MOST_OBSERVANCES: usize = 20;
const MOST_ONSETS: usize = 1000;
const YEARS_DESCRIBED_AHEAD: i32 = 30;

/// Finds the zones that one file names.
pub(crate) struct Resolver {
    described: HashMap<String, Component>,
    found: HashMap<String, Option<TimeZone>>,
    home: TimeZone,
    now: Timestamp,
}

impl Resolver {
    pub fn new(descriptions: Vec<Component>, home: TimeZone, now: Timestamp) -> Self {
        let described = descriptions.into_iter().map(|zone| (zone.text("TZID"), zone)).collect();
        Self { described, found: HashMap::new(), home, now }
    }

    pub fn resolve(&mut self, id: &str) -> Option<TimeZone> {
        if let Some(zone) = by_name(id) {
            return Some(zone);
        }
        if !self.found.contains_key(id) && self.found.len() < MOST_MATCHED {
            let zone = self.described.get(id).and_then(|described| self.by_offsets(described));
            self.found.insert(id.to_owned(), zone);
        }
        self.found.get(id)?.clone()
    }

    /// The zone that has had the same offsets over the past year; the user's own, if it has.
    fn by_offsets(&self, described: &Component) -> Option<TimeZone> {
        let onsets = onsets(described, self.now);
        let probes: Vec<_> = (0..WEEKS_COMPARED)
            .map(|weeks| self.now - WEEK * weeks)
            .filter_map(|time| Some((time, *onsets.range(..=time).next_back()?.1)))
            .collect();
        let weeks_alike = |zone: &TimeZone| {
            probes.iter().filter(|(time, offset)| zone.to_offset(*time) == *offset).count()
        };
        let others =
            jiff::tz::db().available().filter_map(|name| TimeZone::get(name.as_str()).ok());
        let rank = |zone: &TimeZone| (weeks_alike(zone), *zone == self.home, zone.is_primary());
        others.max_by_key(rank).filter(|zone| weeks_alike(zone) >= FEWEST_WEEKS_ALIKE)
    }
}

/// An IANA name, also after a prefix such as `/mozilla.org/20070129_1/`, or a Windows name.
fn by_name(id: &str) -> Option<TimeZone> {
    let id = id.trim();
    let windows = id.parse::<WindowsTimezone>().ok().map(|zone| zone.tzdb_id());
    let tails = id.match_indices('/').map(|(at, _)| &id[at + 1..]).take(4);
    let mut names = [id].into_iter().chain(windows).chain(tails);
    names.find_map(|name| TimeZone::get(name).ok().filter(|zone| zone.iana_name().is_some()))
}

/// When each offset of a VTIMEZONE began, up to `now`.
fn onsets(described: &Component, now: Timestamp) -> BTreeMap<Timestamp, Offset> {
    let mut onsets = BTreeMap::new();
    let mut observances: Vec<_> = described.children.iter().collect();
    observances.sort_by_key(|observance| observance.get("RRULE").is_none());
    for (index, observance) in observances.into_iter().enumerate() {
        let offset = |name| read_offset(&observance.text(name));
        let (Some(start), Some(from), Some(to)) =
            (observance.moment("DTSTART"), offset("TZOFFSETFROM"), offset("TZOFFSETTO"))
        else {
            continue;
        };
        let before = TimeZone::fixed(from);
        let rule = observance.get("RRULE").filter(|_| index < MOST_OBSERVANCES);
        let rule = rule.and_then(|rule| Rule::read(&rule.value, &start).ok());
        let repeated = rule.iter().flat_map(|rule| rule.since(Timestamp::MIN, &before));
        let repeated = repeated.take(MOST_ONSETS).take_while(|time| time.instant(&before) <= now);
        let listed = observance.all("RDATE").flat_map(Property::moments).flatten();
        onsets
            .extend(repeated.chain(listed).chain([start]).map(|time| (time.instant(&before), to)));
    }
    onsets
}

/// `+0100`, or `-043015`.
fn read_offset(text: &str) -> Option<Offset> {
    let (sign, digits) = text.trim().split_at_checked(1)?;
    let pair = |at: usize| digits.get(at..at + 2)?.parse::<i32>().ok();
    let seconds = pair(0)? * 3600 + pair(2)? * 60 + pair(4).unwrap_or(0);
    Offset::from_seconds(if sign == "-" { -seconds } else { seconds }).ok()
}

fn write_offset(offset: Offset) -> String {
    let (sign, seconds) = (if offset.is_negative() { '-' } else { '+' }, offset.seconds().abs());
    let text = format!("{sign}{:02}{:02}", seconds / 3600, seconds / 60 % 60);
    if seconds % 60 == 0 { text } else { format!("{text}{:02}", seconds % 60) }
}

/// A VTIMEZONE with every change of `zone` from `since` until thirty years from `now`.
pub(crate) fn describe(zone: &TimeZone, since: Timestamp, now: Timestamp) -> Component {
    let observance = |onset: DateTime, from: Offset, at: Timestamp| {
        let info = zone.to_offset_info(at);
        let mut part = Component::new(if info.dst().is_dst() { "DAYLIGHT" } else { "STANDARD" });
        part.set(Property::of_moment("DTSTART", &Moment::Floating(onset)));
        part.set(Property::raw("TZOFFSETFROM", write_offset(from)));
        part.set(Property::raw("TZOFFSETTO", write_offset(info.offset())));
        part.set(Property::of_text("TZNAME", info.abbreviation()));
        part
    };
    let mut described = Component::new("VTIMEZONE");
    described.set(Property::raw("TZID", name_of(zone)));
    let mut offset = zone.to_offset(since);
    described.children.push(observance(offset.to_datetime(since), offset, since));
    let end = now + WEEK * 52 * YEARS_DESCRIBED_AHEAD;
    for change in zone.following(since).take_while(|change| change.timestamp() < end) {
        let at = change.timestamp();
        described.children.push(observance(offset.to_datetime(at), offset, at));
        offset = change.offset();
    }
    described
}
