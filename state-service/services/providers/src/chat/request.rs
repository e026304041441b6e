//! Writes a prompt as a chat completion request. The order of its fields must not change.

use echo_engine::{Content, Media, ModelContent, PartView, ProviderId, UserPart};
use echo_shared::{
    draft::{Format, ToolChoice},
    first_chars,
    hash::Digest,
    json::value_of,
};
use serde_json::{Value, json};

use crate::{
    adapter::{Job, Lenient, append, generated_call_id, is_common_image, result_text, set},
    dialect::Quirk,
    signed,
    transport::MEDIA_LEFT_OUT,
};

pub(crate) const AUTHOR: ProviderId = ProviderId::new("openai");

pub(super) fn can_send(file: &Media) -> bool {
    is_common_image(file) || audio_format(file).is_some()
}

fn audio_format(file: &Media) -> Option<&'static str> {
    match file.mime.as_str() {
        "audio/wav" | "audio/x-wav" => Some("wav"),
        "audio/mp3" | "audio/mpeg" => Some("mp3"),
        _ => None,
    }
}

pub(super) fn write(job: &Job<'_>) -> Value {
    let options = job.prompt.options;
    let tools = job.tools().map(|tool| {
        let parameters = value_of(tool.parameters.get());
        let function =
            json!({"name": tool.name, "description": tool.description, "parameters": parameters});
        json!({"type": "function", "function": function})
    });
    let tools: Vec<_> = tools.collect();
    let has_tools = !tools.is_empty();
    let tool_choice = match options.tool_choice {
        ToolChoice::Auto => None,
        ToolChoice::None => Some("none"),
        ToolChoice::OneOf(_) => Some("required"),
    };
    let limit_field = if job.dialect.has(Quirk::MaxCompletionTokens) {
        "max_completion_tokens"
    } else {
        "max_tokens"
    };
    let format = response_format(job);

    let mut body = json!({"model": job.model});
    set(&mut body, "tools", has_tools.then_some(tools));
    body["messages"] = messages(job, job.system(format.is_some())).into();
    body["stream"] = job.streams.into();
    set(&mut body, "stream_options", job.streams.then(|| json!({"include_usage": true})));
    set(&mut body, "tool_choice", tool_choice.filter(|_| has_tools));
    set(&mut body, limit_field, job.max_tokens());
    set(&mut body, "stop", (!options.stop.is_empty()).then(|| options.stop.clone()));
    set(&mut body, "seed", options.seed);
    set(&mut body, "temperature", options.temperature);
    set(&mut body, "top_p", options.top_p);
    set(&mut body, "response_format", format);
    if has_tools && job.dialect.has(Quirk::ToolsWithoutReasoning) {
        body["reasoning_effort"] = "none".into();
    }
    // Through a gateway too, Anthropic's models cache only when asked to.
    if job.prompt.streamed && job.model.starts_with("anthropic/") {
        body["cache_control"] = json!({"type": "ephemeral"});
    }
    body
}

fn response_format(job: &Job<'_>) -> Option<Value> {
    let takes = |quirk| !job.dialect.has(quirk);
    let with_schema = |schema: Value| json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}});
    match &job.prompt.options.format {
        _ if job.dialect.refused_fields.contains("response_format") => None,
        Format::Json if takes(Quirk::NoJsonObject) => Some(json!({"type": "json_object"})),
        Format::Schema(schema) if takes(Quirk::NoJsonSchema) => {
            Some(with_schema(value_of(schema.get())))
        }
        _ => None,
    }
}

fn messages(job: &Job<'_>, system: String) -> Vec<Value> {
    let mut messages = Vec::with_capacity(job.prompt.contents.len() + 1);
    if !system.is_empty() {
        messages.push(json!({"role": "system", "content": system}));
    }
    for (position, content) in job.contents() {
        match content {
            Content::User(parts) => {
                for part in parts {
                    match part {
                        UserPart::Text(text) => add_user_text(&mut messages, text),
                        UserPart::Media(file) => add_user_media(&mut messages, file, job),
                    }
                }
            }
            Content::Model(written) => add_answer(&mut messages, written, position, job),
            Content::Results(results) => {
                for (index, result) in results.iter().enumerate() {
                    let id = call_id(result.id.as_deref(), position.saturating_sub(1), index, job);
                    let text = result_text(result);
                    messages.push(json!({"role": "tool", "content": text, "tool_call_id": id}));
                }
                // A tool message holds only text.
                content.media().for_each(|file| add_user_media(&mut messages, file, job));
            }
        }
    }
    messages
}

/// Many chat templates refuse two messages of one role in a row, so such messages are joined.
fn last_of<'a>(messages: &'a mut Vec<Value>, role: &str) -> &'a mut Value {
    if messages.last().is_none_or(|last| last["role"] != role) {
        messages.push(json!({"role": role, "content": ""}));
    }
    let last = messages.len() - 1;
    &mut messages[last]
}

fn add_user_text(messages: &mut Vec<Value>, text: &str) {
    match &mut last_of(messages, "user")["content"] {
        Value::Array(parts) => parts.push(json!({"type": "text", "text": text})),
        Value::String(all) if !all.is_empty() => all.extend(["\n\n", text]),
        empty => *empty = text.into(),
    }
}

fn add_user_media(messages: &mut Vec<Value>, file: &Media, job: &Job<'_>) {
    let part = match (job.media.get(&file.digest), audio_format(file)) {
        (None, _) => return add_user_text(messages, MEDIA_LEFT_OUT),
        (Some(data), Some(format)) => {
            json!({"type": "input_audio", "input_audio": {"data": data, "format": format}})
        }
        (Some(_), None) => json!({"type": "image_url", "image_url": {"url": job.data_url(file)}}),
    };
    match &mut last_of(messages, "user")["content"] {
        Value::Array(parts) => parts.push(part),
        text if text.text().is_empty() => *text = json!([part]),
        text => *text = json!([{"type": "text", "text": text.take()}, part]),
    }
}

fn add_answer(messages: &mut Vec<Value>, written: &ModelContent, position: usize, job: &Job<'_>) {
    let is_own = written.author == Some(AUTHOR);
    let message = last_of(messages, "assistant");
    let mut thoughts = String::new();
    let mut details = None;
    let mut calls = Vec::new();
    for part in &written.parts {
        let signature =
            signed::signature_of(part).filter(|it| is_own && it["server"] == job.server);
        let signed_field = |field: &str| signature.as_ref().and_then(|it| it.get(field)).cloned();
        details = details.or(signed_field("reasoning_details"));
        let view = PartView::of(part);
        if let Some(call) = &view.function_call {
            let id = call_id(call.id.as_deref(), position, calls.len(), job);
            let function = json!({"name": call.name, "arguments": call.arguments()});
            let mut call = json!({"id": id, "type": "function", "function": function});
            set(&mut call, "extra_content", signed_field("extra_content"));
            calls.push(call);
        }
        match view.text {
            Some(text) if !view.thought => append(message, "content", &text),
            Some(thought) if is_own => thoughts += &thought,
            _ => {}
        }
    }
    let needs_thoughts = !calls.is_empty() && job.dialect.has(Quirk::ThoughtsWithEveryCall);
    if needs_thoughts || (!thoughts.is_empty() && details.is_none()) {
        append(message, "reasoning_content", &thoughts);
    }
    set(message, "reasoning_details", details);
    set(message, "tool_calls", (!calls.is_empty()).then_some(calls));
}

fn call_id(own: Option<&str>, position: usize, index: usize, job: &Job<'_>) -> String {
    let generated = generated_call_id(position, index);
    if !job.dialect.has(Quirk::ShortCallIds) {
        return own.map_or(generated, str::to_owned);
    }
    let is_short = |id: &&str| id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let hashed = Digest::of(&generated).to_string();
    own.filter(is_short).unwrap_or(first_chars(&hashed, 9)).to_owned()
}
