//! Shows which calls a model would make for a message, without making them.

use echo_engine::{Call, Content, FunctionCall, NoListener, Prompt};
use echo_shared::{
    draft::Options,
    error::ApiError,
    level::{Level, Thinking},
};

use crate::{Cortex, Scope, catalogue_call, preamble::PreambleKey};

impl Cortex {
    /// Sends `message` behind the standing prompt, as a new chat would, and returns the calls of
    /// the first step. No tool runs. The scope's holder saves the spending.
    pub async fn first_calls(
        &self,
        scope: &Scope,
        level: Level,
        message: &str,
        options: &Options,
    ) -> Result<Vec<FunctionCall>, ApiError> {
        if !scope.models.of(level).takes_tools {
            return Ok(Vec::new());
        }
        let key = PreambleKey {
            window: scope.models.window(level),
            is_for_agent: false,
            only: None,
            taken: Vec::new(),
        };
        let own = self.preambles.get(&self.settings.kernel, self.toolbox(), &key, scope.language);
        let prompt = Prompt {
            system: &[&own.kernel, ""],
            tools: &own.declarations,
            contents: &[Content::user_text(message)],
            slots: &[],
            options,
            streamed: true,
        };
        let call = Call {
            prompt,
            level,
            thinking: Thinking::Low,
            own_credentials: scope.account.secrets.credentials(),
            blobs: &scope.store.blobs(),
            meter: &scope.meter,
        };
        let step = scope.dispatcher.step(call, &mut NoListener).await;
        let step = step.map_err(|failure| failure.fault.explain(scope.language))?;
        Ok(step.content.calls().into_iter().map(catalogue_call::unwrapped).collect())
    }
}
