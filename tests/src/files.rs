//! Uploads, and messages that name them.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::Echo;

const BOUNDARY: &str = "a-boundary-that-no-file-holds";

impl Echo {
    /// A request to `/v1/files`, which can still be given headers.
    pub fn uploading(&self, name: &str, bytes: &[u8]) -> RequestBuilder {
        upload_form(self.request("POST", "/v1/files"), name, bytes)
    }

    pub fn uploading_for(&self, purpose: &str, name: &str, bytes: &[u8]) -> RequestBuilder {
        form_for(purpose, self.request("POST", "/v1/files"), name, bytes)
    }

    /// Returns the file's id.
    pub async fn upload(&self, name: &str, bytes: &[u8]) -> String {
        let file: Value = self.uploading(name, bytes).send().await.unwrap().json().await.unwrap();
        file["id"].as_str().unwrap_or_else(|| panic!("{file}")).to_owned()
    }
}

pub fn upload_form(request: RequestBuilder, name: &str, bytes: &[u8]) -> RequestBuilder {
    form_for("assistants", request, name, bytes)
}

fn form_for(purpose: &str, request: RequestBuilder, name: &str, bytes: &[u8]) -> RequestBuilder {
    let field = format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=");
    let head = format!("{field}\"file\"; filename=\"{name}\"\r\n\r\n");
    let tail = format!("\r\n{field}\"purpose\"\r\n\r\n{purpose}\r\n--{BOUNDARY}--\r\n");
    request
        .header("content-type", format!("multipart/form-data; boundary={BOUNDARY}"))
        .body([head.as_bytes(), bytes, tail.as_bytes()].concat())
}

pub fn cite(text: &str, file_id: &str) -> Value {
    let file = json!({"type": "file", "file": {"file_id": file_id}});
    json!({"role": "user", "content": [{"type": "text", "text": text}, file]})
}

/// About 400 KB, with `needle` as line 5,001.
pub fn long_report(needle: &str) -> String {
    let line = |number| match number {
        5_001 => format!("{needle}\n"),
        _ => format!("Line {number} of the yearly report, of no interest at all.\n"),
    };
    (1..=8_000).map(line).collect()
}
