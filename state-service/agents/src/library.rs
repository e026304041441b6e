//! The documents that the owner has published to every user.

use echo_cortex::tool::{Actions, Conduct, Context, Effect, ONLY_INSIDE, Output, Tool, ToolError};
use echo_recall::{Query, Recall, Scope, Source};
use echo_shared::words;
use echo_store::{FileId, Result, Row, Store, UserId, UserStore, files::StoredFile};
use schemars::JsonSchema;
use serde::Deserialize;

const HITS: usize = 6;

/// It holds the owner's store, and reads nothing of it but what is published.
#[derive(Clone)]
pub struct Library {
    of_owner: UserStore,
    recall: Recall,
}

impl Library {
    pub fn new(store: &Store, recall: Recall) -> Self {
        Self { of_owner: store.of(UserId::OWNER), recall }
    }

    pub async fn documents(&self) -> Result<Vec<StoredFile>> {
        let listed = self.of_owner.read(|space| {
            let ids =
                space.db().all("SELECT file FROM published_files ORDER BY file", &[], Row::take)?;
            ids.into_iter().filter_map(|id| space.file(id).transpose()).collect()
        });
        listed.await
    }

    /// Returns whether the owner has such a file, outside of incognito chats.
    pub async fn publish(&self, file: FileId) -> Result<bool> {
        let published = self.of_owner.write(move |space| {
            let sql = "SELECT EXISTS (SELECT 1 FROM file_holders WHERE file = ? AND may_index)";
            let is_known = space.file(file)?.is_some() && space.db().value(sql, &[&file])?;
            if is_known {
                space.db().execute("INSERT OR IGNORE INTO published_files VALUES (?)", &[&file])?;
            }
            Ok(is_known)
        });
        published.await
    }

    /// Returns whether it was published.
    pub async fn withdraw(&self, file: FileId) -> Result<bool> {
        let sql = "DELETE FROM published_files WHERE file = ?";
        self.of_owner.write(move |space| Ok(space.db().execute(sql, &[&file])? > 0)).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    query: String,
}

pub struct SearchLibrary(pub Library);

impl Tool for SearchLibrary {
    type Arguments = Search;

    const NAME: &'static str = "search_library";
    const ACTIONS: Actions = ONLY_INSIDE;
    const DESCRIPTION: &'static str = "Searches the documents published to all users of this ECHO.";

    fn conduct(&self, _: &Search) -> Conduct {
        Conduct::inside(Effect::Read, "").reading(words!(en: "a file of the shared library", fr: "un fichier de la bibliothèque partagée"))
    }

    async fn run(&self, _: &Context, Search { query }: Search) -> Result<Output, ToolError> {
        let Library { of_owner, recall } = &self.0;
        let hits = recall.of(of_owner).search(Query::new(&query, Scope::Published, HITS)).await;
        let hits = hits.map_err(|cause| ToolError(format!("The search failed: {cause}")))?;
        let mut text = String::new();
        for hit in hits {
            if let Source::File { name, first_line, last_line, place, .. } = hit.source {
                let place = place.map(|place| format!("{place}, ")).unwrap_or_default();
                text += &format!(
                    "[{name:?}, {place}lines {first_line}-{last_line}]\n{}\n",
                    hit.text.trim()
                );
            }
        }
        if text.is_empty() {
            return Ok(Output::text("No published document matches."));
        }
        Ok(Output { is_outside: true, ..Output::text(text) })
    }
}
