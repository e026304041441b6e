//! The embedding model's weights, for a browser that embeds its user's backlog.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Query, State},
    http::header,
    response::IntoResponse,
};
use echo_engine::{EncoderLayout, Pooling, PortableEncoder, TensorLayout};
use echo_http::{auth::Caller, error::Result};
use echo_recall::RecallError;
use echo_shared::{error::ApiError, text};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use crate::{App, Routes};

/// 4 MiB, which bounds a request's memory. Browsers do not cache very large responses.
const PIECE_NUMBERS: usize = 1 << 20;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(describe_encoder)).routes(routes!(read_encoder_weights))
}

fn portable_encoder(app: &App) -> Result<&dyn PortableEncoder, ApiError> {
    let encoder = app.recall.embedder().and_then(|embedder| embedder.portable());
    encoder.ok_or_else(|| ApiError::new(409, "encoder_unavailable", text!("encoder-unavailable")))
}

/// Fails if the server has restarted with another model since the browser was told `version`.
pub async fn encoder_of_version<'a>(
    app: &'a App,
    version: &str,
) -> Result<(&'a dyn PortableEncoder, Arc<EncoderLayout>)> {
    let encoder = portable_encoder(app)?;
    let layout = encoder.layout().await.map_err(RecallError::from)?;
    if version != layout.digest.to_string() {
        return Err(ApiError::new(409, "encoder_changed", text!("encoder-changed")).into());
    }
    Ok((encoder, layout))
}

#[derive(Serialize, ToSchema)]
struct Encoder {
    /// Changes with the weights.
    version: String,
    width: usize,
    layers: usize,
    heads: usize,
    norm_epsilon: f32,
    /// `mean`, `max` or `first_token`.
    #[schema(value_type = String)]
    pooling: Pooling,
    /// In the order in which their numbers come.
    tensors: Vec<EncoderTensor>,
    /// How many pieces hold those numbers.
    pieces: usize,
}

#[derive(Serialize, ToSchema)]
struct EncoderTensor {
    name: String,
    rows: usize,
    columns: usize,
}

fn count_pieces(layout: &EncoderLayout) -> usize {
    let numbers: usize = layout.tensors.iter().map(|tensor| tensor.rows * tensor.columns).sum();
    numbers.div_ceil(PIECE_NUMBERS)
}

/// Describe the embedding model, for a browser that will run it
#[utoipa::path(get, path = "/api/search/encoder", responses((status = OK, body = Encoder)))]
async fn describe_encoder(State(app): State<Arc<App>>, _: Caller) -> Result<Json<Encoder>> {
    let layout = portable_encoder(&app)?.layout().await.map_err(RecallError::from)?;
    let describe = |TensorLayout { name, rows, columns }| EncoderTensor { name, rows, columns };
    Ok(Json(Encoder {
        version: layout.digest.to_string(),
        width: layout.width,
        layers: layout.layers,
        heads: layout.heads,
        norm_epsilon: layout.norm_epsilon,
        pooling: layout.pooling,
        tensors: layout.tensors.iter().cloned().map(describe).collect(),
        pieces: count_pieces(&layout),
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Piece {
    /// The encoder's, so that a cached piece is never stale.
    version: String,
    /// From 0.
    piece: usize,
}

/// Download a piece of the embedding model's weights, as little-endian 32-bit floats
#[utoipa::path(
    get,
    path = "/api/search/encoder/weights",
    params(Piece),
    responses((status = OK, body = String, content_type = "application/octet-stream"))
)]
async fn read_encoder_weights(
    State(app): State<Arc<App>>,
    _: Caller,
    Query(Piece { version, piece }): Query<Piece>,
) -> Result<impl IntoResponse> {
    let (encoder, layout) = encoder_of_version(&app, &version).await?;
    let pieces = count_pieces(&layout);
    if piece >= pieces {
        return Err(ApiError::invalid("piece", format!("use a number below {pieces}.")).into());
    }
    let first = piece * PIECE_NUMBERS;
    let bytes = encoder.weights(first..first + PIECE_NUMBERS).await.map_err(RecallError::from)?;
    Ok(([(header::CACHE_CONTROL, "private, max-age=31536000, immutable")], bytes))
}
