//! Language models as engines, whoever provides them.
//!
//! An [`Engine`] makes one request with one credential. The [`Dispatcher`] around it tries
//! credentials in order, retries temporary failures, and counts what is spent. The adapters that
//! implement [`Engine`] are in `echo-providers` and `echo-local`.

mod attempt;
mod budget;
mod content;
mod contents;
mod cooldown;
mod credential;
mod dispatcher;
mod embedder;
mod engine;
mod fault;
mod http;
mod levels;
mod listener;
mod media;
mod meter;
mod model_content;
mod part;
mod prompt;
mod provider;
mod sign_in;
mod step;
mod token_estimate;
mod voice;

pub use budget::{Budget, Budgets};
pub use content::{Content, ToolResponse, UserPart};
pub use contents::{Contents, Rendering, RenderingSlot};
pub use credential::{Credential, Origin};
pub use dispatcher::{Call, Dispatcher, Failure};
pub use embedder::{EmbedError, Embedder, EncoderLayout, Pooling, PortableEncoder, TensorLayout};
pub use engine::{Engine, Model, Request};
pub use fault::{Fault, FaultKind};
pub use http::{describe, http_client};
pub use levels::ModelKey;
pub use listener::{Delta, Listener, NoListener};
pub use media::Media;
pub use meter::{Bill, Meter, Price, Prices};
pub use model_content::ModelContent;
pub use part::{FunctionCall, PartView, SIGNATURE_FIELD};
pub use prompt::Prompt;
pub use provider::{Capabilities, Provider, ProviderId};
pub use sign_in::SignIn;
pub use step::{Citation, Citations, Source, Step, Stop};
pub use voice::{Audio, Recording, Utterance, Voice, VoiceCall, VoiceJob, Voiced};

echo_shared::catalog!();
