//! The calendar, on a real store. The fixtures are written by hand, in the manner of each program.

#![allow(clippy::unwrap_used)]

mod editing;
mod files;
mod properties;

use echo_agenda::{Agenda, calendar::Period};
use echo_shared::{draft::Setting, mask::Masker};
use echo_store::testing::TestStore;

/// It is 15 January 2027.
fn in_paris() -> (Agenda, TestStore) {
    let test = TestStore::new();
    let setting = Setting { time_zone: "Europe/Paris".into(), ..Setting::default() };
    (Agenda { store: test.owner(), masker: Masker::default(), setting, is_outside: false }, test)
}

/// Each occurrence of March 2027, as its day, its time and its title.
async fn march(agenda: &Agenda) -> Vec<String> {
    let period =
        Period { from: Some("2027-03-01".into()), to: Some("2027-03-31".into()), query: None };
    let found = agenda.occurrences(period, 100).await.unwrap().events;
    let when = |start: &str| start.chars().skip(5).take(11).collect::<String>();
    found.iter().map(|event| format!("{} {}", when(&event.start), event.title)).collect()
}
