//! The command line.

use anyhow::bail;
use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{commands, listing, settings::Settings};

/// ECHO, a self-hosted assistant that owns its history, memory and tools.
///
/// Each setting is also read from its environment variable, or from `.env` in the current folder.
#[derive(Parser)]
#[command(name = "echod", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve the API (the default)
    Serve,
    /// Talk to ECHO in the terminal
    Chat(commands::chat::Options),
    /// Check the settings, the store and the engine, and say what to fix
    Doctor,
    /// Try what ECHO relies on against Gemini itself, with GEMINI_API_KEY (about 0.10 USD)
    CheckGemini,
    /// Build the search indexes again from the store
    Reindex,
    /// Recompute every hash chain, and name any message that has changed
    Verify,
    /// List, invite, reset and delete users
    User(commands::user::Options),
    /// Print the OpenAPI description of the routes
    Openapi,
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Copy the store and its files, also beside a running service
    Backup(commands::backup::BackupOptions),
    /// Bring a backup back, into an empty data folder
    Restore(commands::backup::RestoreOptions),
    /// Store, list and delete secrets
    Vault(commands::vault::Options),
    /// Encrypt all secrets under a new master key
    RotateKey(commands::vault::RotateOptions),
}

impl Cli {
    pub fn with_settings() -> clap::Command {
        Self::command().mut_args(as_setting)
    }

    /// Exits with clap's message, which names the setting, if a value is bad.
    pub fn read() -> anyhow::Result<Self> {
        match dotenvy::from_path(".env") {
            // The line may hold a key, so only its start is shown.
            Err(dotenvy::Error::LineParse(line, _)) => {
                let name = line.split(['=', ' ']).next().unwrap_or_default();
                bail!(
                    ".env: cannot read the line of `{}`. Put its value in quotes",
                    echo_shared::abridge(name, 32)
                );
            }
            Err(error) if !error.not_found() => bail!("cannot read .env: {error}"),
            _ => {}
        }
        let matches = Self::with_settings().get_matches();
        let mut cli = Self::from_arg_matches(&matches)?;
        cli.settings.as_given = listing::of(&Self::command(), &matches);
        cli.settings.check()?;
        Ok(cli)
    }
}

/// A setting goes with any command, and is known to errors by the name of its variable. An empty
/// variable is an unset one, since that is how compose files pass those on.
fn as_setting(arg: Arg) -> Arg {
    let Some(variable) = arg.get_env().map(ToOwned::to_owned) else { return arg };
    let arg = arg
        .global(true)
        .help_heading("Settings")
        .value_name(variable.to_string_lossy().into_owned());
    if std::env::var_os(variable).is_some_and(|value| value.is_empty()) {
        arg.env(None)
    } else {
        arg
    }
}
