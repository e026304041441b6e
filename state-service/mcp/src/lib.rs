//! The MCP broker, and ECHO as an MCP server.
//!
//! A service is native (ECHO's own functions), resident (a confined program) or remote. The
//! [`Broker`] holds one session for each user and service; two tools put it in the model's reach.

mod arguments;
mod broker;
mod conduct;
mod config;
mod error;
mod listing;
mod marks;
mod native;
mod outcome;
mod remote;
mod resident;
mod services;
mod sessions;
mod sign_in;
mod tools;

pub use broker::{Broker, Caller, Listed, Parts, State};
pub use config::Config;
pub use error::{McpError, SignIn};
pub use marks::{Function, Marks};
pub use native::{Native, Visitor};
pub use remote::{Remote, Transport};
pub use services::Kind;
pub use tools::{CallMcpFunction, ListMcpFunctions};

/// No message from a server, and no request to ECHO's own, is larger.
const MAX_MESSAGE_BYTES: usize = 16 << 20;
