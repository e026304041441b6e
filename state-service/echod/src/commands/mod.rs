//! One file for each command.

pub mod chat;
pub mod doctor;
pub mod serve;
pub mod vault;
pub mod verify;
