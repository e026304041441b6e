//! Files and the embedded model, as the settings ask for them.

pub mod converter;

use std::{sync::Arc, time::Duration};

use anyhow::ensure;
use clap::Args;
pub use converter::run_if_converter;
use echo_arsenal::files::{Files, Limits};
use echo_engine::Engine;
use echo_local::{DEFAULT_CHAT_MODEL, LocalEngine};
use echo_recall::Recall;

use crate::{
    recall,
    settings::{OrOff, Settings},
    world,
};

#[derive(Args, Clone)]
pub struct FileSettings {
    /// The room for each user's files and their texts, in MiB; or off
    #[arg(long, env = "ECHO_DISK_QUOTA_MIB", default_value = "10240")]
    disk_quota_mib: OrOff<u32>,

    /// How long a temporary or incognito chat is kept after its last turn
    #[arg(long, env = "ECHO_TEMPORARY_CHAT_SECONDS", default_value = "86400")]
    temporary_chat_seconds: std::num::NonZeroU32,

    /// The model of echo-local: a hub name or a folder
    #[arg(long, env = "ECHO_LOCAL_MODEL", default_value = DEFAULT_CHAT_MODEL)]
    local_model: String,
}

impl FileSettings {
    pub fn disk_quota(&self) -> Option<u64> {
        self.disk_quota_mib.0.map(|mib| u64::from(mib) << 20)
    }
}

/// Blocks.
pub fn build(settings: &Settings, recall: &Recall) -> anyhow::Result<Arc<Files>> {
    let limits = Limits {
        disk_quota: settings.files.disk_quota(),
        temporary_lifetime: Duration::from_secs(settings.files.temporary_chat_seconds.get().into()),
    };
    Ok(Arc::new(Files::new(converter::build(settings)?, recall.clone(), limits)))
}

/// Nothing is fetched or loaded before `echo-local` is first used.
pub fn local_engine(settings: &Settings) -> anyhow::Result<Arc<dyn Engine>> {
    let (hub, model) = (recall::hub(settings)?, &settings.files.local_model);
    ensure!(
        hub.accepts(model),
        "ECHO_LOCAL_MODEL must be a hub name such as OWNER/NAME, or a folder"
    );
    Ok(Arc::new(LocalEngine::new(hub, model, world::system())))
}
