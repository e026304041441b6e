//! Writes events in OpenAI's format.

use echo_shared::{
    draft::ClientCall,
    event::{Finish, Outcome, TurnEvent},
    openai::response::{CallDelta, Choice, Completion, Delta, UiEvent},
    to_json,
};

use super::Style;

pub(super) struct Writer {
    id: String,
    style: Style,
    /// Given once, with the first delta.
    role: Option<&'static str>,
}

impl Writer {
    pub fn new(style: Style, request_id: &str) -> Self {
        Self { id: format!("chatcmpl-{request_id}"), style, role: Some("assistant") }
    }

    /// The lines of a stream for one event, if this client gets any.
    pub fn chunk(&mut self, event: TurnEvent) -> Option<String> {
        match event {
            TurnEvent::Accepted { .. } => None,
            TurnEvent::Heartbeat => Some(": heartbeat\n\n".to_owned()),
            TurnEvent::Text(text) => {
                Some(self.delta(Delta { content: Some(text), ..Delta::default() }, None))
            }
            TurnEvent::Thought(text) => {
                Some(self.delta(Delta { reasoning_content: Some(text), ..Delta::default() }, None))
            }
            TurnEvent::Status { text, done } => self.style.includes_events.then(|| {
                let event = Some(UiEvent::Status { description: text, done });
                frame(&to_json(&Completion { event, ..self.envelope() }))
            }),
            TurnEvent::Done(outcome) => Some(self.ending(outcome)),
            TurnEvent::Failed(error) => Some(frame(&error.to_json())),
        }
    }

    /// The body of a reply that is not streamed.
    pub fn whole(&self, text: String, thoughts: String, outcome: Outcome) -> String {
        let message = Delta {
            role: self.role,
            content: Some(text),
            reasoning_content: Some(thoughts).filter(|thoughts| !thoughts.is_empty()),
            tool_calls: outcome
                .calls
                .into_iter()
                .map(|call| CallDelta::whole(None, call))
                .collect(),
            ..Delta::default()
        };
        let choice = Choice {
            index: 0,
            delta: None,
            message: Some(message),
            finish_reason: Some(outcome.finish),
        };
        to_json(&Completion {
            object: "chat.completion",
            choices: vec![choice],
            usage: Some(outcome.usage.into()),
            ..self.envelope()
        })
    }

    fn ending(&mut self, Outcome { finish, calls, usage }: Outcome) -> String {
        let mut lines = String::new();
        if !calls.is_empty() {
            let numbered = |(index, call): (usize, ClientCall)| CallDelta::whole(Some(index), call);
            let tool_calls = calls.into_iter().enumerate().map(numbered).collect();
            lines += &self.delta(Delta { tool_calls, ..Delta::default() }, None);
        }
        lines += &self.delta(Delta::default(), Some(finish));
        if self.style.includes_usage {
            lines += &frame(&to_json(&Completion { usage: Some(usage.into()), ..self.envelope() }));
        }
        lines + &frame("[DONE]")
    }

    fn delta(&mut self, delta: Delta, finish_reason: Option<Finish>) -> String {
        let delta = Some(Delta { role: self.role.take(), ..delta });
        let choices = vec![Choice { index: 0, delta, message: None, finish_reason }];
        frame(&to_json(&Completion { choices, ..self.envelope() }))
    }

    fn envelope(&self) -> Completion<'_> {
        Completion {
            id: &self.id,
            object: "chat.completion.chunk",
            created: self.style.created,
            model: self.style.model.name(),
            choices: Vec::new(),
            usage: None,
            event: None,
        }
    }
}

fn frame(data: &str) -> String {
    format!("data: {data}\n\n")
}
