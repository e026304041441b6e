//! Agents and automation: other services, and the secrets that open them.

mod call_api;
mod identities;
mod substitution;

pub use call_api::CallApi;
pub use identities::{ListIdentities, ListIdentitiesServices, ManageIdentity, vault_entry};
pub use substitution::{Spelling, Substitution};
