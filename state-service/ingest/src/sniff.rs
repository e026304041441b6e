//! A file's type. The bytes decide; the name only settles what they leave open.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use content_inspector::ContentType;
use serde::{Deserialize, Serialize};

use crate::language;

/// How much of a file [`sniff`] looks at.
pub const HEAD_BYTES: usize = 8192;

const OLE_MAGIC: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// An image, a sound or a video that Gemini accepts.
    Media,
    /// Plain text or code.
    Text,
    Csv,
    Html,
    Pdf,
    Docx,
    Xlsx,
    Pptx,
    Odt,
    Ods,
    Odp,
    /// A zip whose first bytes name no Office format. Conversion looks further in.
    Zip,
    /// An OLE container: an encrypted Office file, or one from before 2007.
    Ole,
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileType {
    pub kind: Kind,
    pub mime: String,
    /// For code: the language of a Markdown fence around it.
    pub language: Option<String>,
}

/// Binary formats that are converted: kind, MIME type, extensions.
#[rustfmt::skip]
const DOCUMENTS: &[(Kind, &str, &[&str])] = &[
    (Kind::Pdf, "application/pdf", &["pdf"]),
    (Kind::Docx, "application/vnd.openxmlformats-officedocument.wordprocessingml.document", &["docx", "docm", "dotx"]),
    (Kind::Xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", &["xlsx", "xlsm", "xltx"]),
    (Kind::Pptx, "application/vnd.openxmlformats-officedocument.presentationml.presentation", &["pptx", "pptm", "ppsx"]),
    (Kind::Odt, "application/vnd.oasis.opendocument.text", &["odt", "ott"]),
    (Kind::Ods, "application/vnd.oasis.opendocument.spreadsheet", &["ods", "ots"]),
    (Kind::Odp, "application/vnd.oasis.opendocument.presentation", &["odp", "otp"]),
];

impl FileType {
    fn new(kind: Kind, mime: &str) -> Self {
        Self { kind, mime: mime.to_owned(), language: None }
    }

    /// The type of a PDF or Office kind. Any other kind gives a plain zip.
    pub(crate) fn document(kind: Kind) -> Self {
        match DOCUMENTS.iter().find(|(known, ..)| *known == kind) {
            Some((_, mime, _)) => Self::new(kind, mime),
            None => Self::new(Kind::Zip, "application/zip"),
        }
    }
}

/// Names a file's type from its name and its first [`HEAD_BYTES`] bytes. It parses nothing, so
/// it is safe to call in the service. For a zip, [`convert`](crate::convert) has the last word.
pub fn sniff(name: &str, head: &[u8]) -> FileType {
    let head = &head[..head.len().min(HEAD_BYTES)];
    let extension = extension(name);
    // A PDF can be all ASCII, and may have a few stray bytes before its header.
    if head.starts_with(b"%PDF-") || (extension == "pdf" && infer::archive::is_pdf(head)) {
        return FileType::document(Kind::Pdf);
    }
    // Text comes before magic numbers, since a note can well start with "BM" or "ID3".
    if is_text(head) {
        return text_type(&extension, head);
    }
    type_by_magic(&extension, head)
}

/// [`sniff`] for a file on disk.
pub fn sniff_file(path: &Path, name: &str) -> io::Result<FileType> {
    let mut head = Vec::new();
    File::open(path)?.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok(sniff(name, &head))
}

/// The lower-case extension, or the whole name if it has none (`makefile`).
pub(crate) fn extension(name: &str) -> String {
    name.rsplit(['.', '/', '\\']).next().unwrap_or(name).to_ascii_lowercase()
}

/// The kind that a MIME type starts with, so that a template counts as its document.
pub(crate) fn document_kind(mime: &str) -> Option<Kind> {
    DOCUMENTS.iter().find(|(_, known, _)| mime.starts_with(known)).map(|(kind, ..)| *kind)
}

fn is_text(head: &[u8]) -> bool {
    matches!(
        content_inspector::inspect(head),
        ContentType::UTF_8 | ContentType::UTF_8_BOM | ContentType::UTF_16LE | ContentType::UTF_16BE
    )
}

/// Fixed-width exports and interrupted logs leave a few NULs. A binary file has control bytes
/// of all sorts: one byte in ten, if it is compressed.
fn is_text_with_stray_nuls(head: &[u8]) -> bool {
    let is_control = |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    head.iter().filter(is_control).count() * 25 < head.len()
}

fn text_type(extension: &str, head: &[u8]) -> FileType {
    let language = language::for_extension(extension).map(str::to_owned);
    let opening = head.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(head).trim_ascii_start();
    let opening = opening[..opening.len().min(16)].to_ascii_lowercase();
    let is_page = opening.starts_with(b"<!doctype html") || opening.starts_with(b"<html");
    match extension {
        "csv" => FileType::new(Kind::Csv, "text/csv"),
        "tsv" => FileType::new(Kind::Csv, "text/tab-separated-values"),
        "html" | "htm" | "xhtml" => FileType::new(Kind::Html, "text/html"),
        _ if is_page && language.is_none() => FileType::new(Kind::Html, "text/html"),
        _ => FileType { language, ..FileType::new(Kind::Text, "text/plain") },
    }
}

fn type_by_magic(extension: &str, head: &[u8]) -> FileType {
    if head.starts_with(OLE_MAGIC) {
        return FileType::new(Kind::Ole, "application/x-ole-storage");
    }
    let magic = infer::get(head).map(|found| found.mime_type());
    let named = DOCUMENTS
        .iter()
        .find(|(.., extensions)| extensions.contains(&extension))
        .map(|(kind, ..)| *kind);
    if head.starts_with(b"PK\x03\x04") {
        let kind = magic.and_then(document_kind).or(named).filter(|kind| *kind != Kind::Pdf);
        return FileType::document(kind.unwrap_or(Kind::Zip));
    }
    if let Some(mime) = media_mime(magic, head) {
        return FileType::new(Kind::Media, mime);
    }
    match (magic, named) {
        (Some("application/pdf"), _) => FileType::document(Kind::Pdf),
        (Some(mime), _) => FileType::new(Kind::Other, mime),
        (None, _) if is_text_with_stray_nuls(head) => text_type(extension, head),
        // Named like a document but unrecognisable: its reader will say that it is damaged.
        (None, Some(kind)) => FileType::document(kind),
        (None, None) => FileType::new(Kind::Other, "application/octet-stream"),
    }
}

/// Gemini's name for a type that it accepts.
fn media_mime(magic: Option<&'static str>, head: &[u8]) -> Option<&'static str> {
    match head.get(4..11) {
        Some(b"ftyp3gp") => return Some("video/3gpp"),
        Some(b"ftyphei") => return Some("image/heic"),
        _ => {}
    }
    Some(match magic? {
        same @ ("image/png" | "image/jpeg" | "image/webp" | "image/heif" | "audio/mpeg"
        | "audio/aac" | "audio/ogg" | "audio/opus" | "audio/m4a" | "video/mp4"
        | "video/mpeg" | "video/webm") => same,
        "audio/x-wav" => "audio/wav",
        "audio/x-flac" => "audio/flac",
        "audio/x-aiff" => "audio/aiff",
        "video/x-m4v" => "video/mp4",
        "video/quicktime" => "video/mov",
        "video/x-msvideo" => "video/avi",
        "video/x-ms-wmv" => "video/wmv",
        _ => return None,
    })
}
