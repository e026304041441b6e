//! What this feature adds to ECHO.

use echo_feature::{Feature, NoSettings, Services};
use echo_store::tables::Table;

use crate::{Routes, completions, edge, embeddings, histories::Histories, responses};

#[derive(Default)]
pub struct Clients {
    pub histories: Histories,
}

impl Feature for Clients {
    type Settings = NoSettings;

    const TABLES: &'static [Table] = responses::TABLES;

    fn new(_: &NoSettings, _: &Services) -> anyhow::Result<Self> {
        Ok(Self::default())
    }

    fn routes() -> Routes {
        completions::routes()
            .merge(responses::routes())
            .merge(embeddings::routes())
            .merge(edge::routes())
    }
}
