//! The routes of this feature.

pub mod encoder;
pub mod leases;
pub mod memories;
pub mod search;
