//! Reads the parts of a message that are not text.

use echo_shared::{
    abridge,
    draft::{Attachment, Source},
    mask::Masker,
    openai::request::{ContentPart, FilePart, ImageUrl},
};

pub(super) fn read(part: ContentPart) -> Result<Option<Attachment>, String> {
    let attachment = match part {
        ContentPart::Text { .. } | ContentPart::Refusal { .. } => return Ok(None),
        ContentPart::ImageUrl { image_url: ImageUrl::Object { url } | ImageUrl::Bare(url) } => {
            image(url)?
        }
        ContentPart::InputAudio { input_audio } => {
            let format = abridge(&input_audio.format, 20);
            Attachment { name: Some(format!("audio.{format}")), ..inline(input_audio.data)? }
        }
        ContentPart::File { file } => named_file(file)?,
    };
    Ok(Some(attachment))
}

fn image(url: String) -> Result<Attachment, String> {
    if url.starts_with("data:") {
        inline(url)
    } else if is_web_address(&url) {
        let url = Masker::default().mask(&url).into_owned();
        Ok(Attachment { name: None, mime: None, source: Source::Link { url } })
    } else {
        Err("`image_url.url` must be a `data:` URL or a web address.".to_owned())
    }
}

pub(super) fn is_web_address(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

/// Whether a byte is in base64's standard alphabet.
pub(super) fn is_standard(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/'
}

fn named_file(file: FilePart) -> Result<Attachment, String> {
    let name = file.filename.map(|name| abridge(&Masker::default().mask(&name), 255));
    match (file.file_data, file.file_id) {
        (Some(data), _) => Ok(Attachment { name, ..inline(data)? }),
        (None, Some(id)) => Ok(Attachment { name, mime: None, source: Source::Stored { id } }),
        (None, None) => Err("a file part needs `file_data` or `file_id`.".to_owned()),
    }
}

/// Takes a `data:` URL or bare base64, in either alphabet, wrapped or not, padded or not.
fn inline(mut data: String) -> Result<Attachment, String> {
    let mut mime = None;
    if let Some(rest) = data.strip_prefix("data:") {
        let (label, _) = rest.split_once(";base64,").ok_or("a `data:` URL must hold base64.")?;
        let essence = label.split(';').next().filter(|essence| !essence.is_empty());
        mime = essence.map(|essence| abridge(essence, 100).to_ascii_lowercase());
        data.drain(.."data:".len() + label.len() + ";base64,".len());
    }
    data.truncate(data.trim_end().trim_end_matches('=').len());
    if !data.bytes().all(is_standard) {
        data = data.replace('-', "+").replace('_', "/").split_ascii_whitespace().collect();
        if !data.bytes().all(is_standard) {
            return Err("an attachment is not valid base64.".to_owned());
        }
    }
    if data.len() % 4 == 1 {
        return Err("the base64 of an attachment is cut short.".to_owned());
    }
    Ok(Attachment { name: None, mime, source: Source::Inline { base64: data } })
}
