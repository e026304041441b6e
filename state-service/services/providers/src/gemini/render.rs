//! Writes a prompt as a Gemini request.

use std::ops::Range;
use std::{borrow::Cow, collections::HashMap};

use echo_engine::{
    Content, FunctionCall, Media, ModelContent, PartView, Prompt, Rendering, SIGNATURE_FIELD,
    ToolResponse, UserPart,
};
use echo_shared::{
    gemini::{
        DUMMY_SIGNATURE,
        request::{
            self as wire, FunctionOutput, FunctionResponse, GenerationConfig, Part, Request,
            Speaker, Tool, ToolConfig,
        },
    },
    hash::Digest,
    level::Thinking,
    to_raw_json,
};
use serde_json::value::RawValue;

use super::{files::Copies, models::ID};
use crate::{exchanges::Exchanges, signed, transport::MEDIA_LEFT_OUT};

/// The only media that a function response may hold.
const RESULT_MEDIA: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "application/pdf"];

pub(crate) struct MediaSources<'a> {
    /// In base64.
    pub inline: HashMap<Digest, String>,
    pub copies: &'a Copies,
}

/// The contents of a request, as JSON.
pub(crate) struct History {
    finished: Exchanges,
    current: Rendering,
}

impl History {
    pub fn of(prompt: Prompt<'_>, media: &MediaSources) -> Self {
        let render = |run: Range<usize>| {
            contents(&prompt.contents[run], media).iter().map(to_raw_json).collect()
        };
        let finished = Exchanges::of(prompt, Digest::of("gemini"), render);
        Self { current: render(finished.end..prompt.contents.len()), finished }
    }
}

pub(crate) fn request<'a>(
    prompt: Prompt<'a>,
    thinking: Thinking,
    history: &'a History,
) -> Request<'a, &'a RawValue> {
    let contents = history.finished.items().chain(history.current.iter().map(|item| &**item));
    let config = GenerationConfig::new(prompt.options, thinking, prompt.streamed);
    let mut request = Request::new(contents.collect(), config);
    let system: Vec<_> =
        prompt.system.iter().filter(|text| !text.is_empty()).map(|text| Part::Text(text)).collect();
    if !system.is_empty() {
        request.system_instruction = Some(wire::Content { role: None, parts: system });
    }
    if !prompt.tools.is_empty() {
        let declarations = prompt.tools.iter().map(Into::into).collect();
        request.tools.push(Tool::FunctionDeclarations(declarations));
        request.tool_config = ToolConfig::new(&prompt.options.tool_choice);
    }
    request.tools.extend(prompt.options.grounding.map(Tool::from));
    request
}

fn contents<'a>(contents: &'a [Content], media: &MediaSources) -> Vec<wire::Content<'a>> {
    let mut rendered: Vec<wire::Content> = Vec::with_capacity(contents.len());
    for content in contents {
        let (speaker, parts) = match content {
            Content::User(parts) => {
                (Speaker::User, parts.iter().map(|part| user_part(part, media)).collect())
            }
            Content::Model(written) => (Speaker::Model, model_parts(written)),
            Content::Results(results) => {
                (Speaker::User, results.iter().map(|result| result_part(result, media)).collect())
            }
        };
        match rendered.last_mut() {
            _ if parts.is_empty() => {}
            // Gemini refuses calls that follow another model turn.
            Some(last) if speaker == Speaker::Model && last.role == Some(speaker) => {
                last.parts.extend(parts)
            }
            _ => rendered.push(wire::Content { role: Some(speaker), parts }),
        }
    }
    rendered
}

fn user_part<'a>(part: &'a UserPart, media: &MediaSources) -> Part<'a> {
    match part {
        UserPart::Text(text) => Part::Text(text),
        UserPart::Media(file) if file.is_large() => {
            cited_part(file, media).unwrap_or(Part::Text(MEDIA_LEFT_OUT))
        }
        UserPart::Media(file) => media_part(file, media).unwrap_or(Part::Text(MEDIA_LEFT_OUT)),
    }
}

fn media_part<'a>(file: &'a Media, media: &MediaSources) -> Option<Part<'a>> {
    Some(Part::InlineData { mime_type: &file.mime, data: media.inline.get(&file.digest)?.clone() })
}

fn cited_part<'a>(file: &'a Media, media: &MediaSources) -> Option<Part<'a>> {
    let file_uri = media.copies.get(&file.digest)?.uri.clone()?;
    Some(Part::FileData { mime_type: &file.mime, file_uri })
}

fn model_parts(written: &ModelContent) -> Vec<Part<'_>> {
    let mut parts: Vec<Cow<RawValue>> =
        written.parts.iter().map(|part| Cow::Borrowed(&**part)).collect();
    if written.author != Some(ID) {
        parts.retain(|part| !PartView::of(part).thought);
        for part in parts.iter_mut().filter(|part| signed::signature_of(part).is_some()) {
            *part = Cow::Owned(to_raw_json(&PartView::of(part)));
        }
        if let Some(first_call) = parts.iter_mut().find(|part| FunctionCall::of(part).is_some()) {
            *first_call = Cow::Owned(with_dummy_signature(first_call));
        }
    }
    parts.into_iter().map(Part::Sealed).collect()
}

fn with_dummy_signature(part: &RawValue) -> Box<RawValue> {
    let mut fields = echo_shared::json::fields_of(part.get());
    fields.entry(SIGNATURE_FIELD).or_insert_with(|| DUMMY_SIGNATURE.into());
    to_raw_json(&fields)
}

fn result_part<'a>(result: &'a ToolResponse, media: &MediaSources) -> Part<'a> {
    let shown = result.media.iter().filter(|file| RESULT_MEDIA.contains(&file.mime.as_str()));
    Part::FunctionResponse(FunctionResponse {
        id: result.id.as_deref(),
        name: &result.name,
        response: FunctionOutput {
            output: (!result.is_error).then_some(&result.text),
            error: result.is_error.then_some(&result.text),
            aec: &result.artifacts,
        },
        parts: shown.filter_map(|file| media_part(file, media)).collect(),
    })
}
