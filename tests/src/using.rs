//! One call of one tool, as the model would make it.

use serde_json::Value;

use crate::{Ask, Echo, Gemini, gemini, user};

impl Echo {
    /// What the model is told, in a chat of its own. An empty `who` is the owner.
    pub async fn use_tool_as(
        &self,
        gemini: &Gemini,
        who: &str,
        tool: &str,
        arguments: Value,
    ) -> String {
        gemini.script([gemini::call(tool, arguments)]);
        let chat = format!("chat-{}", gemini.requests().len());
        let answer = self.send(&Ask::new([user("Go")]).by(who).in_chat(&chat)).await;
        gemini
            .last()
            .results()
            .pop()
            .unwrap_or_else(|| panic!("the call did not run: {}", answer.raw))
    }
}
