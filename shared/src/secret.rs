//! A value that prints masked. Reading it is a call that a reviewer can search for.

use std::{convert::Infallible, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::hash::Digest;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        Self(value.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    /// Compares digests, so that the time taken says nothing about the value.
    pub fn matches(&self, candidate: &str) -> bool {
        Digest::of(&self.0) == Digest::of(candidate)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

impl FromStr for Secret {
    type Err = Infallible;

    fn from_str(value: &str) -> Result<Self, Infallible> {
        Ok(Self::new(value.trim()))
    }
}

/// What the model writes where the vault secret `name` belongs.
pub fn placeholder(name: &str) -> String {
    format!("{PLACEHOLDER_START}{name}{PLACEHOLDER_END}")
}

/// The names of the secrets that a text stands for, as the vault spells them.
pub fn placeholders_in(text: &str) -> impl Iterator<Item = String> {
    let names = text.split(PLACEHOLDER_START).skip(1);
    names.filter_map(|rest| Some(rest.split_once(PLACEHOLDER_END)?.0.to_ascii_uppercase()))
}

pub const PLACEHOLDER_START: &str = "__ECHO_SECRET_";
pub const PLACEHOLDER_END: &str = "__";
