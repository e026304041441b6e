//! Importing chats.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode},
};
use echo_cortex::imported_shadow;
use echo_recall::import::{Upload, parse};
use echo_shared::{error::ApiError, say};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes,
    auth::Caller,
    error::Result,
    extract::{Speaks, read_with},
};
use crate::app::App;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(import_chats))
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum Imported {
    One { id: String },
    WithoutVectors { id: String, warning: String },
    Many { ids: Vec<String> },
}

/// Import a chat, or an export file of ECHO, ChatGPT or Open WebUI
///
/// One chat is `{"title", "messages": [{"role", "content", "created"?}]}`, and is answered once it
/// is fully indexed. The chats of an export get their vectors in the background.
#[utoipa::path(
    post,
    path = "/api/chats",
    request_body = Object,
    responses((status = OK, body = Imported), (status = ACCEPTED, body = Imported))
)]
async fn import_chats(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
    Speaks(language): Speaks,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Json<Imported>)> {
    let masker = app.cortex.masker(store.user()).await?;
    let upload = read_with(headers, body, move |_, json| {
        let mut upload = parse(json).map_err(|problem| {
            let problem = echo_shared::abridge(&problem, 300);
            let message = say!(language,
                en: "The chats cannot be read: {problem}. Send a title and messages, ECHO's chats.jsonl, ChatGPT's conversations.json (unzipped), or Open WebUI's export.",
                fr: "Les discussions sont illisibles : {problem}. Envoyez un titre et des messages, le chats.jsonl d'ECHO, le conversations.json de ChatGPT (décompressé) ou l'export d'Open WebUI.");
            ApiError::new(400, "invalid_request", message)
        })?;
        upload.mask(&masker);
        Ok(upload)
    });
    let recall = app.recall.of(&store);
    match upload.await? {
        Upload::One(chat) => {
            let id = recall.import(chat, imported_shadow).await?;
            let Err(cause) = recall.embed_turns().await else {
                return Ok((StatusCode::OK, Json(Imported::One { id })));
            };
            let warning = say!(language,
                en: "The chat is imported, and is found by its words alone for now: {cause}",
                fr: "La discussion est importée, et n'est pour l'instant trouvée que par ses mots : {cause}");
            Ok((StatusCode::ACCEPTED, Json(Imported::WithoutVectors { id, warning })))
        }
        Upload::Many(chats) => {
            let mut ids = Vec::new();
            for chat in chats {
                ids.push(recall.import(chat, imported_shadow).await?);
            }
            Ok((StatusCode::OK, Json(Imported::Many { ids })))
        }
    }
}
