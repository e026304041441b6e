//! The files of a new message: each is stored, read, and takes one of four ways to the model.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_cortex::{Intake, Piece, Scope};
use echo_engine::Family;
use echo_ingest::ConvertError;
use echo_shared::{draft::Attachment, language::Language, say};
use echo_store::{StoreError, files::StoredFile};
use futures::{FutureExt, StreamExt, TryStreamExt, stream};

use super::{
    Files,
    catalog::{self, Reading},
    pieces, reading,
    sources::{self, Setback},
    summary, transcript,
};
use crate::net::Outbound;

const FILES_AT_ONCE: usize = 4;
const WHOLE_TEXT_BYTES: u64 = 32 << 10;
/// After Stop, for all the files of the message. Small ones are then still sealed as read.
const STOP_GRACE: Duration = Duration::from_secs(1);

pub struct FileIntake {
    pub files: Arc<Files>,
    pub outbound: Arc<Outbound>,
}

#[async_trait]
impl Intake for FileIntake {
    async fn admit(
        &self,
        scope: &Scope,
        attachments: &[Attachment],
    ) -> Result<Vec<Piece>, StoreError> {
        // At four bytes a token, the files of one message share a quarter of the window.
        let room = WHOLE_TEXT_BYTES.min(scope.window() / attachments.len().max(1) as u64);
        let stopped = scope.stopped().then(|()| tokio::time::sleep(STOP_GRACE)).shared();
        let each: Vec<_> = attachments
            .iter()
            .map(|attachment| self.admit_one(scope, attachment, room, stopped.clone()))
            .collect();
        stream::iter(each).buffered(FILES_AT_ONCE).try_concat().await
    }
}

impl FileIntake {
    async fn admit_one(
        &self,
        scope: &Scope,
        attachment: &Attachment,
        room: u64,
        stopped: impl Future<Output = ()>,
    ) -> Result<Vec<Piece>, StoreError> {
        let (name, language) = (sources::name_of(attachment, scope.masker()), scope.language());
        scope.status(&say!(language, en: "Reading {name}…", fr: "Lecture de {name}…"), false);
        let (file, setback) =
            match sources::attach(&self.files, &self.outbound, scope, attachment).await {
                Ok(mut file) => {
                    match unless(stopped, language, self.route(scope, &mut file, room)).await {
                        Ok(pieces) => {
                            scope.status(
                                &say!(language, en: "{name} is ready.", fr: "{name} est prêt."),
                                true,
                            );
                            return Ok(pieces);
                        }
                        Err(setback) => (Some(file), setback),
                    }
                }
                Err(setback) => (None, setback),
            };
        let cause = setback.cause(scope)?;
        let notice = say!(language, en: "{name} was not read. {cause}", fr: "{name} n'a pas été lu. {cause}");
        scope.status(&notice, true);
        Ok(vec![pieces::listed(scope, &name, file.as_ref(), &cause)])
    }

    async fn route(
        &self,
        scope: &Scope,
        file: &mut StoredFile,
        room: u64,
    ) -> Result<Vec<Piece>, Setback> {
        let (store, language, id) = (scope.store(), scope.language(), file.id);
        let (bytes, lines) = match self.files.read(store, file, scope.masker()).await? {
            Reading::Text { bytes, lines } => (bytes, lines),
            Reading::Media => return admit_media(scope, file).await,
            Reading::Opaque => {
                return Err(Setback::Refused(say!(language,
                    en: "ECHO cannot read this type of file, and has only kept it. Send it as text, PDF or a current Office format.",
                    fr: "ECHO ne sait pas lire ce type de fichier, et l'a seulement gardé. Envoyez-le en texte, en PDF ou dans un format Office actuel.")));
            }
            Reading::Failed(error) => return Err(Setback::Refused(explain(&error, language))),
        };
        let images = store.read(move |space| catalog::images(space, id)).await?;
        let _lock = self.files.locks.lock(id).await;
        let index = self.files.index(store, file, scope.masker());
        if bytes < room {
            index.await?;
            let text = reading::sample(store, file, bytes as usize).await?;
            return Ok(pieces::whole(scope, file, &text, &images));
        }
        let name = &file.name;
        scope.status(&say!(language, en: "Analysing {name}…", fr: "Analyse de {name}…"), false);
        let summary = async {
            match scope.engine_family() {
                Family::Local => Ok(None),
                _ => summary::of(scope, file).await,
            }
        };
        let ((), summary) = futures::try_join!(index, summary)?;
        Ok(vec![pieces::smart_context(scope, file, lines, summary.as_deref(), &images)])
    }
}

async fn unless(
    stopped: impl Future<Output = ()>,
    language: Language,
    reading: impl Future<Output = Result<Vec<Piece>, Setback>>,
) -> Result<Vec<Piece>, Setback> {
    tokio::select! {
        biased;
        () = stopped => Err(Setback::Refused(say!(language,
            en: "The turn was stopped first. The file is kept, and can still be opened and read.",
            fr: "Le tour a été arrêté avant. Le fichier est gardé, et peut encore être ouvert et lu."))),
        read = reading => read,
    }
}

async fn admit_media(scope: &Scope, file: &StoredFile) -> Result<Vec<Piece>, Setback> {
    let (media, id) = (pieces::as_media(scope, file).map_err(Setback::Refused)?, file.id);
    if media.is_large() && !scope.is_temporary() {
        scope.store().write(move |space| transcript::queue(space, id)).await?;
    }
    Ok(pieces::media(scope, file, media))
}

pub(super) fn explain(error: &ConvertError, language: Language) -> String {
    match error {
        ConvertError::Damaged(detail) => say!(language,
            en: "The file is damaged ({detail}). Save or export it again, then send the new copy.",
            fr: "Le fichier est endommagé ({detail}). Enregistrez-le de nouveau, puis envoyez cette copie."),
        ConvertError::Encrypted => say!(language,
            en: "The file is encrypted. Save a copy without a password, then send that copy.",
            fr: "Le fichier est chiffré. Enregistrez une copie sans mot de passe, puis envoyez-la."),
        ConvertError::TooLarge(detail) => say!(language,
            en: "The file is too large ({detail}). Split it, or send only the part that matters.",
            fr: "Le fichier est trop gros ({detail}). Découpez-le, ou n'envoyez que la partie utile."),
        ConvertError::TimedOut(seconds) => say!(language,
            en: "Reading the file took over {seconds} s. Split it, or save it in another format.",
            fr: "La lecture a dépassé {seconds} s. Découpez le fichier, ou changez de format."),
        ConvertError::Crashed(detail) => say!(language,
            en: "The file is damaged or needs too much memory ({detail}). Split it, or save it in another format.",
            fr: "Le fichier est endommagé ou demande trop de mémoire ({detail}). Découpez-le, ou changez de format."),
        ConvertError::Io(detail) => {
            // It may name the server's paths.
            tracing::error!(detail, "a file could not be converted");
            say!(language,
                en: "The server could not process the file; its log has the cause. Send the file again.",
                fr: "Le serveur n'a pas pu traiter le fichier ; son journal en donne la cause. Renvoyez le fichier.")
        }
    }
}
