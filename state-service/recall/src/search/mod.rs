//! Hybrid search: words and vectors each give evidence, and their scores are added.

mod conversation;
mod evidence;
mod hit;

use std::{collections::HashSet, time::Duration};

use echo_store::{ChatId, FileId, Row, Space};
use evidence::Evidence;
pub(crate) use hit::weigh_by_level;
pub use hit::{Hit, Source};
use jiff::tz::TimeZone;

use crate::{
    PassageId, Result, Shelf, UserRecall, dates,
    text::{is_stop_word, query_words},
    vectors::{self, Match, Probe},
};

const QUERY_CHARS: usize = 2_000;
const MOST_WORDS: usize = 48;
/// How many passages each kind of evidence puts forward.
const CANDIDATES: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The messages of every chat.
    Chats,
    Files,
    Memories,
    File(FileId),
    /// The files, notes and messages of one chat, and the files of the chat that it works for.
    Session(ChatId),
    /// Those of the owner's files that every user may search.
    Published,
}

#[derive(Debug, Clone)]
pub struct Query {
    /// Only words: no sign in it has a meaning.
    pub text: String,
    pub scope: Scope,
    pub limit: usize,
    /// In which the dates of `text` are read.
    pub zone: TimeZone,
    /// How long to wait for the vectors before answering from words alone.
    pub patience: Duration,
    /// The cosine below which a passage is taken to be about something else.
    pub least_similarity: f32,
}

impl Query {
    pub fn new(text: &str, scope: Scope, limit: usize) -> Self {
        let text = echo_shared::first_chars(text.trim(), QUERY_CHARS).to_owned();
        Self {
            text,
            scope,
            limit,
            zone: TimeZone::UTC,
            patience: Duration::from_secs(10),
            least_similarity: 0.25,
        }
    }
}

/// A shelf, or the part of it that comes from some chats or files.
struct Area {
    shelf: Shelf,
    sources: Option<Vec<i64>>,
    nearest: Vec<Match>,
}

impl UserRecall {
    /// The best hits first. If the model or the vector index fails, words alone serve.
    pub async fn search(&self, query: Query) -> Result<Vec<Hit>> {
        let mut hits = self.matches(query).await?;
        weigh_by_level(&mut hits);
        Ok(hits)
    }

    /// As [`UserRecall::search`], with no regard for the levels of memories.
    pub(crate) async fn matches(&self, query: Query) -> Result<Vec<Hit>> {
        let scope = query.scope;
        if matches!(scope, Scope::Chats | Scope::Session(_)) {
            // What was said a moment ago should not have to wait for the background job.
            self.index_some_turns().await?;
        }
        let mut areas = self.store.read(move |space| areas(space, scope)).await?;
        if areas.is_empty() || query.text.is_empty() {
            return Ok(Vec::new());
        }
        if let Err(error) = self.find_nearest(&query, &mut areas).await {
            tracing::warn!(%error, "searching by words alone");
        }
        Ok(self.store.read(move |space| rank(space, &query, &areas)).await?)
    }

    async fn find_nearest(&self, query: &Query, areas: &mut [Area]) -> Result<()> {
        let Some(semantics) = &self.semantics else { return Ok(()) };
        let model = semantics.model(&self.store).await?;
        let (id, shelves): (_, Vec<Shelf>) =
            (model.id, areas.iter().map(|area| area.shelf).collect());
        let any_vector = move |space: Space<'_>| {
            shelves
                .iter()
                .try_fold(false, |any, shelf| Ok(any || vectors::any_on(space, id, *shelf)?))
        };
        if !self.store.read(any_vector).await? {
            return Ok(());
        }
        let Some(vector) = semantics.embed_query(&query.text, query.patience).await? else {
            return Ok(());
        };
        for Area { shelf, sources, nearest } in areas {
            let (vector, sources) = (vector.clone(), sources.clone());
            let probe = Probe { vector, shelf: *shelf, sources, limit: CANDIDATES };
            let found = semantics.index.nearest(&self.store, model, probe);
            *nearest =
                tokio::time::timeout(query.patience, found).await.unwrap_or(Ok(Vec::new()))?;
            nearest.retain(|found| found.similarity >= query.least_similarity);
        }
        Ok(())
    }
}

/// The parts of the index that a scope covers, without the empty ones.
fn areas(space: Space<'_>, scope: Scope) -> echo_store::Result<Vec<Area>> {
    let ids = |sql, chat: ChatId| space.db().all(sql, &[&chat], Row::take).map(Some);
    let wanted = match scope {
        Scope::Chats => vec![(Shelf::Turns, None)],
        Scope::Files => vec![(Shelf::Files, None)],
        Scope::Memories => vec![(Shelf::Memories, None)],
        Scope::File(file) => vec![(Shelf::Files, Some(vec![file.0]))],
        Scope::Published => {
            let files = space.db().all("SELECT file FROM published_files", &[], Row::take)?;
            vec![(Shelf::Files, Some(files))]
        }
        Scope::Session(chat) => {
            let files = "SELECT DISTINCT file FROM chat_files
                         WHERE chat IN (?1, (SELECT parent FROM chats WHERE id = ?1))";
            let with_origins = "SELECT ?1 UNION SELECT messages.chat FROM borrowed
                                JOIN messages ON id = message WHERE borrowed.chat = ?1 AND messages.chat";
            vec![
                (Shelf::Files, ids(files, chat)?),
                (Shelf::Notes, Some(vec![chat.0])),
                (Shelf::Turns, ids(with_origins, chat)?),
            ]
        }
    };
    let mut areas = Vec::new();
    for (shelf, sources) in wanted {
        if sources.as_ref().is_none_or(|sources| !sources.is_empty()) && shelf.size(space)? > 0 {
            areas.push(Area { shelf, sources, nearest: Vec::new() });
        }
    }
    Ok(areas)
}

/// The passages that a search may return, unless that is the whole shelf.
fn allowed(
    space: Space<'_>,
    scope: Scope,
    area: &Area,
) -> echo_store::Result<Option<HashSet<PassageId>>> {
    let ids = match (area.shelf, scope, &area.sources) {
        (Shelf::Files, _, Some(files)) => space.db().all(
            "SELECT passages.id FROM json_each(?) CROSS JOIN passages ON file = value",
            &[&echo_store::Json(files)],
            Row::take,
        )?,
        (shelf, Scope::Session(chat), _) => space.db().all(
            "SELECT id FROM passages WHERE chat = ?1 AND shelf = ?2
             UNION ALL SELECT id FROM borrowed CROSS JOIN passages USING (message)
             WHERE borrowed.chat = ?1 AND shelf = ?2",
            &[&chat, &shelf],
            Row::take,
        )?,
        _ => return Ok(None),
    };
    Ok(Some(ids.into_iter().collect()))
}

fn rank(space: Space<'_>, query: &Query, areas: &[Area]) -> echo_store::Result<Vec<Hit>> {
    let folded = query_words(&query.text);
    let mut seen = HashSet::new();
    let words: Vec<&str> = folded
        .split_ascii_whitespace()
        .filter(|word| !is_stop_word(word) && seen.insert(*word))
        .take(MOST_WORDS)
        .collect();

    let mut scored = Vec::new();
    for area in areas {
        let evidence = Evidence::gather(space, area, &words, allowed(space, query.scope, area)?)?;
        if area.shelf == Shelf::Turns {
            let now = space.db().now().to_zoned_datetime(query.zone.clone());
            scored.extend(conversation::score(
                space,
                &evidence,
                &dates::periods(&query.text, &now),
            )?);
        } else {
            scored
                .extend(evidence.candidates().into_iter().map(|id| (id, evidence.score(id, &[]))));
        }
    }
    // Between equals, the newer one.
    scored.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    hit::load(space, scored, query.limit)
}
