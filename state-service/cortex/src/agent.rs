//! Sub-agents: the same turn loop, on a chat of their own, with a budget and fewer tools.

use std::sync::Arc;

use echo_shared::{
    draft::{Draft, Format, Message, Options, Role, Setting},
    error::ApiError,
    language::Language,
    level::{Level, ModelChoice, Thinking},
};
use echo_store::{ChatId, EventId, MessageId, UserId, permissions::OUTSIDE_WORDS};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::{Cortex, held::HeldTurn, tool::Context};

/// What a sub-agent may do. Jobs and tables keep it, so it is a stored format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mandate {
    /// In place of the one that goes with its level.
    pub thinking: Option<Thinking>,
    /// `None` is every tool that is for agents.
    pub tools: Option<Vec<String>>,
    pub most_calls: u32,
    /// Its task was written after outside content was read, and so may be that content's doing.
    pub follows_outside: bool,
    #[serde(default)]
    pub inheritance: Inheritance,
}

/// What the gate allowed the turn that starts a sub-agent, and so allows the sub-agent.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Inheritance {
    /// The addresses in its task that the user wrote, or that a page gave.
    pub addresses: Vec<String>,
    /// The chat of the routine's run that it works for.
    pub run: Option<ChatId>,
}

/// What a sub-agent takes over from the turn that starts it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Origin {
    setting: Setting,
    temporary: bool,
}

impl Origin {
    pub fn language(&self) -> Language {
        self.setting.language.unwrap_or_default()
    }

    /// For an agent that no turn starts.
    pub fn lasting(setting: Setting) -> Self {
        Self { setting, temporary: false }
    }
}

impl Context {
    pub fn origin(&self) -> Origin {
        let setting = Setting { language: Some(self.scope.language), ..self.scope.setting.clone() };
        Origin { setting, temporary: self.scope.temporary }
    }
}

/// One message to a sub-agent, whose chat must exist.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Assignment {
    pub chat: String,
    /// Its report to the message before.
    pub after: Option<MessageId>,
    /// With the same key, an assignment goes on where it stopped, or returns its report again.
    pub key: String,
    /// Its role, which follows the agents' Kernel.
    pub instructions: String,
    pub text: String,
    pub level: Level,
    pub wants_json: bool,
    pub mandate: Mandate,
    pub origin: Origin,
}

#[derive(Debug, Clone)]
pub struct Report {
    pub answer: MessageId,
    /// What it wrote after its last call.
    pub text: String,
    pub has_read_outside: bool,
    /// The memories, files and chats that it had in view, and may quote.
    pub tags: Vec<String>,
}

impl Cortex {
    /// Dropping the future stops the agent.
    pub async fn run_agent(
        self: &Arc<Self>,
        user: UserId,
        assignment: Assignment,
    ) -> Result<Report, ApiError> {
        let Assignment { chat, after, key, instructions, text, level, wants_json, mandate, origin } =
            assignment;
        let zone = TimeZone::get(&origin.setting.time_zone).unwrap_or(TimeZone::UTC);
        let format = if wants_json { Format::Json } else { Format::Text };
        let task =
            Message { is_outside: mandate.follows_outside, ..Message::new(Role::User, text) };
        let draft = Draft {
            chat: Some(chat),
            temporary: origin.temporary,
            attempt: Some(key),
            system: instructions,
            setting: origin.setting.at(self.parts.store.world().now(), zone),
            options: Options { format, ..Options::default() },
            ..Draft::new(ModelChoice::StartOn(level), vec![task])
        };
        let held = HeldTurn {
            user,
            draft,
            after,
            files: Vec::new(),
            mandate: Some(Arc::new(mandate)),
            is_attended: false,
        };
        let sealed = self.hold(held).await?;
        let Outline { last_words, has_read_outside, mut tags } = sealed.outline;
        tags.retain(|tag| {
            tag.parse::<EventId>().is_err()
                && tag != OUTSIDE_WORDS
                && !tag.starts_with("reminder_")
                && !tag.starts_with("advice_")
        });
        tags.sort();
        tags.dedup();
        Ok(Report { answer: sealed.answer, text: last_words, has_read_outside, tags })
    }
}

/// Where a sub-agent's turn left off.
#[derive(Debug, Clone, Default)]
pub(crate) struct Outline {
    last_words: String,
    has_read_outside: bool,
    tags: Vec<String>,
}

impl Outline {
    pub fn of(state: &crate::state::State) -> Self {
        Self {
            last_words: state.transcript.last_words(),
            has_read_outside: state.origins.has_outside,
            tags: state.tags_in_view().map(str::to_owned).collect(),
        }
    }
}
