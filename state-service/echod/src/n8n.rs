//! Workflows on n8n, as the settings ask for them.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use clap::Args;
use echo_arsenal::net::Outbound;
use echo_cortex::tool::Toolbox;
use echo_engine::http_client;
use echo_n8n::{Client, Hub, N8n, N8nTool};
use echo_shared::{say, secret::Secret};
use echo_store::Store;
use url::Url;

use crate::{
    commands::doctor::Findings,
    settings::{OrOff, Settings, web_address},
};

#[derive(Args, Clone)]
pub struct N8nSettings {
    /// An n8n server, for workflows and daemons
    #[arg(long, env = "ECHO_N8N_URL", value_parser = web_address)]
    pub n8n_url: Option<Url>,

    /// A key of its API (in n8n: Settings, n8n API)
    #[arg(long, env = "ECHO_N8N_API_KEY", hide_env_values = true)]
    pub n8n_api_key: Option<Secret>,

    /// The address that n8n reaches ECHO at [default: ECHO_PUBLIC_URL]
    #[arg(long, env = "ECHO_N8N_CALLBACK_URL", value_parser = web_address)]
    pub n8n_callback_url: Option<Url>,

    /// n8n's library of templates; or off
    #[arg(long, env = "ECHO_N8N_HUB_URL", default_value = "https://api.n8n.io/api")]
    n8n_hub_url: OrOff<Url>,

    /// Spending per day (UTC) and workflow, in US dollars; or off
    #[arg(long, env = "ECHO_N8N_DAILY_CAP_USD", default_value = "1")]
    n8n_daily_cap_usd: OrOff<f64>,
}

fn base(url: &Url) -> String {
    url.as_str().trim_end_matches('/').to_owned()
}

/// `None` without a key, which can be made only once n8n is running.
fn connection(settings: &Settings) -> anyhow::Result<Option<echo_n8n::Settings>> {
    let own = &settings.n8n;
    let (url, key) = match (&own.n8n_url, own.n8n_api_key.clone()) {
        (Some(url), Some(key)) => (url, key),
        (None, Some(_)) => bail!("ECHO_N8N_API_KEY needs ECHO_N8N_URL"),
        (_, None) => return Ok(None),
    };
    let daily_cap_usd = own.n8n_daily_cap_usd.0;
    ensure!(
        daily_cap_usd.is_none_or(|cap| cap.is_finite() && cap >= 0.0),
        "ECHO_N8N_DAILY_CAP_USD must be an amount of 0 or more, or `off`"
    );
    let http =
        http_client().context("cannot set up HTTPS. Install the system's CA certificates")?;
    Ok(Some(echo_n8n::Settings {
        hub: own.n8n_hub_url.0.as_ref().map(|url| Hub { http: http.clone(), url: base(url) }),
        client: Client { http, url: base(url).trim_end_matches("/api/v1").to_owned(), key },
        echo_url: own.n8n_callback_url.as_ref().map_or_else(|| settings.public_url(), base),
        daily_cap_usd,
    }))
}

pub fn build(
    settings: &Settings,
    store: &Store,
    outbound: &Arc<Outbound>,
) -> anyhow::Result<Option<Arc<N8n>>> {
    Ok(connection(settings)?
        .map(|connection| N8n::new(connection, store.clone(), outbound.clone())))
}

pub fn add_tool(toolbox: Toolbox, n8n: Option<&Arc<N8n>>) -> Toolbox {
    match n8n {
        Some(n8n) => toolbox.with(N8nTool(n8n.clone())),
        None => toolbox,
    }
}

pub async fn check(settings: &Settings, findings: &mut Findings) {
    let language = findings.language;
    match connection(settings) {
        Err(error) => findings.problem(format!("{error:#}")),
        Ok(None) => findings.warning(say!(language,
            en: "There are no workflows or daemons. Run n8n, make a key in its settings, and set ECHO_N8N_URL and ECHO_N8N_API_KEY.",
            fr: "Il n'y a ni scénarios ni démons. Lancez n8n, créez une clé dans ses réglages, et réglez ECHO_N8N_URL et ECHO_N8N_API_KEY.")),
        Ok(Some(echo_n8n::Settings { client, echo_url, .. })) => match client.check().await {
            Ok(()) => findings.good(say!(language,
                en: "n8n answers. It must be able to reach ECHO at {echo_url} (ECHO_N8N_CALLBACK_URL).",
                fr: "n8n répond. Il doit pouvoir joindre ECHO à {echo_url} (ECHO_N8N_CALLBACK_URL).")),
            Err(error) => findings.problem(error.to_string()),
        },
    }
}
