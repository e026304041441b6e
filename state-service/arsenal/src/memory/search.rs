//! `search_memory`, and how the model is shown any hit.

use echo_cortex::tool::{Actions, Conduct, Context, Effect, ONLY_INSIDE, Output, Tool, ToolError};
use echo_recall::{Hit, Query, Recall, Scope, Source, memory::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{failed, memories};

const MOST_FOUND: usize = 10;
const MOST_LISTED: u32 = 50;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// Empty to list the highest memories.
    query: String,
}

pub struct SearchMemory(pub Recall);

impl Tool for SearchMemory {
    type Arguments = Arguments;

    const NAME: &'static str = "search_memory";
    const ACTIONS: Actions = ONLY_INSIDE;
    const DESCRIPTION: &'static str =
        "Searches the facts, preferences and lessons kept from all chats.";

    fn conduct(&self, _: &Arguments) -> Conduct {
        Conduct::inside(Effect::Read, "")
    }

    async fn run(
        &self,
        context: &Context,
        Arguments { query }: Arguments,
    ) -> Result<Output, ToolError> {
        let recall = memories(&self.0, context)?;
        let hits = if query.trim().is_empty() {
            let memories = recall.memories(State::Active, MOST_LISTED, 0).await.map_err(failed)?;
            memories.into_iter().map(Hit::from).collect()
        } else {
            let hits = recall
                .search(Query::new(&query, Scope::Memories, MOST_FOUND))
                .await
                .map_err(failed)?;
            recall.mark_used(&hits).await.map_err(failed)?;
            hits
        };
        if hits.is_empty() {
            return Ok(Output::text(
                "No memory matches. Past chats are searched by search_session_context with all_chats.",
            ));
        }
        let mut output = Output::default();
        show(&hits, &mut output);
        Ok(output)
    }
}

/// Writes each hit under its source and place, and tags the output with what it now carries.
pub fn show(hits: &[Hit], output: &mut Output) {
    for Hit { text, created, source, .. } in hits {
        let day = created.strftime("%F");
        let heading = match source {
            Source::Memory { memory, level } => {
                output.tags.push(memory.to_string());
                format!("{memory}, level {level}, {day}")
            }
            Source::File { file, name, first_line, last_line, place } => {
                output.tags.push(file.to_string());
                output.is_outside = true;
                let place = place.as_ref().map(|place| format!("{place}, ")).unwrap_or_default();
                format!("{file} {name:?}, {place}lines {first_line}-{last_line}")
            }
            Source::Message { chat, chat_id, title, position, role, .. } => {
                output.tags.push(chat_id.to_string());
                let (title, role) = (title.as_ref().unwrap_or(chat), <&str>::from(role));
                format!("chat {title:?}, message {position}, {role}, {day}")
            }
            Source::Note { name } => format!("note {name:?}"),
        };
        output.text += &format!("[{heading}]\n{}\n", text.trim());
    }
}
