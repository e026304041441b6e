//! The cortex: a Draft is sutured onto its exact history, and the turn loop answers it.
//!
//! It knows no tool by name. Tools, briefings, file intake and background work are given to
//! [`Cortex::new`] as traits.

mod account;
pub mod agent;
mod artifacts;
pub mod attended;
mod briefing;
mod chat_locks;
mod commands;
mod compaction;
pub mod consent;
mod directives;
mod doorman;
mod driver;
pub mod headless;
mod held;
mod imported;
pub mod inspect;
mod intake;
pub mod jobs;
mod kernel;
pub mod live;
pub mod locks;
mod machine;
pub mod markdown;
pub mod naming;
pub mod narration;
mod preamble;
pub mod problem;
mod record;
pub mod redaction;
mod scope;
mod service;
mod state;
mod summing_up;
mod suture;
pub mod tool;
mod turn;
mod ways_in;

pub use account::{OperatorSecrets, Secrets};
pub use briefing::{Briefer, Note, Situation};
pub use compaction::Compacted;
pub use consent::Policy;
pub use doorman::{Doorman, GOOGLE_CALLBACK};
pub use driver::{SealHook, SealedTurn};
pub use held::STOPPED;
pub use imported::imported_shadow;
pub use intake::{Intake, Piece};
pub use kernel::Kernel;
pub use scope::{Scope, SideJob};
pub use service::{Cortex, Parts, Settings, TurnEvents};
pub use turn::INTERRUPTED;

use echo_shared::{error::ApiError, language::Language, say};
use echo_store::StoreError;

/// Logs a failure of the store, and words it for a client, who is not told the server's paths.
pub fn store_failure(error: StoreError) -> ApiError {
    if let StoreError::OverQuota { used, quota } = error {
        let french = over_quota(used, quota, Language::French).message;
        return over_quota(used, quota, Language::English).or_french(french);
    }
    tracing::error!(%error, "the store failed");
    if error.is_transient() {
        return turn::outage::error();
    }
    let message = "ECHO could not use its store, and has kept nothing new. Send the request again; \
                   if it fails again, the operator should read the log and run `echod doctor`.";
    let french = "ECHO n'a pas pu accéder à ses données, et n'a rien enregistré. Renvoyez la demande ; \
                  si elle échoue encore, l'opérateur doit lire le journal et lancer `echod doctor`.";
    ApiError::new(503, "store_failed", message).or_french(french)
}

pub fn over_quota(used: u64, quota: u64, language: Language) -> ApiError {
    let (used, quota) = (used.div_ceil(1 << 20), quota >> 20);
    let message = say!(language,
        en: "The file does not fit in your disk quota: {used} of {quota} MiB are used. Delete files or chats, or ask the owner to raise ECHO_DISK_QUOTA_MIB.",
        fr: "Le fichier dépasse votre quota de disque : {used} Mio sur {quota} sont utilisés. Supprimez des fichiers ou des discussions, ou demandez au propriétaire de relever ECHO_DISK_QUOTA_MIB.");
    ApiError::new(413, "disk_quota_exceeded", message)
}
