//! ECHO from the outside. One test binary, since each would link the whole service again.

#![allow(clippy::unwrap_used)]

mod architecture;
mod backup;
mod catalogue;
mod check_gemini;
mod commands;
mod compaction;
mod crash;
mod damage;
mod directives;
mod fairness;
mod fast_path;
mod import_circles;
mod levels;
mod libsql;
mod log_spans;
mod reference;
mod released;
mod routes;
mod suture;
mod tools;
mod turn;

// Each feature keeps its tests in its own folder.
#[path = "../../state-service/features/agenda/e2e/mod.rs"]
mod agenda;
#[path = "../../state-service/features/agents/e2e/mod.rs"]
mod agents;
#[path = "../../state-service/features/channels/e2e/mod.rs"]
mod channels;
#[path = "../../state-service/features/chats/e2e/mod.rs"]
mod chats;
#[path = "../../state-service/features/clients/e2e/mod.rs"]
mod clients;
#[path = "../../state-service/features/code/e2e/mod.rs"]
mod code;
#[path = "../../state-service/features/codex/e2e/mod.rs"]
mod codex;
#[path = "../../state-service/features/consent/e2e/mod.rs"]
mod consent;
#[path = "../../state-service/features/engines/e2e/mod.rs"]
mod engines;
#[path = "../../state-service/features/eval/e2e/mod.rs"]
mod eval;
#[path = "../../state-service/features/files/e2e/mod.rs"]
mod files;
#[path = "../../state-service/features/inbox/e2e/mod.rs"]
mod inbox;
#[path = "../../state-service/features/mail/e2e/mod.rs"]
mod mail;
#[path = "../../state-service/features/mcp/e2e/mod.rs"]
mod mcp;
#[path = "../../state-service/features/memory/e2e/mod.rs"]
mod memory;
#[path = "../../state-service/features/n8n/e2e/mod.rs"]
mod n8n;
#[path = "../../state-service/features/phone/e2e/mod.rs"]
mod phone;
#[path = "../../state-service/features/projects/e2e/mod.rs"]
mod projects;
#[path = "../../state-service/features/triggers/e2e/mod.rs"]
mod triggers;
#[path = "../../state-service/features/users/e2e/mod.rs"]
mod users;
#[path = "../../state-service/features/vault/e2e/mod.rs"]
mod vault;
#[path = "../../state-service/features/voice/e2e/mod.rs"]
mod voice;
#[path = "../../state-service/features/web/e2e/mod.rs"]
mod web;
