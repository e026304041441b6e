//! What a tool is.

mod exhibit;
mod run;
mod toolbox;

use std::{sync::Arc, time::Duration};

use echo_engine::Media;
use echo_shared::level::Level;
use echo_store::StoreError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub use exhibit::Exhibit;
pub(crate) use run::{Finished, Invocation};
pub(crate) use toolbox::AnyTool;
pub use toolbox::Toolbox;

use crate::{Scope, Secrets};

pub trait Tool: Send + Sync + 'static {
    /// Its doc comments become the descriptions in the schema.
    type Arguments: DeserializeOwned + JsonSchema + Send;

    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const TIME_LIMIT: Duration = Duration::from_secs(120);

    /// Whether a sub-agent is offered it. None may make a call that needs a person, whatever this says.
    const FOR_AGENTS: bool = true;

    /// What this call would do. It must depend on the arguments alone.
    fn conduct(&self, arguments: &Self::Arguments) -> Conduct;

    /// The future is dropped when the turn is stopped or the time limit passes.
    fn run(
        &self,
        context: &Context,
        arguments: Self::Arguments,
    ) -> impl Future<Output = Result<Output, ToolError>> + Send;
}

/// What may be done with a call that was started and has no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// It changes nothing, and is run again.
    Read,
    /// Twice is the same as once, so it is run again.
    Idempotent,
    /// It is never run again: the model is told that its outcome is unknown.
    Effect,
}

#[derive(Debug, Clone)]
pub struct Conduct {
    pub effect: Effect,
    /// A few words for the status line and the journal, such as `POST example.org/orders`.
    pub summary: String,
    /// An outward effect or a new axiom: what outside content must not bring about unasked.
    pub is_sensitive: bool,
    /// The host that the call reaches, for "always for this host".
    pub host: Option<String>,
    pub person: Option<Person>,
}

impl Conduct {
    pub fn new(effect: Effect, summary: impl Into<String>) -> Self {
        Self { effect, summary: summary.into(), is_sensitive: false, host: None, person: None }
    }
}

/// What a call needs from a person, whatever the policy.
#[derive(Debug, Clone)]
pub enum Person {
    Approval,
    /// The reply arrives in [`Context::reply`].
    Input {
        question: String,
        options: Vec<String>,
    },
}

pub struct Context {
    pub scope: Arc<Scope>,
    /// As they are now. Whatever the tool returns is masked with these same values.
    pub secrets: Secrets,
    pub levels: Levels,
    pub reply: Option<String>,
    /// Unique to this call, and the same when it is run again after a crash.
    pub key: String,
    /// The model had read outside content when it wrote this call.
    pub follows_outside: bool,
}

#[derive(Debug, Clone)]
pub struct Levels {
    pub current: Level,
    pub highest: Level,
    pub failed: Vec<Level>,
}

/// What a tool returns. The loop masks, neutralises and cuts it.
#[derive(Debug, Default)]
pub struct Output {
    pub text: String,
    /// The call failed, and `text` says how.
    pub is_error: bool,
    pub media: Vec<Media>,
    /// It holds content that neither the user nor ECHO wrote.
    pub is_outside: bool,
    /// The ids of the memories and files that it shows, so that erasing them erases it.
    pub tags: Vec<String>,
    pub exhibits: Vec<Exhibit>,
    /// Hands the turn to this level.
    pub level: Option<Level>,
}

impl Output {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn json(value: &impl Serialize) -> Self {
        Self::text(echo_shared::to_json(value))
    }
}

/// Says what went wrong, and what the model can do about it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ToolError(pub String);

impl ToolError {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl From<StoreError> for ToolError {
    fn from(error: StoreError) -> Self {
        Self(crate::store_failure(error).message)
    }
}
