//! The three cognitive levels, and the model names under which clients ask for them.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum Level {
    #[default]
    Zephyr,
    Apollo,
    Prometheus,
}

impl Level {
    pub const ALL: [Level; 3] = [Level::Zephyr, Level::Apollo, Level::Prometheus];

    /// This level, then those that stand in for it: up first, then down, never above `highest`.
    pub fn cascade(self, highest: Level) -> impl Iterator<Item = Level> {
        let up = Self::ALL.into_iter().filter(move |level| *level >= self);
        let down = Self::ALL.into_iter().rev().filter(move |level| *level < self);
        up.chain(down).filter(move |level| *level <= highest)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelChoice {
    /// Starts on ZEPHYR, and keeps a level that the model chose.
    Auto,
    StartOn(Level),
    /// The small model that runs inside `echod`.
    Local,
}

impl ModelChoice {
    pub const ALL: [ModelChoice; 5] = [
        Self::Auto,
        Self::StartOn(Level::Zephyr),
        Self::StartOn(Level::Apollo),
        Self::StartOn(Level::Prometheus),
        Self::Local,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "echo",
            Self::StartOn(Level::Zephyr) => "echo-zephyr",
            Self::StartOn(Level::Apollo) => "echo-apollo",
            Self::StartOn(Level::Prometheus) => "echo-prometheus",
            Self::Local => "echo-local",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|choice| choice.name() == name)
    }
}

/// How hard a model thinks. These are the three steps that every current Gemini model has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Thinking {
    Low,
    Medium,
    High,
}

#[cfg(test)]
mod tests {
    use super::Level::*;

    #[test]
    fn the_cascade_goes_up_then_down_within_the_limit() {
        let order = |from: super::Level, highest| from.cascade(highest).collect::<Vec<_>>();
        assert_eq!(order(Apollo, Prometheus), [Apollo, Prometheus, Zephyr]);
        assert_eq!(order(Prometheus, Prometheus), [Prometheus, Apollo, Zephyr]);
        assert_eq!(order(Prometheus, Apollo), [Apollo, Zephyr]);
    }
}
