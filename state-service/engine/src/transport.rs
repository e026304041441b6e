//! HTTP towards the servers that the operator configured. Addresses from anyone else go through
//! the arsenal's outbound guard.

use std::{collections::HashMap, collections::VecDeque, error::Error, time::Duration};

use base64::{Engine as _, engine::general_purpose::STANDARD};
use echo_shared::{
    hash::Digest,
    sse::{Decoder, SseError},
};
use echo_store::blobs::Blobs;
use reqwest::{
    Client, RequestBuilder, Response,
    header::{CONTENT_TYPE, HeaderMap, RETRY_AFTER},
    redirect,
};
use serde::Serialize;

use crate::{Fault, FaultKind, Media, Prompt};

/// A model may think, or read a long prompt, for minutes without a byte.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);
/// Whatever a server asks for.
const LONGEST_REST_SECONDS: u64 = 3600;
const MAX_REPLY_BYTES: usize = 128 << 20;
/// One event, or a reply that is not a stream. The largest is a speech, in base64.
const MAX_DOCUMENT_BYTES: usize = 32 << 20;
pub(crate) const LISTING_TIMEOUT: Duration = Duration::from_secs(15);

pub fn http_client() -> reqwest::Result<Client> {
    Client::builder()
        .user_agent(concat!("echod/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(15))
        .read_timeout(LONGEST_SILENCE)
        // A key in a header of its own would follow a redirect to any host.
        .redirect(redirect::Policy::none())
        .build()
}

/// An error with its causes, and without the URL, which may hold a secret.
pub fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn unreachable(error: reqwest::Error) -> Fault {
    let kind = if error.is_builder() { FaultKind::KeyRefused } else { FaultKind::Unavailable };
    kind.because(describe(error))
}

pub(crate) fn unreadable(problem: impl std::fmt::Display) -> Fault {
    FaultKind::Unavailable.because(format!("the engine's reply cannot be read: {problem}"))
}

fn undecodable(error: SseError) -> Fault {
    match error {
        SseError::TooLarge(_) => FaultKind::Endless.because(error.to_string()),
        SseError::NotText => unreadable(error),
    }
}

pub(crate) fn with_json(request: RequestBuilder, body: &impl Serialize) -> RequestBuilder {
    request.header(CONTENT_TYPE, "application/json").body(echo_shared::to_json(body))
}

/// As [`with_json`], for the rendering of `prompt`.
pub(crate) fn with_prompt(
    request: RequestBuilder,
    body: &impl Serialize,
    prompt: Prompt<'_>,
) -> RequestBuilder {
    let body = echo_shared::to_json_bytes(body, prompt.request_bytes());
    request.header(CONTENT_TYPE, "application/json").body(body)
}

/// Sends a request. `classify` reads the status and body of a refusal.
pub(crate) async fn send(
    request: RequestBuilder,
    classify: impl FnOnce(u16, &str) -> Fault,
) -> Result<Documents, Fault> {
    let response = request.send().await.map_err(unreachable)?;
    let status = response.status();
    let documents = Documents::new(response);
    if status.is_success() {
        return Ok(documents);
    }
    let wait = retry_after(documents.headers());
    let fault = classify(status.as_u16(), &documents.whole().await.unwrap_or_default());
    Err(match (fault.kind, wait) {
        (FaultKind::Throttled, Some(wait)) => Fault { kind: FaultKind::Quota(wait), ..fault },
        _ => fault,
    })
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds: u64 = headers.get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    Some(Duration::from_secs(seconds.clamp(1, LONGEST_REST_SECONDS)))
}

/// The JSON documents of a reply: each event of a stream, or a body that is not one.
pub(crate) struct Documents {
    response: Response,
    /// `None` once the body has ended.
    decoder: Option<Decoder>,
    ready: VecDeque<String>,
    received: usize,
}

impl Documents {
    fn new(response: Response) -> Self {
        Self {
            response,
            decoder: Some(Decoder::new(MAX_DOCUMENT_BYTES)),
            ready: VecDeque::new(),
            received: 0,
        }
    }

    pub fn headers(&self) -> &HeaderMap {
        self.response.headers()
    }

    pub async fn next(&mut self) -> Result<Option<String>, Fault> {
        while self.ready.is_empty() {
            let Some(mut decoder) = self.decoder.take() else { break };
            match self.response.chunk().await.map_err(unreachable)? {
                None => self.ready.extend(decoder.finish().map_err(undecodable)?),
                Some(bytes) => {
                    self.received += bytes.len();
                    if self.received > MAX_REPLY_BYTES {
                        return Err(FaultKind::Endless.because("its reply is over 128 MiB"));
                    }
                    self.ready.extend(decoder.push(&bytes).map_err(undecodable)?);
                    self.decoder = Some(decoder);
                }
            }
        }
        Ok(self.ready.pop_front())
    }

    pub async fn whole(mut self) -> Result<String, Fault> {
        Ok(self.next().await?.unwrap_or_default())
    }

    /// For a body that is not JSON.
    pub async fn bytes(mut self) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        while let Some(piece) = self.response.chunk().await.map_err(unreachable)? {
            if bytes.len() + piece.len() > MAX_REPLY_BYTES {
                return Err(unreadable("it is larger than 128 MiB"));
            }
            bytes.extend_from_slice(&piece);
        }
        Ok(bytes)
    }
}

/// Media in base64, by digest. A file that is gone from the disk, or too large, is left out.
pub(crate) async fn inline_media(
    media: impl IntoIterator<Item = &Media>,
    blobs: &Blobs,
) -> HashMap<Digest, String> {
    let mut encoded = HashMap::new();
    for media in media {
        if media.size > Media::MAX_INLINE_BYTES {
            continue;
        }
        match blobs.read(media.digest).await {
            Ok(bytes) => _ = encoded.insert(media.digest, STANDARD.encode(bytes)),
            Err(error) => tracing::warn!(%error, "a file is left out of the prompt"),
        }
    }
    encoded
}

/// Stands for media that an engine cannot be given.
pub(crate) const MEDIA_LEFT_OUT: &str =
    "[A file is attached here, but this model cannot be shown it.]";
