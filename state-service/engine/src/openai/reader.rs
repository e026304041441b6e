//! Reads chunks, or a whole completion, into one step.

use echo_shared::{
    event::Usage,
    gemini::response::{FunctionCall, PartView},
    openai::response::{self as wire, CallDelta, Received},
    to_raw_json,
};
use serde_json::value::RawValue;

use super::errors;
use crate::{
    Delta, Family, Fault, FaultKind, Listener, Step, Stop,
    step::{PartCollector, StepSize},
    transport::unreadable,
};

const MOST_CALLS: usize = 1024;

#[derive(Default)]
pub(super) struct Reader {
    model: String,
    parts: PartCollector,
    size: StepSize,
    calls: Vec<CallDelta>,
    finish_reason: Option<String>,
    prompt_tokens: u64,
}

impl Reader {
    pub fn new(model: &str) -> Self {
        Self { model: model.to_owned(), ..Self::default() }
    }

    pub async fn read(&mut self, document: &str, listener: &mut dyn Listener) -> Result<(), Fault> {
        if document.trim() == "[DONE]" {
            return Ok(());
        }
        // Older versions of llama.cpp give an error a field of its own.
        if let Some(error) = document.strip_prefix("error:") {
            return Err(errors::classify(None, &serde_json::from_str(error).map_err(unreadable)?));
        }
        let received: Received = serde_json::from_str(document).map_err(unreadable)?;
        if let Some(error) = received.error {
            return Err(errors::classify(None, &error));
        }
        if let Some(model) = received.model {
            self.model = model;
        }
        if let Some(usage) = received.usage.map(Usage::from) {
            self.prompt_tokens = usage.prompt;
            listener.hear(Delta::Used(usage)).await;
        }
        if let Some(choice) = received.choices.into_iter().next() {
            self.read_delta(choice.delta.or(choice.message).unwrap_or_default(), listener).await?;
            let reason = choice.finish_reason.filter(|reason| !reason.is_empty());
            self.finish_reason = reason.or(self.finish_reason.take());
        }
        Ok(())
    }

    async fn read_delta(
        &mut self,
        delta: wire::Delta,
        listener: &mut dyn Listener,
    ) -> Result<(), Fault> {
        if let Some(thought) = delta.reasoning_content.or(delta.reasoning) {
            self.size.add(thought.len())?;
            self.parts.add_text(&thought, true);
            listener.hear(Delta::Thought(&thought)).await;
        }
        if let Some(text) = delta.content {
            self.size.add(text.len())?;
            self.parts.add_text(&text, false);
            listener.hear(Delta::Text(&text)).await;
        }
        for piece in delta.tool_calls {
            self.size
                .add(piece.id.len() + piece.function.name.len() + piece.function.arguments.len())?;
            let is_full = self.calls.len() == MOST_CALLS;
            // Ollama has sent every call under index 0, so a new id also starts a new call.
            let same_index = self.calls.iter_mut().rfind(|call| call.index == piece.index);
            match same_index.filter(|call| piece.id.is_empty() || piece.id == call.id) {
                Some(call) if piece.function.name.is_empty() || piece.index.is_some() => {
                    if call.function.name.is_empty() {
                        call.function.name = piece.function.name;
                    }
                    call.function.arguments += &piece.function.arguments;
                }
                _ if is_full => {
                    return Err(FaultKind::Endless.because("it made over 1,024 calls in one step"));
                }
                _ => self.calls.push(piece),
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Step, Fault> {
        let stop = match self.finish_reason.as_deref() {
            None => return Err(FaultKind::Unavailable.because("the answer was cut before its end")),
            Some("stop" | "tool_calls" | "function_call" | "eos") => Stop::Complete,
            Some("length") => Stop::MaxTokens,
            Some(reason @ "content_filter") => Stop::Filtered(reason.to_owned()),
            Some(reason) => Stop::Incomplete(reason.to_owned()),
        };
        for call in self.calls {
            match call_part(call) {
                Ok(part) => self.parts.add_whole(part),
                Err(fault) if stop == Stop::Complete => return Err(fault),
                // The limit fell inside the call, and half a call is never run.
                Err(_) => {}
            }
        }
        let content = self.parts.finish(Family::OpenAi);
        Ok(Step {
            content,
            model: self.model,
            stop,
            prompt_tokens: self.prompt_tokens,
            grounding: None,
        })
    }
}

fn call_part(CallDelta { id, function, .. }: CallDelta) -> Result<Box<RawValue>, Fault> {
    let arguments = Some(function.arguments.trim()).filter(|text| !text.is_empty()).unwrap_or("{}");
    let args =
        RawValue::from_string(arguments.to_owned()).ok().filter(|_| arguments.starts_with('{'));
    if args.is_none() || function.name.is_empty() {
        let problem = format!(
            "the call to `{}` has no name, or no JSON object as its arguments",
            function.name
        );
        return Err(FaultKind::Malformed.because(problem));
    }
    let call = FunctionCall { name: function.name, args, id: Some(id).filter(|id| !id.is_empty()) };
    Ok(to_raw_json(&PartView { function_call: Some(call), ..PartView::default() }))
}
