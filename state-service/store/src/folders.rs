//! Folders for what tools keep outside of the database. They go with their chat or their user.

use std::{collections::HashSet, io::ErrorKind, path::PathBuf};

use crate::{ChatId, Result, Row, StoreError, UserStore, store::blocking};

/// In the data folder.
pub const SPACES: &str = "spaces";
pub(crate) const CHATS: &str = "chats";

impl UserStore {
    /// It may not exist yet.
    pub fn folder(&self) -> PathBuf {
        self.store.folder().join(SPACES).join(self.user().to_string())
    }

    /// It may not exist yet.
    pub fn chat_folder(&self, chat: ChatId) -> PathBuf {
        self.folder().join(CHATS).join(chat.to_string())
    }

    /// Takes all that the user has on disk: this folder, their blobs and what was made of those.
    pub async fn remove_all_folders(&self) -> Result<()> {
        let ([blobs, derived], own) = (self.blobs().folders(), self.folder());
        blocking(move || [blobs, derived, own].into_iter().try_for_each(remove)).await
    }

    pub async fn remove_folders_of_deleted_chats(&self) -> Result<()> {
        // Listed first: a folder is made after its chat, so a new chat's is never taken for a stray.
        let parent = self.folder().join(CHATS);
        let with_folder = blocking(move || chats_in(parent)).await?;
        if with_folder.is_empty() {
            return Ok(());
        }
        let sql = "SELECT id FROM chats WHERE user = ?";
        let living = self.read(move |space| space.db.all(sql, &[&space.user], Row::take)).await?;
        let living: HashSet<ChatId> = living.into_iter().collect();
        for chat in with_folder.into_iter().filter(|chat| !living.contains(chat)) {
            let folder = self.chat_folder(chat);
            blocking(move || remove(folder)).await?;
        }
        Ok(())
    }
}

fn chats_in(folder: PathBuf) -> Result<Vec<ChatId>> {
    match std::fs::read_dir(&folder) {
        Ok(entries) => {
            Ok(entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect())
        }
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(cause) => Err(StoreError::File { path: folder, cause }),
    }
}

fn remove(folder: PathBuf) -> Result<()> {
    match std::fs::remove_dir_all(&folder) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            Err(StoreError::File { path: folder, cause })
        }
        _ => Ok(()),
    }
}
