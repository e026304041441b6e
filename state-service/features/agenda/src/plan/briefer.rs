//! Gives the model the chat's plan again when it has left its view, or a person has changed it.

use async_trait::async_trait;
use echo_cortex::{Briefer, Note, Scope, Situation};
use echo_shared::aec::Artifact;
use echo_store::{ChatId, Space, StoreError};

use super::rows;

pub struct PlanBriefer;

#[async_trait]
impl Briefer for PlanBriefer {
    fn may_have_news(&self, space: Space<'_>, chat: Option<ChatId>) -> Result<bool, StoreError> {
        let Some(chat) = chat else { return Ok(false) };
        space.db().value("SELECT EXISTS (SELECT 1 FROM plans WHERE chat = ?)", &[&chat])
    }

    async fn brief(
        &self,
        scope: &Scope,
        situation: &Situation<'_>,
    ) -> Result<Vec<Note>, StoreError> {
        let Some(chat) = scope.chat() else { return Ok(Vec::new()) };
        let Some(view) = scope.store().read(move |space| rows::newest(space, chat)).await? else {
            return Ok(Vec::new());
        };
        let revisions = format!("{}_r", view.id);
        let knows_of_it = situation.in_view.iter().any(|tag| tag.starts_with(&revisions));
        if situation.in_view.contains(&view.tag()) || !(knows_of_it || view.plan.is_open()) {
            return Ok(Vec::new());
        }
        let mut artifact = Artifact::new("AEC_plan");
        if knows_of_it {
            artifact = artifact.attribute("note", "modifié depuis ta dernière lecture");
        }
        let is_outside = scope.store().read(move |space| space.chat_has_outside(chat)).await?;
        Ok(vec![
            Note::new(artifact.text(&view.plan.to_string()), view.tag()).outside_if(is_outside),
        ])
    }
}
