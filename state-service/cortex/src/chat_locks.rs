//! Turns of one chat run one at a time. The locks live in memory, so a crash leaves none behind.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use echo_store::UserId;
use parking_lot::Mutex;
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

type ChatKey = (UserId, String);

#[derive(Default)]
pub(crate) struct ChatLocks(Mutex<HashMap<ChatKey, Weak<AsyncMutex<()>>>>);

impl ChatLocks {
    /// Waiters are served in the order in which they came.
    pub async fn lock(&self, user: UserId, chat: &str) -> OwnedMutexGuard<()> {
        self.lock_of(user, chat).lock_owned().await
    }

    fn lock_of(&self, user: UserId, chat: &str) -> Arc<AsyncMutex<()>> {
        let mut locks = self.0.lock();
        // Sweeping only instead of growing keeps both the time and the memory in proportion.
        if locks.len() == locks.capacity() {
            locks.retain(|_, lock| lock.strong_count() > 0);
        }
        let slot = locks.entry((user, chat.to_owned())).or_default();
        slot.upgrade().unwrap_or_else(|| {
            let lock = Arc::default();
            *slot = Arc::downgrade(&lock);
            lock
        })
    }
}
