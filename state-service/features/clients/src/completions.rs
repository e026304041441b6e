//! `/v1`: the edge, mounted in this process.

use std::{convert::Infallible, sync::Arc};

use axum::{
    Json,
    body::Body as HttpBody,
    extract::{Path, State},
    http::HeaderMap,
    response::Response,
};
use echo_edge::{Body, Host, Model, Reply, Work};
use echo_http::{auth::Claim, error::Result, extract::read_with};
use echo_shared::{error::ApiError, event::TurnEvent};
use echo_store::{MessageId, UserStore};
use futures::{Stream, StreamExt, stream::BoxStream};
use tokio::sync::oneshot;
use utoipa_axum::routes;

use crate::{App, Routes};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_models)).routes(routes!(model)).routes(routes!(complete))
}

/// List the models
#[utoipa::path(get, path = "/v1/models", responses((status = OK)))]
async fn list_models() -> Json<impl serde::Serialize> {
    Json(echo_edge::model_list())
}

/// Describe a model
#[utoipa::path(get, path = "/v1/models/{name}", responses((status = OK)))]
async fn model(Path(name): Path<String>) -> Result<Json<Model>> {
    Ok(Json(echo_edge::model(&name)?))
}

/// Hold a turn, as in OpenAI's API
#[utoipa::path(post, path = "/v1/chat/completions", responses((status = OK)))]
async fn complete(
    State(app): State<Arc<App>>,
    claim: Claim,
    headers: HeaderMap,
    body: HttpBody,
) -> Result<Response> {
    let now = app.world.now();
    let claimant = claim.claimant();
    let reader = app.clone();
    let admit = move |headers: &HeaderMap, bytes: &[u8]| {
        echo_edge::admit_knowing(headers, bytes, now, &reader.feature.histories.of(claimant))
    };
    let mut admitted = read_with(headers, body, admit).await?;
    claim.vouch_for(&mut admitted.work);
    // Only now, so that a bad request stores nothing, not even its user.
    let store = claim.store().await?;
    Ok(into_http(echo_edge::respond(&InProcess { app, store }, admitted).await?))
}

pub fn into_http(reply: Reply<impl Stream<Item = String> + Send + 'static>) -> Response {
    reply.into_response().map(|body| match body {
        Body::Json(json) => json.into(),
        Body::Events(chunks) => {
            HttpBody::from_stream(pausing(echo_edge::in_writes(chunks)).map(Ok::<_, Infallible>))
        }
    })
}

/// Lets other tasks run after each write. The engine's pieces come one at a time even when they
/// arrived together, and a busy server would otherwise spend a system call on each.
fn pausing(writes: impl Stream<Item = String>) -> impl Stream<Item = String> {
    async_stream::stream! {
        for await write in writes {
            yield write;
            tokio::task::yield_now().await;
        }
    }
}

/// The edge's host inside `echod`. It has no direct engine: the state service is just as close, and
/// it counts the cost.
pub struct InProcess {
    pub app: Arc<App>,
    pub store: UserStore,
}

impl Host for InProcess {
    type Events = BoxStream<'static, TurnEvent>;

    fn request_id(&self) -> String {
        hex::encode(self.store.world().random::<12>())
    }

    async fn forward(&self, work: Work) -> Result<Self::Events, ApiError> {
        Ok(self.start(work, None)?.events)
    }
}

pub struct Started {
    pub events: BoxStream<'static, TurnEvent>,
    /// Gives a turn's answer once it is sealed. A task has none.
    pub answer: Option<oneshot::Receiver<MessageId>>,
}

impl InProcess {
    /// With `after`, a turn's Draft holds only what follows that answer.
    pub fn start(&self, work: Work, after: Option<MessageId>) -> Result<Started, ApiError> {
        let Self { app, store } = self;
        let language = work.language().unwrap_or_else(|| app.settings.language());
        app.rate_limit.admit(store.user(), store.world().now(), language)?;
        let (mut events, answer) = match work {
            Work::Turn(draft) => {
                let (events, answer) = app.cortex.turn_after(store.clone(), *draft, after);
                (events, Some(answer))
            }
            Work::Task(task) => (app.cortex.task(store.clone(), task), None),
        };
        let events = futures::stream::poll_fn(move |context| events.poll_recv(context));
        let events = events.take_until(app.cortex.live(store).user_deleted()).boxed();
        Ok(Started { events, answer })
    }
}
