//! The state service's side of the hop from a deployed edge.

use std::{convert::Infallible, net::IpAddr, sync::Arc};

use axum::{
    Extension, Router,
    body::Body,
    extract::{Request, State},
    http::{HeaderMap, header::HOST},
    middleware::Next,
    response::{IntoResponse, Response},
    routing::post,
};
use echo_edge::{Host, Work, event_stream_headers, hop, parse_json};
use echo_shared::{abridge, error::ApiError};
use futures::StreamExt;

use super::{
    auth::Claim,
    completions::InProcess,
    error::{Refusal, Result},
    extract::read_with,
};
use crate::{app::App, settings::Settings};

/// Events that are ready together leave in one write.
const EVENTS_PER_WRITE: usize = 256;

/// Who called the edge. Only a request that proved to be the edge's has this extension.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ClientAddress(pub IpAddr);

/// The extension of a request that an edge's inlet made.
#[derive(Clone, Copy)]
struct Admitted;

pub fn routes() -> Router<Arc<App>> {
    Router::new().route(hop::WORK_PATH, post(work))
}

/// Believes the edge's headers only with its key. The caller is still to be authenticated.
pub async fn authenticate(
    State(app): State<Arc<App>>,
    mut request: Request,
    next: Next,
) -> Response {
    if request.headers().contains_key(hop::KEY_HEADER) {
        if let Err(error) = check_edge(request.headers(), &app.settings) {
            return ([(hop::REFUSED_HEADER, "true")], Refusal(error)).into_response();
        }
        believe_edge(&mut request);
    } else if app.settings.edge_only && request.uri().path() != "/health" {
        let message = "This server answers only its edge (ECHO_EDGE_ONLY). Use the edge's address.";
        return Refusal(ApiError::new(403, "edge_only", message)).into_response();
    }
    let reserved: Vec<_> =
        request.headers().keys().filter(|name| hop::is_reserved(name)).cloned().collect();
    for name in reserved {
        request.headers_mut().remove(name);
    }
    next.run(request).await
}

fn check_edge(headers: &HeaderMap, settings: &Settings) -> Result<(), ApiError> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !settings.edge_key.as_ref().is_some_and(|key| key.matches(text(hop::KEY_HEADER))) {
        let message = "The state service does not know this edge's key. \
                       Give ECHO_EDGE_KEY the same value for the edge and for echod.";
        return Err(ApiError::new(403, "edge_key_refused", message));
    }
    let (theirs, ours) = (abridge(text(hop::VERSION_HEADER), 20), hop::VERSION);
    if theirs != ours {
        let message = format!(
            "The edge speaks protocol `{theirs}` and the state service `{ours}`. \
             Deploy both from the same version of ECHO."
        );
        return Err(ApiError::new(400, "edge_version_mismatch", message));
    }
    Ok(())
}

fn believe_edge(request: &mut Request) {
    let address = request.headers().get(hop::CLIENT_HEADER);
    if let Some(address) = address.and_then(|address| address.to_str().ok()?.parse().ok()) {
        request.extensions_mut().insert(ClientAddress(address));
    }
    if let Some(host) = request.headers_mut().remove(hop::HOST_HEADER) {
        request.headers_mut().insert(HOST, host);
    }
    if request.headers().contains_key(hop::ADMITTED_HEADER) {
        request.extensions_mut().insert(Admitted);
    }
}

/// When the edge hangs up the events are dropped, which stops the turn.
async fn work(
    State(app): State<Arc<App>>,
    admitted: Option<Extension<Admitted>>,
    claim: Claim,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    if admitted.is_none() {
        let message = "This route is for a deployed edge. Clients use /v1/chat/completions.";
        return Err(ApiError::new(403, "edge_required", message).into());
    }
    let mut work =
        read_with(headers, body, |_, bytes| parse_json::<Work>(bytes)?.checked()).await?;
    claim.vouch_for(&mut work);
    let user = claim.user(&app).await?;
    let events = InProcess { app, user }.forward(work).await?;
    let writes = events
        .ready_chunks(EVENTS_PER_WRITE)
        .map(|events| Ok::<String, Infallible>(events.iter().map(hop::frame).collect()));
    Ok((event_stream_headers(), Body::from_stream(writes)).into_response())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edge_names_the_client_and_the_host() {
        let request = Request::builder()
            .header(HOST, "state.internal")
            .header(hop::HOST_HEADER, "echo.example.org")
            .header(hop::CLIENT_HEADER, "192.0.2.7");
        let mut request = request.body(Body::empty()).unwrap();
        believe_edge(&mut request);
        assert_eq!(request.extensions().get(), Some(&ClientAddress([192, 0, 2, 7].into())));
        assert_eq!(request.headers()[HOST], "echo.example.org");
    }
}
