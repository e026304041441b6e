//! Chats by their labels, however far down the list they are.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Query, State},
};
use echo_store::{ChatId, Row, Space};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, auth::Caller, chats::ChatSummary, error::Result};
use crate::app::App;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_filed_chats)).routes(routes!(find_chats_by_label))
}

#[derive(Serialize, ToSchema)]
struct LabelledChats {
    /// The most recently used first.
    chats: Vec<ChatSummary>,
}

fn summarise(app: &App, space: Space<'_>, ids: Vec<ChatId>) -> echo_store::Result<LabelledChats> {
    let mut chats = Vec::new();
    for id in ids {
        let Some(chat) = space.chat(id)? else { continue };
        let running = app.cortex.live().of(space.user(), &chat.name).is_some();
        chats.push(ChatSummary::read(space, chat, running)?);
    }
    Ok(LabelledChats { chats })
}

/// List the chats that are in a folder, 2,000 at most
#[utoipa::path(get, path = "/api/folders", responses((status = OK, body = LabelledChats)))]
async fn list_filed_chats(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
) -> Result<Json<LabelledChats>> {
    let filed = store.read(move |space| {
        let ids = space.db().all(
            "SELECT id FROM chats
             WHERE user = ? AND NOT temporary AND parent IS NULL AND folder IS NOT NULL
             ORDER BY updated DESC, id DESC LIMIT 2000",
            &[&space.user()],
            Row::take,
        )?;
        summarise(&app, space, ids)
    });
    Ok(Json(filed.await?))
}

#[derive(Deserialize, IntoParams)]
struct Label {
    /// The case of unaccented letters is ignored.
    q: String,
}

/// Find up to 50 chats whose title, folder or tags hold a text
#[utoipa::path(get, path = "/api/search/labels", params(Label), responses((status = OK, body = LabelledChats)))]
async fn find_chats_by_label(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
    Query(Label { q }): Query<Label>,
) -> Result<Json<LabelledChats>> {
    let found = store.read(move |space| {
        let ids = space.db().all(
            "SELECT id FROM chats
             WHERE user = ?1 AND NOT temporary AND parent IS NULL AND (
                 instr(lower(title), lower(?2)) OR instr(lower(folder), lower(?2))
                 OR EXISTS (SELECT 1 FROM json_each(tags) WHERE instr(lower(value), lower(?2))))
             ORDER BY updated DESC, id DESC LIMIT 50",
            &[&space.user(), &q],
            Row::take,
        )?;
        summarise(&app, space, ids)
    });
    Ok(Json(found.await?))
}
