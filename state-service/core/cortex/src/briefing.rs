//! Briefings: what the model is told before a step without asking for it. They hold events,
//! directives, reminders and the notes of each [`Briefer`].

use std::{collections::HashSet, sync::Arc};

use async_trait::async_trait;
use echo_shared::{aec::Artifact, language::Language, text};
use echo_store::{
    ChatId, EventId, Space, StoreError,
    events::{Event, EventKind},
    permissions::OUTSIDE,
};

use crate::{Scope, exhibit::Exhibit};

/// Further events are delivered with the next step.
const EVENTS_PER_BRIEFING: usize = 20;

/// An artifact for the model. Its tags record that it was delivered, and let it be found for
/// erasure.
#[derive(Debug, Clone)]
pub struct Note {
    pub text: String,
    pub tags: Vec<String>,
}

impl Note {
    pub fn new(artifact: Artifact, tag: impl ToString) -> Self {
        Self { text: artifact.to_string(), tags: vec![tag.to_string()] }
    }

    /// Marks the note as outside content if `is_outside`.
    pub fn outside_if(mut self, is_outside: bool) -> Self {
        self.tags.extend(is_outside.then(|| OUTSIDE.to_owned()));
        self
    }
}

pub struct Situation<'a> {
    /// The user's newest message.
    pub message: &'a str,
    /// No step has been written for this message yet, or a checkpoint has just been made.
    pub is_first: bool,
    /// The tags of all that the model has in view on this branch. A checkpoint drops those it covers.
    pub in_view: &'a HashSet<String>,
}

#[async_trait]
pub trait Briefer: Send + Sync {
    /// Returns false only if there is certainly nothing to tell. All briefers are checked in a
    /// single read of the store, so that most steps need no other.
    fn may_have_news(&self, _: Space<'_>, _: Option<ChatId>) -> Result<bool, StoreError> {
        Ok(true)
    }

    /// Runs before a step and delays the answer's first word, so it must be quick.
    async fn brief(
        &self,
        scope: &Scope,
        situation: &Situation<'_>,
    ) -> Result<Vec<Note>, StoreError>;
}

#[derive(Debug, Default)]
pub(crate) struct Briefing {
    pub notes: Vec<Note>,
    pub sources: Vec<Exhibit>,
}

/// The chat and kind of turn that a briefing is for.
#[derive(Clone, Copy)]
pub(crate) struct Recipient {
    pub chat: Option<ChatId>,
    pub is_temporary: bool,
    pub is_agent: bool,
    pub is_attended: bool,
}

/// The due events and the briefers that may have notes, found in a single read of the store.
pub(crate) struct BriefingPreview {
    /// Each event with its tags: its own id and the ids of what it quotes.
    events: Vec<(Event, Vec<String>)>,
    sources: Vec<Exhibit>,
    with_news: Vec<Arc<dyn Briefer>>,
}

impl BriefingPreview {
    /// `delivered` must include the id of every event that this branch has already received.
    pub fn read(
        space: Space<'_>,
        briefers: &[Arc<dyn Briefer>],
        Recipient { chat, is_temporary, is_agent, is_attended }: Recipient,
        delivered: &HashSet<String>,
    ) -> Result<Self, StoreError> {
        let mut with_news = Vec::new();
        // A sub-agent knows only what its task says.
        for briefer in briefers.iter().filter(|_| !is_agent) {
            if briefer.may_have_news(space, chat)? {
                with_news.push(briefer.clone());
            }
        }
        // An event that names no chat is delivered only once, so keep it for a lasting chat that a
        // person is reading.
        let or_any_chat = is_attended && !is_temporary;
        let mut events = Vec::new();
        let mut sources = Vec::new();
        for (id, event) in space.due_events(chat, or_any_chat, delivered, EVENTS_PER_BRIEFING)? {
            let mut tags = space.tags_of_event(id)?;
            tags.push(id.to_string());
            events.push((event, tags));
            sources.extend(space.sources_of_event::<Exhibit>(id)?);
        }
        Ok(Self { events, sources, with_news })
    }

    /// `carried` are all the tags of the branch, including those that a checkpoint hides.
    pub async fn take(
        scope: &Scope,
        briefers: Arc<[Arc<dyn Briefer>]>,
        carried: impl Iterator<Item = &String>,
    ) -> Result<Self, StoreError> {
        let delivered = carried.filter(|tag| tag.parse::<EventId>().is_ok()).cloned().collect();
        let recipient = Recipient {
            chat: scope.chat(),
            is_temporary: scope.is_temporary(),
            is_agent: scope.is_agent(),
            is_attended: scope.is_attended,
        };
        let read = move |space: Space<'_>| {
            space.db().read_together(|| Self::read(space, &briefers, recipient, &delivered))
        };
        scope.store.read(read).await
    }
}

pub(crate) async fn gather(
    scope: &Scope,
    BriefingPreview { events, mut sources, with_news }: BriefingPreview,
    situation: &Situation<'_>,
) -> Result<Briefing, StoreError> {
    let others = with_news.iter().map(|briefer| briefer.brief(scope, situation));
    let others = futures::future::try_join_all(others).await?;

    let mut notes: Vec<Note> = others.into_iter().flatten().collect();
    for (event, tags) in events {
        let note = Note { text: artifact_of(&event).to_string(), tags };
        notes.push(note.outside_if(event.kind == EventKind::Outside));
    }
    notes.iter_mut().for_each(|note| _ = scope.masker().mask_in_place(&mut note.text));
    sources.iter_mut().for_each(|source| source.mask(scope.masker()));
    Ok(Briefing { notes, sources })
}

fn artifact_of(event: &Event) -> Artifact {
    let id = match event.kind {
        EventKind::Event | EventKind::Outside => "AEC_evenement_systeme",
        EventKind::Directive => "AEC_directive",
    };
    Artifact::new(id).attribute("source", &event.source).text(&event.text)
}

type Wording = fn(Language) -> String;

/// Name, period and text. A reminder is sent each time the prompt grows by `period` tokens.
const REMINDERS: [(&str, u64, Wording); 6] = [
    ("efficiency", 22_000, |language| text!(language, "model-reminder-efficiency")),
    ("alignment", 34_000, |language| text!(language, "model-reminder-alignment")),
    ("strategy", 34_000, |language| text!(language, "model-reminder-strategy")),
    ("factuality", 55_000, |language| text!(language, "model-reminder-factuality")),
    ("kernel", 88_000, |language| text!(language, "model-reminder-kernel")),
    ("hygiene", 120_000, |language| text!(language, "model-reminder-hygiene")),
];

/// The reminders that a prompt of this size calls for and that are not in view yet.
pub(crate) fn reminders(
    prompt_tokens: u64,
    window: u64,
    in_view: &HashSet<String>,
    language: Language,
) -> Vec<Note> {
    let periodic = REMINDERS.iter().filter(|(_, period, _)| prompt_tokens >= *period);
    let periodic = periodic.map(|(name, period, wording)| {
        (format!("reminder_{name}_{}", prompt_tokens / period), wording(language))
    });
    let advice = (prompt_tokens >= window / 2)
        .then(|| ("advice_half_window".to_owned(), text!(language, "model-reminder-window")));
    let due = periodic.chain(advice).filter(|(tag, _)| !in_view.contains(tag));
    due.map(|(tag, text)| Note::new(Artifact::directive(&text), tag)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reminder_comes_once_at_each_multiple() {
        let mut in_view = HashSet::new();
        let mut due_at = |tokens| {
            let tags: Vec<_> = reminders(tokens, 200_000, &in_view, Language::English)
                .into_iter()
                .flat_map(|note| note.tags)
                .collect();
            in_view.extend(tags.clone());
            tags
        };
        assert_eq!(due_at(21_999), [""; 0]);
        assert_eq!(due_at(22_000), ["reminder_efficiency_1"]);
        assert_eq!(due_at(33_000), [""; 0]);
        assert_eq!(
            due_at(44_000),
            ["reminder_efficiency_2", "reminder_alignment_1", "reminder_strategy_1"]
        );
        assert_eq!(due_at(120_000).len(), 7);
        assert_eq!(due_at(121_000), [""; 0]);
    }
}
