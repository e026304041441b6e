//! Sub-agents, the council and skills.
//!
//! An agent is the one turn loop on a chat of its own. What is here decides who is asked what.
//! Each such message has a key, so that a call which is run again after a crash finds the
//! answers that it already has.

mod agency;
mod background;
mod council;
mod delegate;
pub mod library;
pub mod roster;
mod sessions;
pub mod skills;
mod supervision;

pub use agency::Agency;
pub use background::BackgroundHandler;
pub use council::ConsultCouncil;
pub use delegate::DelegateToAgent;
pub use sessions::AgentSessions;
pub use supervision::ConsultSupervisedWorkers;
