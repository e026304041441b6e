//! The MCP broker, as the settings ask for it.

use std::{num::NonZeroU32, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, anyhow};
use clap::Args;
use echo_arsenal::{files::Files, net::Outbound};
use echo_cortex::tool::Toolbox;
use echo_mcp::{Broker, CallMcpFunction, Config, ListMcpFunctions, Native, Parts};
use echo_recall::Recall;
use echo_shared::say;

use crate::{commands::doctor::Findings, settings::Settings};

/// Where an OAuth server sends the browser back to.
pub const CALLBACK_PATH: &str = "/hooks/mcp/sign-in";

#[derive(Args, Clone)]
pub struct McpSettings {
    /// A JSON file of `mcpServers`, which every user may use
    #[arg(long, env = "ECHO_MCP_CONFIG")]
    pub mcp_config: Option<PathBuf>,

    /// How long an unused MCP session, and its process, are kept
    #[arg(long, env = "ECHO_MCP_IDLE_SECONDS", default_value = "900")]
    mcp_idle_seconds: NonZeroU32,
}

impl McpSettings {
    /// Blocks.
    pub fn config(&self) -> anyhow::Result<Config> {
        let Some(path) = &self.mcp_config else { return Ok(Config::default()) };
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("ECHO_MCP_CONFIG: cannot read {} as UTF-8", path.display()))?;
        Config::parse(&text)
            .map_err(|cause| anyhow!("ECHO_MCP_CONFIG: {}: {cause}", path.display()))
    }
}

/// Blocks.
pub fn build(
    settings: &Settings,
    outbound: &Arc<Outbound>,
    recall: &Recall,
    files: &Arc<Files>,
) -> anyhow::Result<Arc<Broker>> {
    let config = settings.mcp.config()?;
    let has_residents = config.residents().next().is_some();
    let gateways = if has_residents { crate::sandbox::gateways(settings, outbound)? } else { None };
    Ok(Arc::new(Broker::new(Parts {
        native: Native { recall: recall.clone(), files: files.clone() },
        config,
        outbound: outbound.clone(),
        gateways,
        callback: settings.public_url() + CALLBACK_PATH,
        idle_limit: Duration::from_secs(settings.mcp.mcp_idle_seconds.get().into()),
    })))
}

pub fn add_tools(toolbox: Toolbox, broker: &Arc<Broker>) -> Toolbox {
    toolbox.with(ListMcpFunctions(broker.clone())).with(CallMcpFunction(broker.clone()))
}

pub fn check(settings: &Settings, findings: &mut Findings) -> anyhow::Result<()> {
    let language = findings.language;
    let names = match settings.mcp.config() {
        Ok(config) => config.residents().collect::<Vec<_>>().join(", "),
        Err(error) => {
            findings.problem(format!("{error:#}"));
            return Ok(());
        }
    };
    if names.is_empty() {
        return Ok(());
    }
    match crate::sandbox::isolation(settings)?.probe() {
        Ok(()) => findings.good(say!(language,
            en: "The resident MCP servers can be confined ({names}).",
            fr: "Les serveurs MCP résidents peuvent être confinés ({names}).")),
        Err(cause) => findings.problem(say!(language,
            en: "The resident MCP servers ({names}) will not run: {cause}. Install bubblewrap, and allow it user namespaces.",
            fr: "Les serveurs MCP résidents ({names}) ne tourneront pas : {cause}. Installez bubblewrap, et autorisez-lui les espaces de noms utilisateur.")),
    }
    Ok(())
}
