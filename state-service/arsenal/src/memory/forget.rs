//! `forget_memory`.

use echo_cortex::Scope;
use echo_cortex::tool::{Actions, Class, Conduct, Context, Effect, Output, Row, Tool, ToolError};
use echo_recall::Recall;
use echo_shared::words;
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
    const ACTIONS: Actions = &[("", &[Row::Destructive])];
    const FOR_AGENTS: bool = false;
    const DESCRIPTION: &'static str = "Erases a memory for good, when the user asks.";

    fn conduct(&self, arguments: &Arguments) -> Conduct {
        Conduct::new(Class::Destructive, Effect::Idempotent, &arguments.memory_id)
            .doing(words!(en: "erase one of your memories for good", fr: "effacer définitivement un de vos souvenirs"))
    }

    async fn refine(
        &self,
        scope: &Scope,
        arguments: &Arguments,
        mut conduct: Conduct,
    ) -> Result<Conduct, ToolError> {
        if scope.setting().without_memory {
            return Ok(conduct);
        }
        let id = memory_id(&arguments.memory_id)?;
        let memory = scope.store().read(move |space| echo_recall::memory::load(space, id)).await?;
        conduct.wording.tags.push(id.to_string());
        Ok(conduct
            .showing(words!(en: "The memory", fr: "Le souvenir"), memory.map(|memory| memory.text)))
    }

    async fn run(&self, context: &Context, arguments: Arguments) -> Result<Output, ToolError> {
        let (id, request) = (memory_id(&arguments.memory_id)?, occasion(context).await?.message);
        let recall = memories(&self.0, context)?;
        recall.forget(id, request).await.map_err(failed)?.map_err(refused)?;
        Ok(Output::text(format!("{id} is erased. Do not repeat what it said.")))
    }
}
