//! iCalendar (RFC 5545) as a tree that keeps every property as it was written, known or not.

mod read;
mod write;
pub(crate) mod zones;

use jiff::tz::TimeZone;
pub use read::{decode, parse};

use crate::moment::{Moment, name_of};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Component {
    pub name: String,
    pub properties: Vec<Property>,
    pub children: Vec<Component>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Property {
    pub name: String,
    /// Each value with its quotes, if it had any.
    pub parameters: Vec<(String, String)>,
    /// Still escaped.
    pub value: String,
}

impl Component {
    pub(crate) fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub(crate) fn all(&self, name: &'static str) -> impl Iterator<Item = &Property> {
        self.properties.iter().filter(move |property| property.name == name)
    }

    pub(crate) fn get(&self, name: &'static str) -> Option<&Property> {
        self.all(name).next()
    }

    /// Empty if the property is missing.
    pub fn text(&self, name: &'static str) -> String {
        self.get(name).map(Property::text).unwrap_or_default()
    }

    pub(crate) fn moment(&self, name: &'static str) -> Option<Moment> {
        self.get(name)?.moments().next().flatten()
    }

    pub(crate) fn set(&mut self, property: Property) {
        self.remove(&property.name);
        self.properties.push(property);
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.properties.retain(|property| property.name != name);
    }

    /// Visits its own properties, and those of all that it holds.
    pub(crate) fn visit(&mut self, visit: &mut impl FnMut(&mut Property)) {
        self.properties.iter_mut().for_each(&mut *visit);
        self.children.iter_mut().for_each(|child| child.visit(visit));
    }
}

impl Property {
    pub(crate) fn raw(name: &str, value: impl ToString) -> Self {
        Self { name: name.to_owned(), parameters: Vec::new(), value: value.to_string() }
    }

    pub fn of_text(name: &str, text: &str) -> Self {
        let mut value = String::new();
        for character in text.chars() {
            match character {
                '\\' | ';' | ',' => value.extend(['\\', character]),
                '\n' => value.push_str("\\n"),
                _ if character.is_ascii_control() && character != '\t' => {}
                _ => value.push(character),
            }
        }
        Self::raw(name, value)
    }

    pub(crate) fn of_moment(name: &str, moment: &Moment) -> Self {
        let clock = moment.clock().strftime("%Y%m%dT%H%M%S");
        match moment {
            Moment::Day(date) => Self::raw(name, date.strftime("%Y%m%d")).with("VALUE", "DATE"),
            Moment::Floating(_) => Self::raw(name, clock),
            Moment::Zoned(_, zone) => match name_of(zone) {
                "UTC" => Self::raw(name, format!("{clock}Z")),
                zone => Self::raw(name, clock).with("TZID", zone),
            },
        }
    }

    fn with(mut self, parameter: &str, value: &str) -> Self {
        self.parameters.push((parameter.to_owned(), value.to_owned()));
        self
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<&str> {
        let (_, value) = self.parameters.iter().find(|(own, _)| own == name)?;
        Some(value.trim_matches('"'))
    }

    pub fn text(&self) -> String {
        let (mut text, mut characters) = (String::new(), self.value.chars());
        while let Some(character) = characters.next() {
            match (character == '\\').then(|| characters.next()).flatten() {
                Some('n' | 'N') => text.push('\n'),
                Some(escaped @ ('\\' | ';' | ',' | ':' | '"')) => text.push(escaped),
                Some(other) => text.extend(['\\', other]),
                None => text.push(character),
            }
        }
        text
    }

    /// Its comma-separated dates; of a period, the start. `None` for one that cannot be read.
    pub(crate) fn moments(&self) -> impl Iterator<Item = Option<Moment>> {
        let zone = self.parameter("TZID").and_then(|name| TimeZone::get(name).ok());
        let values = self.value.split(',').filter(|value| !value.trim().is_empty());
        values.map(move |value| Moment::read_compact(value.split('/').next()?, zone.clone()))
    }
}
