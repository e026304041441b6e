//! Request bodies, read within a limit.

use std::str::FromStr;

use axum::{
    body::Body,
    extract::{FromRequest, Request},
    http::HeaderMap,
};
use echo_edge::{MAX_JSON_BYTES, parse_json, read_body};
use echo_shared::error::ApiError;
use serde::de::DeserializeOwned;

use super::error::{Refusal, Result};

/// A larger body takes long enough to parse that it would hold up other requests.
const PARSED_IN_PLACE: usize = 512 << 10;

/// A JSON body, whatever its `Content-Type` says.
pub struct JsonBody<T>(pub T);

impl<S: Sync, T: DeserializeOwned + Send + 'static> FromRequest<S> for JsonBody<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let (head, body) = request.into_parts();
        read_with(head.headers, body, |_, bytes| parse_json(bytes)).await.map(Self)
    }
}

pub async fn read_with<T: Send + 'static>(
    headers: HeaderMap,
    body: Body,
    parse: impl FnOnce(&HeaderMap, &[u8]) -> Result<T, ApiError> + Send + 'static,
) -> Result<T> {
    let bytes = read_body(&headers, body.into_data_stream(), MAX_JSON_BYTES).await?;
    if bytes.len() <= PARSED_IN_PLACE {
        return Ok(parse(&headers, &bytes)?);
    }
    let parsed = tokio::task::spawn_blocking(move || parse(&headers, &bytes)).await;
    Ok(parsed.map_err(|_| {
        ApiError::new(
            500,
            "internal_error",
            "The request could not be read. The log has the cause.",
        )
    })??)
}

/// Reads an id such as `job_12`, from the part of the request named `param`.
pub fn parse_id<T: FromStr<Err = String>>(param: &str, text: &str) -> Result<T, ApiError> {
    text.parse().map_err(|problem| ApiError::invalid(param, problem))
}
