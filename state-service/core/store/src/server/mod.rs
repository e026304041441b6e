//! The database on a libsql server, which speaks Hrana 3 over HTTP.
//!
//! libsql's own client is not used: it lets a stream expire under a transaction, and once the
//! server has rolled one back, it runs the remaining statements as if each stood alone.

mod cursor;
mod read_ahead;
mod session;
mod stream;
mod wire;

use std::{error::Error, sync::Arc, time::Duration};

use echo_shared::secret::Secret;
use futures::executor::block_on;
use reqwest::{Response, StatusCode};
use serde::Serialize;
use tokio::{runtime, sync::oneshot, task::unconstrained};
use url::Url;

use crate::{Result, StoreError};

pub(crate) use stream::Stream;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The read timeout. It is long because checking a large database sends nothing until it is done.
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub struct Server {
    /// `http` or `https`.
    pub url: Url,
    pub token: Option<Secret>,
}

/// Why a request got no answer that can be read.
enum Fault {
    /// Another attempt, on a new stream, may do better.
    Retryable(String),
    Fatal(String),
}

impl Fault {
    fn lost() -> Self {
        Self::Retryable("it ended a transaction early".into())
    }
}

impl From<Fault> for StoreError {
    fn from(fault: Fault) -> Self {
        let (Fault::Retryable(cause) | Fault::Fatal(cause)) = fault;
        Self::Server(cause)
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        Self::Retryable(describe(error))
    }
}

/// With its causes, and without the URL, which may hold a password.
fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// An HTTP client with its own runtime thread, so that any other thread can block on it.
#[derive(Clone)]
pub(crate) struct Client {
    server: Arc<Server>,
    http: reqwest::Client,
    runtime: runtime::Handle,
    _stops_the_thread: Arc<oneshot::Sender<()>>,
}

impl Client {
    pub fn new(server: &Server) -> Result<Self> {
        let failed = |cause: std::io::Error| StoreError::Server(cause.to_string());
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(LONGEST_SILENCE)
            .build()
            .map_err(Fault::from)?;
        let driver = runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let runtime = driver.handle().clone();
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::Builder::new().name("store-network".into());
        thread.spawn(move || driver.block_on(stopped)).map_err(failed)?;
        Ok(Self { server: Arc::new(server.clone()), http, runtime, _stops_the_thread: stop.into() })
    }

    fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        let _inside = self.runtime.enter();
        // `unconstrained`, because this may block inside a task, whose cooperative budget would
        // never be renewed.
        block_on(unconstrained(work))
    }

    async fn post(&self, route: &str, body: &impl Serialize) -> Result<Response, Fault> {
        let url = format!("{}/v3/{route}", self.server.url.as_str().trim_end_matches('/'));
        let mut request = self.http.post(url).json(body);
        if let Some(token) = &self.server.token {
            request = request.bearer_auth(token.expose());
        }
        let mut response = request.send().await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let start = response.chunk().await?.unwrap_or_default();
        let said = String::from_utf8_lossy(&start);
        let cause = format!("{status} {}", echo_shared::abridge(said.trim(), 300));
        Err(match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => {
                Fault::Fatal(cause)
            }
            _ => Fault::Retryable(cause),
        })
    }
}
