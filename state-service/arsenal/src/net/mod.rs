//! The one way out to addresses that the operator did not choose.

mod guard;
mod host;
mod outbound;

pub use guard::{Guard, Refusal};
pub use host::HostPattern;
pub(crate) use host::endpoint;
pub use outbound::{FetchError, Fetched, Outbound, Request};
