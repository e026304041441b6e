//! Batches of a user's backlog, leased to that user's browser. Personal keys are refused, since a
//! batch may hold memories, which not every key may read.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use echo_edge::read_body;
use echo_http::{auth::InPerson, error::Result, extract::SmallJson};
use echo_recall::browser::{LEASE_DURATION, Lease, Verdict};
use echo_shared::{error::ApiError, text};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::encoder::encoder_of_version;
use crate::{App, Routes};

/// A thousand windows of 1,024 dimensions, which is several times the largest batch.
const MAX_VECTOR_BYTES: usize = 4 << 20;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(take_lease)).routes(routes!(fulfil_lease, release_lease))
}

#[derive(Deserialize, ToSchema)]
struct LeaseRequest {
    /// The version of the encoder that the browser has loaded.
    version: String,
    /// How many to take at most. A batch has up to 32.
    passages: u32,
}

#[derive(Serialize, ToSchema)]
struct LeaseOffer {
    /// Null if there is nothing to do, or if the user already holds four.
    lease: Option<LeasedBatch>,
}

#[derive(Serialize, ToSchema)]
struct LeasedBatch {
    id: String,
    /// After this long, the server embeds the batch itself.
    seconds: u64,
    passages: usize,
    /// The tokens of each window, as indexes into `rows`.
    windows: Vec<Vec<usize>>,
    /// Rows of the vocabulary table: little-endian 32-bit floats, in base64.
    rows: String,
}

impl From<Lease> for LeasedBatch {
    fn from(Lease { id, passages, windows, rows }: Lease) -> Self {
        let rows = BASE64_STANDARD.encode(rows);
        Self { id, seconds: LEASE_DURATION.as_secs(), passages, windows, rows }
    }
}

/// Lease a batch of your passages that have no vectors yet, to embed it in a browser
#[utoipa::path(
    post,
    path = "/api/search/leases",
    request_body = LeaseRequest,
    responses((status = OK, body = LeaseOffer))
)]
async fn take_lease(
    State(app): State<Arc<App>>,
    InPerson(store): InPerson,
    SmallJson(request): SmallJson<LeaseRequest>,
) -> Result<Json<LeaseOffer>> {
    encoder_of_version(&app, &request.version).await?;
    let lease = app.recall.of(&store).lease(request.passages).await?;
    Ok(Json(LeaseOffer { lease: lease.map(Into::into) }))
}

#[derive(Serialize, ToSchema)]
struct AcceptedVectors {
    /// The lowest cosine between a sampled vector and the server's own.
    cosine: f32,
}

/// Send a lease's vectors, which are kept if a sample agrees with the server's
///
/// The body has a unit vector for each window, as little-endian 32-bit floats. A refusal is a 422,
/// and ends the lease.
#[utoipa::path(
    put,
    path = "/api/search/leases/{id}",
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, body = AcceptedVectors))
)]
async fn fulfil_lease(
    State(app): State<Arc<App>>,
    InPerson(store): InPerson,
    Path(id): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<AcceptedVectors>> {
    let bytes = read_body(&headers, body.into_data_stream(), MAX_VECTOR_BYTES).await?;
    match app.recall.of(&store).fulfil_lease(&id, &bytes).await? {
        Verdict::Accepted { cosine } => Ok(Json(AcceptedVectors { cosine })),
        Verdict::Refused(_) => {
            Err(ApiError::new(422, "vectors_refused", text!("lease-refused")).into())
        }
        Verdict::NoSuchLease => Err(lease_ended().into()),
    }
}

/// Give a lease back, so that the server embeds its batch at once
#[utoipa::path(delete, path = "/api/search/leases/{id}", responses((status = NO_CONTENT)))]
async fn release_lease(
    State(app): State<Arc<App>>,
    InPerson(store): InPerson,
    Path(id): Path<String>,
) -> Result<StatusCode> {
    let was_held = app.recall.of(&store).release_lease(&id).await?;
    if was_held { Ok(StatusCode::NO_CONTENT) } else { Err(lease_ended().into()) }
}

fn lease_ended() -> ApiError {
    ApiError::not_found(text!("lease-ended"))
}
