//! `echod openapi`.

use std::{io::Write, process::ExitCode};

use crate::routes;

pub fn run() -> anyhow::Result<ExitCode> {
    writeln!(std::io::stdout(), "{}", routes::description().to_pretty_json()?)?;
    Ok(ExitCode::SUCCESS)
}
