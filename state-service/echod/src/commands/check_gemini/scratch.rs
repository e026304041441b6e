//! The service of the operator's settings, on a store that is thrown away.

use std::path::PathBuf;

use echo_store::{Access, Store, StoreOptions};

use crate::{
    app::App,
    settings::{OrOff, Settings},
    storage, world,
};

pub(super) struct Scratch {
    pub app: App,
    _folder: Folder,
}

struct Folder(PathBuf);

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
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

        let folder = Folder(std::env::temp_dir().join(world.random_id("echo_check")));
        let store = Store::open(StoreOptions {
            folder: folder.0.clone(),
            master_key_file: folder.0.join("master.key"),
            server: None,
            ..storage::options(&settings, Access::Serve, None)?
        })?;
        Ok(Self { app: App::new(settings, store)?, _folder: folder })
    }
}
