//! Search over a user's chats, files and memories.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Query, State},
    http::HeaderMap,
};
use echo_edge::header_text;
use echo_http::{
    auth::{Caller, MemoryAccess},
    error::Result,
};
use echo_recall::{Coverage, Hit, Scope, Source, jobs};
use echo_shared::error::ApiError;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use crate::{App, Routes};

const USUAL_HITS: usize = 10;
const MAX_HITS: usize = 100;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(search)).routes(routes!(search_progress))
}

#[derive(Deserialize, IntoParams)]
struct Search {
    /// Words, in French or English. A date among them counts.
    q: String,
    #[param(inline)]
    scope: Option<Among>,
    /// 10 by default, and 100 at most.
    limit: Option<usize>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Among {
    Chats,
    Files,
    Memories,
}

#[derive(Serialize, ToSchema)]
struct Hits {
    hits: Vec<HitView>,
}

#[derive(Serialize, ToSchema)]
struct HitView {
    text: String,
    score: f32,
    /// Unix seconds.
    created: i64,
    #[serde(flatten)]
    source: SourceView,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum SourceView {
    Message {
        chat: String,
        title: Option<String>,
        message: String,
        position: u64,
        role: &'static str,
    },
    File {
        file: String,
        name: String,
        first_line: u64,
        last_line: u64,
        place: Option<String>,
    },
    Memory {
        memory: String,
        level: u32,
    },
    Note {
        note: String,
    },
}

impl From<Hit> for HitView {
    fn from(Hit { text, score, created, source }: Hit) -> Self {
        let source = match source {
            Source::Message { chat, title, message, position, role, .. } => SourceView::Message {
                chat,
                title,
                message: message.to_string(),
                position,
                role: role.into(),
            },
            Source::File { file, name, first_line, last_line, place } => {
                SourceView::File { file: file.to_string(), name, first_line, last_line, place }
            }
            Source::Memory { memory, level } => {
                SourceView::Memory { memory: memory.to_string(), level }
            }
            Source::Note { name } => SourceView::Note { note: name },
        };
        Self { text, score, created: created.as_second(), source }
    }
}

/// Search chats (the default), files or memories, by words and by meaning
#[utoipa::path(get, path = "/api/search", params(Search), responses((status = OK, body = Hits)))]
async fn search(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
    memory: MemoryAccess,
    headers: HeaderMap,
    Query(Search { q, scope, limit }): Query<Search>,
) -> Result<Json<Hits>> {
    let scope = match scope {
        None | Some(Among::Chats) => Scope::Chats,
        Some(Among::Files) => Scope::Files,
        Some(Among::Memories) => memory.require().map(|()| Scope::Memories)?,
    };
    let mut query = echo_recall::Query::new(&q, scope, limit.unwrap_or(USUAL_HITS).min(MAX_HITS));
    if let Some(zone) = header_text(&headers, &["x-echo-timezone"])? {
        let unknown =
            |_| ApiError::invalid("X-Echo-Timezone", "use an IANA zone, such as Europe/Paris.");
        query.zone = TimeZone::get(zone).map_err(unknown)?;
    }
    let hits = app.recall.for_person().of(&store).search(query).await?;
    Ok(Json(Hits { hits: hits.into_iter().map(Into::into).collect() }))
}

#[derive(Serialize, ToSchema)]
struct SearchProgress {
    /// Those that can be found by their words.
    passages: u64,
    /// Those of them that can also be found by their meaning.
    embedded: u64,
    /// More are being embedded just now.
    embedding: bool,
    #[schema(inline)]
    model: ModelPlace,
}

/// Where the embedding model runs. A browser can help only with one that is `in_process`.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ModelPlace {
    Off,
    InProcess,
    Remote,
}

/// Show how much can be searched by meaning, as after a large import
#[utoipa::path(get, path = "/api/search/progress", responses((status = OK, body = SearchProgress)))]
async fn search_progress(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
) -> Result<Json<SearchProgress>> {
    let Coverage { passages, embedded } = app.recall.of(&store).coverage().await?;
    let is_at_work = store.read(|space| space.count_live_jobs(jobs::EMBED)).await? > 0;
    let embedding = is_at_work && app.recall.has_vectors() && embedded < passages;
    let model = match app.recall.embedder() {
        None => ModelPlace::Off,
        Some(embedder) if embedder.portable().is_some() => ModelPlace::InProcess,
        Some(_) => ModelPlace::Remote,
    };
    Ok(Json(SearchProgress { passages, embedded, embedding, model }))
}
