//! A front end's side requests go straight to ZEPHYR: no Kernel, no tools, no shadow.

use echo_shared::{
    aec::neutralise,
    event::{Finish, Outcome, TurnEvent},
    gemini::{
        KEY_HEADER, generate_url,
        request::{Content, GenerationConfig, Part, Request, Speaker},
        response::{PartView, Response},
    },
    language::Language,
    mask::Masker,
    openai::request::{ChatMessage, ChatRequest, ChatRole, Content as ChatContent},
    task::Task,
    to_json,
};
use http::header::CONTENT_TYPE;

use crate::{Host, inlet::text_of};

/// Open WebUI's tasks, by name and by how their default prompt goes on after `### Task:`.
const JSON_TASKS: [(&str, &str); 6] = [
    ("title_generation", "Generate a concise"),
    ("follow_up_generation", "Predict 3-5"),
    ("tags_generation", "Generate 1-3 broad tags"),
    ("query_generation", "Analyze the chat history"),
    ("autocomplete_generation", "You are an autocompletion"),
    ("image_prompt_generation", "Generate a detailed prompt"),
];

/// The task that this request is, if it is one. `named` is the `X-Echo-Task` header.
pub(crate) fn recognise(
    request: &ChatRequest,
    named: Option<&str>,
    language: Option<Language>,
) -> Option<Task> {
    let wants_json = match named {
        Some(name) => name == "function_calling" || JSON_TASKS.iter().any(|task| task.0 == name),
        None if reads_like_a_task(request) => true,
        None => return None,
    };
    let texts: Vec<_> = request.messages.iter().map(|message| text_of(&message.content)).collect();
    let prompt = neutralise(&Masker::default().mask(&texts.join("\n\n"))).into_owned();
    Some(Task { prompt, wants_json, language })
}

fn reads_like_a_task(request: &ChatRequest) -> bool {
    let mut spoken = request.messages.iter().filter(|message| message.role != ChatRole::System);
    let (Some(ChatMessage { role: ChatRole::User, content: ChatContent::Text(text), .. }), None) =
        (spoken.next(), spoken.next())
    else {
        return false;
    };
    let Some(instruction) = text.strip_prefix("### Task:\n").filter(|_| !request.stream) else {
        return false;
    };
    // An administrator may have reworded the prompt, but it still ends on the history.
    JSON_TASKS.iter().any(|task| instruction.starts_with(task.1))
        || instruction.trim_end().ends_with("</chat_history>")
}

/// Asks Gemini from the edge. `None` leaves the task to the state service, which has every
/// credential and the cascade.
pub(crate) async fn answer(host: &impl Host, task: &Task) -> Option<[TurnEvent; 2]> {
    let engine = host.direct_engine()?;
    let options = task.options();
    let prompt = Content { role: Some(Speaker::User), parts: vec![Part::Text(&task.prompt)] };
    let body = Request::new(vec![prompt], GenerationConfig::new(&options, Task::THINKING, false));
    let request = http::Request::post(generate_url(&engine.base_url, &engine.model, false))
        .header(CONTENT_TYPE, "application/json")
        .header(KEY_HEADER, engine.key.expose())
        .body(to_json(&body))
        .ok()?;

    let response: Response = serde_json::from_str(&host.post(request).await?).ok()?;
    let candidate = response.candidates.first()?;
    let parts = candidate.content.parts.iter();
    let text: String = parts.filter_map(|part| PartView::of(part).answer()).collect();
    if text.is_empty() || candidate.finish_reason.as_deref() != Some("STOP") {
        return None;
    }
    let usage = response.usage_metadata.unwrap_or_default().into();
    let outcome = Outcome { finish: Finish::Stop, calls: Vec::new(), usage };
    Some([TurnEvent::Text(text), TurnEvent::Done(outcome)])
}
