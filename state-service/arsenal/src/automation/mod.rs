//! Agents and automation: other services, and the secrets that open them.

mod address;
mod call_api;
mod identities;
mod substitution;

pub use call_api::{CallApi, IGNORED_HEADERS, encode_basic, keep_bytes, spelling_of};
pub use identities::{ListIdentities, ListIdentitiesServices, ManageIdentity, vault_entry};
pub use substitution::{Spelling, Substitution, names_a_secret};
