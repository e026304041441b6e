//! ECHO's tools, one folder per pillar, and the outbound guard that they share.

pub mod automation;
pub mod files;
pub mod memory;
pub mod net;
pub mod planning;
pub mod push;
