//! Hybrid search over chats, files and notes, and long-term memory.
//!
//! Whatever can be found is a passage in the store, with its terms and, later, its vectors. A
//! [`VectorIndex`] is only a faster copy. Everything is reached through a [`UserRecall`].

mod backlog;
pub mod browser;
mod corpus;
mod dates;
mod embedding;
mod error;
mod files;
mod ids;
pub mod import;
pub mod jobs;
mod leases;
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

use crate::{embedding::Semantics, vectors::VectorIndex};

pub use corpus::Corpus;
pub use embedding::Embedded;
pub use error::{RecallError, Result};
pub use files::FileBlock;
pub use ids::{MemoryId, PassageId};
pub use search::{Hit, Query, Scope, Source};
pub use upkeep::Coverage;

echo_shared::catalog!();

/// The default has no embedding model, and searches by words alone.
#[derive(Clone, Default)]
pub struct Recall {
    semantics: Option<Arc<Semantics>>,
    reader: Reader,
}

/// Who is given what recall finds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Reader {
    /// A model that may be hosted. It finds nothing that is local only.
    #[default]
    AnyModel,
    /// The model of a local-only chat, whose queries are local only too.
    LocalModel,
    Person,
}

impl Reader {
    fn sees_local_only(self) -> bool {
        self != Self::AnyModel
    }

    /// Whether the embedding model may be given this reader's queries.
    fn may_query(self, semantics: &Semantics) -> bool {
        self != Self::LocalModel || semantics.embedder.is_local()
    }
}

impl Recall {
    pub fn with_vectors(embedder: Arc<dyn Embedder>, index: Arc<dyn VectorIndex>) -> Self {
        let semantics = Some(Arc::new(Semantics::new(embedder, index)));
        Self { semantics, reader: Reader::AnyModel }
    }

    /// The model that search by meaning uses, if it is on.
    pub fn embedder(&self) -> Option<&dyn Embedder> {
        self.semantics.as_ref().map(|semantics| &*semantics.embedder)
    }

    pub fn has_vectors(&self) -> bool {
        self.semantics.is_some()
    }

    /// For the model of a chat. Only a local-only chat finds what is local only.
    pub fn for_chat(&self, is_local_only: bool) -> Self {
        let reader = if is_local_only { Reader::LocalModel } else { Reader::AnyModel };
        Self { reader, ..self.clone() }
    }

    /// For users themselves, who find all that is theirs.
    pub fn for_person(&self) -> Self {
        Self { reader: Reader::Person, ..self.clone() }
    }

    pub fn of(&self, store: &UserStore) -> UserRecall {
        UserRecall { store: store.clone(), semantics: self.semantics.clone(), reader: self.reader }
    }
}

/// Search and memory as one user has them.
#[derive(Clone)]
pub struct UserRecall {
    store: UserStore,
    semantics: Option<Arc<Semantics>>,
    reader: Reader,
}
