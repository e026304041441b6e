//! `echod check-gemini`: what ECHO relies on, tried against the live API.

mod checks;
mod preamble;
mod probe;
mod sample;
mod scratch;

use std::{process::ExitCode, sync::Arc, time::Duration};

use anyhow::Context;
use echo_engine::{Gemini, Meter};
use echo_shared::{draft::Grounding, language::Language, level::Level, say};
use echo_store::UserId;

use crate::{engines, settings::Settings, world};
use preamble::Preamble;
use probe::{Probe, Verdict};
use scratch::Scratch;

const LONGEST_CHECK_MINUTES: u64 = 5;

pub async fn run(settings: Settings) -> anyhow::Result<ExitCode> {
    let language = settings.language();
    let credential = engines::gemini_keys(&settings).next().with_context(|| {
        say!(language,
            en: "set GEMINI_API_KEY to the key to check (from https://aistudio.google.com/apikey)",
            fr: "réglez GEMINI_API_KEY sur la clé à vérifier (voir https://aistudio.google.com/apikey)")
    })?;
    // With a server as the engine, the settings name that server's models.
    let models = settings.openai_base_url.is_none().then(|| settings.models());
    let gemini = Arc::new(Gemini {
        client: engines::client()?,
        base_url: settings.gemini_base_url.to_string(),
        models: models.unwrap_or_default(),
        operator_credentials: vec![credential.clone()],
        sign_in: None,
        world: world::system(),
    });
    let scratch = tokio::task::block_in_place(|| Scratch::new(settings))?;
    let app = &scratch.app;
    let probe = Probe {
        preamble: Preamble::of_a_turn(app, gemini.clone()).await?,
        dispatcher: engines::dispatcher(&app.settings, &app.store, gemini),
        blobs: app.store.of(UserId::OWNER).blobs(),
        meter: Meter::default(),
        app,
        language,
    };

    let cost = say!(language,
        en: "This costs about 0.10 USD at the default prices, plus two grounded queries.",
        fr: "Cela coûte environ 0,10 USD aux prix par défaut, plus deux requêtes avec ancrage.");
    println!("{cost}");
    let (mut report, label) = (Report { language, failures: 0 }, &credential.label);
    let claim = say!(language, en: "{label} is accepted", fr: "{label} est acceptée");
    if report.check(claim, probe.key_is_accepted(&credential)).await.is_some() {
        check_levels(&probe, &mut report).await;
        check_calls(&probe, &mut report).await;
        check_formats(&probe, &mut report).await;
        check_services(&probe, &mut report).await;
    }
    let (failures, usd) = (report.failures, probe.meter.unsaved_cost_usd());
    let summary = say!(language,
        en: "Failed checks: {failures}. The tokens cost about {usd:.3} USD.",
        fr: "Vérifications en échec : {failures}. Les jetons ont coûté environ {usd:.3} USD.");
    println!("{summary}");
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints each verdict as it comes.
struct Report {
    language: Language,
    failures: usize,
}

impl Report {
    /// What the check found, for those that build on it.
    async fn check<T>(
        &mut self,
        claim: String,
        check: impl Future<Output = Verdict<T>>,
    ) -> Option<T> {
        let too_slow = say!(self.language,
            en: "No answer came in {LONGEST_CHECK_MINUTES} minutes.",
            fr: "Aucune réponse en {LONGEST_CHECK_MINUTES} minutes.");
        let limit = Duration::from_secs(LONGEST_CHECK_MINUTES * 60);
        match tokio::time::timeout(limit, check).await.unwrap_or(Err(too_slow)) {
            Ok(found) => {
                println!("✓ {claim}");
                Some(found)
            }
            Err(cause) => {
                self.failures += 1;
                println!("✗ {claim}: {}", cause.replace('\n', " "));
                None
            }
        }
    }
}

async fn check_levels(probe: &Probe<'_>, report: &mut Report) {
    let (language, tools) = (probe.language, probe.preamble.tools.len());
    for level in Level::ALL {
        let model = probe.dispatcher.engine().model(level).await.id;
        let claim = say!(language,
            en: "{level} ({model}) streams an answer",
            fr: "{level} ({model}) répond en flux");
        if report.check(claim, probe.streams(level)).await.is_some() {
            let claim = say!(language,
                en: "{level} accepts the Kernel and {tools} tools",
                fr: "{level} accepte le Kernel et {tools} outils");
            report.check(claim, probe.accepts_the_preamble(level)).await;
        }
    }
    let claim =
        say!(language, en: "Replies count their tokens", fr: "Les réponses comptent leurs jetons");
    report.check(claim, async { probe.has_counted_tokens() }).await;
}

async fn check_calls(probe: &Probe<'_>, report: &mut Report) {
    let language = probe.language;
    let claim =
        say!(language, en: "A function call comes signed", fr: "Un appel de fonction arrive signé");
    let Some(call) = report.check(claim, probe.makes_a_signed_call()).await else { return };
    for level in [Level::Zephyr, Level::Apollo] {
        let claim = say!(language,
            en: "{level} takes that signature back, and reads the result",
            fr: "{level} reprend cette signature, et lit le résultat");
        report.check(claim, probe.reads_the_result(level, call.clone())).await;
    }
    let claim = say!(language,
        en: "A call that Gemini did not sign is accepted",
        fr: "Un appel que Gemini n'a pas signé est accepté");
    report.check(claim, probe.accepts_an_unsigned_call(call.clone())).await;
    let claim =
        say!(language, en: "A PDF inside a result is read", fr: "Un PDF dans un résultat est lu");
    report.check(claim, probe.reads_a_file_in_the_result(call)).await;
}

async fn check_formats(probe: &Probe<'_>, report: &mut Report) {
    let language = probe.language;
    let claim =
        say!(language, en: "A side job answers in JSON", fr: "Une tâche annexe répond en JSON");
    report.check(claim, probe.writes_json()).await;
    let claim = say!(language,
        en: "A turn with tools follows a JSON Schema",
        fr: "Un tour avec des outils suit un schéma JSON");
    report.check(claim, probe.follows_a_schema()).await;
}

async fn check_services(probe: &Probe<'_>, report: &mut Report) {
    let language = probe.language;
    let claim = say!(language,
        en: "A large file is uploaded and read",
        fr: "Un gros fichier est envoyé et lu");
    report.check(claim, probe.reads_an_upload()).await;
    for (grounding, service) in [(Grounding::Search, "Search"), (Grounding::Maps, "Maps")] {
        let claim = say!(language,
            en: "Google {service} gives sources",
            fr: "Google {service} donne des sources");
        report.check(claim, probe.gives_sources(grounding)).await;
    }
    let claim = say!(language, en: "A sentence is spoken", fr: "Une phrase est prononcée");
    if let Some(audio) = report.check(claim, probe.speaks()).await {
        let claim =
            say!(language, en: "That speech is transcribed", fr: "Cette phrase est transcrite");
        report.check(claim, probe.transcribes(audio)).await;
    }
}
