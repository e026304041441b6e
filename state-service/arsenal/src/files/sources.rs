//! From an attachment, in any of its forms, to a file of the chat.

use std::io::Cursor;

use base64::{Engine as _, engine::general_purpose::STANDARD_NO_PAD};
use echo_cortex::{Scope, over_quota};
use echo_shared::{
    abridge,
    draft::{Attachment, Source},
    mask::Masker,
    say,
};
use echo_store::{StoreError, blobs::Staged, files::StoredFile};
use reqwest::Method;
use url::Url;

use super::{Files, blocking, catalog, jobs, uploads};
use crate::net::{Outbound, Request};

const MAX_NAME_CHARS: usize = 200;

/// Why a file is not in the chat.
pub(super) enum Setback {
    /// In words for the user. The turn goes on.
    Refused(String),
    Store(StoreError),
}

impl From<StoreError> for Setback {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl Setback {
    /// The cause to name, unless the store itself has failed.
    pub fn cause(self, scope: &Scope) -> Result<String, StoreError> {
        match self {
            Self::Refused(cause) => Ok(cause),
            Self::Store(StoreError::OverQuota { used, quota }) => {
                Ok(over_quota(used, quota, scope.language()).message)
            }
            Self::Store(error) => Err(error),
        }
    }
}

/// A name as it is stored and shown: masked, on one line, and without a folder.
pub(super) fn clean_name(name: &str, masker: &Masker) -> String {
    let name = masker.mask(name).replace(char::is_control, " ");
    match name.rsplit(['/', '\\']).next().unwrap_or_default().trim() {
        "" => "attachment".to_owned(),
        name => abridge(name, MAX_NAME_CHARS),
    }
}

pub(super) fn name_of(attachment: &Attachment, masker: &Masker) -> String {
    let fallback = match &attachment.source {
        Source::Inline { .. } => "",
        Source::Stored { id } => id,
        Source::Link { url } => url.split(['?', '#']).next().unwrap_or_default(),
    };
    clean_name(attachment.name.as_deref().unwrap_or(fallback), masker)
}

pub(super) async fn sniff(staged: &Staged, name: &str) -> Result<String, StoreError> {
    let (path, name) = (staged.path().to_owned(), name.to_owned());
    let sniffed = blocking(move || echo_ingest::sniff_file(&path, &name)).await;
    Ok(sniffed.map_err(StoreError::at(staged.path()))?.mime)
}

pub(super) async fn attach(
    files: &Files,
    outbound: &Outbound,
    scope: &Scope,
    attachment: &Attachment,
) -> Result<StoredFile, Setback> {
    let (name, language) = (name_of(attachment, scope.masker()), scope.language());
    let bytes = match &attachment.source {
        Source::Stored { id } => {
            let name = attachment.name.is_some().then_some(name);
            return attach_upload(files, scope, id.clone(), name).await;
        }
        Source::Link { url } => download(outbound, url).await.map_err(|cause| {
            Setback::Refused(say!(language,
                en: "The link could not be fetched. {cause} Attach the file itself.",
                fr: "Le lien n'a pas pu être lu. {cause} Joignez le fichier lui-même."))
        })?,
        Source::Inline { base64 } => {
            let base64 = base64.clone();
            let decode = move || STANDARD_NO_PAD.decode(base64).map_err(std::io::Error::other);
            blocking(decode).await.map_err(|_| {
                Setback::Refused(say!(language,
                    en: "Its base64 is not valid. Attach it again.",
                    fr: "Son base64 n'est pas valide. Joignez-le de nouveau."))
            })?
        }
    };
    let staged = scope.store().blobs().stage(Cursor::new(bytes)).await?;
    let (mime, blob) = (sniff(&staged, &name).await?, staged.blob);
    let (limits, is_temporary) = (files.limits, scope.is_temporary());
    let kept = scope.write(move |space, chat| {
        let id = space.keep_file(staged, &name, &mime, limits.disk_quota)?;
        catalog::attach(space, chat, id, &name)?;
        // The turn may be cut before anything of it is sealed.
        if is_temporary {
            jobs::expire_chats_in(space, limits.temporary_lifetime)?;
        }
        let (mime, created) =
            space.file(id)?.map_or((mime, space.db().now()), |file| (file.mime, file.created));
        Ok(StoredFile { id, digest: blob.digest, name, mime, size: blob.size, created })
    });
    Ok(kept.await?)
}

async fn attach_upload(
    files: &Files,
    scope: &Scope,
    handle: String,
    name: Option<String>,
) -> Result<StoredFile, Setback> {
    let (lifetime, is_temporary) = (files.limits.temporary_lifetime, scope.is_temporary());
    let attached = scope.write(move |space, chat| {
        if is_temporary {
            jobs::expire_chats_in(space, lifetime)?;
        }
        let Some(file) = uploads::resolve(space, &handle)? else { return Ok(None) };
        let file = StoredFile { name: name.unwrap_or(file.name), ..file };
        catalog::attach(space, chat, file.id, &file.name)?;
        uploads::hand_over(space, file.id)?;
        Ok(Some(file))
    });
    attached.await?.ok_or_else(|| {
        Setback::Refused(say!(scope.language(),
            en: "ECHO has no file with this id. Upload it again; in Open WebUI, the external document loader must point to ECHO.",
            fr: "ECHO n'a aucun fichier sous cet identifiant. Envoyez-le de nouveau ; dans Open WebUI, le chargeur externe de documents doit viser ECHO."))
    })
}

async fn download(outbound: &Outbound, url: &str) -> Result<Vec<u8>, String> {
    let url = Url::parse(url).map_err(|cause| format!("{cause}."))?;
    let fetched = outbound.fetch(Request::new(Method::GET, url)).await;
    match fetched.map_err(|cause| cause.to_string())? {
        fetched if fetched.status.is_success() => Ok(fetched.body),
        fetched => Err(format!("HTTP {}.", fetched.status)),
    }
}
