//! The sandbox, as the settings ask for it.

use std::{path::PathBuf, str::FromStr, sync::Arc, time::Duration};

use anyhow::Context;
use clap::{Args, value_parser};
use echo_arsenal::{files::Files, net::Outbound};
use echo_cortex::tool::Toolbox;
use echo_sandbox::{
    CodeSettings, ExecuteCode, Gateways, Language,
    confine::{Isolation, Limits, Unavailable},
};
use echo_shared::say;
use url::Url;

use crate::{
    commands::doctor::Findings,
    settings::{OrOff, Settings, web_address},
};

const PROCESSES: u32 = 128;

#[derive(Args, Clone)]
pub struct SandboxSettings {
    /// How many scripts run at once; 0 turns execute_code off
    #[arg(long, env = "ECHO_SANDBOX_RUNS", default_value = "4")]
    sandbox_runs: u8,

    /// The longest that a script may ask to run
    #[arg(long, env = "ECHO_SANDBOX_SECONDS", default_value = "900", value_parser = value_parser!(u64).range(1..=3600))]
    sandbox_seconds: u64,

    /// The memory of all of a script's processes, in MiB
    #[arg(long, env = "ECHO_SANDBOX_MEMORY_MIB", default_value = "1024", value_parser = value_parser!(u32).range(64..))]
    sandbox_memory_mib: u32,

    /// The size of a chat's working folder, and of a script's /tmp, in MiB
    #[arg(long, env = "ECHO_SANDBOX_DISK_MIB", default_value = "256", value_parser = value_parser!(u32).range(1..))]
    sandbox_disk_mib: u32,

    /// Where Python packages come from; or off
    #[arg(long, env = "ECHO_PYPI_URL", default_value = "https://pypi.org/simple/")]
    pypi_url: OrOff<Registry>,

    /// Where JavaScript packages come from; or off
    #[arg(long, env = "ECHO_NPM_URL", default_value = "https://registry.npmjs.org/")]
    npm_url: OrOff<Registry>,
}

#[derive(Clone)]
struct Registry(Url);

impl FromStr for Registry {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        web_address(text).map(Self)
    }
}

/// Whatever is bound, no confined program sees the store or a file of keys.
pub fn isolation(settings: &Settings) -> anyhow::Result<Isolation> {
    let mut hidden = vec![settings.data_dir()?, settings.master_key_file()?, PathBuf::from(".env")];
    hidden.extend(settings.mcp.mcp_config.clone());
    Ok(Isolation::new(hidden))
}

/// `None` where no program can be confined, and so none may run. Blocks.
pub fn gateways(settings: &Settings, outbound: &Arc<Outbound>) -> anyhow::Result<Option<Gateways>> {
    let isolation = isolation(settings)?;
    if let Err(cause) = isolation.probe() {
        tracing::info!(%cause, "no sandbox, so no code and no browser: see `echod doctor`");
        return Ok(None);
    }
    let relay = std::env::current_exe().context("cannot find echod's own program")?;
    Ok(Some(Gateways { isolation, outbound: outbound.clone(), relay }))
}

pub fn add_tool(
    toolbox: Toolbox,
    settings: &Settings,
    gateways: Option<&Gateways>,
    files: &Arc<Files>,
) -> Toolbox {
    let asked = settings.sandbox.clone();
    let is_on = asked.sandbox_runs > 0 && Language::ALL.into_iter().any(Language::is_installed);
    let Some(gateways) = gateways.filter(|_| is_on) else { return toolbox };
    let settings = CodeSettings {
        limits: Limits {
            memory_bytes: u64::from(asked.sandbox_memory_mib) << 20,
            processes: PROCESSES,
            disk_bytes: u64::from(asked.sandbox_disk_mib) << 20,
        },
        longest_run: Duration::from_secs(asked.sandbox_seconds),
        runs_at_once: asked.sandbox_runs.into(),
        pypi: asked.pypi_url.0.map(|registry| registry.0),
        npm: asked.npm_url.0.map(|registry| registry.0),
    };
    toolbox.with(ExecuteCode::new(settings, gateways.clone(), files.clone()))
}

pub fn check(settings: &Settings, findings: &mut Findings) -> anyhow::Result<()> {
    let language = findings.language;
    match isolation(settings)?.probe() {
        Ok(()) => findings.good(say!(language,
            en: "Programs can be confined with bubblewrap.",
            fr: "Les programmes peuvent être confinés par bubblewrap.")),
        Err(Unavailable::NotInstalled) => findings.warning(say!(language,
            en: "No code and no browser will run. On Linux, install bubblewrap: `apt install bubblewrap`.",
            fr: "Ni code ni navigateur ne tournera. Sous Linux, installez bubblewrap : `apt install bubblewrap`.")),
        Err(Unavailable::Refused(cause)) => findings.warning(say!(language,
            en: "No code and no browser will run, since bubblewrap fails ({cause}). It needs user namespaces: see docs/sandbox.md.",
            fr: "Ni code ni navigateur ne tournera, car bubblewrap échoue ({cause}). Il lui faut les espaces de noms utilisateur : voir docs/sandbox.md.")),
    }
    for (runtime, packages) in Language::ALL.into_iter().zip(["python3 python3-pip", "nodejs npm"])
    {
        if !runtime.is_installed() {
            let (name, program) = (runtime.name(), runtime.program());
            findings.warning(say!(language,
                en: "No {name} will run, since there is no {program} under /usr: `apt install {packages}`.",
                fr: "Aucun code {name} ne tournera, faute de {program} sous /usr : `apt install {packages}`."));
        }
    }
    Ok(())
}
