//! What this feature adds to ECHO.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use axum::middleware;
use clap::Args;
use echo_cortex::{Briefer, SealHook, tool::Toolbox};
use echo_feature::{ContinuedChat, Feature, Services};
use echo_http::{auth::require_memory, error::Result};
use echo_jobs::JobHandler;
use echo_settings::OrOff;

use crate::{
    App, Routes,
    briefer::MemoryBriefer,
    jobs::{self, AfterTurn},
    routes::{encoder, leases, memories, search},
    tools::{
        ForgetMemory, SaveMemory, SaveSessionContext, SearchMemory, SearchSessionContext,
        UpdateMetaArtifact,
    },
};

#[derive(Args)]
pub struct MemorySettings {
    /// How long after a turn memories are drawn from what the user said; or off
    #[arg(long, env = "ECHO_DISTIL_AFTER_SECONDS", default_value = "600")]
    distil_after_seconds: OrOff<u32>,
}

pub struct Memory {
    distil_after: Option<Duration>,
}

#[async_trait]
impl Feature for Memory {
    type Settings = MemorySettings;

    fn new(settings: &MemorySettings, _: &Services) -> anyhow::Result<Self> {
        let seconds = settings.distil_after_seconds.0;
        Ok(Self { distil_after: seconds.map(|seconds| Duration::from_secs(seconds.into())) })
    }

    fn tools(
        &self,
        toolbox: Toolbox,
        Services { recall, .. }: &Services,
    ) -> anyhow::Result<Toolbox> {
        Ok(toolbox
            .with(SearchSessionContext(recall.clone()))
            .with(SaveMemory(recall.clone()))
            .with(SearchMemory(recall.clone()))
            .with(ForgetMemory(recall.clone()))
            .with(UpdateMetaArtifact(recall.clone()))
            .with(SaveSessionContext(recall.clone())))
    }

    fn briefers(&self, services: &Services) -> Vec<Arc<dyn Briefer>> {
        vec![Arc::new(MemoryBriefer(services.recall.clone()))]
    }

    fn seal_hooks(&self, _: &Services) -> Vec<Arc<dyn SealHook>> {
        vec![Arc::new(AfterTurn { distil_after: self.distil_after })]
    }

    fn routes() -> Routes {
        memories::routes()
            .route_layer(middleware::from_fn(require_memory))
            .merge(search::routes())
            .merge(encoder::routes())
            .merge(leases::routes())
    }

    fn jobs(app: &App) -> Vec<Arc<dyn JobHandler>> {
        jobs::handlers(&app.recall, &app.cortex).into()
    }

    async fn continue_chat(app: &App, chat: &ContinuedChat) -> Result<()> {
        Ok(app.recall.of(&chat.store).copy_notes(chat.from, chat.to).await?)
    }
}
