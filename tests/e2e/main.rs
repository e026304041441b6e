//! ECHO from the outside. One test binary, since each would link the whole service again.

#![allow(clippy::unwrap_used)]

mod accounts;
mod agents;
mod asking;
mod backup;
mod calendar;
mod client_tools;
mod codex;
mod commands;
mod compaction;
mod councils;
mod crash;
mod deletion;
mod embedded;
mod engine_choice;
mod events;
mod files;
mod front_end;
mod gemini_engine;
mod google;
mod held_turns;
mod hud;
mod large_media;
mod levels;
mod libsql;
mod memory;
mod openai_engine;
mod plans;
mod released;
mod sandbox;
mod schedules;
mod search;
mod skills;
mod suture;
mod tools;
mod turn;
mod usage;
mod users;
mod vault;
mod visuals;
mod voice;
mod web;
