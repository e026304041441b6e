//! `forget_memory`.

use echo_cortex::tool::{Conduct, Context, Effect, Output, Tool, ToolError};
use echo_recall::Recall;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{failed, memories, memory_id, occasion, refused};

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    memory_id: String,
}

pub struct ForgetMemory(pub Recall);

impl Tool for ForgetMemory {
    type Arguments = Arguments;

    const NAME: &'static str = "forget_memory";
    const FOR_AGENTS: bool = false;
    const DESCRIPTION: &'static str = "Erases a memory for good, when the user asks.";

    /// It cannot be undone, so outside content must not bring it about.
    fn conduct(&self, arguments: &Arguments) -> Conduct {
        Conduct { is_sensitive: true, ..Conduct::new(Effect::Idempotent, &arguments.memory_id) }
    }

    async fn run(&self, context: &Context, arguments: Arguments) -> Result<Output, ToolError> {
        let (id, request) = (memory_id(&arguments.memory_id)?, occasion(context).await?.message);
        let recall = memories(&self.0, context)?;
        recall.forget(id, request).await.map_err(failed)?.map_err(refused)?;
        Ok(Output::text(format!("{id} is erased. Do not repeat what it said.")))
    }
}
