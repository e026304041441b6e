//! Builds the service from its settings. This is the only place that names every part.

use std::{path::Path, sync::Arc};

use anyhow::Context;
use echo_agenda::plan::PlanBriefer;
use echo_agents::{Agency, BackgroundHandler, library::Library, skills::Skills};
use echo_arsenal::{
    automation::{CallApi, ListIdentities, ListIdentitiesServices, ManageIdentity},
    files::{
        ExpireTemporaryChats, FileIntake, Files, GetFileMetadata, PassageBriefer, QueryRegistry,
        ReadFile, RegistryBriefer, Removal, SemanticProbe,
    },
    memory::{
        ForgetMemory, MemoryBriefer, SaveMemory, SaveSessionContext, SearchMemory,
        SearchSessionContext, UpdateMetaArtifact,
    },
    net::{Guard, Outbound},
    planning::{AskUserInput, NewCognitiveLevel},
    push::PushHandler,
};
use echo_codex::{Codex, DocumentBriefer, VersionUploads};
use echo_cortex::{
    Briefer, Cortex, Intake, Kernel, Parts, SealHook,
    attended::AttendedHandler,
    headless::RunHandler,
    jobs::{JobHandler, JobRunner},
    naming::NamingHandler,
    tool::Toolbox,
};
use echo_recall::Recall;
use echo_shared::secret::Secret;
use echo_store::{Access, CommitObserver, Store};

use crate::{
    accounts::{self, Accounts, Eraser},
    agents, desk,
    engines::{self, Choice, Engines},
    files, mcp, n8n, owner_key,
    rate_limit::RateLimit,
    recall, sandbox,
    settings::Settings,
    supervisor::Supervisor,
    vault::RedactHandler,
    voice::Voices,
    web,
};

pub struct App {
    pub settings: Settings,
    pub owner_key: Secret,
    pub accounts: Arc<Accounts>,
    pub engines: Engines,
    pub voices: Voices,
    pub agency: Arc<Agency>,
    pub library: Library,
    pub store: Store,
    pub cortex: Arc<Cortex>,
    pub outbound: Arc<Outbound>,
    pub recall: Recall,
    pub files: Arc<Files>,
    pub codex: Arc<Codex>,
    pub mcp: Arc<echo_mcp::Broker>,
    pub n8n: Option<Arc<echo_n8n::N8n>>,
    pub rate_limit: RateLimit,
    pub supervisor: Supervisor,
}

impl App {
    /// `store` must have been opened to serve. Blocks.
    pub fn new(settings: Settings, store: Store) -> anyhow::Result<Self> {
        let owner_key = owner_key::existing_or_new(&settings, store.world())?;
        let client = engines::client()?;
        let accounts = accounts::build(&settings, &store, &client)?;
        let voices = Voices::new(&settings.voice, &client);
        let engines = Engines::new(&settings, client, Some(&accounts))?;
        let services = Services::new(&settings, &store)?;

        let dispatcher = |engine| engines::dispatcher(&settings, &store, engine);
        let parts = Parts {
            store: store.clone(),
            engine: dispatcher(engines.effective(&settings, &Choice::default())),
            local: Some(dispatcher(engines.embedded.clone())),
            toolbox: services.toolbox(&settings)?,
            intake: services.intake(),
            briefers: services.briefers().into(),
            seal_hooks: services.seal_hooks(&settings),
            doorman: Some(accounts.clone()),
        };
        let cortex = Cortex::new(cortex_settings(&settings, &owner_key)?, parts);
        services.agency.bind(&cortex);

        let Services { outbound, recall, files, codex, agency, library, mcp, n8n } = services;
        let rate_limit = RateLimit::new(settings.rate_limit.0);
        Ok(Self {
            settings,
            owner_key,
            accounts,
            engines,
            voices,
            agency,
            library,
            store,
            cortex,
            outbound,
            recall,
            files,
            codex,
            mcp,
            n8n,
            rate_limit,
            supervisor: Supervisor::default(),
        })
    }

    pub fn removal(&self) -> Removal {
        Removal { files: self.files.clone(), cortex: self.cortex.clone() }
    }

    pub fn eraser(&self) -> Eraser {
        let cortex = Some(self.cortex.clone());
        Eraser { accounts: self.accounts.clone(), recall: self.recall.clone(), cortex }
    }

    pub fn job_runner(&self) -> JobRunner {
        let mut handlers: Vec<Arc<dyn JobHandler>> = vec![
            Arc::new(AttendedHandler(self.cortex.clone())),
            Arc::new(NamingHandler(self.cortex.clone())),
            Arc::new(RunHandler(self.cortex.clone())),
            Arc::new(crate::storage::DailyBackup(self.settings.clone())),
            Arc::new(BackgroundHandler(self.agency.clone())),
            Arc::new(PushHandler {
                outbound: self.outbound.clone(),
                public_url: self.settings.public_url(),
            }),
            Arc::new(self.eraser()),
            Arc::new(RedactHandler { cortex: self.cortex.clone(), codex: self.codex.clone() }),
        ];
        handlers.extend(recall::jobs::handlers(&self.recall, &self.cortex));
        handlers.extend(echo_arsenal::files::handlers(&self.removal()));
        handlers.extend(desk::handlers(self.removal()));
        handlers.extend(self.n8n.iter().flat_map(|n8n| n8n.handlers(&self.cortex)));
        JobRunner { store: self.store.clone(), handlers, language: self.settings.language() }
    }
}

/// What the tools and the routes both work with.
struct Services {
    outbound: Arc<Outbound>,
    recall: Recall,
    files: Arc<Files>,
    codex: Arc<Codex>,
    agency: Arc<Agency>,
    library: Library,
    mcp: Arc<echo_mcp::Broker>,
    n8n: Option<Arc<echo_n8n::N8n>>,
}

impl Services {
    fn new(settings: &Settings, store: &Store) -> anyhow::Result<Self> {
        let guard = Guard { allowed: settings.http_allow.clone(), back_ends: settings.back_ends() };
        let outbound = Arc::new(Outbound::new(guard));
        let recall = recall::build(settings)?;
        let files = files::build(settings, &recall)?;
        Ok(Self {
            codex: Codex::new(files.limits.disk_quota),
            agency: Agency::new(files.clone(), Skills::new(recall.clone())),
            library: Library::new(store, recall.clone()),
            mcp: mcp::build(settings, &outbound, &recall, &files)?,
            n8n: n8n::build(settings, store, &outbound)?,
            outbound,
            recall,
            files,
        })
    }

    /// The order is that of the declarations, and part of the prompt cache's key. A small window
    /// gets the first tools that fit.
    fn toolbox(&self, settings: &Settings) -> anyhow::Result<Toolbox> {
        let Self { outbound, recall, files, .. } = self;
        let gateways = sandbox::gateways(settings, outbound)?;
        let toolbox = arsenal_tools(outbound, recall, files);
        let toolbox = sandbox::add_tool(toolbox, settings, gateways.as_ref(), files);
        let toolbox = web::add_tools(toolbox, settings, gateways.as_ref(), outbound, files)?;
        let toolbox = desk::add_tools(toolbox, settings, &self.codex);
        let toolbox = agents::add_tools(toolbox, &self.agency, &self.library);
        let toolbox = mcp::add_tools(toolbox, &self.mcp);
        let toolbox = n8n::add_tool(toolbox, self.n8n.as_ref());
        let Some(chosen) = settings.tools() else { return Ok(toolbox) };
        toolbox.only(&chosen).map_err(|unknown| {
            let names = toolbox.names().collect::<Vec<_>>().join(", ");
            anyhow::anyhow!("ECHO_TOOLS: this server has no tool `{unknown}`. Choose among {names}")
        })
    }

    fn intake(&self) -> Arc<dyn Intake> {
        let intake = FileIntake { files: self.files.clone(), outbound: self.outbound.clone() };
        Arc::new(VersionUploads { codex: self.codex.clone(), intake: Arc::new(intake) })
    }

    fn briefers(&self) -> Vec<Arc<dyn Briefer>> {
        vec![
            Arc::new(MemoryBriefer(self.recall.clone())),
            Arc::new(RegistryBriefer),
            Arc::new(PassageBriefer(self.files.clone())),
            Arc::new(PlanBriefer),
            Arc::new(DocumentBriefer),
        ]
    }

    fn seal_hooks(&self, settings: &Settings) -> Arc<[Arc<dyn SealHook>]> {
        Arc::new([
            recall::jobs::after_turn(settings),
            Arc::new(ExpireTemporaryChats(self.files.limits.temporary_lifetime)),
        ])
    }
}

fn arsenal_tools(outbound: &Arc<Outbound>, recall: &Recall, files: &Arc<Files>) -> Toolbox {
    Toolbox::default()
        .with(CallApi(outbound.clone()))
        .with(NewCognitiveLevel)
        .with(SearchSessionContext(recall.clone()))
        .with(ReadFile(files.clone()))
        .with(SaveMemory(recall.clone()))
        .with(SearchMemory(recall.clone()))
        .with(AskUserInput)
        .with(ForgetMemory(recall.clone()))
        .with(UpdateMetaArtifact(recall.clone()))
        .with(SaveSessionContext(recall.clone()))
        .with(SemanticProbe(files.clone()))
        .with(QueryRegistry)
        .with(GetFileMetadata(files.clone()))
        .with(ListIdentities)
        .with(ListIdentitiesServices)
        .with(ManageIdentity)
}

/// Blocks.
pub fn open_store(
    settings: &Settings,
    access: Access,
    observer: Option<CommitObserver>,
) -> anyhow::Result<Store> {
    Ok(Store::open(crate::storage::options(settings, access, observer)?)?)
}

pub fn kernel(settings: &Settings) -> anyhow::Result<Kernel> {
    let read = |setting: &str, path: Option<&Path>| {
        let read = |path: &Path| {
            let text = std::fs::read_to_string(path);
            let text = text
                .with_context(|| format!("{setting}: cannot read {} as UTF-8", path.display()))?;
            anyhow::Ok(text.trim_start_matches('\u{FEFF}').to_owned())
        };
        path.map(read).transpose()
    };
    let full = read("ECHO_KERNEL_FILE", settings.kernel_file.as_deref())?;
    let short =
        read("ECHO_SHORT_KERNEL_FILE", settings.short_kernel_file.as_deref())?.or(full.clone());
    let default = Kernel::default();
    Ok(Kernel { full: full.unwrap_or(default.full), short: short.unwrap_or(default.short) })
}

fn cortex_settings(
    settings: &Settings,
    owner_key: &Secret,
) -> anyhow::Result<echo_cortex::Settings> {
    Ok(echo_cortex::Settings {
        kernel: kernel(settings)?,
        policy: settings.tool_policy,
        window: settings.max_context_tokens,
        auto_compaction: settings.auto_compaction,
        daily_cap_usd: settings.daily_cap_usd.0,
        disk_quota: settings.files.disk_quota(),
        language: settings.language(),
        operator_secrets: settings
            .keys()
            .map(|(_, key)| key)
            .chain([owner_key])
            .cloned()
            .chain(settings.mcp.config()?.secrets())
            .collect(),
    })
}
