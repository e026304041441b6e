//! ECHO, the services around it, and the faults that can be brought on them.

use std::{
    fs::File,
    io::Write,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use echo_tests::{
    Ask, Echo, Gemini, Hit, Launch, Reply, Site,
    mcp::McpServer,
    n8n::{N8N_KEY, N8n},
    until, user,
};
use fastrand::Rng;
use parking_lot::Mutex;
use reqwest::Response;
use serde_json::{Value, json};
use tokio::net::TcpSocket;

use crate::{ledger::Ledger, model::Model};

/// Where ECHO listens just now.
#[derive(Default)]
pub struct Door {
    url: Mutex<String>,
    is_closed: AtomicBool,
}

impl Door {
    pub fn url(&self) -> String {
        self.url.lock().clone()
    }

    /// People end what they are doing, and go.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }
}

pub struct Stage {
    pub echo: Echo,
    pub gemini: Gemini,
    pub site: Site,
    pub door: Arc<Door>,
    pub ledger: Arc<Ledger>,
    pub mcp: Option<McpServer>,
    n8n: N8n,
    model: Arc<Model>,
    disk: PathBuf,
    _embeddings: Site,
    /// A port that is ours, and on which nothing listens.
    _stopped_qdrant: TcpSocket,
}

impl Stage {
    pub async fn set(ledger: Arc<Ledger>, rng: Rng) -> Self {
        let (gemini, site) = (Gemini::start().await, Site::answering(page).await);
        let model = Arc::new(Model::new(site.url(""), ledger.clone(), rng));
        let (for_turns, for_jobs) = (model.clone(), model.clone());
        gemini.otherwise(move |request| for_turns.step(request));
        gemini.side_jobs(move |request| for_jobs.side_job(request));

        let (n8n, embeddings) = (N8n::start().await, Site::answering(vectors).await);
        let qdrant = TcpSocket::new_v4().unwrap();
        qdrant.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let disk = PathBuf::from(std::env::var_os("ECHO_SOAK_DISK").expect("run.sh sets it"));
        let launch = Launch::new(&gemini.url()).embedded().with(&[
            ("ECHO_DATA_DIR", &disk.join("data").display().to_string()),
            ("ECHO_DISTIL_AFTER_SECONDS", "5"),
            ("ECHO_EMBEDDINGS", "any"),
            ("ECHO_EMBEDDINGS_BASE_URL", &embeddings.url("/v1")),
            ("ECHO_QDRANT_URL", &format!("http://{}", qdrant.local_addr().unwrap())),
            ("ECHO_N8N_URL", n8n.url()),
            ("ECHO_N8N_API_KEY", N8N_KEY),
            ("ECHO_N8N_HUB_URL", "off"),
        ]);
        let echo = launch.start().await;
        Self {
            door: Arc::new(Door { url: Mutex::new(echo.url.clone()), ..Door::default() }),
            mcp: Some(McpServer::start().await),
            echo,
            gemini,
            site,
            ledger,
            n8n,
            model,
            disk,
            _embeddings: embeddings,
            _stopped_qdrant: qdrant,
        }
    }

    pub async fn kill_and_start(&mut self) {
        assert!(!self.echo.has_ended(), "echod stopped by itself");
        self.echo.restart(&[]).await;
        *self.door.url.lock() = self.echo.url.clone();
        self.gemini.take_requests();
    }

    /// The same process must go on once there is room again.
    pub async fn fill_the_disk_until(&self, has_hurt: impl Fn() -> bool) {
        let path = self.disk.join("ballast");
        let (mut ballast, block) = (File::create(&path).unwrap(), vec![0; 1 << 20]);
        until("the full disk was felt", async || {
            while ballast.write_all(&block).is_ok() {}
            has_hurt().then_some(())
        })
        .await;
        drop(ballast);
        std::fs::remove_file(path).unwrap();
        let wanted = self.ledger.acknowledged() + 10;
        until("turns went on", async || (self.ledger.acknowledged() >= wanted).then_some(())).await;
    }

    pub fn stop_mcp_and_n8n(&mut self) {
        self.mcp = None;
        self.n8n.books().is_down = true;
    }

    /// Ends the engine's faults. Returns a flood that nobody reads, and a turn whose tool hangs.
    pub async fn calm_down_and_hinder(&self) -> Vec<Response> {
        self.model.stop_failing();
        let mut open = Vec::new();
        for deed in ["flood", "hang"] {
            let ask = Ask::new([user(&format!("DO {deed} of-the-owner"))]);
            open.push(ask.request(&self.echo.client, &self.echo.url).send().await.unwrap());
        }
        open
    }
}

/// It gives back the secret that it was sent, as a careless server would.
fn page(hit: &Hit) -> Reply {
    let reply = Reply::new(200, format!("Thank you, {}", hit.header("authorization")));
    if hit.path == "/hang" { reply.stuck() } else { reply }
}

fn vectors(hit: &Hit) -> Reply {
    let count = hit.json()["input"].as_array().unwrap().len();
    let data: Vec<Value> =
        (0..count).map(|index| json!({"index": index, "embedding": [1, index]})).collect();
    Reply::new(200, json!({"data": data}).to_string())
}
