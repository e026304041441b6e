//! Language models as engines.
//!
//! An [`Engine`] makes one request with one credential. The [`Dispatcher`] around it tries
//! credentials in order, retries what may pass, and counts what is spent.

mod budget;
mod cooldown;
mod credential;
mod dispatcher;
mod embedder;
mod fault;
mod gemini;
mod meter;
mod openai;
mod prompt;
mod sign_in;
mod step;
mod transport;
mod voice;

use async_trait::async_trait;
pub use budget::{Budget, Budgets};
pub use credential::{Credential, Origin};
pub use dispatcher::{Call, Dispatcher, Failure};
use echo_shared::{
    event::Usage,
    language::Language,
    level::{Level, Thinking},
};
use echo_store::blobs::Blobs;
pub use embedder::{EmbedError, Embedder};
pub use fault::{Fault, FaultKind};
pub use gemini::Gemini;
pub use meter::{Meter, Price, Prices};
pub use openai::{OpenAi, OpenAiEmbedder, SpeechServer};
pub use prompt::{Content, Media, ModelContent, Prompt, ToolResponse, UserPart};
pub use sign_in::SignIn;
pub use step::{Family, Step, Stop};
pub use transport::{describe, http_client};
pub use voice::{Audio, Recording, Utterance, Voice, VoiceCall, VoiceJob, Voiced};

#[async_trait]
pub trait Engine: Send + Sync {
    fn family(&self) -> Family;

    /// The model that runs a level.
    async fn model(&self, level: Level) -> Model;

    /// The credentials to try, in order, for a user who has `own` ones.
    fn credentials(&self, own: &[Credential]) -> Vec<Credential>;

    /// Has the model write one step. Dropping the future stops it.
    async fn generate(
        &self,
        request: Request<'_>,
        listener: &mut dyn Listener,
    ) -> Result<Step, Fault>;

    /// The models that `credential` can use. It costs no token, so it serves to check a key.
    async fn list_models(&self, credential: &Credential) -> Result<Vec<String>, Fault>;

    /// If it can also listen and speak.
    fn voice(&self) -> Option<&dyn Voice> {
        None
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub id: String,
    /// In tokens.
    pub window: u64,
    pub max_request_bytes: u64,
    pub takes_tools: bool,
    /// Used unless the operator gives one for this id.
    pub default_price: Price,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub prompt: Prompt<'a>,
    pub model: &'a str,
    pub thinking: Thinking,
    pub credential: &'a Credential,
    /// Holds the media that the prompt refers to.
    pub blobs: &'a Blobs,
}

/// What an engine reports while it writes.
#[derive(Debug, Clone, Copy)]
pub enum Delta<'a> {
    Text(&'a str),
    Thought(&'a str),
    /// Something slow, such as a download, in words for the user.
    Progress(&'a str),
    /// A file of the history now has another address, so the request's prefix has changed.
    UploadedAgain,
    /// All that this request has used so far.
    Used(Usage),
}

#[async_trait]
pub trait Listener: Send {
    async fn hear(&mut self, delta: Delta<'_>);

    /// The language of [`Delta::Progress`].
    fn language(&self) -> Language {
        Language::default()
    }
}

/// For those who want the finished step alone.
pub struct NoListener;

#[async_trait]
impl Listener for NoListener {
    async fn hear(&mut self, _: Delta<'_>) {}
}
