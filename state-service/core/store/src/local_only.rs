//! The mark "local only": nothing of such a chat may be sent to a hosted engine.
//!
//! Triggers pass the mark on to a chat that enters a marked folder, to sub-agents, and to files and
//! memories. Only a person takes it off: a chat that leaves its folder keeps it.

use jiff::SignedDuration;

use crate::{ChatId, FileId, Result, Row, Space};

/// For how long a side request that names no chat is taken to be about the chat that was last used.
const SIDE_REQUEST_WINDOW: SignedDuration = SignedDuration::from_hours(1);

impl Space<'_> {
    pub fn is_local_only(self, chat: ChatId) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM chats WHERE id = ? AND user = ? AND local_only)";
        self.db.value(sql, &[&chat, &self.user])
    }

    /// Also marks, or unmarks, the chat's sub-agents.
    pub fn set_local_only(self, chat: ChatId, is_local_only: bool) -> Result<()> {
        let sql = "UPDATE chats SET local_only = ?1 WHERE (id = ?2 OR parent = ?2) AND +user = ?3";
        self.db.queue(sql, &[&is_local_only, &chat, &self.user])
    }

    /// Marks `to` if `from` is marked. Call it before anything of `from` is copied.
    pub fn pass_on_local_only(self, from: ChatId, to: ChatId) -> Result<()> {
        if self.is_local_only(from)? { self.set_local_only(to, true) } else { Ok(()) }
    }

    pub fn is_folder_local_only(self, folder: &str) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM local_only_folders WHERE user = ? AND folder = ?)";
        self.db.value(sql, &[&self.user, &folder])
    }

    /// Marking a folder marks its chats, now and later. Unmarking it leaves them marked.
    pub fn set_folder_local_only(self, folder: &str, is_local_only: bool) -> Result<()> {
        if !is_local_only {
            let sql = "DELETE FROM local_only_folders WHERE user = ? AND folder = ?";
            return self.db.execute(sql, &[&self.user, &folder]).map(drop);
        }
        let sql = "INSERT OR IGNORE INTO local_only_folders VALUES (?, ?)";
        self.db.execute(sql, &[&self.user, &folder])?;
        let sql = "SELECT id FROM chats WHERE user = ? AND folder = ? AND NOT local_only";
        let chats = self.db.all(sql, &[&self.user, &folder], Row::take)?;
        chats.into_iter().try_for_each(|chat| self.set_local_only(chat, true))
    }

    /// Whether only local-only chats hold the file, or the document that it is an image of.
    pub fn is_file_local_only(self, file: FileId) -> Result<bool> {
        self.db.value(
            "SELECT EXISTS (SELECT 1 FROM files WHERE +user = ?2 AND local_only AND id IN (
                 SELECT ?1 UNION ALL SELECT document FROM embedded_images WHERE image = ?1))",
            &[&file, &self.user],
        )
    }

    /// Marks a file that was uploaded for a local-only chat, until a chat holds it.
    pub fn set_upload_local_only(self, file: FileId) -> Result<()> {
        let sql = "UPDATE files SET local_only = TRUE WHERE id = ?1 AND user = ?2
                   AND NOT EXISTS (SELECT 1 FROM chat_files WHERE file = ?1)";
        self.db.execute(sql, &[&file, &self.user]).map(drop)
    }

    /// Whether a request outside of any turn, as for a title or a speech, may quote a local-only
    /// chat. `chat` and `stated` are what its client says. Many say nothing, and the request is then
    /// taken to be about the chat that the user has just used.
    pub fn is_side_request_local_only(
        self,
        chat: Option<&str>,
        stated: Option<bool>,
    ) -> Result<bool> {
        let chat = chat.map(|name| self.chat_named(name)).transpose()?.flatten();
        match (chat, stated) {
            (_, Some(true)) => Ok(true),
            (Some(chat), _) => self.is_local_only(chat.id),
            (None, Some(false)) => Ok(false),
            (None, None) => {
                let last = self.db.optional(
                    "SELECT local_only FROM chats
                     WHERE user = ? AND updated > ? AND parent IS NULL AND run_of IS NULL AND NOT past_run
                     ORDER BY updated DESC, local_only DESC LIMIT 1",
                    &[&self.user, &(self.db.now() - SIDE_REQUEST_WINDOW)],
                    Row::take,
                )?;
                Ok(last.unwrap_or(false))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use echo_shared::hash::Digest;

    use crate::{blobs::Blob, labels::Labels, testing::TestStore};

    #[tokio::test]
    async fn a_folder_marks_the_chats_that_are_in_it_or_come_later_and_they_keep_the_mark() {
        let test = TestStore::new();
        let owner = test.owner();
        let checked = owner.write(|space| {
            let filed = Labels { folder: Some("Health".into()), tags: Vec::new() };
            let [early, late, other] =
                ["early", "late", "other"].map(|name| space.touch_chat(name, false).unwrap());
            space.set_labels(early, &filed)?;
            space.set_folder_local_only("Health", true)?;
            space.set_labels(late, &filed)?;
            space.set_labels(late, &Labels::default())?;
            space.set_folder_local_only("Health", false)?;
            space.set_labels(other, &filed)?;
            Ok([early, late, other].map(|chat| space.is_local_only(chat).unwrap()))
        });
        assert_eq!(checked.await.unwrap(), [true, true, false]);
    }

    #[tokio::test]
    async fn a_file_is_local_only_while_no_other_chat_holds_it() {
        let test = TestStore::new();
        let owner = test.owner();
        let checked = owner.write(|space| {
            let [local, other] = ["a", "b"].map(|name| space.touch_chat(name, false).unwrap());
            let blob = Blob { digest: Digest::of("scan"), size: 4 };
            let file = space.add_file(blob, "scan.txt", "text/plain")?;
            space.attach_file(local, file)?;
            let mut seen = vec![space.is_file_local_only(file)?];
            space.set_local_only(local, true)?;
            seen.push(space.is_file_local_only(file)?);
            space.attach_file(other, file)?;
            seen.push(space.is_file_local_only(file)?);
            for chat in [other, local] {
                space.delete_chat(chat)?;
                seen.push(space.is_file_local_only(file)?);
            }
            Ok(seen)
        });
        assert_eq!(checked.await.unwrap(), [false, true, false, true, true]);
    }
}
