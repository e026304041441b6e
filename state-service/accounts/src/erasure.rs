//! Deleting a user. One short write locks them out; the rest can be repeated until it is done.

use echo_store::{Json, Result, Row, Space, UserStore};

/// Between two batches, other users' writes have their turn.
const ROWS_PER_WRITE: usize = 256;

/// The bulk of an account: how to list it, children first, and how to delete a part of the list.
const BULK: [(&str, &str); 3] = [
    (
        "SELECT id FROM passages WHERE user = ?",
        "DELETE FROM passages WHERE id IN (SELECT value FROM json_each(?))",
    ),
    (
        "SELECT messages.id FROM messages LEFT JOIN chats ON chats.id = chat
         WHERE messages.user = ? AND deleted IS NOT FALSE ORDER BY messages.id DESC",
        "DELETE FROM messages WHERE id IN (SELECT value FROM json_each(?))",
    ),
    (
        "SELECT id FROM chats WHERE user = ? AND deleted ORDER BY id DESC",
        "DELETE FROM chats WHERE id IN (SELECT value FROM json_each(?))
           AND NOT EXISTS (SELECT 1 FROM messages WHERE chat = chats.id)",
    ),
];

/// The tables that do not go with their user by cascade. Triggers fill the later ones.
pub const DELETIONS: &[&str] = &[
    "DELETE FROM mirrors WHERE user = ?",
    "DELETE FROM passages WHERE user = ?",
    "DELETE FROM messages WHERE user = ?",
    "DELETE FROM chats WHERE user = ?",
    "DELETE FROM uploads WHERE user = ?",
    "DELETE FROM files WHERE user = ?",
    "DELETE FROM memories WHERE user = ?",
    "DELETE FROM secrets WHERE user = ?",
    "DELETE FROM secret_uses WHERE user = ?",
    "DELETE FROM permissions WHERE user = ?",
    "DELETE FROM events WHERE user = ?",
    "DELETE FROM notifications WHERE user = ?",
    "DELETE FROM jobs WHERE user = ?",
    "DELETE FROM usage_by_day WHERE user = ?",
    "DELETE FROM shelves WHERE user = ?",
    "DELETE FROM dropped_vectors WHERE user = ?",
    "DELETE FROM dropped_blobs WHERE user = ?",
    "DELETE FROM users WHERE id = ?",
];

/// After this, no key, session, link, password or front end leads to the user.
pub fn lock_out(space: Space<'_>) -> Result<()> {
    run_all(
        space,
        &[
            "UPDATE users SET handle = NULL WHERE id = ?",
            "DELETE FROM accounts WHERE user = ?",
            "DELETE FROM api_keys WHERE user = ?",
            "DELETE FROM sessions WHERE user = ?",
            "DELETE FROM sign_in_links WHERE user = ?",
            "DELETE FROM jobs WHERE user = ?",
        ],
    )
}

/// Removes the user's rows, then their folders.
pub async fn erase(store: &UserStore) -> Result<()> {
    store.write(|space| space.mark_all_chats_deleted()).await?;
    for (list, delete) in BULK {
        let ids = store.read(move |space| space.db().all(list, &[&space.user()], Row::take::<i64>));
        for batch in ids.await?.chunks(ROWS_PER_WRITE) {
            let batch = Json(batch.to_vec());
            store.write(move |space| space.db().execute(delete, &[&batch])).await?;
        }
    }
    let erased = store.write(|space| {
        space.db().scrub_after_commit();
        // A turn that was still running may have made one more.
        space.mark_all_chats_deleted()?;
        run_all(space, DELETIONS)
    });
    erased.await?;
    store.remove_all_folders().await
}

fn run_all(space: Space<'_>, statements: &[&'static str]) -> Result<()> {
    statements.iter().try_for_each(|sql| space.db().execute(sql, &[&space.user()]).map(drop))
}
