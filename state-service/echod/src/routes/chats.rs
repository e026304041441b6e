//! Chats: reading them, compacting one, and queueing an event for it.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
};
use echo_cortex::Compacted;
use echo_shared::error::ApiError;
use echo_store::{
    UserStore,
    chats::Chat,
    events::{Event, EventKind},
    messages::Header,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, auth::Caller, error::Result, extract::JsonBody, usage::ModelUsage};
use crate::app::App;

const PAGE: u32 = 100;
const MAX_EVENT_BYTES: usize = 16 << 10;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_chats))
        .routes(routes!(get_chat))
        .routes(routes!(compact_chat))
        .routes(routes!(queue_event))
}

pub async fn find_chat(store: &UserStore, name: String) -> Result<Chat> {
    let missing = || ApiError::not_found("There is no such chat. GET /api/chats lists them.");
    Ok(store.read(move |space| space.chat_named(&name)).await?.ok_or_else(missing)?)
}

#[derive(Serialize, ToSchema)]
struct ChatSummary {
    /// What `X-Echo-Chat` takes.
    id: String,
    title: Option<String>,
    /// Unix seconds.
    created: i64,
    updated: i64,
}

impl From<Chat> for ChatSummary {
    fn from(chat: Chat) -> Self {
        Self {
            id: chat.name,
            title: chat.title,
            created: chat.created.as_second(),
            updated: chat.updated.as_second(),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Chats {
    chats: Vec<ChatSummary>,
}

#[derive(Deserialize, IntoParams)]
struct Offset {
    /// How many to skip.
    offset: Option<u32>,
}

/// List chats, the most recently used first, 100 at a time
#[utoipa::path(get, path = "/api/chats", params(Offset), responses((status = OK, body = Chats)))]
async fn list_chats(Caller(store): Caller, Query(page): Query<Offset>) -> Result<Json<Chats>> {
    let chats = store.read(move |space| space.chats(PAGE, page.offset.unwrap_or(0))).await?;
    Ok(Json(Chats { chats: chats.into_iter().map(Into::into).collect() }))
}

#[derive(Serialize, ToSchema)]
struct MessageView {
    id: String,
    parent: Option<String>,
    /// `user`, `assistant` or `tool`.
    role: &'static str,
    /// `given` by the client, or an answer that is `open`, `whole`, `waiting` for a reply, or `cut`.
    status: &'static str,
    turn: u32,
    content: String,
    /// Unix seconds.
    created: i64,
    /// What the turn used, by model.
    usage: Vec<ModelUsage>,
}

#[derive(Serialize, ToSchema)]
struct ChatView {
    #[serde(flatten)]
    summary: ChatSummary,
    /// Of every branch, the oldest first.
    messages: Vec<MessageView>,
}

/// Show a chat's tree of messages
#[utoipa::path(get, path = "/api/chats/{id}", responses((status = OK, body = ChatView)))]
async fn get_chat(Caller(store): Caller, Path(id): Path<String>) -> Result<Json<ChatView>> {
    let chat = find_chat(&store, id).await?;
    let view = store.read(move |space| {
        let view = |header: Header| {
            Ok(MessageView {
                id: header.id.to_string(),
                parent: header.parent.map(|parent| parent.to_string()),
                role: header.role.into(),
                status: header.status.into(),
                turn: header.turn,
                content: space.visible_text(header.id)?,
                created: header.created.as_second(),
                usage: space.spending_of_turn(header.id)?.into_iter().map(Into::into).collect(),
            })
        };
        let messages =
            space.headers(chat.id)?.into_iter().map(view).collect::<echo_store::Result<_>>()?;
        Ok(ChatView { summary: chat.into(), messages })
    });
    Ok(Json(view.await?))
}

#[derive(Serialize, ToSchema)]
struct Compaction {
    /// The turns that the checkpoint stands for.
    turns: u32,
    /// Estimates, of the history alone.
    tokens_before: u64,
    tokens_after: u64,
    checkpoint: String,
}

/// Sum up the start of the chat's newest branch into a checkpoint
#[utoipa::path(post, path = "/api/chats/{id}/compact", responses((status = OK, body = Compaction)))]
async fn compact_chat(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
    Path(id): Path<String>,
) -> Result<Json<Compaction>> {
    let chat = find_chat(&store, id).await?;
    app.rate_limit.admit(store.user(), store.world().now(), app.settings.language())?;
    let Compacted { turns, tokens_before, tokens_after, checkpoint } =
        app.cortex.compact(store.user(), chat).await?;
    Ok(Json(Compaction { turns, tokens_before, tokens_after, checkpoint }))
}

#[derive(Deserialize, ToSchema)]
struct NewEvent {
    text: String,
    /// `event` (the default) tells the model of something; `directive` asks something of it.
    #[serde(default)]
    #[schema(value_type = Option<String>, pattern = "^(event|directive)$")]
    kind: EventKind,
}

#[derive(Serialize, ToSchema)]
struct QueuedEvent {
    id: String,
}

/// Queue an event, which the model gets at its next step, once on each branch
#[utoipa::path(post, path = "/api/chats/{id}/events", request_body = NewEvent, responses((status = ACCEPTED, body = QueuedEvent)))]
async fn queue_event(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
    Path(id): Path<String>,
    JsonBody(NewEvent { text, kind }): JsonBody<NewEvent>,
) -> Result<(StatusCode, Json<QueuedEvent>)> {
    if text.trim().is_empty() || text.len() > MAX_EVENT_BYTES {
        return Err(
            ApiError::invalid("text", "it must not be empty, nor larger than 16 KiB.").into()
        );
    }
    let chat = find_chat(&store, id).await?.id;
    let text = app.cortex.masker(store.user()).await?.mask(&text).into_owned();
    let event = Event { kind, source: "utilisateur".to_owned(), text };
    let id = store.write(move |space| space.queue_event(Some(chat), &event)).await?;
    Ok((StatusCode::ACCEPTED, Json(QueuedEvent { id: id.to_string() })))
}
