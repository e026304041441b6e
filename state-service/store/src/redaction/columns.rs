//! The columns that hold free text, and that nothing else is derived from.

use super::Redaction;
use crate::{Result, Space, UserStore};

struct Column {
    /// Takes the user, and a row's id to start after.
    select: &'static str,
    /// Takes the new text, the row's id and the old text, which may have changed since it was read.
    update: &'static str,
    redact: fn(&Redaction, &str) -> Option<String>,
}

/// Each table comes with the condition under which a row is the user's.
macro_rules! columns {
    ($($table:ident where $is_own:literal { $($column:ident: $redact:ident),+ })+) => {
        &[$($(Column {
            select: concat!(
                "SELECT rowid, ", stringify!($column), " FROM ", stringify!($table), " WHERE ", $is_own,
                " AND rowid > ?2 AND ", stringify!($column), " IS NOT NULL ORDER BY rowid LIMIT 128"
            ),
            update: concat!(
                "UPDATE ", stringify!($table), " SET ", stringify!($column), " = ?1 WHERE rowid = ?2 AND ",
                stringify!($column), " = ?3"
            ),
            redact: Redaction::$redact,
        }),+),+]
    };
}

const COLUMNS: &[Column] = columns! {
    chats where "+user = ?1" { title: in_text, folder: in_text, tags: in_json }
    endings where "(SELECT user FROM messages WHERE id = message) = ?1" { error: in_text }
    events where "+user = ?1" { text: in_text }
    notifications where "+user = ?1" { title: in_text, body: in_text }
    // A job that is running is known again by its payload, and is deleted when it ends.
    jobs where "+user = ?1 AND state <> 'running' AND kind <> 'redact'" { payload: in_json, last_error: in_text }
    grants where "+user = ?1" { coverage: in_json, words: in_json }
    routines where "+user = ?1" { name: in_text }
    secrets where "+user = ?1" { description: in_text }
    readings where "(SELECT user FROM files WHERE id = file) = ?1" { summary: in_text }
    plans where "(SELECT user FROM chats WHERE chats.id = chat) = ?1" { body: in_json }
    calendar_events where "+user = ?1" { icalendar: in_calendar }
    schedules where "+user = ?1" { body: in_json }
    visuals where "(SELECT user FROM chats WHERE chats.id = chat) = ?1" { title: in_text, source: in_text }
    missions where "+user = ?1" { goal: in_text }
    agents where "(SELECT user FROM missions WHERE missions.id = mission) = ?1" { profile: in_json }
    agent_tasks where "(SELECT user FROM agents JOIN missions ON missions.id = mission WHERE agents.id = agent) = ?1" {
        failure: in_text
    }
    skills where "+user = ?1" { description: in_text, source: in_text }
    skill_files where "(SELECT user FROM skills WHERE id = skill) = ?1" { text: in_text }
    n8n_workflows where "+user = ?1" { draft: in_json, deployed: in_json, error: in_text }
    n8n_runs where "(SELECT user FROM n8n_workflows WHERE n8n_workflows.id = workflow) = ?1" { text: in_text }
    n8n_templates where "+user = ?1" { definition: in_json }
};

struct Change {
    row: i64,
    old: String,
    new: String,
}

impl UserStore {
    /// Titles, the inbox, jobs, plans, events, schedules, skills and the like. Returns how many
    /// held the value.
    pub async fn redact_texts(&self, redaction: &Redaction) -> Result<u64> {
        let mut count = 0;
        for column in COLUMNS {
            let mut last = Some(0);
            while let Some(after) = last {
                let finder = redaction.clone();
                let changes;
                (last, changes) =
                    self.read(move |space| column.find(space, after, &finder)).await?;
                count += changes.len() as u64;
                if redaction.erases() && !changes.is_empty() {
                    self.write(move |space| column.rewrite(space, &changes)).await?;
                }
            }
        }
        Ok(count)
    }
}

impl Column {
    /// Looks at a few rows, and also returns the last of those.
    fn find(
        &self,
        space: Space<'_>,
        after: i64,
        redaction: &Redaction,
    ) -> Result<(Option<i64>, Vec<Change>)> {
        let mut last = None;
        let mut changes = Vec::new();
        space.db.each(self.select, &[&space.user, &after], |values| {
            let row = *last.insert(values.take()?);
            let old: String = values.take()?;
            changes.extend((self.redact)(redaction, &old).map(|new| Change { row, old, new }));
            Ok(())
        })?;
        Ok((last, changes))
    }

    fn rewrite(&self, space: Space<'_>, changes: &[Change]) -> Result<()> {
        space.db.scrub_after_commit();
        for Change { row, old, new } in changes {
            space.db.execute(self.update, &[new, row, old])?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Row, testing::TestStore};

    /// Tables with text or bytes that are not in [`COLUMNS`], by reason.
    const LEFT_OUT: [&str; 3] = [
        // Redacted by the code that knows what is derived from them.
        "parts checkpoints memories passages passage_terms vectors documents",
        // Names, ids, digests and figures.
        "users messages carried preambles secret_uses permissions usage_by_day usage_by_turn sightings
         shelves embedding_models mirrors backlog dropped_blobs cited_pages schedule_runs codexes
         documents_seen n8n_usage n8n_tokens n8n_objects sessions sign_in_links sqlite_schema
         chat_heads root_head mcp_marks",
        // What the user set up or uploaded, which is not ECHO's to change.
        "accounts api_keys mcp_services files chat_files uploads embedded_images",
    ];

    #[tokio::test]
    async fn every_table_with_text_is_redacted_or_left_out_on_purpose() {
        let sql = "SELECT name FROM pragma_table_list AS tables WHERE schema = 'main' AND type = 'table'
                   AND EXISTS (SELECT 1 FROM pragma_table_info(tables.name) WHERE type IN ('TEXT', 'BLOB'))";
        let test = TestStore::new();
        let tables = test.store.read(move |db| db.all(sql, &[], Row::take::<String>));
        let mut forgotten = tables.await.unwrap();
        let redacted = COLUMNS.iter().filter_map(|column| column.update.split(' ').nth(1));
        for known in redacted.chain(LEFT_OUT.into_iter().flat_map(str::split_whitespace)) {
            forgotten.retain(|table| table != known);
        }
        assert!(forgotten.is_empty(), "{forgotten:?}: add to COLUMNS or LEFT_OUT");
    }
}
