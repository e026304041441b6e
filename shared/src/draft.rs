//! The Draft: a client's request once the inlet has checked and masked it.

use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::sync::Arc;
use strum::{EnumString, IntoStaticStr};

use crate::{
    aec::{Artifact, artifacts_in},
    hash::{Digest, Hasher},
    language::Language,
    level::ModelChoice,
    secret::Secret,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Draft {
    pub model: ModelChoice,
    /// The client's name for the chat. Without one, the history identifies the chat.
    pub chat: Option<String>,
    /// A temporary chat is never indexed or learnt from.
    pub temporary: bool,
    /// The idempotency key (`Idempotency-Key` or `X-Echo-Msg`), which distinguishes a retry from a
    /// regenerate.
    pub attempt: Option<String>,
    /// The client's system prompt, which follows the Kernel.
    pub system: String,
    /// The visible history, oldest first. Never empty.
    pub messages: Vec<Arc<Message>>,
    /// The invariants of the first messages, which were hashed for an earlier request.
    #[serde(skip)]
    pub known_invariants: Vec<Digest>,
    pub setting: Setting,
    /// Google keys that were masked in the newest message.
    pub pasted_keys: Vec<Secret>,
    /// Tools that the client runs itself.
    pub tools: Vec<Declaration>,
    pub options: Options,
    /// Whether the caller may be given a sign-in link for this user. Only the state service sets
    /// it.
    #[serde(skip)]
    pub may_sign_in: bool,
}

impl Draft {
    pub fn newest(&self) -> Option<&Message> {
        self.messages.last().map(|message| &**message)
    }

    /// A draft with this history and default values for everything else.
    pub fn new(model: ModelChoice, messages: Vec<Message>) -> Self {
        Self {
            model,
            chat: None,
            temporary: false,
            attempt: None,
            system: String::new(),
            messages: messages.into_iter().map(Arc::new).collect(),
            known_invariants: Vec::new(),
            setting: Setting::default(),
            pasted_keys: Vec::new(),
            tools: Vec::new(),
            options: Options::default(),
            may_sign_in: false,
        }
    }
}

/// Who is speaking, when and where.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Setting {
    pub language: Option<Language>,
    /// `AEC_identite` and `AEC_localisation`, where the client told us.
    pub artifacts: String,
    /// The local time, in words that the model reads.
    pub local_time: String,
    pub time_zone: String,
    /// Long-term memories are neither recalled nor saved, in this turn or in the runs that it
    /// starts.
    #[serde(default)]
    pub without_memory: bool,
    /// The chat, and the runs that it starts, are marked local only: no hosted engine gets them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub local_only: bool,
}

impl Setting {
    /// Tells the model who is speaking, unless it is told already.
    pub fn name_speaker(&mut self, name: &str) {
        const IDENTITY: &str = "AEC_identite";
        if !artifacts_in(&self.artifacts).any(|artifact| artifact.id == IDENTITY) {
            let identity = Artifact::new(IDENTITY).field("utilisateur", name);
            self.artifacts.insert_str(0, &format!("{identity}\n"));
        }
    }

    /// The same speaker and place, at this instant.
    pub fn at(self, now: Timestamp, zone: TimeZone) -> Self {
        Self {
            time_zone: zone.iana_name().unwrap_or("UTC").to_owned(),
            local_time: now.to_zoned_datetime(zone).strftime("%A %Y-%m-%d %H:%M %:z").to_string(),
            ..self
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
    /// All the results that a client gives for the calls of one answer.
    Tool,
}

/// One message as the client sees it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub text: String,
    pub attachments: Vec<Attachment>,
    pub calls: Vec<ClientCall>,
    /// In the order of the calls that they answer.
    pub results: Vec<ClientResult>,
    /// Passages that the client retrieved for this turn. It does not resend them.
    pub retrieved: Option<String>,
    /// A model wrote its text with outside content in view, and no person has approved it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_outside: bool,
}

impl Message {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self {
            role,
            text: text.into(),
            attachments: Vec::new(),
            calls: Vec::new(),
            results: Vec::new(),
            retrieved: None,
            is_outside: false,
        }
    }

    /// The size of its text, results and inline files.
    pub fn bytes(&self) -> usize {
        let files = self.attachments.iter().map(|attachment| match &attachment.source {
            Source::Inline { base64: text }
            | Source::Stored { id: text }
            | Source::Link { url: text } => text.len(),
        });
        let results = self.results.iter().map(|result| result.text.len());
        self.text.len() + files.chain(results).sum::<usize>()
    }

    /// The hash by which this message is recognised when a client sends it again.
    ///
    /// Clients trim answers and rewrite the arguments of calls, so neither counts.
    pub fn invariant(&self) -> Digest {
        let role: &str = self.role.into();
        let mut hash = Hasher::new("invariant").field(role).field(self.text.trim());
        for attachment in &self.attachments {
            hash = match &attachment.source {
                Source::Inline { base64 } => hash.field("inline").field(base64),
                Source::Stored { id } => hash.field("stored").field(id),
                Source::Link { url } => hash.field("link").field(url),
            };
        }
        for call in &self.calls {
            hash = hash.field("call").field(&call.id).field(&call.name);
        }
        for result in &self.results {
            hash = hash.field("result").field(&result.call_id).field(result.text.trim());
        }
        hash.finish()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Attachment {
    pub name: Option<String>,
    /// The type that the client claims. The real type is detected from the bytes.
    pub mime: Option<String>,
    pub source: Source,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// In the standard alphabet, without padding.
    Inline {
        base64: String,
    },
    /// Uploaded beforehand.
    Stored {
        id: String,
    },
    Link {
        url: String,
    },
}

/// A call that the client runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientCall {
    pub id: String,
    pub name: String,
    /// JSON text.
    pub arguments: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ClientResult {
    pub call_id: String,
    pub text: String,
}

/// A tool as it is described to a model.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Declaration {
    pub name: String,
    pub description: String,
    /// A JSON Schema whose root is an object.
    pub parameters: Box<RawValue>,
}

/// The generation options that engines support. The inlet drops all others.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Options {
    pub max_tokens: Option<u32>,
    pub stop: Vec<String>,
    pub seed: Option<i64>,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub format: Format,
    pub tool_choice: ToolChoice,
    /// For side jobs on Gemini. No client can ask for it.
    #[serde(skip)]
    pub grounding: Option<Grounding>,
}

/// What the engine consults by itself before it answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grounding {
    Search,
    Maps,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Text,
    Json,
    Schema(Box<RawValue>),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolChoice {
    #[default]
    Auto,
    None,
    /// One of these tools must be called.
    OneOf(Vec<String>),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_invariant_ignores_outer_whitespace_but_not_the_role() {
        let hash = |role, text| Message::new(role, text).invariant();
        assert_eq!(hash(Role::Assistant, "\nParis.  "), hash(Role::Assistant, "Paris."));
        assert_ne!(hash(Role::Assistant, "Paris."), hash(Role::User, "Paris."));
        assert_ne!(hash(Role::User, "a b"), hash(Role::User, "a  b"));
    }
}
