//! `echod`: settings, routes, the command line, and the wiring of all other crates.

mod accounts;
mod agents;
mod app;
mod cli;
mod commands;
mod desk;
mod engines;
mod env_file;
mod files;
mod listing;
mod log;
mod mcp;
mod n8n;
mod owner_key;
mod rate_limit;
mod recall;
mod routes;
mod sandbox;
mod server;
mod settings;
mod storage;
mod supervisor;
mod vault;
mod voice;
mod web;
mod world;

use std::{io::Write, process::ExitCode};

use anyhow::Context;
use echo_store::CommitObserver;

use cli::{Cli, Command};
#[doc(hidden)]
pub use world::replace_clock;

/// The whole program. `observer` is called around each commit; tests use it to stop there.
pub fn main(observer: Option<CommitObserver>) -> ExitCode {
    if let Some(outcome) = files::run_if_converter().or_else(echo_sandbox::run_if_relay) {
        return outcome;
    }
    run(observer).unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "echod: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(observer: Option<CommitObserver>) -> anyhow::Result<ExitCode> {
    let Cli { command, settings } = Cli::read()?;
    let command = command.unwrap_or(Command::Serve);
    let default_level = if matches!(command, Command::Serve) { "info" } else { "error" };
    let log = log::start(settings.log.as_deref().unwrap_or(default_level))?;

    let runtime = tokio::runtime::Runtime::new().context("cannot start the runtime")?;
    let outcome = runtime.block_on(async {
        match command {
            Command::Serve => commands::serve::run(settings, observer).await,
            Command::Chat(options) => commands::chat::run(settings, options).await,
            Command::Doctor => commands::doctor::run(&settings).await,
            Command::CheckGemini => commands::check_gemini::run(settings).await,
            Command::Reindex => commands::reindex::run(&settings).await,
            Command::User(options) => commands::user::run(&settings, options).await,
            Command::Openapi => commands::openapi::run(),
            Command::Completions { shell } => commands::completions::run(shell),
            Command::Verify(options) => commands::verify::run(&settings, options).await,
            Command::Backup(options) => commands::backup::backup(&settings, options),
            Command::Restore(options) => commands::backup::restore(&settings, options).await,
            Command::Vault(options) => commands::vault::run(&settings, options).await,
            Command::RotateKey(options) => commands::vault::rotate_key(&settings, options).await,
        }
    });
    // A thread may be waiting for a line of input, and would hold the exit up.
    runtime.shutdown_background();
    log.drain();
    outcome
}
