//! One worker at a time on a file, so that it is converted, summarised and indexed once.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use echo_store::FileId;
use tokio::sync::{Mutex, OwnedMutexGuard};

#[derive(Default)]
pub(super) struct FileLocks(parking_lot::Mutex<HashMap<FileId, Weak<Mutex<()>>>>);

impl FileLocks {
    pub async fn lock(&self, file: FileId) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.0.lock();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let lock = locks.get(&file).and_then(Weak::upgrade).unwrap_or_default();
            locks.insert(file, Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }
}
