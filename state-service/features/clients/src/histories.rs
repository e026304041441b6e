//! The histories that clients sent last, so that the inlet reads only what is new in the next.

use echo_edge::{HistoryCache, KnownHistory};
use echo_shared::hash::Digest;
use parking_lot::Mutex;
use quick_cache::{Weighter, unsync::Cache};

const CAPACITY_BYTES: u64 = 24 << 20;

/// With the caller, so that the time of an answer tells nobody what another user has sent.
type Key = (String, Digest);

struct InBytes;

impl Weighter<Key, KnownHistory> for InBytes {
    fn weight(&self, _: &Key, history: &KnownHistory) -> u64 {
        history.bytes() as u64
    }
}

pub struct Histories(Mutex<Cache<Key, KnownHistory, InBytes>>);

impl Default for Histories {
    fn default() -> Self {
        Self(Mutex::new(Cache::with_weighter(CAPACITY_BYTES, InBytes)))
    }
}

impl Histories {
    pub fn of(&self, caller: String) -> impl HistoryCache {
        OfCaller { all: self, caller }
    }
}

struct OfCaller<'a> {
    all: &'a Histories,
    caller: String,
}

impl HistoryCache for OfCaller<'_> {
    fn take(&self, key: Digest) -> Option<KnownHistory> {
        self.all.0.lock().remove(&(self.caller.clone(), key)).map(|(_, history)| history)
    }

    fn keep(&self, key: Digest, history: KnownHistory) {
        self.all.0.lock().insert((self.caller.clone(), key), history);
    }
}
