//! Search, page reading and the browser, as the settings ask for them.

use std::{num::NonZeroU32, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use clap::Args;
use echo_arsenal::{files::Files, net::Outbound};
use echo_cortex::tool::Toolbox;
use echo_engine::http_client;
use echo_sandbox::Gateways;
use echo_shared::say;
use echo_web::{Browser, BrowserSettings, ReadWebPage, SearchWeb, Searxng, find_chromium};
use url::Url;

use crate::{
    commands::doctor::Findings,
    settings::{Settings, web_address},
};

#[derive(Args, Clone)]
pub struct WebSettings {
    /// A SearXNG that answers in JSON [default: Gemini searches]
    #[arg(long, env = "ECHO_SEARXNG_URL", value_parser = web_address)]
    pub searxng_url: Option<Url>,

    /// The browser's program [default: the system's Chromium or Chrome]
    #[arg(long, env = "ECHO_CHROMIUM")]
    chromium: Option<PathBuf>,

    /// How many users have a browser at once; 0 turns the tool off
    #[arg(long, env = "ECHO_BROWSERS", default_value = "4")]
    browsers: u8,

    /// How long a browser, and its sign-ins, outlive its last step
    #[arg(long, env = "ECHO_BROWSER_IDLE_SECONDS", default_value = "600")]
    browser_idle_seconds: NonZeroU32,
}

impl WebSettings {
    fn searxng(&self) -> anyhow::Result<Option<Searxng>> {
        let Some(url) = self.searxng_url.clone() else { return Ok(None) };
        Ok(Some(Searxng { client: http_client().context("cannot set up HTTPS")?, url }))
    }

    fn chromium(&self) -> anyhow::Result<Option<PathBuf>> {
        let found = find_chromium(self.chromium.as_deref());
        ensure!(found.is_some() || self.chromium.is_none(), "ECHO_CHROMIUM is not a program");
        Ok(found)
    }
}

/// Blocks.
pub fn add_tools(
    mut toolbox: Toolbox,
    settings: &Settings,
    gateways: Option<&Gateways>,
    outbound: &Arc<Outbound>,
    files: &Arc<Files>,
) -> anyhow::Result<Toolbox> {
    let web = &settings.web;
    if web.searxng_url.is_some() || settings.openai_base_url.is_none() {
        toolbox = toolbox.with(SearchWeb(web.searxng()?));
    }
    toolbox = toolbox.with(ReadWebPage { outbound: outbound.clone(), files: files.clone() });
    if let (Some(gateways), Some(program), 1..) = (gateways, web.chromium()?, web.browsers) {
        let settings = BrowserSettings {
            gateways: gateways.clone(),
            program,
            at_once: web.browsers.into(),
            idle: Duration::from_secs(web.browser_idle_seconds.get().into()),
        };
        toolbox = toolbox.with(Browser::new(settings, files.clone()));
    }
    Ok(toolbox)
}

pub async fn check(settings: &Settings, findings: &mut Findings) -> anyhow::Result<()> {
    let (language, web) = (findings.language, &settings.web);
    match web.searxng()? {
        Some(searxng) => match searxng.check().await {
            Ok(()) => findings.good(say!(language, en: "SearXNG answers.", fr: "SearXNG répond.")),
            Err(cause) => findings.problem(format!("ECHO_SEARXNG_URL: {cause}")),
        },
        None if settings.openai_base_url.is_none() => findings.good(say!(language,
            en: "Gemini does the web searches, since ECHO_SEARXNG_URL is not set.",
            fr: "Gemini fait les recherches sur le Web, faute d'ECHO_SEARXNG_URL.")),
        None => findings.warning(say!(language,
            en: "There is no web search. Run a SearXNG, and set ECHO_SEARXNG_URL: see docs/web.md.",
            fr: "Il n'y a pas de recherche sur le Web. Lancez un SearXNG et réglez ECHO_SEARXNG_URL : voir docs/web.md.")),
    }
    match web.chromium() {
        _ if web.browsers == 0 => {}
        Ok(Some(program)) => {
            let program = program.display();
            findings.good(
                say!(language, en: "The browser is {program}.", fr: "Le navigateur est {program}."),
            );
        }
        Ok(None) => findings.warning(say!(language,
            en: "There is no browser: `apt install chromium`, or set ECHO_CHROMIUM.",
            fr: "Il n'y a pas de navigateur : `apt install chromium`, ou réglez ECHO_CHROMIUM.")),
        Err(error) => findings.problem(error.to_string()),
    }
    Ok(())
}
