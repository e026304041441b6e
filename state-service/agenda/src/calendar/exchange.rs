//! iCalendar files, in and out.

use std::collections::BTreeMap;

use echo_cortex::{
    problem::{self, Problem, Result},
    refusal,
};
use echo_shared::{VERSION, abridge, hash::Digest, mask::Masker};
use echo_store::Space;
use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;

use super::{
    edit::{drop_override, sequence_of},
    reminders,
    rows::{self, Prepared},
    series::Series,
    shifted,
};
use crate::{
    Agenda,
    ical::{self, Component, Property, zones},
    moment::name_of,
    rule::ZONE_MARGIN,
};

pub const MAX_FILE_BYTES: usize = 32 << 20;
const MOST_SKIPPED: usize = 100;
const DATES: [&str; 5] = ["DTSTART", "DTEND", "RECURRENCE-ID", "EXDATE", "RDATE"];

#[derive(Debug, Default, Serialize, utoipa::ToSchema)]
#[schema(as = CalendarImport)]
pub struct Imported {
    pub added: u32,
    pub updated: u32,
    /// The calendar had the same event, or a newer copy of it.
    pub unchanged: u32,
    /// To-dos and journal entries, which ECHO does not keep.
    pub not_events: u32,
    /// Each event that was left out, and why.
    pub skipped: Vec<String>,
}

pub fn too_large() -> Problem {
    let mib = MAX_FILE_BYTES >> 20;
    refusal!(413,
        en: "A calendar file is {mib} MiB at most. Export a shorter period.",
        fr: "Un fichier d'agenda fait {mib} Mio au plus. Exportez une période plus courte.")
}

impl Agenda {
    /// An event whose UID is known replaces the stored one, unless that one is newer.
    pub async fn import(&self, file: Vec<u8>) -> Result<Imported> {
        let (agenda, now) = (self.clone(), self.store.world().now());
        let (found, mut report) = problem::blocking(move || agenda.read_file(&file, now)).await?;
        let agenda = self.clone();
        let compared = self.store.read(move |space| {
            let mut changed = Vec::new();
            for incoming in found {
                let title = incoming.events.first().map(|event| event.text("SUMMARY"));
                match agenda.compare(space, incoming, &mut report) {
                    Ok(prepared) => changed.extend(prepared),
                    Err(Problem::Store(error)) => return Err(error),
                    Err(problem) => agenda.skip(&mut report, &title.unwrap_or_default(), problem),
                }
                if report.skipped.len() > MOST_SKIPPED {
                    break;
                }
            }
            Ok((changed, report))
        });
        let (changed, report) = compared.await?;
        if let Some(last) = report.skipped.get(MOST_SKIPPED) {
            return Err(refusal!(400,
                en: "Nothing was imported: over {MOST_SKIPPED} events cannot be read. {last}",
                fr: "Rien n'a été importé : plus de {MOST_SKIPPED} événements sont illisibles. {last}"));
        }
        problem::write(&self.store, move |space| {
            changed.iter().try_for_each(|row| row.save(space, true, true).map(drop))?;
            rows::check_room(space)?;
            reminders::arm(space)?;
            Ok(report)
        })
        .await
    }

    /// How many stored events an import of this file would change.
    pub(super) async fn replaced_by(&self, file: Vec<u8>) -> Result<u32> {
        let (agenda, now) = (self.clone(), self.store.world().now());
        let (found, mut report) = problem::blocking(move || agenda.read_file(&file, now)).await?;
        let agenda = self.clone();
        let compared = self.store.read(move |space| {
            for incoming in found {
                if let Err(Problem::Store(error)) = agenda.compare(space, incoming, &mut report) {
                    return Err(error);
                }
            }
            Ok(report.updated)
        });
        Ok(compared.await?)
    }

    /// The whole calendar, with a description of each zone that it uses.
    pub async fn export(&self) -> Result<String> {
        let masker = self.masker.clone();
        let exported = self.store.read(move |space| {
            let (mut events, mut first_uses) = (Vec::new(), BTreeMap::new());
            rows::each_within(space, Timestamp::MIN, Timestamp::MAX, |stored| {
                events.extend(stored.series.events);
            })?;
            for event in &mut events {
                event.visit(&mut |property| {
                    mask(property, &masker);
                    let zoned = property.parameter("TZID").zip(property.moments().flatten().next());
                    if let Some((zone, moment)) = zoned {
                        let time = moment.instant(&TimeZone::UTC);
                        let first = first_uses.entry(zone.to_owned()).or_insert(time);
                        *first = time.min(*first);
                    }
                });
            }
            let described = first_uses.into_iter().filter_map(|(name, first)| {
                let since = shifted(first, -ZONE_MARGIN);
                Some(zones::describe(&TimeZone::get(&name).ok()?, since, space.db().now()))
            });
            let mut calendar = Component::new("VCALENDAR");
            calendar.set(Property::raw("VERSION", "2.0"));
            calendar.set(Property::raw("PRODID", format!("-//ECHO//ECHO {VERSION}//EN")));
            calendar.children = described.chain(events).collect();
            Ok(calendar.folded())
        });
        Ok(exported.await?)
    }

    fn read_file(&self, file: &[u8], now: Timestamp) -> Result<(Vec<Series>, Imported)> {
        let mut calendars = ical::parse(&ical::decode(file))?;
        calendars.retain(|root| root.name == "VCALENDAR");
        if calendars.is_empty() {
            return Err(refusal!(400,
                en: "This is not an iCalendar file: it has no BEGIN:VCALENDAR. Export the calendar as .ics, and unzip it if need be.",
                fr: "Ce n'est pas un fichier iCalendar : il n'a pas de BEGIN:VCALENDAR. Exportez l'agenda en .ics, et décompressez-le au besoin."));
        }
        if calendars.iter().any(|calendar| calendar.text("VERSION").trim() == "1.0") {
            return Err(refusal!(400,
                en: "This file is in the older vCalendar 1.0 format. Export the calendar as .ics.",
                fr: "Ce fichier est à l'ancien format vCalendar 1.0. Exportez l'agenda en .ics."));
        }
        let parts = calendars.into_iter().flat_map(|calendar| calendar.children);
        let (described, parts): (Vec<_>, Vec<_>) = parts.partition(|part| part.name == "VTIMEZONE");
        let mut zones = zones::Resolver::new(described, self.zone(), now);
        let (mut report, mut by_uid) = (Imported::default(), BTreeMap::<_, BTreeMap<_, _>>::new());
        for mut event in parts {
            if event.name != "VEVENT" {
                report.not_events += 1;
            } else if let Err(problem) = tidy(&mut event, &mut zones, &self.masker) {
                self.skip(&mut report, &event.text("SUMMARY"), problem);
            } else {
                let slot = event.moment("RECURRENCE-ID").map(|id| id.instant(&TimeZone::UTC));
                let versions = by_uid.entry(event.text("UID")).or_default();
                if versions.get(&slot).is_none_or(|other| sequence_of(other) <= sequence_of(&event))
                {
                    versions.insert(slot, event);
                }
            }
        }
        let series =
            by_uid.into_values().map(|events| Series { events: events.into_values().collect() });
        Ok((series.collect(), report))
    }

    fn compare(
        &self,
        space: Space<'_>,
        incoming: Series,
        report: &mut Imported,
    ) -> Result<Option<Prepared>> {
        let known = rows::with_uid(space, &incoming.uid())?.map(|stored| stored.series);
        let series = match known.clone() {
            Some(known) => newest_of(known, incoming, &self.zone()),
            None => incoming,
        };
        if known
            .as_ref()
            .is_some_and(|known| content_of(&known.events) == content_of(&series.events))
        {
            report.unchanged += 1;
            return Ok(None);
        }
        let prepared = Prepared::new(
            &series,
            self.zone(),
            self.language(),
            rows::reminders_from(space, &series)?,
        )?;
        *if known.is_some() { &mut report.updated } else { &mut report.added } += 1;
        Ok(Some(prepared))
    }

    fn skip(&self, report: &mut Imported, title: &str, problem: Problem) {
        let cause = problem.explain(self.language()).message;
        report.skipped.push(format!("{}: {cause}", abridge(title, 80)));
    }
}

/// Each VEVENT stands against its own earlier copy. A master that comes anew drops the overrides
/// that do not come with it, but for those that were changed since.
fn newest_of(mut known: Series, incoming: Series, here: &TimeZone) -> Series {
    let slot_of = |event: &Component| event.moment("RECURRENCE-ID").map(|id| id.instant(here));
    let sequences: BTreeMap<_, _> =
        known.events.iter().map(|event| (slot_of(event), sequence_of(event))).collect();
    for event in incoming.events {
        let (slot, sequence) = (event.moment("RECURRENCE-ID"), sequence_of(&event));
        if sequences.get(&slot_of(&event)).is_some_and(|known| *known > sequence) {
            continue;
        }
        match slot {
            Some(original) => drop_override(&mut known, &original, here),
            None => known.events.retain(|own| sequence_of(own) > sequence),
        }
        known.events.push(event);
    }
    known.events.sort_by_cached_key(slot_of);
    known
}

/// Without `DTSTAMP`, which programs set to the time of each export.
fn content_of(events: &[Component]) -> String {
    let text: String = events.iter().map(ToString::to_string).collect();
    text.lines().filter(|line| !line.starts_with("DTSTAMP")).collect()
}

/// Gives an event IANA zones and a UID, masks it, and checks its dates.
fn tidy(event: &mut Component, zones: &mut zones::Resolver, masker: &Masker) -> Result<()> {
    event.visit(&mut |property| mask(property, masker));
    for property in &mut event.properties {
        let is_date = DATES.contains(&property.name.as_str());
        if is_date && property.moments().any(|moment| moment.is_none()) {
            let (name, value) = (&property.name, abridge(&property.value, 40));
            return Err(
                refusal!(400, en: "{name} `{value}` is not a date.", fr: "{name} `{value}` n'est pas une date."),
            );
        }
        for (_, id) in property.parameters.iter_mut().filter(|(name, _)| is_date && name == "TZID")
        {
            let zone = zones.resolve(id.trim_matches('"')).ok_or_else(|| {
                let id = abridge(id, 60);
                refusal!(400,
                    en: "Its time zone `{id}` is unknown, and the file describes none like it.",
                    fr: "Son fuseau `{id}` est inconnu, et le fichier n'en décrit pas de semblable.")
            })?;
            *id = name_of(&zone).to_owned();
        }
    }
    if event.moment("DTSTART").is_none() {
        // A cancellation may name its occurrence and nothing else.
        let original = event.moment("RECURRENCE-ID");
        let missing = || refusal!(400, en: "It has no start.", fr: "Il n'a pas de début.");
        event.set(Property::of_moment("DTSTART", &original.ok_or_else(missing)?));
    }
    if event.text("UID").trim().is_empty() {
        event.set(Property::raw("UID", Digest::of(content_of(std::slice::from_ref(event)))));
    }
    Ok(())
}

fn mask(property: &mut Property, masker: &Masker) {
    let text = property.text();
    let masked = masker.mask(&text);
    if masked != text {
        property.value = Property::of_text("", &masked).value;
    }
    property.parameters.iter_mut().for_each(|(_, value)| _ = masker.lift(value));
}
