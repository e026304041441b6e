//! A function's result, as a tool's output.

use base64::{Engine as _, engine::general_purpose::STANDARD};
use echo_arsenal::automation::keep_bytes;
use echo_cortex::tool::{Context, Exhibit, Output, ToolError};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};

const MOST_FILES: usize = 10;

pub(crate) async fn present(
    context: &Context,
    result: CallToolResult,
) -> Result<Output, ToolError> {
    let mut output =
        Output { is_error: result.is_error == Some(true), is_outside: true, ..Output::default() };
    let has_text = result.content.iter().any(|block| matches!(block, ContentBlock::Text(_)));
    if let Some(structured) = result.structured_content.filter(|_| !has_text) {
        output.text = format!("{structured}\n");
    }
    for block in result.content {
        match block {
            ContentBlock::Text(block) => output.text += &block.text,
            ContentBlock::Image(image) => {
                keep(context, &image.data, &image.mime_type, &mut output).await?
            }
            ContentBlock::Audio(audio) => {
                keep(context, &audio.data, &audio.mime_type, &mut output).await?
            }
            ContentBlock::ResourceLink(link) => {
                output.text += &format!("[{}: {}]", link.name, link.uri)
            }
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents { uri, text, .. } => {
                    output.text += &format!("[{uri}]\n{text}")
                }
                ResourceContents::BlobResourceContents { blob, mime_type, .. } => {
                    keep(context, &blob, &mime_type.unwrap_or_default(), &mut output).await?;
                }
                _ => output.text += UNREAD,
            },
            _ => output.text += UNREAD,
        }
        output.text.push('\n');
    }
    output.text.pop();
    if output.text.is_empty() {
        output.text = "The function returned nothing.".into();
    }
    Ok(output)
}

const UNREAD: &str = "[A part that ECHO cannot read was left out.]";

async fn keep(
    context: &Context,
    encoded: &str,
    mime: &str,
    output: &mut Output,
) -> Result<(), ToolError> {
    if output.tags.len() >= MOST_FILES {
        output.text += &format!("[A file was left out: a result keeps {MOST_FILES}.]");
        return Ok(());
    }
    let Ok(bytes) = STANDARD.decode(encoded.trim()) else {
        output.text += UNREAD;
        return Ok(());
    };
    let mime = mime.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    let is_plain = |part: &str| {
        part.len() < 100
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".+-".contains(&byte))
    };
    let (name, mime) = match mime.split_once('/') {
        Some((kind, format)) if is_plain(kind) && is_plain(format) => {
            (format!("{kind}.{format}"), mime.clone())
        }
        _ => ("download".to_owned(), "application/octet-stream".to_owned()),
    };
    if let Some(file) = keep_bytes(context, bytes, &name, mime.clone(), output).await? {
        output.exhibits.push(Exhibit::File { id: file.to_string(), name, mime });
    }
    Ok(())
}

/// The text parts of a result, for ECHO's own reading.
pub(crate) fn texts(result: &CallToolResult) -> impl Iterator<Item = &str> {
    result.content.iter().filter_map(|block| match block {
        ContentBlock::Text(block) => Some(block.text.as_str()),
        _ => None,
    })
}
