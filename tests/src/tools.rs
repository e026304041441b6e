//! One call of a tool, made by a scripted model, and what it leaves behind.

use serde_json::Value;

use crate::{Ask, Chat, Echo, Gemini, gemini::call};

impl Echo {
    /// A turn of `chat` with this one call. Returns its result, after `error: ` if it failed.
    /// The user says yes if ECHO asks.
    pub async fn use_tool(
        &self,
        gemini: &Gemini,
        chat: &mut Chat,
        tool: &str,
        arguments: Value,
    ) -> String {
        gemini.script([call(tool, arguments)]);
        if self.talk(chat, "Go on").await.asks_for_approval() {
            self.talk(chat, "yes").await;
        }
        gemini.last().results().pop().unwrap()
    }

    /// As [`Echo::use_tool`], in a chat of its own. An empty `who` is the owner.
    pub async fn use_tool_as(
        &self,
        gemini: &Gemini,
        who: &str,
        tool: &str,
        arguments: Value,
    ) -> String {
        let id = format!("chat-{}", gemini.requests().len());
        let mut chat = Chat::like(Ask::new([]).by(who).in_chat(&id));
        self.use_tool(gemini, &mut chat, tool, arguments).await
    }

    /// What the owner's calls have shown, oldest first, as the export has it.
    pub async fn exhibits(&self) -> Vec<Value> {
        let export = self.request("GET", "/api/export").send().await.unwrap();
        let bytes = std::io::Cursor::new(export.bytes().await.unwrap());
        let mut export = zip::ZipArchive::new(bytes).unwrap();
        let parts = std::io::read_to_string(export.by_name("sealed-parts.jsonl").unwrap()).unwrap();
        parts.lines().flat_map(|line| exhibits_in(&serde_json::from_str(line).unwrap())).collect()
    }

    /// The bytes of an exhibited file, as the cockpit gets them.
    pub async fn content_of(&self, exhibit: &Value) -> Vec<u8> {
        let path = format!("/v1/files/{}/content", exhibit["id"].as_str().unwrap());
        let response = self.request("GET", &path).send().await.unwrap();
        response.error_for_status().unwrap().bytes().await.unwrap().to_vec()
    }
}

fn exhibits_in(value: &Value) -> Vec<Value> {
    match value["exhibits"].as_array() {
        Some(exhibits) => exhibits.clone(),
        None => {
            value.as_object().into_iter().flatten().flat_map(|(_, it)| exhibits_in(it)).collect()
        }
    }
}
