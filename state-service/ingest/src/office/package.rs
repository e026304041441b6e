//! The zip around an Office document: bounded reads, and the images taken out of it.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use zip::{ZipArchive, result::ZipError};

use crate::{
    ConvertError, Image,
    error::Result,
    limits::{MAX_IMAGES, MAX_MARKUP_BYTES, MAX_UNPACKED_BYTES},
    markdown, sniff, sniff_file,
};

pub struct Package {
    archive: ZipArchive<BufReader<File>>,
    out_dir: PathBuf,
    images: Vec<Image>,
    /// The file name given to each image part, so that a logo on every slide is stored once.
    image_names: HashMap<String, String>,
}

impl Package {
    pub fn open(input: &Path, out_dir: &Path) -> Result<Self> {
        let archive = ZipArchive::new(BufReader::new(File::open(input)?)).map_err(zip_error)?;
        let out_dir = out_dir.to_owned();
        Ok(Self { archive, out_dir, images: Vec::new(), image_names: HashMap::new() })
    }

    /// Adds up the declared sizes, then holds each entry to its word: the XLSX reader opens the
    /// archive by itself, with no limit.
    pub fn verify(&mut self) -> Result<()> {
        let mut declared = 0u64;
        for index in 0..self.archive.len() {
            let size = self.archive.by_index_raw(index).map_err(zip_error)?.size();
            declared = declared.saturating_add(size);
        }
        if declared > MAX_UNPACKED_BYTES {
            return Err(ConvertError::over("it unpacks to", MAX_UNPACKED_BYTES));
        }
        for index in 0..self.archive.len() {
            // `zip` fails at the first byte past the declared size, and on a wrong checksum.
            let mut entry = self.archive.by_index(index).map_err(zip_error)?;
            io::copy(&mut entry, &mut io::sink()).map_err(ConvertError::damaged)?;
        }
        Ok(())
    }

    pub fn has(&self, part: &str) -> bool {
        self.archive.index_for_name(part).is_some()
    }

    pub fn text(&mut self, part: &str) -> Result<String> {
        self.optional_text(part)?.ok_or_else(|| ConvertError::damaged(format!("{part} is missing")))
    }

    pub fn optional_text(&mut self, part: &str) -> Result<Option<String>> {
        if !self.has(part) {
            return Ok(None);
        }
        let too_large = || ConvertError::over("one of its XML parts is", MAX_MARKUP_BYTES);
        let entry = self.archive.by_name(part).map_err(zip_error)?;
        if entry.size() > MAX_MARKUP_BYTES {
            return Err(too_large());
        }
        let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(entry);
        let mut bounded = decoded.take(MAX_MARKUP_BYTES + 1);
        let mut text = String::new();
        let read = bounded.read_to_string(&mut text);
        if bounded.limit() == 0 {
            return Err(too_large());
        }
        read.map_err(ConvertError::damaged)?;
        Ok(Some(text))
    }

    /// Extracts an image and returns the Markdown that shows it. One that is not in the archive,
    /// or comes after the last that is kept, has an empty link.
    pub fn image(&mut self, part: &str, description: &str) -> Result<String> {
        if !self.image_names.contains_key(part) && self.has(part) && self.images.len() < MAX_IMAGES
        {
            self.extract(part)?;
        }
        Ok(markdown::image(description, self.image_names.get(part).map_or("", String::as_str)))
    }

    pub fn into_images(self) -> Vec<Image> {
        self.images
    }

    fn extract(&mut self, part: &str) -> Result<()> {
        // Nothing else of the archive's own name for it reaches the disk.
        let extension: String =
            sniff::extension(part).chars().filter(char::is_ascii_alphanumeric).take(4).collect();
        let name = format!("image-{}.{extension}", self.images.len() + 1);
        let path = self.out_dir.join(&name);
        let mut entry = self.archive.by_name(part).map_err(zip_error)?.take(MAX_UNPACKED_BYTES);
        let bytes = io::copy(&mut entry, &mut File::create(&path)?)?;
        self.images.push(Image { file_type: sniff_file(&path, &name)?, path, bytes });
        self.image_names.insert(part.to_owned(), name);
        Ok(())
    }
}

fn zip_error(error: ZipError) -> ConvertError {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => ConvertError::Encrypted,
        other => ConvertError::damaged(other),
    }
}
