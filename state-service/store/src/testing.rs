//! A store in a temporary folder, with a clock that the test owns. For the tests of every crate.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use echo_shared::{hash::Digest, world::World};
use jiff::Timestamp;
use parking_lot::Mutex;
use tempfile::TempDir;

use crate::{Access, Store, StoreOptions, UserId, UserStore};

/// Time that moves only when it is told to, and randomness that repeats from run to run.
pub struct FakeWorld {
    now: Mutex<Timestamp>,
    draws: AtomicU64,
}

impl Default for FakeWorld {
    fn default() -> Self {
        Self { now: Mutex::new(Timestamp::constant(1_800_000_000, 0)), draws: AtomicU64::new(0) }
    }
}

impl FakeWorld {
    pub fn advance(&self, by: Duration) {
        *self.now.lock() += by;
    }
}

impl World for FakeWorld {
    fn now(&self) -> Timestamp {
        *self.now.lock()
    }

    fn fill(&self, bytes: &mut [u8]) {
        for piece in bytes.chunks_mut(32) {
            let draw = Digest::of(self.draws.fetch_add(1, Ordering::Relaxed).to_be_bytes());
            piece.copy_from_slice(&draw.0[..piece.len()]);
        }
    }
}

pub struct TestStore {
    pub store: Store,
    pub world: Arc<FakeWorld>,
    _folder: TempDir,
}

impl TestStore {
    #[expect(clippy::new_without_default, reason = "it creates files")]
    pub fn new() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let world = Arc::new(FakeWorld::default());
        let store = Store::open(Self::options(folder.path(), Access::Serve, world.clone()));
        Self { store: store.expect("a new store"), world, _folder: folder }
    }

    pub fn options(folder: &Path, access: Access, world: Arc<FakeWorld>) -> StoreOptions {
        let master_key_file = folder.join("master.key");
        StoreOptions { folder: folder.to_owned(), master_key_file, access, world, observer: None }
    }

    pub fn owner(&self) -> UserStore {
        self.store.of(UserId::OWNER)
    }
}
