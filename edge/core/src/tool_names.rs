//! Clients name their tools in ways that some engines refuse. Such a tool goes by an alias between
//! the inlet and the outlet.

use std::collections::{HashMap, HashSet};

use echo_shared::{first_chars, hash::Digest};

const MAX_CLIENT_BYTES: usize = 128;
const MAX_ENGINE_BYTES: usize = 64;
const HASH_CHARS: usize = 8;

/// The names of one request's tools.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolNames {
    declared: HashSet<String>,
    by_alias: HashMap<String, String>,
}

impl ToolNames {
    pub(crate) fn of(declared: impl Iterator<Item = String>) -> Self {
        let mut names = Self { declared: declared.collect(), by_alias: HashMap::new() };
        let odd = names.declared.iter().filter(|name| !suits_engines(name));
        names.by_alias = odd.map(|name| (names.for_engine(name), name.clone())).collect();
        names
    }

    /// `3d_preview` becomes `_3d_preview`. A hash is added if that is not enough to tell it apart.
    pub(crate) fn for_engine(&self, name: &str) -> String {
        if suits_engines(name) {
            return name.to_owned();
        }
        let prefixed = format!("_{name}");
        if suits_engines(&prefixed) && !self.declared.contains(&prefixed) {
            return prefixed;
        }
        let plain = prefixed.replace(|character| !is_plain(character), "_");
        let start = first_chars(&plain, MAX_ENGINE_BYTES - HASH_CHARS - 1);
        format!("{start}_{}", first_chars(&Digest::of(name).to_string(), HASH_CHARS))
    }

    pub(crate) fn restore(&self, name: &mut String) {
        if let Some(original) = self.by_alias.get(name) {
            name.clone_from(original);
        }
    }
}

pub(crate) fn suits_clients(name: &str) -> bool {
    (1..=MAX_CLIENT_BYTES).contains(&name.len())
        && name.chars().all(|character| is_plain(character) || ".:/".contains(character))
}

/// Whether every provider takes this name.
pub(crate) fn suits_engines(name: &str) -> bool {
    name.len() <= MAX_ENGINE_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(is_plain)
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-".contains(character)
}
