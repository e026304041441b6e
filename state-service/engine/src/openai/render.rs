//! Writes a prompt as a chat completion request.

use std::collections::HashMap;

use echo_shared::{
    draft::{ClientCall, Declaration, Format, ToolChoice},
    gemini::response::PartView,
    hash::Digest,
    openai::request::{
        self as wire, ChatMessage, ChatRequest, ChatRole, ContentPart, FormatKind, ImageUrl,
        InputAudio, ResponseFormat, Stop, StreamOptions, ToolMode,
    },
};

use super::Lacks;
use crate::{
    Content, Family, Media, ModelContent, Prompt, ToolResponse, UserPart, transport::MEDIA_LEFT_OUT,
};

type Encoded = HashMap<Digest, String>;

pub(super) fn can_show(media: &Media) -> bool {
    media.mime.starts_with("image/") || audio_format(media).is_some()
}

fn audio_format(media: &Media) -> Option<&'static str> {
    match media.mime.as_str() {
        "audio/wav" | "audio/x-wav" => Some("wav"),
        "audio/mp3" | "audio/mpeg" => Some("mp3"),
        _ => None,
    }
}

pub(super) fn request(
    prompt: Prompt<'_>,
    model: &str,
    media: &Encoded,
    lacks: Lacks,
) -> ChatRequest {
    let options = prompt.options;
    // Not every server can be told to call one named tool, so the others are left out instead.
    let (mode, only) = match &options.tool_choice {
        ToolChoice::Auto => (None, None),
        ToolChoice::None => (Some(ToolMode::None), None),
        ToolChoice::OneOf(names) => (Some(ToolMode::Required), Some(names)),
    };
    let is_offered =
        |tool: &&Declaration| !lacks.tools && only.is_none_or(|names| names.contains(&tool.name));
    let tools: Vec<_> = prompt.tools.iter().filter(is_offered).map(tool).collect();
    ChatRequest {
        model: model.to_owned(),
        tool_choice: mode.filter(|_| !tools.is_empty()).map(wire::ToolChoice::Mode),
        tools,
        messages: messages(prompt, media),
        stream: prompt.streamed,
        stream_options: prompt.streamed.then_some(StreamOptions { include_usage: true }),
        max_tokens: options.max_tokens.filter(|_| !lacks.max_tokens),
        max_completion_tokens: options.max_tokens.filter(|_| lacks.max_tokens),
        stop: (!options.stop.is_empty()).then(|| Stop::Several(options.stop.clone())),
        seed: options.seed,
        temperature: options.temperature,
        top_p: options.top_p,
        response_format: response_format(&options.format),
    }
}

fn tool(declared: &Declaration) -> wire::Tool {
    let Declaration { name, description, parameters } = declared.clone();
    let function = wire::Function { name, description, parameters: Some(parameters) };
    wire::Tool { kind: wire::FunctionKind::Function, function }
}

fn response_format(format: &Format) -> Option<ResponseFormat> {
    match format {
        Format::Text => None,
        Format::Json => Some(ResponseFormat { kind: FormatKind::JsonObject, json_schema: None }),
        Format::Schema(schema) => Some(ResponseFormat {
            kind: FormatKind::JsonSchema,
            json_schema: Some(wire::JsonSchema { name: "answer".into(), schema: schema.clone() }),
        }),
    }
}

fn messages(prompt: Prompt<'_>, media: &Encoded) -> Vec<ChatMessage> {
    let mut messages = Vec::with_capacity(prompt.contents.len() + 1);
    let system = prompt.system.join("\n\n");
    if !system.trim().is_empty() {
        messages.push(ChatMessage::new(ChatRole::System, system.trim()));
    }
    for (position, content) in prompt.contents.iter().enumerate() {
        match content {
            Content::User(parts) => parts.iter().for_each(|part| match part {
                UserPart::Text(text) => {
                    add_user_part(&mut messages, ContentPart::Text { text: text.clone() })
                }
                UserPart::Media(file) => add_user_part(&mut messages, media_part(file, media)),
            }),
            Content::Model(written) => add_answer(&mut messages, written, position),
            Content::Results(results) => {
                let asked_at = position.saturating_sub(1);
                let numbered = results.iter().enumerate();
                messages.extend(
                    numbered.map(|(index, result)| result_message(result, asked_at, index)),
                );
                // A tool message holds text alone.
                content
                    .media()
                    .for_each(|file| add_user_part(&mut messages, media_part(file, media)));
            }
        }
    }
    messages
}

fn media_part(file: &Media, media: &Encoded) -> ContentPart {
    match (media.get(&file.digest), audio_format(file)) {
        (None, _) => ContentPart::Text { text: MEDIA_LEFT_OUT.to_owned() },
        (Some(data), Some(format)) => ContentPart::InputAudio {
            input_audio: InputAudio { data: data.clone(), format: format.into() },
        },
        (Some(data), None) => {
            let url = format!("data:{};base64,{data}", file.mime);
            ContentPart::ImageUrl { image_url: ImageUrl::Object { url } }
        }
    }
}

/// Many chat templates refuse two messages of one role in a row, so such messages are joined.
fn last_of(messages: &mut Vec<ChatMessage>, role: ChatRole) -> &mut ChatMessage {
    if messages.last().is_none_or(|last| last.role != role) {
        messages.push(ChatMessage::new(role, ""));
    }
    let last = messages.len() - 1;
    &mut messages[last]
}

fn add_user_part(messages: &mut Vec<ChatMessage>, part: ContentPart) {
    let content = &mut last_of(messages, ChatRole::User).content;
    match (&mut *content, part) {
        (wire::Content::Parts(parts), part) => parts.push(part),
        (wire::Content::Text(all), ContentPart::Text { text }) => {
            if !all.is_empty() {
                *all += "\n\n";
            }
            *all += &text;
        }
        (wire::Content::Text(all), part) => {
            let before = (!all.is_empty()).then(|| ContentPart::Text { text: std::mem::take(all) });
            *content = wire::Content::Parts(before.into_iter().chain([part]).collect());
        }
    }
}

fn add_answer(messages: &mut Vec<ChatMessage>, written: &ModelContent, position: usize) {
    let message = last_of(messages, ChatRole::Assistant);
    for view in written.parts.iter().map(|part| PartView::of(part)) {
        if let Some(call) = view.function_call {
            let id = call_id(call.id.as_deref(), position, message.tool_calls.len());
            let arguments = call.arguments().to_owned();
            message.tool_calls.push(ClientCall { id, name: call.name, arguments }.into());
        }
        match (view.text, &mut message.content) {
            (Some(text), wire::Content::Text(all)) if !view.thought => *all += &text,
            (Some(text), _) if written.author == Some(Family::OpenAi) => {
                message.reasoning_content += &text
            }
            _ => {}
        }
    }
}

fn result_message(result: &ToolResponse, asked_at: usize, index: usize) -> ChatMessage {
    let label = if result.is_error { "Error: " } else { "" };
    let gap = if result.artifacts.is_empty() { "" } else { "\n\n" };
    let text = format!("{label}{}{gap}{}", result.text, result.artifacts);
    let tool_call_id = Some(call_id(result.id.as_deref(), asked_at, index));
    ChatMessage { tool_call_id, ..ChatMessage::new(ChatRole::Tool, text) }
}

/// Gemini's older calls have no id, and here each needs one.
fn call_id(id: Option<&str>, position: usize, index: usize) -> String {
    id.map_or_else(|| format!("call_{position}_{index}"), str::to_owned)
}
