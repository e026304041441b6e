//! One call of a tool, made by a scripted model, and what it leaves behind.

use std::path::Path;

use serde_json::Value;

use crate::{Chat, Echo, Gemini, gemini::call};

impl Echo {
    /// A turn of `chat` with this one call. Returns its result, after `error: ` if it failed.
    pub async fn use_tool(
        &self,
        gemini: &Gemini,
        chat: &mut Chat,
        tool: &str,
        arguments: Value,
    ) -> String {
        gemini.script([call(tool, arguments)]);
        self.talk(chat, "Go on").await;
        gemini.last().results().pop().unwrap()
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

    /// The ids of the processes under this `echod` that have `word` on their command line.
    pub fn processes_with(&self, word: &str) -> Vec<u32> {
        let is_ours = |id: &u32| {
            std::iter::successors(Some(*id), |id| parent_of(*id)).any(|id| id == self.process_id())
        };
        let all = std::fs::read_dir("/proc").unwrap().flatten();
        let ids = all.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        ids.filter(|id| of_process(*id, "cmdline").contains(word)).filter(is_ours).collect()
    }
}

/// Whether the process has ended, be it still waiting for its parent to notice.
pub fn has_ended(process: u32) -> bool {
    of_process(process, "cmdline").is_empty()
}

fn of_process(id: u32, file: &str) -> String {
    let bytes = std::fs::read(Path::new("/proc").join(id.to_string()).join(file));
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

fn parent_of(id: u32) -> Option<u32> {
    of_process(id, "stat").rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
}

fn exhibits_in(value: &Value) -> Vec<Value> {
    match value["exhibits"].as_array() {
        Some(exhibits) => exhibits.clone(),
        None => {
            value.as_object().into_iter().flatten().flat_map(|(_, it)| exhibits_in(it)).collect()
        }
    }
}
