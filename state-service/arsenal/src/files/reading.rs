//! A file is converted once and indexed once. Its text is kept on disk, already masked.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter},
    path::{Path, PathBuf},
};

use echo_ingest::{Block, Content, ConvertError, Image, Kind, Splitter, Text};
use echo_recall::FileBlock;
use echo_shared::{aec::neutralise, mask::Masker};
use echo_store::{FileId, Result, StoreError, UserStore, files::StoredFile, private_file};
use tempfile::NamedTempFile;

use super::{
    Files, blocking,
    catalog::{self, Reading},
    index_failure,
    masking::copy_masked,
};

const MOST_IMAGES: usize = 100;
/// In a blob's derived folder.
pub(super) const TEXT_FILE: &str = "text.md";

pub(super) fn text_path(store: &UserStore, file: &StoredFile) -> PathBuf {
    store.blobs().derived_folder(file.digest).join(TEXT_FILE)
}

/// At most `max_bytes` of a file's text: all of it, or excerpts from end to end.
pub(super) async fn sample(
    store: &UserStore,
    file: &StoredFile,
    max_bytes: usize,
) -> Result<String> {
    let path = text_path(store, file);
    let read = path.clone();
    blocking(move || echo_ingest::sample(&read, max_bytes)).await.map_err(StoreError::at(&path))
}

impl Files {
    /// Converts the file unless that is done. Its type may then be better known.
    pub(super) async fn read(
        &self,
        store: &UserStore,
        file: &mut StoredFile,
        masker: &Masker,
    ) -> Result<Reading> {
        if let Some(reading) = known(store, file).await? {
            return Ok(reading);
        }
        let _lock = self.locks.lock(file.id).await;
        let id = file.id;
        let Some(current) = store.read(move |space| space.file(id)).await? else {
            return Ok(Reading::Failed(ConvertError::Io("it was deleted".to_owned())));
        };
        file.mime = current.mime;
        if let Some(reading) = known(store, file).await? {
            return Ok(reading);
        }
        let _slot = self.conversions.acquire().await;
        let incoming = store.blobs().scratch_folder().to_owned();
        let scratch = blocking(move || tempfile::tempdir_in(incoming)).await;
        let scratch = scratch.map_err(StoreError::at(store.blobs().scratch_folder()))?;
        let reading = self.convert(store, file, masker, scratch.path()).await;
        blocking(move || scratch.close()).await.ok();
        let reading = reading?;
        // These two say more of the server's day than of the file.
        if !matches!(reading, Reading::Failed(ConvertError::Io(_) | ConvertError::TimedOut(_))) {
            let (mime, reading) = (file.mime.clone(), reading.clone());
            store.write(move |space| catalog::save_reading(space, id, &mime, &reading)).await?;
        }
        Ok(reading)
    }

    /// Makes a text searchable, unless it is already or all that holds it is temporary.
    pub(super) async fn index(
        &self,
        store: &UserStore,
        file: &StoredFile,
        masker: &Masker,
    ) -> Result<()> {
        let id = file.id;
        if store.read(move |space| catalog::may_index(space, id)).await? != Some(true) {
            return Ok(());
        }
        let path = text_path(store, file);
        let text = tokio::fs::File::open(&path).await.map_err(StoreError::at(&path))?;
        self.index_text(store, id, BufReader::new(text.into_std().await), masker).await
    }

    /// The caller holds the file's lock, and has seen that it may be indexed.
    pub(super) async fn index_text(
        &self,
        store: &UserStore,
        id: FileId,
        text: impl BufRead + Send + 'static,
        masker: &Masker,
    ) -> Result<()> {
        let masker = masker.clone();
        let disarmed = move |Block { text, first_line, last_line, place, .. }| FileBlock {
            // The vault may have grown since the text was masked.
            text: neutralise(&masker.mask(&text)).into_owned(),
            first_line,
            last_line,
            place: place.map(|place| place.to_string()),
        };
        let blocks = Splitter::new(text).map(move |block| block.map(&disarmed));
        self.recall.of(store).index_file(id, blocks).await.map_err(index_failure)
    }

    async fn convert(
        &self,
        store: &UserStore,
        file: &mut StoredFile,
        masker: &Masker,
        scratch: &Path,
    ) -> Result<Reading> {
        let input = store.blobs().path(file.digest);
        let converted = match self.converter.convert(&input, &file.name, scratch).await {
            Ok(converted) => converted,
            Err(error) => return Ok(Reading::Failed(masked(error, masker))),
        };
        file.mime = converted.file_type.mime;
        let Text { path, bytes, lines, images } = match converted.content {
            Content::Text(text) => text,
            Content::Media => return Ok(Reading::Media),
            Content::Unsupported => return Ok(Reading::Opaque),
        };
        let quota = self.limits.disk_quota;
        store.read(move |space| space.check_quota(bytes, quota)).await?;
        let (target, masker) = (text_path(store, file), masker.clone());
        let kept = blocking(move || keep_masked(&path, &target, &masker)).await;
        let bytes = kept.map_err(StoreError::at(scratch))?;
        let viewable = images.into_iter().filter(|image| image.file_type.kind == Kind::Media);
        for image in viewable.take(MOST_IMAGES) {
            self.keep_image(store, file, image).await?;
        }
        Ok(Reading::Text { bytes, lines })
    }

    async fn keep_image(
        &self,
        store: &UserStore,
        document: &StoredFile,
        image: Image,
    ) -> Result<()> {
        let source =
            tokio::fs::File::open(&image.path).await.map_err(StoreError::at(&image.path))?;
        let staged = store.blobs().stage(source.into_std().await).await?;
        let name = image.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (document, quota) = (document.id, self.limits.disk_quota);
        let kept = store.write(move |space| {
            let id = space.keep_file(staged, &name, &image.file_type.mime, quota)?;
            catalog::add_image(space, document, &name, id)
        });
        kept.await
    }
}

/// A text that is missing from the disk, as after a restore, is made again.
async fn known(store: &UserStore, file: &StoredFile) -> Result<Option<Reading>> {
    let (id, path) = (file.id, text_path(store, file));
    let is_whole =
        move |reading: &Reading| !matches!(reading, Reading::Text { .. }) || path.exists();
    store.read(move |space| Ok(catalog::reading(space, id)?.filter(is_whole))).await
}

fn keep_masked(source: &Path, target: &Path, masker: &Masker) -> io::Result<u64> {
    let copy = NamedTempFile::new_in(source.parent().unwrap_or(source))?;
    let bytes = copy_masked(File::open(source)?, BufWriter::new(copy.as_file()), masker)?;
    let folder = target.parent().map_or(Ok(()), private_file::create_folder);
    folder.and_then(|()| private_file::keep(copy, target)).map_err(io::Error::other)?;
    Ok(bytes)
}

/// A parser's message may quote the file.
fn masked(error: ConvertError, masker: &Masker) -> ConvertError {
    match error {
        ConvertError::Damaged(detail) => ConvertError::Damaged(masker.mask(&detail).into_owned()),
        other => other,
    }
}
