//! Skills: instructions for a kind of task, in the open `SKILL.md` format.
//!
//! A user has their own, then those that the owner has published, then those built in. The first
//! of a name hides the others.

mod bundle;
mod format;
pub mod shelf;
mod tools;

use std::sync::OnceLock;

pub use bundle::{Bundle, MAX_BUNDLE_BYTES, unpack};
use echo_cortex::tool::ToolError;
use echo_recall::Recall;
use echo_store::{Result, UserStore};
pub use format::Skill;
use shelf::{Listed, Provenance};
pub use tools::{DeleteUserSkill, ForgeSkill, ReadSkill, SearchSkill};

/// Each is offered only where the first of its `allowed-tools` is.
const BUILT_IN: [&str; 3] = [
    include_str!("../../skills/deep-research/SKILL.md"),
    include_str!("../../skills/web-browsing/SKILL.md"),
    include_str!("../../skills/n8n-designer/SKILL.md"),
];

pub struct Skills {
    recall: Recall,
    tools: OnceLock<Vec<String>>,
}

impl Skills {
    pub fn new(recall: Recall) -> Self {
        Self { recall, tools: OnceLock::new() }
    }

    pub(crate) fn offer<'a>(&self, tools: impl Iterator<Item = &'a str>) {
        self.tools.get_or_init(|| tools.map(str::to_owned).collect());
    }

    fn has_tool(&self, name: &String) -> bool {
        self.tools.get().is_some_and(|tools| tools.contains(name))
    }

    fn built_in(&self) -> impl Iterator<Item = Skill> {
        let skills = BUILT_IN.into_iter().filter_map(|source| Skill::parse(source).ok());
        skills.filter(|skill| skill.allowed_tools.first().is_none_or(|tool| self.has_tool(tool)))
    }

    pub async fn list(&self, store: &UserStore) -> Result<Vec<Listed>> {
        let mut all = store.read(shelf::list).await?;
        all.extend(self.built_in().map(|Skill { name, description, .. }| Listed {
            name,
            description,
            provenance: Provenance::BuiltIn,
        }));
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all.dedup_by(|later, first| later.name == first.name);
        Ok(all)
    }

    pub async fn get(&self, store: &UserStore, name: &str) -> Result<Option<Skill>> {
        let name = name.trim().to_lowercase();
        let built_in = self.built_in().find(|skill| skill.name == name);
        Ok(store.read(move |space| shelf::get(space, &name)).await?.or(built_in))
    }

    pub(crate) async fn find(&self, store: &UserStore, name: &str) -> Result<Skill, ToolError> {
        self.get(store, name).await?.ok_or_else(|| {
            ToolError::new("There is no such skill here, or its tools are not installed. search_skill lists those there are.")
        })
    }

    /// The best first. Without a query, all of them.
    pub async fn search(
        &self,
        store: &UserStore,
        query: &str,
        limit: usize,
    ) -> Result<Vec<Listed>> {
        let all = self.list(store).await?;
        if query.trim().is_empty() {
            return Ok(all);
        }
        let texts = all.iter().map(|skill| format!("{}: {}", skill.name, skill.description));
        let scores = self.recall.score_texts(query, texts.collect()).await;
        let mut found: Vec<_> =
            scores.into_iter().zip(all).filter(|(score, _)| *score > 0.0).collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(found.into_iter().take(limit).map(|(_, skill)| skill).collect())
    }

    /// A skill written for another assistant names tools that ECHO does not have, and limits nothing.
    pub(crate) fn tools_for(&self, skill: &Skill) -> Option<Vec<String>> {
        let mut known: Vec<_> =
            skill.allowed_tools.iter().filter(|tool| self.has_tool(tool)).cloned().collect();
        if known.is_empty() {
            return None;
        }
        known.extend((!skill.files.is_empty()).then(|| "read_skill".to_owned()));
        Some(known)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_built_in_skills_are_valid() {
        for source in super::BUILT_IN {
            assert!(!super::Skill::parse(source).unwrap().allowed_tools.is_empty());
        }
    }
}
