//! ECHO's tools, one folder per pillar, and the outbound guard that they share.

pub mod automation;
pub mod files;
pub mod memory;
pub mod net;
pub mod planning;
pub mod push;

use echo_cortex::tool::{Context, ToolError};
use echo_store::ChatId;

/// A call is journaled before it runs, so its chat is in the store.
fn chat(context: &Context) -> Result<ChatId, ToolError> {
    context.scope.chat().ok_or_else(|| ToolError::new("This tool works only inside a chat."))
}
