//! Hybrid search over chats, files and notes, and long-term memory.
//!
//! Whatever can be found is a passage in the store, with its terms and, later, its vectors. A
//! [`VectorIndex`] is only a faster copy. Everything is reached through a [`UserRecall`].

mod dates;
mod embedding;
mod error;
mod files;
pub mod import;
pub mod jobs;
pub mod memory;
mod notes;
mod passages;
mod redaction;
mod search;
mod shortlist;
mod terms;
#[doc(hidden)]
pub mod testing;
mod text;
mod turns;
mod upkeep;
pub mod vectors;

use std::sync::Arc;

use echo_engine::Embedder;
use echo_store::UserStore;
use embedding::Semantics;
pub use error::{RecallError, Result};
pub use files::FileBlock;
pub use passages::{MemoryId, PassageId, Shelf};
pub use search::{Hit, Query, Scope, Source};
pub use upkeep::Coverage;
use vectors::VectorIndex;

/// The default has no embedding model, and searches by words alone.
#[derive(Clone, Default)]
pub struct Recall {
    semantics: Option<Arc<Semantics>>,
}

impl Recall {
    pub fn with_vectors(embedder: Arc<dyn Embedder>, index: Arc<dyn VectorIndex>) -> Self {
        Self { semantics: Some(Arc::new(Semantics::new(embedder, index))) }
    }

    pub fn has_vectors(&self) -> bool {
        self.semantics.is_some()
    }

    pub fn of(&self, store: &UserStore) -> UserRecall {
        UserRecall { store: store.clone(), semantics: self.semantics.clone() }
    }
}

/// Search and memory as one user has them.
#[derive(Clone)]
pub struct UserRecall {
    store: UserStore,
    semantics: Option<Arc<Semantics>>,
}
