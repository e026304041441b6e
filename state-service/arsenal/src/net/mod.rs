//! The one way out to addresses that the operator did not choose.

pub mod conduct;
mod guard;
mod host;
mod outbound;
mod proxy;

pub use guard::{Guard, Refusal};
pub use host::{HostPattern, endpoint};
pub use outbound::{FetchError, Fetched, Outbound, Request};
pub use proxy::Proxy;
