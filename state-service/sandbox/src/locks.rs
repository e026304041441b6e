//! A lock for each key that is in use.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Weak},
};

use tokio::sync::{Mutex, OwnedMutexGuard};

pub(crate) struct Locks<K>(parking_lot::Mutex<HashMap<K, Weak<Mutex<()>>>>);

impl<K: Hash + Eq> Locks<K> {
    pub fn new() -> Self {
        Self(parking_lot::Mutex::default())
    }

    pub async fn lock(&self, key: K) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.0.lock();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let lock = locks.get(&key).and_then(Weak::upgrade).unwrap_or_default();
            locks.insert(key, Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }
}
