//! The in-process chat model as an [`Engine`]. It is fetched and loaded when it is first needed,
//! writes one answer at a time, and leaves memory when nobody uses it.

mod fetch;
mod render;
mod stops;
mod write;

use std::{
    num::NonZeroUsize,
    sync::{Arc, Weak},
    time::Duration,
};

use async_trait::async_trait;
use echo_engine::{
    Credential, Delta, Engine, Family, Fault, FaultKind, Listener, Model, Price, Request, Step,
};
use echo_shared::{level::Level, say, world::SharedWorld};
use tokio::{
    sync::{Mutex, OwnedMutexGuard},
    task::spawn_blocking,
};

use crate::{ChatModel, Hub};
use write::{Job, Loaded};

/// Two cores read about 120 tokens a second, so a full window takes some twenty seconds.
const WINDOW: usize = 3_072;
const LONGEST_ANSWER: usize = 512;
const IDLE_TIME: Duration = Duration::from_secs(300);

pub struct LocalEngine {
    hub: Hub,
    name: String,
    world: SharedWorld,
    seat: Arc<Mutex<Seat>>,
}

/// Whoever holds it has the model to themselves.
#[derive(Default)]
struct Seat {
    loaded: Option<Loaded>,
    uses: u64,
}

impl LocalEngine {
    /// `name` is a hub name or a folder.
    pub fn new(hub: Hub, name: &str, world: SharedWorld) -> Self {
        Self { hub, name: name.to_owned(), world, seat: Arc::default() }
    }

    async fn take_seat(&self, listener: &mut dyn Listener) -> OwnedMutexGuard<Seat> {
        if let Ok(seat) = self.seat.clone().try_lock_owned() {
            return seat;
        }
        let text = say!(listener.language(),
            en: "The embedded model is busy with another answer…",
            fr: "Le modèle embarqué écrit une autre réponse…");
        listener.hear(Delta::Progress(&text)).await;
        self.seat.clone().lock_owned().await
    }

    /// The seat goes with the work, so that a dropped request cannot have two models loading.
    async fn load(
        &self,
        mut seat: OwnedMutexGuard<Seat>,
        listener: &mut dyn Listener,
    ) -> Result<OwnedMutexGuard<Seat>, Fault> {
        let folder = fetch::with_progress(&self.hub, &self.name, listener).await?;
        let text = say!(listener.language(),
            en: "Loading the embedded model…",
            fr: "Chargement du modèle embarqué…");
        listener.hear(Delta::Progress(&text)).await;
        let loading = spawn_blocking(move || {
            let threads = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
            seat.loaded = Some(Loaded::new(ChatModel::load(&folder, threads).map_err(failure)?));
            Ok(seat)
        });
        loading.await.map_err(failure)?
    }
}

#[async_trait]
impl Engine for LocalEngine {
    fn family(&self) -> Family {
        Family::Local
    }

    async fn model(&self, _: Level) -> Model {
        Model {
            id: self.name.clone(),
            window: WINDOW as u64,
            max_request_bytes: u64::MAX,
            takes_tools: false,
            default_price: Price::default(),
        }
    }

    fn credentials(&self, _: &[Credential]) -> Vec<Credential> {
        vec![Credential::of_operator("ECHO_LOCAL_MODEL", None)]
    }

    async fn generate(
        &self,
        request: Request<'_>,
        listener: &mut dyn Listener,
    ) -> Result<Step, Fault> {
        // Its summaries would be kept, and later trusted by a better model.
        if !request.prompt.streamed {
            return Err(FaultKind::Rejected.because("the embedded model is too weak to summarise"));
        }
        let mut seat = self.take_seat(listener).await;
        seat.uses += 1;
        tokio::spawn(unload_when_idle(Arc::downgrade(&self.seat), seat.uses));
        if seat.loaded.is_none() {
            seat = self.load(seat, listener).await?;
        }
        let job = Job {
            script: render::Script::of(request.prompt),
            options: request.prompt.options.clone(),
            user: request.blobs.user(),
            seed: u64::from_le_bytes(self.world.random()),
        };
        write::answer(seat, job, &self.name, listener).await
    }

    async fn list_models(&self, _: &Credential) -> Result<Vec<String>, Fault> {
        Ok(vec![self.name.clone()])
    }
}

async fn unload_when_idle(seat: Weak<Mutex<Seat>>, uses: u64) {
    // The first turn at the seat comes when the answer has ended.
    for pause in [Duration::ZERO, IDLE_TIME] {
        tokio::time::sleep(pause).await;
        let Some(seat) = seat.upgrade() else { return };
        let mut seat = seat.lock().await;
        if seat.uses != uses {
            return;
        }
        if pause == IDLE_TIME
            && let Some(loaded) = seat.loaded.take()
        {
            spawn_blocking(move || drop(loaded));
            tracing::info!("the embedded model is unloaded");
        }
    }
}

fn failure(cause: impl std::fmt::Display) -> Fault {
    FaultKind::Rejected.because(format!("{cause}; ECHO_LOCAL_MODEL names the model"))
}
