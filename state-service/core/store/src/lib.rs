//! The durable store: one libsql database, in a file or on a server, and a folder of blobs.
//!
//! All access is a closure given to [`Store::read`] or [`Store::write`], which runs in one
//! transaction, off the async runtime. A user's data is reached through a [`Space`], whose
//! methods each module of this crate adds to.

pub mod backup;
mod binding;
pub mod blobs;
mod changes;
pub mod chats;
pub mod checkpoints;
mod connection;
mod db;
mod deletion;
pub mod endings;
mod erase;
mod error;
pub mod events;
mod failure;
pub mod files;
pub mod flag;
mod folders;
mod heads;
mod ids;
pub mod inbox;
pub mod jobs;
mod keyring;
pub mod labels;
mod layout;
mod local_only;
mod locate;
mod loss;
mod mark;
pub mod messages;
mod migrations;
pub mod oauth;
pub mod off_runtime;
mod outage;
pub mod permissions;
pub mod private_file;
pub mod push;
pub mod redaction;
mod reserve;
mod sealing;
pub mod secrets;
mod server;
mod space;
mod sql;
mod store;
pub mod tables;
#[doc(hidden)]
pub mod testing;
pub mod usage;
mod user_handle;
pub mod users;
pub mod verify;
mod work;
mod write;
mod write_queue;
mod writer;

pub use db::Db;
pub use error::{Result, StoreError};
pub use failure::{is_outage, outage_error, over_quota, store_failure};
pub use ids::*;
pub use migrations::FORMAT;
pub use outage::Backoff;
pub use server::Server;
pub use space::{Space, Sql};
pub use sql::{FromSql, Json, Row, ToSql, Value};
pub use store::{Access, Store, StoreOptions, UserStore};
pub use user_handle::UserHandle;
pub use work::Operation;
pub use writer::{CommitObserver, CommitPhase};

echo_shared::catalog!();
