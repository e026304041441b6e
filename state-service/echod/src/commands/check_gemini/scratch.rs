//! The service of the operator's settings, on a store that is thrown away.

use std::{fs::Permissions, os::unix::fs::PermissionsExt};

use anyhow::Context;
use echo_store::{Access, Store, StoreOptions};
use tempfile::TempDir;

use crate::{
    app::App,
    settings::{OrOff, Settings},
    storage, world,
};

pub(super) struct Scratch {
    pub app: App,
    _folder: TempDir,
}

impl Scratch {
    /// Blocks.
    pub fn new(mut settings: Settings) -> anyhow::Result<Self> {
        let world = world::system();
        // Either would otherwise be written in the data folder: an owner's key, and a model.
        settings.api_key = Some(echo_accounts::keys::generate(&world));
        settings.recall.embeddings = OrOff(None);
        // The tools are those of an ECHO on Gemini, and no limit stands before its one turn.
        settings.openai_base_url = None;
        settings.daily_cap_usd = OrOff(None);

        let private = Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("echo_check_").permissions(private).tempdir();
        let folder = folder.context("cannot make a temporary folder. Set TMPDIR")?;
        let store = Store::open(StoreOptions {
            folder: folder.path().to_owned(),
            master_key_file: folder.path().join("master.key"),
            server: None,
            ..storage::options(&settings, Access::Serve, None)?
        })?;
        Ok(Self { app: App::new(settings, store)?, _folder: folder })
    }
}
