//! The command line.

use std::io::Write;

use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{commands, env_file, listing, settings::Settings};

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
    /// Recompute every hash chain, and name what has changed or was lost
    Verify(commands::verify::Options),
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
        let settings = variables_of(&Self::command());
        env_file::load(&settings)?;
        for warning in env_file::unknown_settings(&settings) {
            // A log that cannot be written must not stop the start.
            let _ = writeln!(std::io::stderr(), "echod: {warning}");
        }
        let matches = Self::with_settings().get_matches();
        let mut cli = Self::from_arg_matches(&matches)?;
        cli.settings.as_given = listing::of(&Self::command(), &matches);
        cli.settings.check()?;
        Ok(cli)
    }
}

fn variables_of(command: &clap::Command) -> Vec<String> {
    let own = command.get_arguments().filter_map(Arg::get_env);
    let own = own.map(|name| name.to_string_lossy().into_owned());
    own.chain(command.get_subcommands().flat_map(variables_of)).collect()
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
