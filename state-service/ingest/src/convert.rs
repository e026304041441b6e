//! Picks the reader for a file and describes what it produced.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    ConvertError, FileType, Kind,
    formats::{delimited, html, page, pdf, plain},
    office,
    output::Output,
    sniff_file,
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Converted {
    pub file_type: FileType,
    pub content: Content,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Text(Text),
    /// Give the original file to the engine: an image, a sound, a video or a scanned PDF.
    Media,
    /// Nothing can be read from this type of file; it can only be listed.
    Unsupported,
}

/// UTF-8 with `\n` line ends. Plain text and code keep their lines and get no fence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    pub path: PathBuf,
    pub bytes: u64,
    pub lines: u64,
    pub images: Vec<Image>,
}

/// An image found in an Office file. The Markdown links to it by its file name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    pub path: PathBuf,
    /// [`Kind::Media`] if the engine can look at it.
    pub file_type: FileType,
    pub bytes: u64,
}

/// Converts the file at `input`, which its user calls `file_name`, in this process.
///
/// `out_dir` is a scratch folder for this one file, created if need be. After an error it may
/// hold partial output. A hostile file can make a parser panic or exhaust memory: a service
/// uses [`Converter`](crate::Converter) instead.
pub fn convert(input: &Path, file_name: &str, out_dir: &Path) -> Result<Converted, ConvertError> {
    let file_type = sniff_file(input, file_name)?;
    let write = |read: fn(&Path, &mut Output) -> Result<(), ConvertError>| {
        let mut output = Output::create(out_dir)?;
        read(input, &mut output)?;
        output.finish().map(Content::Text)
    };
    let content = match file_type.kind {
        Kind::Media => Content::Media,
        Kind::Other => Content::Unsupported,
        Kind::Text => write(plain::write)?,
        Kind::Csv => write(delimited::write)?,
        Kind::Html => write(html::write)?,
        Kind::Pdf => pdf::convert(input, out_dir)?,
        Kind::Ole if office::is_encrypted_container(input)? => return Err(ConvertError::Encrypted),
        Kind::Ole => Content::Unsupported,
        Kind::Zip | Kind::Docx | Kind::Xlsx | Kind::Pptx | Kind::Odt | Kind::Ods | Kind::Odp => {
            return office::convert(input, file_type.kind, out_dir);
        }
    };
    Ok(Converted { file_type, content })
}

/// As [`convert`], for what came from `address`: of HTML, only the main content is kept.
pub(crate) fn convert_page(
    input: &Path,
    file_name: &str,
    address: &Url,
    out_dir: &Path,
) -> Result<Converted, ConvertError> {
    let file_type = sniff_file(input, file_name)?;
    if file_type.kind != Kind::Html {
        return convert(input, file_name, out_dir);
    }
    let mut output = Output::create(out_dir)?;
    page::write(input, address, &mut output)?;
    Ok(Converted { file_type, content: Content::Text(output.finish()?) })
}
