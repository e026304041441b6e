//! Memory: what lasts from one chat to the next, and what can be looked up in this one.

mod briefer;
mod forget;
mod save;
mod search;
mod session;

pub use briefer::MemoryBriefer;
use echo_cortex::tool::{Context, Exhibit, Output, ToolError};
use echo_recall::{
    MemoryId, Recall, RecallError, UserRecall,
    memory::{Memory, Occasion, Refusal, State, saved_tag},
};
use echo_shared::language::Language;
pub use forget::ForgetMemory;
pub use save::{SaveMemory, UpdateMetaArtifact};
pub use search::{SearchMemory, show as show_hits};
pub use session::{SaveSessionContext, SearchSessionContext};

use crate::chat;

/// The tools stay declared for a caller without memory, so that a chat's prefix holds.
fn memories(recall: &Recall, context: &Context) -> Result<UserRecall, ToolError> {
    if context.scope.setting().without_memory {
        return Err(ToolError::new("Long-term memory is off for this caller. Go on without it."));
    }
    Ok(recall.of(context.scope.store()))
}

/// What the model is told of a memory that it could only propose.
pub fn proposed(Memory { id, state, .. }: &Memory) -> Output {
    let tags = vec![id.to_string(), saved_tag(*id)];
    if *state != State::Proposed {
        return Output { tags, ..Output::text(format!("It is known already, as {id}.")) };
    }
    let text = "Not kept yet: you have read outside content, so this is only proposed. \
                Tell the user that they can keep it in the cockpit's Memory panel.";
    let exhibits = vec![Exhibit::View { view: "proposal".into(), id: id.to_string() }];
    Output { tags, exhibits, ..Output::text(text) }
}

fn failed(error: RecallError) -> ToolError {
    match error {
        RecallError::Store(error) => error.into(),
        other => ToolError(other.to_string()),
    }
}

fn refused(refusal: Refusal) -> ToolError {
    ToolError(refusal.explain(Language::English))
}

fn memory_id(id: &str) -> Result<MemoryId, ToolError> {
    id.trim().parse().map_err(|problem| ToolError(format!("Unknown memory: {problem}.")))
}

async fn occasion(context: &Context) -> Result<Occasion, ToolError> {
    let chat = chat(context)?;
    Ok(context.scope.store().read(move |space| Occasion::of_tool(space, chat)).await?)
}
