//! Large media goes through Gemini's file service. A copy there belongs to one key and lasts two
//! days, so each is remembered beside its blob and uploaded again once it is gone.

use std::{collections::HashMap, path::PathBuf};

use echo_engine::{Content, Credential, Delta, Fault, FaultKind, Listener, Media, Prompt};
use echo_shared::hash::Digest;
use echo_store::{blobs::Blobs, private_file};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{client::Gemini, upload::Upload};

const LIFETIME: SignedDuration = SignedDuration::from_hours(48);
/// A copy must outlast the request that cites it.
const MARGIN: SignedDuration = SignedDuration::from_mins(30);
const RECORDS: &str = "gemini";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RemoteCopy {
    /// `None` if the service could not read the file, which is then left out of the prompt.
    pub uri: Option<String>,
    expires: Timestamp,
}

impl RemoteCopy {
    /// Whether this is the service saying that it no longer has the copy.
    fn is_refused_by(&self, fault: &Fault) -> bool {
        let id = self.uri.as_deref().and_then(|uri| uri.rsplit('/').next());
        let mut words = fault.detail.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
        let is_refusal = matches!(fault.kind, FaultKind::KeyUnusable | FaultKind::ModelMissing);
        is_refusal && id.is_some_and(|id| !id.is_empty() && words.any(|word| word == id))
    }
}

pub(crate) type Copies = HashMap<Digest, RemoteCopy>;

/// The file service, as one user has it with one key.
pub(super) struct FileService<'a> {
    pub gemini: &'a Gemini,
    pub credential: &'a Credential,
    pub blobs: &'a Blobs,
}

impl FileService<'_> {
    /// A copy of each large file of the prompt that is still on disk.
    pub async fn copies(
        &self,
        prompt: Prompt<'_>,
        listener: &mut dyn Listener,
    ) -> Result<Copies, Fault> {
        let mut copies = Copies::new();
        let large: Vec<_> = prompt.contents.iter().flat_map(Content::large_attachments).collect();
        for media in large {
            if let Some(copy) = self.copy_of(media, listener).await? {
                copies.insert(media.digest, copy);
            }
        }
        Ok(copies)
    }

    /// Forgets the copies that `fault` names. Returns whether there were any.
    pub async fn forget_refused(&self, copies: &Copies, fault: &Fault) -> bool {
        let mut any = false;
        for (digest, copy) in copies {
            if copy.is_refused_by(fault) {
                any |= tokio::fs::remove_file(self.record(*digest)).await.is_ok();
            }
        }
        any
    }

    async fn copy_of(
        &self,
        media: &Media,
        listener: &mut dyn Listener,
    ) -> Result<Option<RemoteCopy>, Fault> {
        let record = self.record(media.digest);
        let now = self.gemini.world.now();
        let known = tokio::fs::read(&record).await.ok();
        let known = known.and_then(|json| serde_json::from_slice::<RemoteCopy>(&json).ok());
        if let Some(copy) = known.filter(|copy| now.duration_until(copy.expires) > MARGIN) {
            return Ok(Some(copy));
        }
        let Ok(source) = tokio::fs::File::open(self.blobs.path(media.digest)).await else {
            tracing::warn!(digest = %media.digest, "a file is left out of the prompt");
            return Ok(None);
        };
        let upload = Upload { gemini: self.gemini, credential: self.credential, media };
        let file = upload.send(source, listener).await?;
        if tokio::fs::try_exists(self.records(media.digest)).await.unwrap_or(false) {
            listener.hear(Delta::UploadedAgain).await;
        }
        let expires = file.expiration_time.unwrap_or(now + LIFETIME);
        let copy = RemoteCopy { uri: file.is_active().then_some(file.uri), expires };
        let json = echo_shared::to_json(&copy);
        let saved =
            echo_tasks::spawn_blocking(move || private_file::write(&record, json.as_bytes()));
        if let Ok(Err(error)) = saved.await {
            tracing::warn!(%error, "a file will be uploaded again at the next step");
        }
        Ok(Some(copy))
    }

    fn records(&self, digest: Digest) -> PathBuf {
        self.blobs.derived_folder(digest).join(RECORDS)
    }

    fn record(&self, digest: Digest) -> PathBuf {
        self.records(digest).join(self.credential.fingerprint().to_string())
    }
}
