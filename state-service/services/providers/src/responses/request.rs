//! Writes a prompt as a request to `/v1/responses`.

use echo_engine::{Content, Media, ModelContent, PartView, ProviderId, UserPart};
use echo_shared::{
    draft::{Format, ToolChoice},
    json::value_of,
};
use serde_json::{Value, json};

use crate::{
    adapter::{Job, Lenient, generated_call_id, is_common_image, is_pdf, result_text, set},
    signed,
    transport::MEDIA_LEFT_OUT,
};

pub(crate) const AUTHOR: ProviderId = ProviderId::new("responses");
const MIN_OUTPUT_TOKENS: u64 = 16;

pub(super) fn can_send(file: &Media) -> bool {
    is_common_image(file) || is_pdf(file)
}

/// The API has no stop sequences and no seed.
pub(super) fn write(job: &Job<'_>) -> Value {
    let options = job.prompt.options;
    // Strict mode, the default, would make every optional argument a required one.
    let tools = job.tools().map(|tool| {
        json!({
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": value_of(tool.parameters.get()),
            "strict": false,
        })
    });
    let tools: Vec<_> = tools.collect();
    let tool_choice = match options.tool_choice {
        _ if tools.is_empty() => None,
        ToolChoice::Auto => None,
        ToolChoice::None => Some("none"),
        ToolChoice::OneOf(_) => Some("required"),
    };
    let format = match &options.format {
        Format::Text => None,
        Format::Json => Some(json!({"type": "json_object"})),
        Format::Schema(schema) => {
            let schema = value_of(schema.get());
            Some(
                json!({"type": "json_schema", "name": "answer", "schema": schema, "strict": false}),
            )
        }
    };
    let mut reasoning = json!({"effort": job.thinking});
    set(&mut reasoning, "summary", job.prompt.streamed.then_some("auto"));

    let mut body = json!({"model": job.model});
    set(&mut body, "tools", (!tools.is_empty()).then_some(tools));
    body["input"] = input(job).into();
    body["stream"] = job.streams.into();
    body["store"] = false.into();
    body["include"] = json!(["reasoning.encrypted_content"]);
    body["reasoning"] = reasoning;
    set(&mut body, "tool_choice", tool_choice);
    set(&mut body, "max_output_tokens", job.max_tokens().map(|limit| limit.max(MIN_OUTPUT_TOKENS)));
    set(&mut body, "temperature", options.temperature);
    set(&mut body, "top_p", options.top_p);
    set(&mut body, "text", format.map(|format| json!({"format": format})));
    body
}

fn input(job: &Job<'_>) -> Vec<Value> {
    let mut items = Vec::with_capacity(job.prompt.contents.len() + 1);
    // JSON mode is refused unless an input message has the word "JSON". `instructions` do not count.
    let system = job.system(!matches!(job.prompt.options.format, Format::Json));
    if !system.is_empty() {
        items.push(message("system", system));
    }
    let mut call_ids = Vec::new();
    for (position, content) in job.contents() {
        match content {
            Content::User(parts) if parts.is_empty() => {}
            Content::User(parts) => {
                let parts = parts.iter().map(|part| match part {
                    UserPart::Text(text) => text_part(text),
                    UserPart::Media(file) => media_part(file, job),
                });
                items.push(message("user", parts.collect::<Value>()));
            }
            Content::Model(written) => {
                let answer = answer_items(written, position);
                let calls = answer.iter().filter(|item| item["type"] == "function_call");
                call_ids = calls.map(|call| call["call_id"].clone()).collect();
                items.extend(answer);
            }
            Content::Results(results) => {
                for (result, id) in results.iter().zip(&call_ids) {
                    let text = result_text(result);
                    items.push(
                        json!({"type": "function_call_output", "call_id": id, "output": text}),
                    );
                }
                let media: Vec<_> = content.media().map(|file| media_part(file, job)).collect();
                if !media.is_empty() {
                    items.push(message("user", media));
                }
            }
        }
    }
    items
}

fn message(role: &str, content: impl Into<Value>) -> Value {
    json!({"type": "message", "role": role, "content": content.into()})
}

fn text_part(text: &str) -> Value {
    json!({"type": "input_text", "text": text})
}

fn media_part(file: &Media, job: &Job<'_>) -> Value {
    match job.data_url(file) {
        None => text_part(MEDIA_LEFT_OUT),
        Some(url) if is_pdf(file) => {
            json!({"type": "input_file", "filename": "document.pdf", "file_data": url})
        }
        Some(url) => json!({"type": "input_image", "image_url": url, "detail": "auto"}),
    }
}

fn answer_items(written: &ModelContent, position: usize) -> Vec<Value> {
    let is_own = written.author == Some(AUTHOR);
    let mut items = Vec::new();
    for (index, part) in written.parts.iter().enumerate() {
        let view = PartView::of(part);
        let own_item = is_own.then(|| signed::signature_of(part)).flatten();
        match (own_item, view.function_call) {
            (Some(mut item), Some(call)) => {
                signed::restore(&mut item, "/arguments", call.arguments());
                items.push(item);
            }
            (Some(item), None) if view.thought => {
                items.extend(Some(item).filter(is_self_contained))
            }
            (Some(mut item), None) => {
                signed::restore(&mut item, "/content/0/text", view.text.unwrap_or_default());
                items.push(item);
            }
            (None, Some(call)) => items.push(json!({
                "type": "function_call",
                "call_id": generated_call_id(position, index),
                "name": call.name,
                "arguments": call.arguments(),
            })),
            (None, None) => {
                let text = view.text.filter(|text| !view.thought && !text.is_empty());
                items.extend(text.map(|text| message("assistant", text)));
            }
        }
    }
    // The API refuses reasoning that leads to nothing, as when the token limit cut it.
    while items.pop_if(|item| item["type"] == "reasoning").is_some() {}
    items
}

/// The server stores nothing, so it cannot look a reasoning item up by its id.
fn is_self_contained(item: &Value) -> bool {
    !item["encrypted_content"].text().is_empty() || !item["content"].items().is_empty()
}
