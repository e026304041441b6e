//! The first two stages of the cascade: the next credential, then a short retry. The third, the
//! next level, changes the prompt, so a turn decides it; side jobs have [`Dispatcher::complete`].

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_shared::{
    event::Usage,
    language::Language,
    level::{Level, Thinking},
    say,
};
use echo_store::{Store, blobs::Blobs, inbox::Notice};
use jiff::Timestamp;

use crate::{
    Content, Credential, Delta, Engine, Fault, FaultKind, Listener, Meter, Model, NoListener,
    Price, Prices, Prompt, Request, Step, Stop, VoiceCall, Voiced, cooldown::Cooldowns,
};

const FIRST_RETRY: Duration = Duration::from_millis(250);
/// A person is waiting, so a longer pause gives way to the next level.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// Ends a reply that trickles for ever. A small model on a processor may need most of an hour.
const LONGEST_REQUEST: Duration = Duration::from_hours(2);
/// What a request is taken to write at most, thoughts included, if it sets no limit: Gemini's own.
const MOST_OUTPUT_TOKENS: u32 = 65_536;
/// Reserved for a transcription or a speech, both ways: about half an hour of sound.
const MOST_VOICE_TOKENS: u64 = 65_536;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub prompt: Prompt<'a>,
    pub level: Level,
    pub thinking: Thinking,
    pub own_credentials: &'a [Credential],
    pub blobs: &'a Blobs,
    pub meter: &'a Meter,
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub fault: Fault,
    /// The user has seen part of the step, so it must not be written again.
    pub has_shown_text: bool,
}

pub struct Dispatcher {
    engine: Arc<dyn Engine>,
    prices: Prices,
    cooldowns: Cooldowns,
    store: Store,
    /// For alerts to a key's holder.
    language: Language,
}

impl Dispatcher {
    pub fn new(engine: Arc<dyn Engine>, prices: Prices, store: Store, language: Language) -> Self {
        Self { engine, prices, cooldowns: Cooldowns::default(), store, language }
    }

    pub fn engine(&self) -> &dyn Engine {
        &*self.engine
    }

    /// What keeps `credential` from serving `model` just now, if anything is known to.
    pub fn trouble_with(&self, credential: &Credential, model: &str) -> Option<Fault> {
        self.cooldowns.current(credential, model, self.store.world().now())
    }

    /// The same trouble, and when `credential` is tried again.
    pub fn rest_of(&self, credential: &Credential, model: &str) -> Option<(FaultKind, Timestamp)> {
        let rest = self.cooldowns.current_until(credential, model, self.store.world().now());
        rest.map(|(fault, until)| (fault.kind, until))
    }

    /// Transcribes or speaks, with the credentials and the retries of a step.
    pub async fn voice(
        &self,
        call: VoiceCall<'_>,
        own: &[Credential],
        meter: &Meter,
    ) -> Result<Voiced, Fault> {
        let mut retries = 0;
        loop {
            let fault = match self.try_voice_credentials(call, own, meter).await {
                Ok(voiced) => return Ok(voiced),
                Err(fault) => fault,
            };
            let pause = self.pause_before_retry(fault.kind, retries).ok_or(fault)?;
            tokio::time::sleep(pause).await;
            retries += 1;
        }
    }

    async fn try_voice_credentials(
        &self,
        call: VoiceCall<'_>,
        own: &[Credential],
        meter: &Meter,
    ) -> Result<Voiced, Fault> {
        let VoiceCall { voice, job, model } = call;
        let (default_model, default_price) = voice.default_model(job);
        let model = model.unwrap_or(&default_model);
        let price = self.prices.get(model).unwrap_or(default_price);
        let most =
            Usage { prompt: MOST_VOICE_TOKENS, output: MOST_VOICE_TOKENS, ..Usage::default() };
        let _reservation = meter.reserve(price.of(most)).await?;
        let mut fault = FaultKind::NoCredential.because("");
        for credential in
            self.cooldowns.sift(voice.voice_credentials(own), model, self.store.world().now())?
        {
            fault = match voice.perform(job, model, &credential).await {
                Ok(voiced) => {
                    self.cooldowns.clear(&credential, model);
                    meter.add(model, voiced.usage, price);
                    return Ok(voiced);
                }
                Err(fault) => credential.redact(fault),
            };
            self.report(&credential, model, &fault).await;
            if !fault.kind.depends_on_credential() {
                break;
            }
        }
        Err(fault)
    }

    /// One step, on one level.
    pub async fn step(&self, call: Call<'_>, listener: &mut dyn Listener) -> Result<Step, Failure> {
        let model = self.engine.model(call.level).await;
        let mut relay = Relay { listener, shown: Shown::default() };
        let mut retries = 0;
        loop {
            let fault = match self.try_credentials(call, &model, &mut relay).await {
                Ok(step) => return Ok(step),
                Err(fault) => fault,
            };
            let has_shown_text = relay.shown.text && call.prompt.streamed;
            match self.pause_before_retry(fault.kind, retries) {
                Some(pause) if !has_shown_text => tokio::time::sleep(pause).await,
                _ => return Err(Failure { fault, has_shown_text }),
            }
            retries += 1;
        }
    }

    /// One step for a side job, on the first level of the cascade that can serve it.
    pub async fn complete(&self, call: Call<'_>, highest: Level) -> Result<Step, Fault> {
        let mut first_fault = None;
        let mut tried = Vec::new();
        for level in call.level.cascade(highest) {
            let model = self.engine.model(level).await.id;
            if tried.contains(&model) {
                continue;
            }
            tried.push(model);
            match self.step(Call { level, ..call }, &mut NoListener).await {
                Ok(step) => return Ok(step),
                Err(failure) if failure.fault.kind.cascades() => {
                    first_fault.get_or_insert(failure.fault);
                }
                Err(failure) => return Err(failure.fault),
            }
        }
        Err(first_fault.unwrap_or_else(|| FaultKind::ModelMissing.because("")))
    }

    async fn try_credentials(
        &self,
        call: Call<'_>,
        model: &Model,
        relay: &mut Relay<'_>,
    ) -> Result<Step, Fault> {
        let _reservation =
            call.meter.reserve(self.price_of(model).of(most_usage(call.prompt, model))).await?;
        let all = self.engine.credentials(call.own_credentials);
        let mut faults = Vec::new();
        for credential in self.cooldowns.sift(all, &model.id, self.store.world().now())? {
            let fault = match self.attempt(call, model, &credential, relay).await {
                Ok(step) => {
                    self.cooldowns.clear(&credential, &model.id);
                    return Ok(step);
                }
                Err(fault) => credential.redact(fault),
            };
            self.report(&credential, &model.id, &fault).await;
            if !fault.kind.depends_on_credential() || (relay.shown.text && call.prompt.streamed) {
                return Err(fault);
            }
            faults.push(fault);
        }
        // A key that is merely out of quota may still serve another level.
        let most_hopeful = faults.into_iter().min_by_key(|fault| !fault.kind.cascades());
        Err(most_hopeful.unwrap_or_else(|| FaultKind::NoCredential.because("")))
    }

    async fn attempt(
        &self,
        call: Call<'_>,
        model: &Model,
        credential: &Credential,
        relay: &mut Relay<'_>,
    ) -> Result<Step, Fault> {
        let Call { prompt, thinking, blobs, meter, .. } = call;
        let price = self.price_of(model);
        let repeats_thoughts = relay.shown.thoughts;
        let mut attempt =
            Attempt { relay, repeats_thoughts, meter, model: &model.id, price, used: None };
        let request = Request { prompt, model: &model.id, thinking, credential, blobs };
        let writing = self.engine.generate(request, &mut attempt);
        let outcome = match tokio::time::timeout(LONGEST_REQUEST, writing).await {
            Ok(outcome) => outcome.and_then(refuse_empty),
            Err(_) => Err(FaultKind::Endless.because("its reply took over two hours")),
        };
        let label = outcome.as_ref().map_or_else(|fault| fault.kind.into(), |_| "ok");
        metrics::counter!("echo_engine_requests_total", "model" => model.id.clone(), "outcome" => label)
            .increment(1);
        outcome
    }

    fn price_of(&self, model: &Model) -> Price {
        self.prices.get(&model.id).unwrap_or(model.default_price)
    }

    fn pause_before_retry(&self, kind: FaultKind, retries: u32) -> Option<Duration> {
        match kind {
            // A little over, so that the cooldown has passed.
            FaultKind::Quota(wait) if retries == 0 && wait <= LONGEST_WAIT => {
                Some(wait + FIRST_RETRY)
            }
            _ if retries >= kind.retries() => None,
            FaultKind::Malformed | FaultKind::Empty => Some(Duration::ZERO),
            _ => {
                let [jitter] = self.store.world().random();
                Some((FIRST_RETRY * 2u32.pow(retries)).mul_f64(1.0 + f64::from(jitter) / 512.0))
            }
        }
    }

    async fn report(&self, credential: &Credential, model: &str, fault: &Fault) {
        let label = &credential.label;
        tracing::warn!(model, credential = label, kind = <&str>::from(fault.kind), %fault, "the engine failed");
        let is_news = self.cooldowns.note(credential, model, fault, self.store.world().now());
        if !is_news || !fault.kind.needs_the_key_holder() {
            return;
        }
        let notice = Notice {
            title: say!(self.language,
                en: "The key {label} failed with {model}",
                fr: "La clé {label} a échoué avec {model}"),
            body: fault.explain(self.language).message,
            ..Notice::default()
        };
        if let Err(error) =
            self.store.of(credential.holder).write(move |space| space.notify(&notice)).await
        {
            tracing::error!(%error, "the key's holder could not be told");
        }
    }
}

/// Errs on the high side: a token for two bytes of text, and for 32 bytes of media.
fn most_usage(prompt: Prompt<'_>, model: &Model) -> Usage {
    let media: u64 = prompt.contents.iter().flat_map(Content::media).map(|media| media.size).sum();
    Usage {
        prompt: (prompt.request_bytes() as u64 / 2 + media / 32).min(model.window),
        output: prompt.options.max_tokens.unwrap_or(MOST_OUTPUT_TOKENS).into(),
        ..Usage::default()
    }
}

fn refuse_empty(step: Step) -> Result<Step, Fault> {
    match &step.stop {
        Stop::Complete if step.is_empty() => {
            Err(FaultKind::Empty.because("the model wrote nothing"))
        }
        Stop::Incomplete(reason) if step.is_empty() => Err(FaultKind::Empty.because(reason)),
        _ => Ok(step),
    }
}

#[derive(Default)]
struct Shown {
    text: bool,
    thoughts: bool,
}

struct Relay<'a> {
    listener: &'a mut dyn Listener,
    shown: Shown,
}

/// Listens to one request, and bills it however it ends.
struct Attempt<'a, 'b> {
    relay: &'a mut Relay<'b>,
    /// An earlier attempt already showed its thoughts.
    repeats_thoughts: bool,
    meter: &'a Meter,
    model: &'a str,
    price: Price,
    used: Option<Usage>,
}

#[async_trait]
impl Listener for Attempt<'_, '_> {
    async fn hear(&mut self, delta: Delta<'_>) {
        match delta {
            Delta::Used(usage) => return self.used = Some(usage),
            Delta::Text("") | Delta::Thought("") => return,
            Delta::Thought(_) if self.repeats_thoughts => return,
            Delta::Thought(_) => self.relay.shown.thoughts = true,
            Delta::Text(text) => self.relay.shown.text |= !text.trim().is_empty(),
            Delta::Progress(_) | Delta::UploadedAgain => {}
        }
        self.relay.listener.hear(delta).await;
    }

    fn language(&self) -> Language {
        self.relay.listener.language()
    }
}

impl Drop for Attempt<'_, '_> {
    fn drop(&mut self) {
        if let Some(usage) = self.used {
            self.meter.add(self.model, usage, self.price);
        }
    }
}
