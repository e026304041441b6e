//! `echod serve`.

use std::{io::Write, process::ExitCode, sync::Arc, time::Duration};

use anyhow::Context;
use echo_shared::{VERSION, say, secret::Secret};
use echo_store::{Access, CommitObserver};
use tokio_util::{
    sync::CancellationToken,
    task::{AbortOnDropHandle, TaskTracker},
};

use crate::{
    app::{App, open_store},
    engines, owner_key, routes,
    server::{Server, listen_on},
    settings::Settings,
};

/// Under the ten seconds after which Docker kills a container.
const GRACE: Duration = Duration::from_secs(5);
const LAST_BYTES: Duration = Duration::from_secs(2);

pub async fn run(settings: Settings, observer: Option<CommitObserver>) -> anyhow::Result<ExitCode> {
    let stop = stop_signal().context("cannot listen for signals")?;
    #[cfg(unix)]
    allow_more_open_files();
    let service = Service::start(settings, observer).await?;
    let first_link = service.app.accounts.first_link().await?;
    // An output that cannot be written is no reason not to serve.
    let _ = writeln!(std::io::stdout(), "{}", welcome(&service.app.settings, first_link)?);
    stop.await;
    tracing::info!("stopping");
    service.stop().await;
    Ok(ExitCode::SUCCESS)
}

pub struct Service {
    pub app: Arc<App>,
    server: Server,
    accepting: AbortOnDropHandle<()>,
    jobs: AbortOnDropHandle<()>,
}

impl Service {
    pub async fn start(
        mut settings: Settings,
        observer: Option<CommitObserver>,
    ) -> anyhow::Result<Self> {
        // The store first: a second server on one folder is told that, rather than of a busy port.
        let store = tokio::task::block_in_place(|| open_store(&settings, Access::Serve, observer))?;
        let listen = settings.listen;
        let listener = listen_on(listen)
            .with_context(|| format!("cannot listen on {listen}. Set another ECHO_LISTEN"))?;
        settings.listen = listener.local_addr()?;
        let app = Arc::new(tokio::task::block_in_place(|| App::new(settings, store))?);

        engines::apply_stored(&app).await?;
        app.store.write(echo_recall::jobs::review_everyone).await?;
        crate::storage::plan_backups(&app.settings, &app.store).await?;

        let server = Server {
            router: routes::router(app.clone())?,
            closing: CancellationToken::new(),
            connections: TaskTracker::new(),
        };
        let accepting = app.supervisor.keep_running("http", {
            let server = server.clone();
            let listener = Arc::new(listener);
            move || server.clone().accept(listener.clone())
        });
        let jobs = app.supervisor.keep_running("jobs", {
            let app = app.clone();
            move || app.job_runner().run()
        });
        Ok(Self { app, server, accepting, jobs })
    }

    /// Takes no more requests, and returns once every turn is sealed. Jobs resume at the next start.
    pub async fn stop(self) {
        self.server.closing.cancel();
        drop(self.accepting);
        drop(self.jobs);
        self.app.cortex.stop(GRACE).await;
        self.server.connections.close();
        let _ = tokio::time::timeout(LAST_BYTES, self.server.connections.wait()).await;
        // For whoever copies `echo.db` alone. A log that stays is read at the next start.
        let log_emptied = self.app.store.write(|db| {
            db.scrub_after_commit();
            Ok(())
        });
        let _ = tokio::time::timeout(LAST_BYTES, log_emptied).await;
    }
}

/// A stream takes two sockets, and a shell often allows only 1,024 files until it is asked for more.
#[cfg(unix)]
fn allow_more_open_files() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.unwrap_or(u64::MAX).min(65_536);
    if current.is_some_and(|current| current < wanted)
        && let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum })
    {
        tracing::warn!(%error, "the limit on open files stays as it is");
    }
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

/// It says where the key is, and never what it is: this output often ends up in a log.
/// The link is spent once it is used, and gone at the next start.
fn welcome(settings: &Settings, first_link: Option<Secret>) -> anyhow::Result<String> {
    let (url, data) = (settings.public_url(), settings.data_dir()?);
    let key = match settings.api_key {
        Some(_) => "$ECHO_API_KEY".to_owned(),
        None => format!("$(cat '{}')", owner_key::path(settings)?.display()),
    };
    let page = first_link.as_ref().map_or(url.as_str(), Secret::expose);
    let program = std::env::args().next().unwrap_or_else(|| "echod".to_owned());
    let (listen, data) = (settings.listen, data.display());
    Ok(say!(settings.language(),
        en: "ECHO {VERSION} listens on {listen}. Its data is in {data}.\n\n  \
             In a browser:      {page}\n  \
             In a terminal:     {program} chat\n  \
             OpenAI clients:    base URL {url}/v1, model echo, key {key}\n  \
             If in doubt:       {program} doctor\n",
        fr: "ECHO {VERSION} écoute sur {listen}. Ses données sont dans {data}.\n\n  \
             Dans le navigateur : {page}\n  \
             Dans un terminal :   {program} chat\n  \
             Clients OpenAI :     URL de base {url}/v1, modèle echo, clé {key}\n  \
             En cas de doute :    {program} doctor\n"))
}
