//! What a chat's summary serves for: to compact it, to go on in a new one, or to brief an agent.

use std::sync::Arc;

use echo_shared::{error::ApiError, language::Language, say};
use echo_store::{
    ChatId, MessageId, UserId,
    chats::Chat,
    checkpoints::Checkpoint,
    events::{Event, EventKind},
    messages::Status,
};
use quick_cache::sync::Cache;

use crate::{
    Compacted, Cortex, Scope,
    compaction::{self, Branch},
    inspect::{branch, no_such_message},
    state::State,
    store_failure, suture,
};

const PROPOSALS_KEPT: usize = 64;

/// Checkpoints that were shown, and wait for a yes. Losing one costs another preview.
pub(crate) struct Proposals(Cache<String, Proposal>);

impl Default for Proposals {
    fn default() -> Self {
        Self(Cache::new(PROPOSALS_KEPT))
    }
}

#[derive(Clone)]
struct Proposal {
    chat: ChatId,
    checkpoint: Checkpoint,
    /// It may sum up something that was erased since.
    erasures: u64,
}

/// A stored branch, replayed.
struct Replayed {
    scope: Scope,
    state: State,
    trails: Vec<echo_shared::hash::Digest>,
    turn: u32,
    erasures: u64,
}

impl Replayed {
    fn branch(&self) -> Branch<'_> {
        Branch { state: &self.state, trails: &self.trails, turn: self.turn }
    }
}

impl Cortex {
    /// Compacts the newest branch of a chat, once its running turn has ended.
    pub async fn compact(&self, user: UserId, chat: Chat) -> Result<Compacted, ApiError> {
        let _lock = self.lock_chat(user, &chat.name).await;
        let replayed = self.replay(user, chat, None, self.settings.language).await?;
        let compacted = compaction::on_request(&replayed.scope, replayed.branch()).await;
        replayed.scope.save_spending().await.map_err(store_failure)?;
        compacted
    }

    /// Changes nothing. The token is for [`Cortex::confirm_compaction`].
    pub async fn preview_compaction(
        &self,
        user: UserId,
        chat: Chat,
        last: Option<MessageId>,
        language: Language,
    ) -> Result<(Compacted, String), ApiError> {
        let id = chat.id;
        let replayed = self.replay(user, chat, last, language).await?;
        let proposed = compaction::propose(&replayed.scope, replayed.branch()).await;
        replayed.scope.save_spending().await.map_err(store_failure)?;
        let (compacted, checkpoint) = proposed?;
        let token = self.parts.store.world().random_id("preview");
        self.proposals
            .0
            .insert(token.clone(), Proposal { chat: id, checkpoint, erasures: replayed.erasures });
        Ok((compacted, token))
    }

    pub async fn confirm_compaction(
        &self,
        user: UserId,
        chat: &Chat,
        token: &str,
        language: Language,
    ) -> Result<(), ApiError> {
        let outdated = || {
            let message = say!(language,
                en: "This preview is out of date. Ask for a new one.",
                fr: "Cet aperçu n'est plus à jour. Demandez-en un autre.");
            ApiError::new(409, "preview_outdated", message)
        };
        let taken = self.proposals.0.remove_if(token, |proposal| proposal.chat == chat.id);
        let (_, Proposal { chat: id, checkpoint, erasures }) = taken.ok_or_else(outdated)?;
        let _lock = self.lock_chat(user, &chat.name).await;
        let store = self.parts.store.of(user);
        let stored = store.write(move |space| {
            (space.erasures()? == erasures)
                .then(|| space.add_checkpoint(id, &checkpoint))
                .transpose()
        });
        stored.await.map_err(store_failure)?.ok_or_else(outdated)
    }

    /// Opens a chat that has the files and labels of this one, and whose model is told its summary.
    pub async fn continue_elsewhere(
        &self,
        user: UserId,
        chat: Chat,
        last: Option<MessageId>,
        language: Language,
    ) -> Result<String, ApiError> {
        let Replayed { scope, state, .. } = self.replay(user, chat.clone(), last, language).await?;
        let summary = compaction::summarise(&scope, state.transcript.contents()).await;
        scope.save_spending().await.map_err(store_failure)?;
        let text = format!(
            "Cette discussion fait suite à une autre, dont voici le résumé.\n\n{}",
            scope.masker().mask(&summary?)
        );
        let name = scope.store.world().random_id("chat");
        let created = scope.store.write(move |space| {
            let sequel = space.touch_chat(&name, chat.temporary)?;
            if let Some(title) = &chat.title {
                let title = say!(language, en: "{title} (continued)", fr: "{title} (suite)");
                space.set_chat_title(sequel, &title)?;
            }
            space.set_labels(sequel, &space.labels(chat.id)?)?;
            space.share_files(chat.id, sequel)?;
            // The sequel also gets notes, a plan and documents, which any branch may have written.
            let is_outside = state.origins.has_outside || space.chat_has_outside(chat.id)?;
            let kind = if is_outside { EventKind::Outside } else { EventKind::Event };
            let event = Event { kind, source: "Système".to_owned(), text };
            space.queue_event(Some(sequel), &event)?;
            Ok(name)
        });
        let name = created.await.map_err(store_failure)?;
        self.live.announce(user, &name);
        Ok(name)
    }

    async fn replay(
        &self,
        user: UserId,
        chat: Chat,
        last: Option<MessageId>,
        language: Language,
    ) -> Result<Replayed, ApiError> {
        let id = chat.id;
        let scope = Scope { language, ..self.scope(user, Some(chat)).await? };
        let store = scope.store.clone();
        let replayed = store.read(move |space| {
            let Some(mut loaded) = branch(space, id, last)? else { return Ok(None) };
            loaded.read_shadows(space, Vec::new())?;
            let newest = loaded.matches.last().copied().flatten();
            let turn =
                newest.and_then(|id| loaded.known.tree.get(id)).map_or(0, |header| header.turn);
            let state = suture::replay(&loaded, &scope);
            Ok(Some(Replayed {
                scope,
                state,
                trails: loaded.trails,
                turn,
                erasures: space.erasures()?,
            }))
        });
        replayed.await.map_err(store_failure)?.ok_or_else(no_such_message)
    }
}

impl Scope {
    /// For a sub-agent: the running turn's branch, summed up as far as the message that it answers.
    pub async fn summary_for_agent(self: &Arc<Self>) -> Result<Event, ApiError> {
        let (scope, chat) = (self.clone(), self.chat().ok_or_else(no_such_message)?);
        let replayed = self.store.read(move |space| {
            // After a regenerate, the newest sealed message is on another branch.
            let answer = space.headers(chat)?.into_iter().rfind(|it| it.status == Status::Open);
            let asked = answer.and_then(|answer| answer.parent);
            let Some(mut loaded) = branch(space, chat, asked)? else { return Ok(None) };
            loaded.read_shadows(space, Vec::new())?;
            Ok(Some(suture::replay(&loaded, &scope)))
        });
        let state = replayed.await.map_err(store_failure)?.ok_or_else(no_such_message)?;
        let summary = compaction::summarise(self, state.transcript.contents()).await?;
        let text = format!(
            "Voici le résumé de la discussion pour laquelle tu travailles. Il éclaire ta tâche, et ne l'élargit pas.\n\n{}",
            self.masker().mask(&summary)
        );
        let kind = if state.origins.has_outside { EventKind::Outside } else { EventKind::Event };
        Ok(Event { kind, source: "Système".to_owned(), text })
    }
}
