//! Everything of one user, as a zip that is written while it is sent. It holds no secret value.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Write},
    path::PathBuf,
};

use echo_shared::{
    hash::{Digest, RunningDigest},
    json,
    mask::Masker,
};
use echo_store::{Result, Row, Space, StoreError, UserStore};
use serde_json::Value;
use tempfile::TempDir;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{masking::copy_masked, removal};

/// It is in the zip only if there is something to say.
const DAMAGE_REPORT: &str = "damaged-files.txt";

/// Each query yields one JSON object a row. Times are Unix seconds.
const LISTS: &[(&str, &str)] = &[
    (
        "chats.jsonl",
        "SELECT json_object('id', name, 'title', title, 'folder', folder, 'tags', json(tags),
             'temporary', temporary, 'created', created / 1000,
             'works_for', (SELECT name FROM chats AS origin WHERE origin.id = chats.parent),
             'messages', (SELECT json_group_array(json_object('id', 'msg_' || id, 'parent', 'msg_' || parent,
                     'role', role, 'content', coalesce(CAST(body AS TEXT), ''), 'created', created / 1000) )
                 FROM (SELECT id, parent, role, body, created FROM messages JOIN parts ON message = id
                       WHERE kind = 'visible' AND id IN (SELECT id FROM messages WHERE chat = chats.id
                           UNION SELECT message FROM borrowed WHERE chat = chats.id) ORDER BY id)))
         FROM chats WHERE user = ? ORDER BY id",
    ),
    (
        "sealed-parts.jsonl",
        "SELECT json_object('message', 'msg_' || id, 'seq', seq, 'part',
             CASE WHEN json_valid(CAST(body AS TEXT)) THEN json(CAST(body AS TEXT)) ELSE CAST(body AS TEXT) END)
         FROM messages JOIN parts ON message = id
         WHERE user = ? AND kind <> 'visible' AND body IS NOT NULL ORDER BY id, seq",
    ),
    (
        "checkpoints.jsonl",
        "SELECT json_object('chat', name, 'covers', covers, 'text', CAST(body AS TEXT))
         FROM checkpoints JOIN chats ON chats.id = chat WHERE user = ?",
    ),
    (
        "files.jsonl",
        "SELECT json_object('id', 'file_' || id, 'name', name, 'mime', mime, 'size', size,
             'sha256', lower(hex(digest)), 'created', created / 1000, 'summary', summary,
             'chats', (SELECT json_group_array(chats.name) FROM chat_files JOIN chats ON chats.id = chat
                       WHERE chat_files.file = files.id))
         FROM files LEFT JOIN readings ON file = id WHERE user = ? ORDER BY id",
    ),
    (
        "uploads.jsonl",
        "SELECT json_object('id', handle, 'file', 'file_' || file, 'name', name, 'purpose', purpose,
             'expires', expires / 1000) FROM uploads WHERE user = ?",
    ),
    (
        "memories.jsonl",
        "SELECT json_object('id', 'mem_' || id, 'text', text, 'kind', kind, 'level', level, 'state', state,
             'superseded_by', 'mem_' || superseded_by, 'created', created / 1000, 'used', used / 1000,
             'sightings', (SELECT json_group_array(json_object('origin', origin, 'chat', name,
                     'message', 'msg_' || message, 'created', sightings.created / 1000))
                 FROM sightings LEFT JOIN chats ON chats.id = chat WHERE memory = memories.id))
         FROM memories WHERE user = ? ORDER BY id",
    ),
    (
        "notes.jsonl",
        "SELECT json_object('chat', name, 'name', place, 'text', text) FROM passages JOIN chats ON chats.id = chat
         WHERE passages.user = ? AND shelf = 'notes' ORDER BY passages.id",
    ),
    (
        "secret-names.jsonl",
        "SELECT json_object('kind', kind, 'name', name, 'hosts', json(hosts), 'description', description)
         FROM secrets WHERE user = ?",
    ),
    (
        "secret-uses.jsonl",
        "SELECT json_object('name', name, 'host', host, 'tool', tool, 'allowed', allowed, 'created', created / 1000)
         FROM secret_uses WHERE user = ?",
    ),
    ("account.jsonl", "SELECT json_object('login', login, 'name', name) FROM accounts WHERE user = ?"),
    (
        "key-names.jsonl",
        "SELECT json_object('name', name, 'memory', memory, 'created', created / 1000) FROM api_keys WHERE user = ?",
    ),
    (
        "skills.jsonl",
        "SELECT json_object('name', name, 'source', source, 'published', published,
             'files', (SELECT json_group_object(path, text) FROM skill_files WHERE skill = id))
         FROM skills WHERE user = ?",
    ),
    (
        "agents.jsonl",
        "SELECT json_object('chat', own.name, 'works_for', parent.name, 'kind', kind, 'goal', goal,
             'profile', json(profile))
         FROM missions JOIN agents ON mission = missions.id JOIN chats AS own ON own.id = agents.chat
         JOIN chats AS parent ON parent.id = missions.chat WHERE missions.user = ?",
    ),
    (
        "permissions.jsonl",
        "SELECT json_object('tool', tool, 'host', host, 'rule', rule) FROM permissions WHERE user = ?",
    ),
    (
        "grants.jsonl",
        "SELECT json_object('tool', tool, 'covers', json(coverage), 'words', json(words), 'schedule', owner,
                            'created', created, 'last_used', last_used)
         FROM grants LEFT JOIN routines ON routines.id = routine WHERE grants.user = ?",
    ),
    (
        "mcp-marks.jsonl",
        "SELECT json_object('service', service, 'function', function, 'marks', json(pinned))
         FROM mcp_marks WHERE user = ?",
    ),
    (
        "events.jsonl",
        "SELECT json_object('kind', kind, 'source', source, 'text', text, 'created', created / 1000)
         FROM events WHERE user = ?",
    ),
    (
        "inbox.jsonl",
        "SELECT json_object('title', title, 'body', body, 'state', state, 'created', created / 1000)
         FROM notifications WHERE user = ?",
    ),
    (
        "plans.jsonl",
        "SELECT json_set(body, '$.chat', name) FROM plans JOIN chats ON chats.id = chat WHERE user = ?",
    ),
    (
        "calendar.jsonl",
        "SELECT json_object('uid', uid, 'icalendar', icalendar) FROM calendar_events WHERE user = ?",
    ),
    ("schedules.jsonl", "SELECT json_set(body, '$.paused', paused) FROM schedules WHERE user = ?"),
    (
        "schedule-runs.jsonl",
        "SELECT json_object('schedule', json_extract(body, '$.name'), 'due', due / 1000, 'state', state,
             'chat', name)
         FROM schedules JOIN schedule_runs ON schedule = schedules.id LEFT JOIN chats ON chats.id = chat
         WHERE schedules.user = ?",
    ),
    (
        "documents.jsonl",
        "SELECT json_object('chat', name, 'path', path, 'text', text)
         FROM documents JOIN chats ON chats.id = chat WHERE user = ?",
    ),
    (
        "visuals.jsonl",
        "SELECT json_object('chat', name, 'kind', kind, 'title', visuals.title, 'source', source)
         FROM visuals JOIN chats ON chats.id = chat WHERE user = ?",
    ),
    (
        "mcp-services.jsonl",
        "SELECT json_object('name', name, 'settings', json(settings)) FROM mcp_services WHERE user = ?",
    ),
    (
        "workflows.jsonl",
        "SELECT json_object('id', 'flow_' || id, 'state', state, 'draft', json(draft), 'deployed', json(deployed),
             'runs', (SELECT json_group_array(json_object('kind', kind, 'text', text, 'created', created / 1000))
                      FROM n8n_runs WHERE workflow = n8n_workflows.id))
         FROM n8n_workflows WHERE user = ?",
    ),
    (
        "workflow-templates.jsonl",
        "SELECT json_object('name', name, 'workflow', json(definition)) FROM n8n_templates WHERE user = ?",
    ),
    (
        "usage.jsonl",
        "SELECT json_object('day', day, 'model', model, 'calls', calls, 'prompt', prompt, 'cached', cached,
             'thought', thought, 'output', output, 'cost_usd', cost_usd) FROM usage_by_day WHERE user = ?",
    ),
];

/// One snapshot of the store, set down on disk so that a slow client holds no transaction open.
pub struct Export {
    lists: TempDir,
    files: Vec<Original>,
    masker: Masker,
}

struct Original {
    name: String,
    path: PathBuf,
    digest: Digest,
    is_text: bool,
}

/// Hashes what is read through it.
struct Hashed(File, RunningDigest);

impl Read for Hashed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.update(&buffer[..length]);
        Ok(length)
    }
}

impl Export {
    pub async fn prepare(store: &UserStore, masker: Masker) -> Result<Self> {
        removal::purge_chats(store).await?;
        let blobs = store.blobs();
        let prepared = store.read(move |space| {
            let scratch = blobs.scratch_folder();
            let lists = tempfile::tempdir_in(scratch).map_err(StoreError::at(scratch))?;
            for (name, sql) in LISTS {
                write_list(space, sql, lists.path().join(name), &masker)?;
            }
            let original = |row: &mut Row| {
                let name = row.take::<String>()?.replace(['/', '\\', ':'], "_");
                let name = format!("files/{}", masker.mask(&name));
                let digest = row.take()?;
                Ok(Original { name, path: blobs.path(digest), digest, is_text: row.take()? })
            };
            let sql = "SELECT 'file_' || id || '-' || name, digest, mime LIKE 'text/%' FROM files WHERE user = ?";
            let files = space.db().all(sql, &[&space.user()], original)?;
            Ok(Self { lists, files, masker })
        });
        prepared.await
    }

    /// Blocks.
    pub fn write(self, target: impl Write) -> io::Result<()> {
        let mut zip = ZipWriter::new_stream(target);
        let packed = SimpleFileOptions::default().large_file(true);
        for (name, _) in LISTS {
            zip.start_file(name, packed)?;
            io::copy(&mut File::open(self.lists.path().join(name))?, &mut zip)?;
        }
        let mut damage = String::new();
        for Original { name, path, digest, is_text } in &self.files {
            let mut source = match File::open(path) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                    damage +=
                        &format!("{name}: lost from the disk, or deleted during the export\n");
                    continue;
                }
                opened => Hashed(opened?, RunningDigest::default()),
            };
            let method =
                if *is_text { CompressionMethod::Deflated } else { CompressionMethod::Stored };
            zip.start_file(name, packed.compression_method(method))?;
            if *is_text {
                copy_masked(&mut source, BufWriter::new(&mut zip), &self.masker)?;
            } else {
                io::copy(&mut source, &mut zip)?;
            }
            if source.1.finish() != *digest {
                damage += &format!("{name}: its bytes have changed since it was stored\n");
            }
        }
        if !damage.is_empty() {
            zip.start_file(DAMAGE_REPORT, packed)?;
            zip.write_all(damage.as_bytes())?;
        }
        zip.finish()?.flush()
    }
}

fn write_list(space: Space<'_>, sql: &'static str, path: PathBuf, masker: &Masker) -> Result<()> {
    let failed = StoreError::at(&path);
    let mut list = BufWriter::new(File::create(&path).map_err(&failed)?);
    space.db().each(sql, &[&space.user()], |row| {
        let mut object = json::value_of(&row.take::<String>()?);
        mask_strings(&mut object, masker);
        writeln!(list, "{object}").map_err(&failed)
    })?;
    list.flush().map_err(failed)
}

/// A value that was written before it went into the vault is still in clear in the store.
fn mask_strings(value: &mut Value, masker: &Masker) {
    match value {
        Value::String(text) => _ = masker.lift(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_strings(item, masker)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask_strings(field, masker)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use echo_store::testing::TestStore;

    use super::*;

    /// Tables that are of no use outside of ECHO, by reason.
    const LEFT_OUT: [&str; 4] = [
        // Of no one user.
        "sqlite_schema sqlite_sequence preambles embedding_models published_files",
        // Made from what is exported.
        "indexed_files passage_terms postings shelves vectors embedded_images carried cited_pages",
        // They would let someone in.
        "sessions sign_in_links n8n_tokens",
        // The service's own records.
        "users jobs backlog mirrors dropped_vectors dropped_blobs usage_by_turn endings agent_tasks
         codexes documents_seen sandbox_workspaces n8n_usage n8n_objects routine_runs used_approvals
         chat_heads root_head",
    ];

    #[tokio::test]
    async fn every_table_is_exported_or_left_out_on_purpose() {
        let test = TestStore::new();
        let sql = "SELECT name FROM pragma_table_list
                   WHERE schema = 'main' AND type IN ('table', 'virtual')";
        let tables = test.store.read(move |db| db.all(sql, &[], Row::take::<String>));
        let mut forgotten = tables.await.unwrap();
        for (_, sql) in LISTS {
            let words: Vec<_> = sql.split_whitespace().collect();
            for pair in words.windows(2).filter(|pair| matches!(pair[0], "FROM" | "JOIN")) {
                forgotten.retain(|table| table != pair[1]);
            }
        }
        for left_out in LEFT_OUT.into_iter().flat_map(str::split_whitespace) {
            forgotten.retain(|table| table != left_out);
        }
        assert!(forgotten.is_empty(), "{forgotten:?}: add to LISTS or LEFT_OUT");
    }
}
