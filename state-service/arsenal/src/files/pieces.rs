//! What the model is given of a file. Every piece is masked, and tagged so that it can be erased.

use echo_cortex::{Piece, Scope};
use echo_engine::{Family, Media, UserPart};
use echo_shared::{
    aec::{self, Artifact},
    say,
};
use echo_store::files::StoredFile;

/// Gemini's limit.
const MAX_PDF_BYTES: u64 = 50_000_000;
const IMAGES_SHOWN: usize = 4;
const IMAGES_LISTED: usize = 20;

/// The file itself, or the reason why this engine cannot be given it.
pub(super) fn as_media(scope: &Scope, file: &StoredFile) -> Result<Media, String> {
    let limit = match scope.engine_family() {
        Family::Local => {
            return Err(say!(scope.language(),
                en: "The embedded model reads text only. Use the model `echo` for this file.",
                fr: "Le modèle embarqué ne lit que du texte. Prenez le modèle `echo` pour ce fichier."));
        }
        Family::OpenAi => Media::MAX_INLINE_BYTES,
        Family::Gemini if file.mime == "application/pdf" => MAX_PDF_BYTES,
        Family::Gemini => u64::MAX,
    };
    if file.size > limit {
        let megabytes = limit / 1_000_000;
        return Err(say!(scope.language(),
            en: "The file is too large: the engine takes {megabytes} MB of this type. Split or compress it.",
            fr: "Le fichier est trop gros : le moteur accepte {megabytes} Mo de ce type. Découpez-le ou compressez-le."));
    }
    Ok(Media { mime: file.mime.clone(), digest: file.digest, size: file.size })
}

pub(super) fn media(scope: &Scope, file: &StoredFile, media: Media) -> Vec<Piece> {
    let shown = Piece { part: UserPart::Media(media), tags: vec![file.id.to_string()] };
    vec![piece(scope, heading(aec::FILE, file), file), shown]
}

pub(super) fn whole(
    scope: &Scope,
    file: &StoredFile,
    text: &str,
    images: &[StoredFile],
) -> Vec<Piece> {
    let artifact = with_images(heading(aec::FILE, file), images).text(&scope.masker().mask(text));
    // Another engine's model may not see, and would then refuse the whole chat.
    let shown = images.iter().filter(|_| scope.engine_family() == Family::Gemini);
    let shown = shown.filter_map(|image| {
        let media = as_media(scope, image).ok().filter(|media| !media.is_large())?;
        let tags = vec![file.id.to_string(), image.id.to_string()];
        Some(Piece { part: UserPart::Media(media), tags })
    });
    std::iter::once(piece(scope, artifact, file)).chain(shown.take(IMAGES_SHOWN)).collect()
}

pub(super) fn smart_context(
    scope: &Scope,
    file: &StoredFile,
    lines: u64,
    summary: Option<&str>,
    images: &[StoredFile],
) -> Piece {
    let summary = summary.unwrap_or("Aucun résumé n'a pu être fait.");
    let search = if scope.is_temporary() { "semantic_probe" } else { "search_session_context" };
    let artifact = heading("AEC_smart_context", file).attribute("lignes", lines);
    let artifact =
        with_images(artifact, images).text(&scope.masker().mask(summary)).text(&format!(
            "\n\nCe fichier est trop long pour être donné en entier, et un résumé ne vient que \
         d'extraits. Pour un détail, utilise `{search}` ou `read_raw_file_content`."
        ));
    piece(scope, artifact, file)
}

/// A file of which the model gets only the name, and why.
pub(super) fn listed(scope: &Scope, name: &str, file: Option<&StoredFile>, cause: &str) -> Piece {
    let unkept = || Artifact::new(aec::FILE).attribute("filename", name);
    let artifact = file.map_or_else(unkept, |file| heading(aec::FILE, file));
    let artifact = artifact.attribute("etat", "non lu").text(&scope.masker().mask(cause));
    let tags = file.iter().map(|file| file.id.to_string()).collect();
    Piece { part: UserPart::Text(artifact.to_string()), tags }
}

fn heading(id: &'static str, file: &StoredFile) -> Artifact {
    Artifact::new(id)
        .attribute("source_id", file.id)
        .attribute("filename", &file.name)
        .attribute("type", &file.mime)
}

fn with_images(artifact: Artifact, images: &[StoredFile]) -> Artifact {
    let listed = images.iter().take(IMAGES_LISTED);
    let listed: Vec<_> = listed.map(|image| format!("{}={}", image.name, image.id)).collect();
    if listed.is_empty() { artifact } else { artifact.attribute("images", listed.join(" ")) }
}

fn piece(scope: &Scope, artifact: Artifact, file: &StoredFile) -> Piece {
    let text = scope.masker().mask(&artifact.to_string()).into_owned();
    Piece { part: UserPart::Text(text), tags: vec![file.id.to_string()] }
}
