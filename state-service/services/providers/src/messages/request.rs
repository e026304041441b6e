//! Writes a prompt as a request to `/v1/messages`.

use echo_engine::{Content, Media, ModelContent, PartView, ProviderId, ToolResponse, UserPart};
use echo_shared::{
    draft::{Format, ToolChoice},
    json::value_of,
    level::Thinking,
};
use serde_json::{Value, json};

use crate::{
    adapter::{Job, Lenient, generated_call_id, is_common_image, is_pdf, result_text, set},
    dialect::Quirk,
    signed,
    transport::MEDIA_LEFT_OUT,
};

pub(crate) const AUTHOR: ProviderId = ProviderId::new("anthropic");
/// The API takes 5 MiB of base64.
pub(crate) const MAX_IMAGE_BYTES: u64 = 3_900_000;
/// The API requires a limit. These serve when the caller sets none.
const TURN_MAX_TOKENS: u64 = 32_000;
const SIDE_JOB_MAX_TOKENS: u64 = 16_000;
const MIN_THINKING_BUDGET: u64 = 1024;

pub(super) fn can_send(file: &Media) -> bool {
    is_pdf(file) || (is_common_image(file) && file.size <= MAX_IMAGE_BYTES)
}

/// It has no temperature or top-p, which current models refuse, and the API has no seed.
pub(super) fn write(job: &Job<'_>) -> Value {
    let options = job.prompt.options;
    let default_limit = if job.prompt.streamed { TURN_MAX_TOKENS } else { SIDE_JOB_MAX_TOKENS };
    let max_tokens =
        job.max_tokens().unwrap_or(default_limit.min(job.max_output.unwrap_or(u64::MAX)));
    let tools = job.tools().map(|tool| {
        let schema = value_of(tool.parameters.get());
        json!({"name": tool.name, "description": tool.description, "input_schema": schema})
    });
    let tools: Vec<_> = tools.collect();
    let tool_choice = match options.tool_choice {
        _ if tools.is_empty() => None,
        ToolChoice::Auto => None,
        ToolChoice::None => Some(json!({"type": "none"})),
        ToolChoice::OneOf(_) => Some(json!({"type": "any"})),
    };
    let format = match &options.format {
        Format::Schema(schema) if !job.dialect.has(Quirk::NoJsonSchema) => {
            Some(json!({"type": "json_schema", "schema": value_of(schema.get())}))
        }
        _ => None,
    };
    // A side job is sent once, so writing it to the cache would only cost more.
    let breakpoint = job.prompt.streamed.then(|| json!({"type": "ephemeral"}));
    let system = job.system(format.is_some());
    let messages = messages(job);
    let thinking = thinking(job, max_tokens, &messages);

    let mut body = json!({"model": job.model});
    set(&mut body, "tools", (!tools.is_empty()).then_some(tools));
    if !system.is_empty() {
        // This breakpoint covers the tools and the system prompt, which other chats share.
        let mut block = text_block(&system);
        set(&mut block, "cache_control", breakpoint.clone());
        body["system"] = json!([block]);
    }
    body["messages"] = messages.into();
    body["max_tokens"] = max_tokens.into();
    body["stream"] = job.streams.into();
    // The API moves this one to the last block, so earlier messages never change.
    set(&mut body, "cache_control", breakpoint);
    set(&mut body, "tool_choice", tool_choice);
    set(&mut body, "stop_sequences", (!options.stop.is_empty()).then(|| options.stop.clone()));
    set(&mut body, "thinking", thinking);
    body["output_config"] = json!({"effort": job.thinking});
    set(&mut body["output_config"], "format", format);
    body
}

fn thinking(job: &Job<'_>, max_tokens: u64, messages: &[Value]) -> Option<Value> {
    // The API does not think when a call is forced.
    if matches!(job.prompt.options.tool_choice, ToolChoice::OneOf(_)) {
        return None;
    }
    if !job.dialect.has(Quirk::ThinkingBudget) {
        return Some(json!({"type": "adaptive", "display": "summarized"}));
    }
    let budget = match job.thinking {
        Thinking::Low => return None,
        Thinking::Medium => 4096,
        Thinking::High => 16_000,
    };
    let budget = (max_tokens / 2).min(budget);
    let can_think = budget >= MIN_THINKING_BUDGET && !turn_began_without_thinking(messages);
    can_think.then(|| json!({"type": "enabled", "budget_tokens": budget}))
}

/// With a budget, the API wants a turn's first calls to follow a thinking block. Those that another
/// engine made have none.
fn turn_began_without_thinking(messages: &[Value]) -> bool {
    let first_block = |message: &Value| message["content"][0]["type"].text().to_owned();
    let is_question =
        |message: &Value| message["role"] == "user" && first_block(message) != "tool_result";
    let question = messages.iter().rposition(is_question).unwrap_or_default();
    messages.get(question + 1).is_some_and(|answer| !first_block(answer).ends_with("thinking"))
}

fn messages(job: &Job<'_>) -> Vec<Value> {
    let mut messages: Vec<Value> = Vec::with_capacity(job.prompt.contents.len());
    let mut call_ids = Vec::new();
    for (position, content) in job.contents() {
        let (role, mut blocks): (_, Vec<Value>) = match content {
            Content::User(parts) => {
                ("user", parts.iter().map(|part| user_block(part, job)).collect())
            }
            Content::Model(written) => {
                let blocks = answer_blocks(written, position);
                let calls = blocks.iter().filter(|block| block["type"] == "tool_use");
                call_ids = calls.map(|call| call["id"].clone()).collect();
                ("assistant", blocks)
            }
            Content::Results(results) => {
                let answered = results.iter().zip(&call_ids);
                ("user", answered.map(|(result, id)| result_block(result, id, job)).collect())
            }
        };
        // The API refuses a blank text.
        blocks.retain(|block| block["type"] != "text" || !block["text"].text().trim().is_empty());
        let last = messages.last_mut().filter(|last| last["role"] == role);
        match last.and_then(|last| last["content"].as_array_mut()) {
            Some(earlier) => earlier.extend(blocks),
            None if blocks.is_empty() => {}
            None => messages.push(json!({"role": role, "content": blocks})),
        }
    }
    messages
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn user_block(part: &UserPart, job: &Job<'_>) -> Value {
    match part {
        UserPart::Text(text) => text_block(text),
        UserPart::Media(file) => media_block(file, job),
    }
}

fn media_block(file: &Media, job: &Job<'_>) -> Value {
    let Some(data) = job.media.get(&file.digest) else { return text_block(MEDIA_LEFT_OUT) };
    let kind = if is_pdf(file) { "document" } else { "image" };
    json!({"type": kind, "source": {"type": "base64", "media_type": file.mime, "data": data}})
}

fn answer_blocks(written: &ModelContent, position: usize) -> Vec<Value> {
    let is_own = written.author == Some(AUTHOR);
    let mut blocks = Vec::new();
    for (index, part) in written.parts.iter().enumerate() {
        let view = PartView::of(part);
        let own_block = is_own.then(|| signed::signature_of(part)).flatten();
        match (own_block, view.function_call) {
            (Some(mut block), Some(call)) => {
                signed::restore(&mut block, "/input", value_of(call.arguments()));
                blocks.push(block);
            }
            (Some(mut block), None) => {
                signed::restore(&mut block, "/thinking", view.text.unwrap_or_default());
                blocks.push(block);
            }
            // Another engine's ids may repeat, or have signs that this API refuses.
            (None, Some(call)) => blocks.push(json!({
                "type": "tool_use",
                "id": generated_call_id(position, index),
                "name": call.name,
                "input": value_of(call.arguments()),
            })),
            // A thought without its signature would be refused.
            (None, None) => {
                blocks.extend(view.text.filter(|_| !view.thought).map(|it| text_block(&it)))
            }
        }
    }
    blocks
}

fn result_block(result: &ToolResponse, call_id: &Value, job: &Job<'_>) -> Value {
    let text = result_text(result);
    let text = (!text.trim().is_empty()).then(|| text_block(&text));
    let media = result.media.iter().map(|file| media_block(file, job));
    let content: Vec<_> = text.into_iter().chain(media).collect();
    let mut block = json!({"type": "tool_result", "tool_use_id": call_id, "content": content});
    set(&mut block, "is_error", result.is_error.then_some(true));
    block
}
