//! What the edge needs from the place where it runs.

use echo_shared::{error::ApiError, event::TurnEvent, secret::Secret};
use futures::Stream;

use crate::Work;

/// One request's view of its host. Futures need not be `Send`: WebAssembly hosts have one thread.
pub trait Host {
    type Events: Stream<Item = TurnEvent> + Unpin;

    /// Unique to this request.
    fn request_id(&self) -> String;

    /// Hands the work to the state service. Dropping the events tells it that the client left.
    fn forward(&self, work: Work) -> impl Future<Output = Result<Self::Events, ApiError>>;

    /// The edge's own access to Gemini, if it has one and this caller may use it.
    fn direct_engine(&self) -> Option<DirectEngine> {
        None
    }

    /// Posts JSON to the [`DirectEngine`], and returns the body of a successful reply.
    fn post(&self, _request: http::Request<String>) -> impl Future<Output = Option<String>> {
        async { None }
    }
}

#[derive(Debug, Clone)]
pub struct DirectEngine {
    pub base_url: String,
    /// The model of ZEPHYR.
    pub model: String,
    pub key: Secret,
}
