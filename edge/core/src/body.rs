//! Reads a JSON request body within its limit.

use std::{fmt::Display, pin::pin};

use bytes::Bytes;
use echo_shared::{abridge, error::ApiError};
use futures::{Stream, StreamExt};
use http::{HeaderMap, header::CONTENT_LENGTH};
use serde::de::DeserializeOwned;

pub const MAX_JSON_BYTES: usize = 64 << 20;

/// Refuses an announced excess before reading, and an unannounced one as soon as it shows.
pub async fn read_body<E: Display>(
    headers: &HeaderMap,
    body: impl Stream<Item = Result<Bytes, E>>,
    limit: usize,
) -> Result<Vec<u8>, ApiError> {
    /// An announced length is not trusted with more memory than this.
    const MOST_RESERVED: usize = 1 << 20;
    let mut bytes = Vec::with_capacity(announced_length(headers, limit)?.min(MOST_RESERVED));
    let mut body = pin!(body);
    while let Some(piece) = body.next().await {
        let piece = piece.map_err(cut_short)?;
        if bytes.len() + piece.len() > limit {
            return Err(too_large(limit));
        }
        bytes.extend_from_slice(&piece);
    }
    Ok(bytes)
}

/// 0 if none is announced.
pub(crate) fn announced_length(headers: &HeaderMap, limit: usize) -> Result<usize, ApiError> {
    let announced = headers.get(CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
    let announced: u64 = announced.unwrap_or(0);
    if announced > limit as u64 { Err(too_large(limit)) } else { Ok(announced as usize) }
}

pub(crate) fn cut_short(cause: impl Display) -> ApiError {
    ApiError::invalid("body", format!("it was cut short ({cause}). Send it again."))
}

fn too_large(limit: usize) -> ApiError {
    let mebibytes = limit >> 20;
    let message = format!(
        "The request is larger than {mebibytes} MiB. Upload large files to /v1/files, or shorten it."
    );
    ApiError::new(413, "request_too_large", message)
}

/// Parses a body. An error names the field at fault.
pub fn parse_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    parse_strictly(body).or_else(|error| parse_strictly(&mend_surrogates(body).ok_or(error)?))
}

/// A browser that cuts a text inside an emoji sends half of a UTF-16 pair, and sends it again with
/// each later turn. Such a half becomes U+FFFD. `None` if there is none.
fn mend_surrogates(json: &[u8]) -> Option<Vec<u8>> {
    const REPLACEMENT: &[u8] = br"\ufffd";
    const LENGTH: usize = REPLACEMENT.len();
    let unit_at = |at: usize| {
        let digits = json.get(at..at + LENGTH)?.strip_prefix(br"\u")?;
        u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut mended, mut at) = (None, 0);
    while let Some(distance) =
        json.get(at..).and_then(|rest| rest.iter().position(|byte| *byte == b'\\'))
    {
        at += distance;
        at += match (unit_at(at), unit_at(at + LENGTH)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 2 * LENGTH,
            (Some(0xD800..=0xDFFF), _) => {
                let copy = mended.get_or_insert_with(|| json.to_vec());
                copy[at..at + LENGTH].copy_from_slice(REPLACEMENT);
                LENGTH
            }
            // Past the escaped character too, which may be a backslash.
            _ => 2,
        };
    }
    mended
}

fn parse_strictly<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    serde_json::from_slice(body).map_err(|error| {
        let problem = abridge(&error.to_string(), 300);
        if !error.is_data() {
            return ApiError::invalid("body", format!("it is not valid JSON: {problem}"));
        }
        // Tracking the path is slower, so only a request that failed pays for it.
        let mut again = serde_json::Deserializer::from_slice(body);
        let traced = serde_path_to_error::deserialize::<_, T>(&mut again).err();
        let path = traced.map(|error| abridge(&error.path().to_string(), 100));
        ApiError::invalid(path.filter(|path| path != ".").as_deref().unwrap_or("body"), problem)
    })
}
