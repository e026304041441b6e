//! `echod reindex`, and what `echod doctor` says of the indexes.

use std::process::ExitCode;

use echo_local::ModelKind;
use echo_recall::Coverage;
use echo_shared::say;
use echo_store::Access;

use super::doctor::Findings;
use crate::{app, recall, settings::Settings};

pub async fn run(settings: &Settings) -> anyhow::Result<ExitCode> {
    let (store, recall) =
        (app::open_store(settings, Access::Beside, None)?, recall::build(settings)?);
    for user in store.read(|db| db.users()).await? {
        let (id, recall) = (user.id, recall.of(&store.of(user.id)));
        recall.reindex().await?;
        let Coverage { passages, embedded } = recall.coverage().await?;
        let line = say!(settings.language(),
            en: "{id}: passages indexed: {passages}; with vectors: {embedded}.",
            fr: "{id} : passages indexés : {passages} ; avec vecteurs : {embedded}.");
        println!("{line}");
    }
    Ok(ExitCode::SUCCESS)
}

pub async fn check(settings: &Settings, findings: &mut Findings) {
    if let Err(error) = examine(settings, findings).await {
        findings.problem(format!("{error:#}"));
    }
}

async fn examine(settings: &Settings, findings: &mut Findings) -> anyhow::Result<()> {
    let language = findings.language;
    let (Some(model), Some(embedder)) =
        (&settings.recall.embeddings.0, recall::embedder(settings)?)
    else {
        findings.good(say!(language,
            en: "Search goes by words alone (ECHO_EMBEDDINGS=off).",
            fr: "La recherche se fait par les mots seuls (ECHO_EMBEDDINGS=off)."));
        return Ok(());
    };
    if let Some(qdrant) = settings.recall.qdrant()? {
        qdrant.check().await?;
        findings.good(say!(language, en: "Qdrant answers.", fr: "Qdrant répond."));
    }
    let is_remote = settings.recall.embeddings_base_url.is_some();
    if !is_remote && recall::hub(settings)?.find(model, ModelKind::Embedding).await.is_none() {
        findings.good(say!(language,
            en: "The embedding model {model} will be downloaded when it is first needed.",
            fr: "Le modèle d'embeddings {model} sera téléchargé au premier besoin."));
        return Ok(());
    }
    embedder.embed(vec!["ECHO".into()]).await?;

    let (recall, mut passages, mut embedded) = (recall::build(settings)?, 0, 0);
    // What is wrong with the store has been said already.
    if let Ok(store) = app::open_store(settings, Access::Beside, None) {
        for user in store.read(|db| db.users()).await? {
            let coverage = recall.of(&store.of(user.id)).coverage().await?;
            passages += coverage.passages;
            embedded += coverage.embedded;
        }
    }
    findings.good(say!(language,
        en: "The embedding model {model} works. Passages with vectors: {embedded} of {passages}.",
        fr: "Le modèle d'embeddings {model} fonctionne. Passages avec vecteurs : {embedded} sur {passages}."));
    Ok(())
}
