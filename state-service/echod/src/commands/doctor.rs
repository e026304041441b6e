//! `echod doctor`.

use std::{process::ExitCode, sync::Arc, time::Duration};

use echo_cortex::Secrets;
use echo_engine::{Credential, Engine, Family};
use echo_shared::{language::Language, level::Level, say};
use echo_store::{Access, FORMAT, Store, StoreError, UserId, jobs::JobState};

use crate::{
    accounts, app,
    engines::{self, Choice, Engines},
    settings::Settings,
};

/// Under this, a key can be guessed.
const SHORTEST_GOOD_KEY: usize = 20;

/// Prints each finding as it is made.
pub struct Findings {
    pub language: Language,
    has_problem: bool,
}

impl Findings {
    pub fn good(&mut self, text: String) {
        println!("✓ {text}");
    }

    pub fn warning(&mut self, text: String) {
        println!("! {text}");
    }

    pub fn problem(&mut self, text: String) {
        self.has_problem = true;
        println!("✗ {text}");
    }
}

pub async fn run(settings: &Settings) -> anyhow::Result<ExitCode> {
    let mut findings = Findings { language: settings.language(), has_problem: false };
    check_settings(settings, &mut findings);
    check_address(settings, &mut findings).await;
    let store = check_store(settings, &mut findings).await.unwrap_or_else(|error| {
        findings.problem(format!("{error:#}"));
        None
    });
    super::backup::check(settings, &mut findings);
    super::reindex::check(settings, &mut findings).await;
    crate::sandbox::check(settings, &mut findings)?;
    crate::files::converter::check(settings, &mut findings)?;
    crate::web::check(settings, &mut findings).await?;
    crate::mcp::check(settings, &mut findings)?;
    crate::n8n::check(settings, &mut findings).await;
    let (engine, own_keys) = engine_of_owner(settings, store).await?;
    check_engine(settings, &*engine, &own_keys, &mut findings).await;
    Ok(if findings.has_problem { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Whether an `echod` answers at the address of the settings.
pub async fn is_served(settings: &Settings) -> bool {
    let Ok(client) = reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(3)).build()
    else {
        return false;
    };
    let Ok(reply) = client.get(format!("{}/health", settings.local_url())).send().await else {
        return false;
    };
    reply.text().await.is_ok_and(|body| body.contains("echod"))
}

fn check_settings(settings: &Settings, findings: &mut Findings) {
    let language = findings.language;
    match app::kernel(settings) {
        Ok(_) => findings
            .good(say!(language, en: "The settings are valid.", fr: "Les réglages sont valides.")),
        Err(error) => findings.problem(format!("{error:#}")),
    }
    for (name, key) in [
        ("ECHO_API_KEY", &settings.api_key),
        ("ECHO_FRONTEND_KEY", &settings.frontend_key),
        ("ECHO_FRONTEND_JWT_SECRET", &settings.accounts.frontend_jwt_secret),
        ("ECHO_EDGE_KEY", &settings.edge_key),
    ] {
        if key.as_ref().is_some_and(|key| key.expose().len() < SHORTEST_GOOD_KEY) {
            findings.warning(say!(language,
                en: "{name} is short enough to be guessed. Use `openssl rand -hex 24`.",
                fr: "{name} est assez courte pour être devinée. Utilisez `openssl rand -hex 24`."));
        }
    }
    let knows_clients =
        settings.edge_key.is_some() || settings.accounts.client_address_header.is_some();
    if settings.public_url().starts_with("https:") && !knows_clients {
        findings.warning(say!(language,
            en: "All clients have the proxy's address, and share its failed sign-ins. Set ECHO_CLIENT_ADDRESS_HEADER.",
            fr: "Tous les clients ont l'adresse du proxy, et partagent ses échecs de connexion. Réglez ECHO_CLIENT_ADDRESS_HEADER."));
    }
    if !settings.listen.ip().is_loopback() && !settings.public_url().starts_with("https:") {
        findings.warning(say!(language,
            en: "Other machines reach ECHO without TLS. Put a proxy in front, and set ECHO_PUBLIC_URL.",
            fr: "D'autres machines joignent ECHO sans TLS. Placez un proxy devant, et réglez ECHO_PUBLIC_URL."));
    }
}

async fn check_address(settings: &Settings, findings: &mut Findings) {
    let (language, listen) = (findings.language, settings.listen);
    if is_served(settings).await {
        findings.good(
            say!(language, en: "echod answers on {listen}.", fr: "echod répond sur {listen}."),
        );
    } else if let Err(cause) = tokio::net::TcpListener::bind(listen).await {
        findings.problem(say!(language,
            en: "echod cannot listen on {listen} ({cause}). Set another ECHO_LISTEN.",
            fr: "echod ne peut pas écouter sur {listen} ({cause}). Changez ECHO_LISTEN."));
    } else {
        findings.good(say!(language, en: "echod is not running, and {listen} is free.", fr: "echod ne tourne pas, et {listen} est libre."));
    }
}

/// Returns the store, if there is one.
async fn check_store(
    settings: &Settings,
    findings: &mut Findings,
) -> anyhow::Result<Option<Store>> {
    let (language, folder) = (findings.language, settings.data_dir()?);
    let folder = folder.display();
    let store: Store = match app::open_store(settings, Access::Beside, None) {
        Err(error) if matches!(error.downcast_ref(), Some(StoreError::Missing(_))) => {
            findings.good(say!(language,
                en: "There is no store yet: the first start makes it in {folder}.",
                fr: "Il n'y a pas encore de données : le premier démarrage les crée dans {folder}."));
            return Ok(None);
        }
        opened => opened?,
    };
    // In a write, so that a folder that cannot be written is found out too.
    let checked = store.write(|db| Ok((db.check_master_key()?, db.count_jobs(JobState::Dead)?)));
    let (secrets, dead_jobs) = checked.await?;
    findings.good(say!(language,
        en: "The store in {folder} opens (format {FORMAT}), and so do its secrets ({secrets}).",
        fr: "Les données de {folder} s'ouvrent (format {FORMAT}), ainsi que leurs secrets ({secrets})."));
    if dead_jobs > 0 {
        findings.warning(say!(language,
            en: "Background jobs given up: {dead_jobs}. Each user sees theirs at GET /api/jobs.",
            fr: "Tâches de fond abandonnées : {dead_jobs}. Chacun voit les siennes avec GET /api/jobs."));
    }
    Ok(Some(store))
}

/// The engine as the service would build it, and the owner's own credentials.
async fn engine_of_owner(
    settings: &Settings,
    store: Option<Store>,
) -> anyhow::Result<(Arc<dyn Engine>, Vec<Credential>)> {
    let (client, mut accounts, mut stored) = (engines::client()?, None, (None, Vec::new()));
    if let Some(store) = store {
        accounts = Some(accounts::build(settings, &store, &client)?);
        let owner = store.of(UserId::OWNER);
        stored = owner
            .read(|owner| Ok((Choice::stored(owner)?, Secrets::credentials_in(owner)?)))
            .await?;
    }
    let (engines, (choice, own)) = (Engines::new(settings, client, accounts.as_deref())?, stored);
    Ok((engines.effective(settings, &choice.unwrap_or_default()), own))
}

async fn check_engine(
    settings: &Settings,
    engine: &dyn Engine,
    own_keys: &[Credential],
    findings: &mut Findings,
) {
    let (language, family) = (findings.language, engine.family());
    let credentials = engine.credentials(own_keys);
    if credentials.is_empty() {
        return findings.problem(say!(language,
            en: "There is no engine. Choose one in the cockpit, set GEMINI_API_KEY (from https://aistudio.google.com/apikey) or ECHO_OPENAI_BASE_URL, or paste a key in `echod chat`.",
            fr: "Il n'y a pas de moteur. Choisissez-en un dans le cockpit, réglez GEMINI_API_KEY (voir https://aistudio.google.com/apikey) ou ECHO_OPENAI_BASE_URL, ou collez une clé dans `echod chat`."));
    }
    let mut served = None;
    for credential in &credentials {
        let label = settings
            .openai_base_url
            .as_ref()
            .map_or(credential.label.as_str(), |_| "ECHO_OPENAI_BASE_URL");
        match engine.list_models(credential).await {
            Ok(models) => {
                findings.good(say!(language, en: "The {family} engine answers ({label}).", fr: "Le moteur {family} répond ({label})."));
                served.get_or_insert(models);
            }
            Err(fault) => {
                let message = credential.redact(fault).explain(language).message;
                findings.problem(format!("{label}: {message}"));
            }
        }
    }
    let Some(served) = served else { return };
    for level in Level::ALL {
        let model = engine.model(level).await;
        let (id, window) = (&model.id, settings.max_context_tokens.unwrap_or(model.window));
        if served.contains(id) {
            findings.good(say!(language,
                en: "{level} runs on {id}, with a window of {window} tokens.",
                fr: "{level} tourne sur {id}, avec une fenêtre de {window} jetons."));
            continue;
        }
        let known = echo_shared::abridge(&served.join(", "), 400);
        let text = say!(language,
            en: "The engine does not list {id}. Set ECHO_MODEL_{level} to one of: {known}",
            fr: "Le moteur ne propose pas {id}. Réglez ECHO_MODEL_{level} sur l'un de : {known}");
        // llama.cpp serves its one model under any name.
        if family == Family::OpenAi && served.len() == 1 {
            findings.warning(text)
        } else {
            findings.problem(text)
        }
    }
}
