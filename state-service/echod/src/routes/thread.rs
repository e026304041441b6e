//! A chat as the cockpit shows it: its messages step by step, its files, and what to say next.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, State},
};
use echo_cortex::{
    inspect::{self, Told},
    narration::{AttachedFile, Step},
};
use echo_store::{ChatId, Space, files::StoredFile};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes,
    auth::Caller,
    chats::{ChatSummary, find_chat},
    error::Result,
    extract::{JsonBody, Speaks, parse_id},
    usage::ModelUsage,
};
use crate::app::App;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_thread))
        .routes(routes!(list_chat_files))
        .routes(routes!(suggest))
}

#[derive(Serialize, ToSchema)]
struct Thread {
    #[serde(flatten)]
    summary: ChatSummary,
    /// Of every branch, the oldest first, without the answer that is being written.
    messages: Vec<ThreadMessage>,
}

#[derive(Serialize, ToSchema)]
struct ThreadMessage {
    id: String,
    parent: Option<String>,
    /// `user`, `assistant` or `tool`.
    role: &'static str,
    /// `given` by the client, or an answer that is `whole`, `waiting` for a reply, or `cut`.
    status: &'static str,
    turn: u32,
    /// Unix seconds.
    created: i64,
    content: String,
    files: Vec<AttachedFile>,
    /// Of an answer.
    steps: Vec<Step>,
    /// Why an answer was cut, unless it was stopped.
    error: Option<String>,
    usage: Vec<ModelUsage>,
}

pub fn attached(file: StoredFile) -> AttachedFile {
    AttachedFile { id: file.id.to_string(), name: file.name, mime: file.mime, size: file.size }
}

/// Show a chat's tree of messages, with the thoughts, calls and results of each answer
#[utoipa::path(get, path = "/api/chats/{id}/thread", responses((status = OK, body = Thread)))]
async fn get_thread(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
    Path(id): Path<String>,
) -> Result<Json<Thread>> {
    // Asked first: a turn that ends in between is then either in the thread or said to be running.
    let running = app.cortex.live().of(store.user(), &id).is_some();
    let (chat, masker) = (find_chat(&store, id).await?, app.cortex.masker(store.user()).await?);
    let thread = store.read(move |space| {
        let told = inspect::thread(space, chat.id, &masker)?;
        let messages = told.into_iter().map(|told| message(space, chat.id, told));
        let messages = messages.collect::<echo_store::Result<_>>()?;
        Ok(Thread { summary: ChatSummary::read(space, chat, running)?, messages })
    });
    Ok(Json(thread.await?))
}

fn message(space: Space<'_>, chat: ChatId, told: Told) -> echo_store::Result<ThreadMessage> {
    let Told { header, content, files, steps } = told;
    let mut attachments = Vec::new();
    for file in files {
        attachments.extend(space.files_of_chat(chat, Some(file))?.into_iter().map(attached));
    }
    Ok(ThreadMessage {
        id: header.id.to_string(),
        parent: header.parent.map(|parent| parent.to_string()),
        role: header.role.into(),
        status: header.status.into(),
        turn: header.turn,
        created: header.created.as_second(),
        content,
        files: attachments,
        steps,
        error: space.ending(header.id)?.and_then(|ending| ending.error),
        usage: space.spending_of_turn(header.id)?.into_iter().map(Into::into).collect(),
    })
}

#[derive(Serialize, ToSchema)]
struct ChatFiles {
    files: Vec<AttachedFile>,
}

/// List the chat's registry: what was attached to it and what its tools made, the newest first
#[utoipa::path(get, path = "/api/chats/{id}/files", responses((status = OK, body = ChatFiles)))]
async fn list_chat_files(Caller(store): Caller, Path(id): Path<String>) -> Result<Json<ChatFiles>> {
    let chat = find_chat(&store, id).await?.id;
    let files = store.read(move |space| space.files_of_chat(chat, None)).await?;
    Ok(Json(ChatFiles { files: files.into_iter().map(attached).collect() }))
}

#[derive(Deserialize, ToSchema)]
struct SuggestionRequest {
    /// The answer to follow up on.
    message: String,
}

#[derive(Serialize, ToSchema)]
struct Suggestions {
    suggestions: Vec<String>,
}

/// Have the light model suggest up to three next messages
#[utoipa::path(post, path = "/api/chats/{id}/suggestions", request_body = SuggestionRequest, responses((status = OK, body = Suggestions)))]
async fn suggest(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
    Path(id): Path<String>,
    Speaks(language): Speaks,
    JsonBody(request): JsonBody<SuggestionRequest>,
) -> Result<Json<Suggestions>> {
    let (answer, chat) = (parse_id("message", &request.message)?, find_chat(&store, id).await?);
    app.rate_limit.admit(store.user(), store.world().now(), language)?;
    Ok(Json(Suggestions { suggestions: app.cortex.suggest(&store, chat, answer).await? }))
}
