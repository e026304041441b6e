//! Names the documents that the model no longer has in view, as after a compaction.

use async_trait::async_trait;
use echo_cortex::{Briefer, Note, Scope, Situation};
use echo_shared::{aec::Artifact, first_chars, hash::Digest};
use echo_store::{ChatId, Space, StoreError};

use crate::rows;

const MAX_LISTED: usize = 30;

pub struct DocumentBriefer;

/// The tag that records that the model has a document's name in view.
pub(crate) fn tag_of(path: &str) -> String {
    format!("document_{}", first_chars(&Digest::of(path).to_string(), 16))
}

#[async_trait]
impl Briefer for DocumentBriefer {
    fn may_have_news(&self, space: Space<'_>, chat: Option<ChatId>) -> Result<bool, StoreError> {
        let Some(chat) = chat else { return Ok(false) };
        space.db().value("SELECT EXISTS (SELECT 1 FROM documents WHERE chat = ?)", &[&chat])
    }

    async fn brief(
        &self,
        scope: &Scope,
        situation: &Situation<'_>,
    ) -> Result<Vec<Note>, StoreError> {
        let Some(chat) = scope.chat().filter(|_| situation.is_first) else { return Ok(Vec::new()) };
        let mut documents = scope.store().read(move |space| rows::list(space, chat)).await?;
        // The file registry has the copies of uploads.
        documents.retain(|document| !document.uploaded);
        documents.sort_by_key(|document| std::cmp::Reverse(document.updated));
        let paths = documents.iter().take(MAX_LISTED).map(|document| document.path.as_str());
        let paths: Vec<_> =
            paths.filter(|path| !situation.in_view.contains(&tag_of(path))).collect();
        let note = Note {
            text: Artifact::new("AEC_codex").text(&paths.join("\n")).to_string(),
            tags: paths.into_iter().map(tag_of).collect(),
        };
        if note.tags.is_empty() {
            return Ok(Vec::new());
        }
        let is_outside = scope.store().read(move |space| space.chat_has_outside(chat)).await?;
        Ok(vec![note.outside_if(is_outside)])
    }
}
