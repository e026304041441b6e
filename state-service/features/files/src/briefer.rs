//! Gives the model the list of the chat's files when it changes, and again after a compaction.

use async_trait::async_trait;
use echo_cortex::{Briefer, Note, Scope, Situation};
use echo_files::catalog::{self, Entry, Reach};
use echo_shared::{aec::Artifact, first_chars, hash::Hasher};
use echo_store::{ChatId, Space, StoreError};

const MAX_LISTED: usize = 30;

pub struct RegistryBriefer;

#[async_trait]
impl Briefer for RegistryBriefer {
    fn may_have_news(&self, space: Space<'_>, chat: Option<ChatId>) -> Result<bool, StoreError> {
        let Some(chat) = chat else { return Ok(false) };
        space.db().value("SELECT EXISTS (SELECT 1 FROM chat_files WHERE chat = ?)", &[&chat])
    }

    async fn brief(
        &self,
        scope: &Scope,
        situation: &Situation<'_>,
    ) -> Result<Vec<Note>, StoreError> {
        let Some(chat) = scope.chat() else { return Ok(Vec::new()) };
        let newest = move |space: Space<'_>| {
            catalog::entries(space, chat, Reach::Chat, MAX_LISTED as u32 + 1)
        };
        let entries = scope.store().read(newest).await?;
        let version = entries
            .iter()
            .fold(Hasher::new("registry"), |hash, entry| hash.field(entry.id.to_string()));
        let version = format!("registry_{}", first_chars(&version.finish().to_string(), 16));
        if entries.is_empty() || situation.in_view.contains(&version) {
            return Ok(Vec::new());
        }
        let listed = || entries.iter().take(MAX_LISTED).rev();
        let mut lines: Vec<_> = listed().map(Entry::line).collect();
        if entries.len() > MAX_LISTED {
            lines.push("Les plus anciens sont dans `query_registry`.".to_owned());
        }
        let mut note = Note::new(Artifact::new("AEC_registre").text(&lines.join("\n")), version);
        note.tags.extend(listed().map(|entry| entry.id.to_string()));
        Ok(vec![note.outside_if(true)])
    }
}
