//! Stores the attachments of a message, and shows the model those that are media.

use std::io::Cursor;

use async_trait::async_trait;
use base64::{Engine as _, engine::general_purpose::STANDARD_NO_PAD};
use echo_cortex::{Intake, Piece, Scope};
use echo_engine::{Media, UserPart};
use echo_shared::{
    aec::Artifact,
    draft::{Attachment, Source},
};
use echo_store::StoreError;

pub struct FileIntake;

#[async_trait]
impl Intake for FileIntake {
    async fn admit(
        &self,
        scope: &Scope,
        attachments: &[Attachment],
    ) -> Result<Vec<Piece>, StoreError> {
        futures::future::try_join_all(
            attachments.iter().map(|attachment| admit_one(scope, attachment)),
        )
        .await
    }
}

async fn admit_one(scope: &Scope, attachment: &Attachment) -> Result<Piece, StoreError> {
    let name = attachment.name.clone().unwrap_or_else(|| "attachment".to_owned());
    let mime = attachment.mime.clone().unwrap_or_default();
    let is_media =
        ["image/", "audio/", "video/", "application/pdf"].iter().any(|kind| mime.starts_with(kind));
    let bytes = match &attachment.source {
        Source::Inline { base64 } if is_media => STANDARD_NO_PAD.decode(base64).ok(),
        _ => None,
    };
    let Some(bytes) = bytes else {
        let unread = Artifact::new("AEC_evenement_systeme")
            .attribute("filename", name)
            .text("Ce fichier n'a pas été lu.");
        return Ok(Piece { part: UserPart::Text(unread.to_string()), tags: Vec::new() });
    };
    let (file, blob) = scope.keep_file(Cursor::new(bytes), name, mime.clone()).await?;
    let media = Media { mime, digest: blob.digest, size: blob.size };
    Ok(Piece { part: UserPart::Media(media), tags: vec![file.to_string()] })
}
