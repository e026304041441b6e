//! Sends the requests of the checks.
//!
//! Transient faults are retried, as in a turn. There is no fallback to another level and no
//! signature repair, since either would hide a failure.

use std::sync::Arc;

use echo_engine::{
    Call, Content, Dispatcher, Fault, FaultKind, Media, Meter, NoListener, Prompt, Step, Stop,
    VoiceCall, VoiceJob, Voiced,
};
use echo_shared::{
    abridge,
    draft::{Declaration, Options},
    language::Language,
    level::{Level, Thinking},
    text,
};
use echo_store::blobs::Blobs;

use super::preamble::Preamble;
use crate::app::App;

/// The error is the cause, in words for the operator.
pub(super) type Verdict<T = ()> = Result<T, String>;

pub(super) struct Probe<'a> {
    pub app: &'a App,
    pub dispatcher: Arc<Dispatcher>,
    pub preamble: Preamble,
    pub blobs: Blobs,
    pub meter: Meter,
    pub language: Language,
}

#[derive(Default)]
pub(super) struct Question<'a> {
    pub level: Level,
    pub system: &'a str,
    pub tools: &'a [Declaration],
    pub contents: Vec<Content>,
    pub options: Options,
    pub is_side_job: bool,
}

impl Question<'_> {
    pub fn saying(text: &str) -> Self {
        Self { contents: vec![Content::user_text(text)], ..Self::default() }
    }
}

impl Probe<'_> {
    pub async fn ask(&self, question: Question<'_>) -> Verdict<Step> {
        let Question { level, system, tools, contents, options, is_side_job } = question;
        let thinking = match level {
            _ if is_side_job => Thinking::Low,
            Level::Apollo => Thinking::High,
            Level::Zephyr | Level::Prometheus => Thinking::Medium,
        };
        let system = &[system];
        let streamed = !is_side_job;
        let prompt =
            Prompt { system, tools, contents: &contents, slots: &[], options: &options, streamed };
        let blobs = &self.blobs;
        let meter = &self.meter;
        let call = Call { prompt, level, thinking, own_credentials: &[], blobs, meter };
        let step = self.dispatcher.step(call, &mut NoListener).await;
        let step = step.map_err(|failure| self.cause(&failure.fault))?;
        match &step.stop {
            Stop::Complete => Ok(step),
            Stop::MaxTokens => Err(self.cut_by("MAX_TOKENS")),
            Stop::Filtered(reason) | Stop::Incomplete(reason) => Err(self.cut_by(reason)),
        }
    }

    pub async fn voice(&self, job: VoiceJob, model: Option<&str>) -> Verdict<Voiced> {
        let voice = self.dispatcher.engine_voice();
        let voice = voice.ok_or_else(|| self.cause(&FaultKind::ModelMissing.because("")))?;
        let call = VoiceCall { voice, job: &job, model };
        match self.dispatcher.voice(call, &[], &self.meter).await {
            Ok(Voiced { cut_by: Some(reason), .. }) => Err(self.cut_by(&reason)),
            voiced => voiced.map_err(|fault| self.cause(&fault)),
        }
    }

    pub async fn keep_pdf(&self, pdf: String) -> Verdict<Media> {
        let blob = self.blobs.put(std::io::Cursor::new(pdf)).await;
        let blob = blob.map_err(|error| error.to_string())?;
        Ok(Media { mime: "application/pdf".to_owned(), digest: blob.digest, size: blob.size })
    }

    pub fn expect(&self, wanted: &str, answer: &str) -> Verdict {
        if answer.to_lowercase().contains(wanted) {
            return Ok(());
        }
        let answer = abridge(answer.trim(), 200);
        Err(text!(self.language, "check-gemini-answer-lacks", wanted, answer))
    }

    pub fn cause(&self, fault: &Fault) -> String {
        fault.explain(self.language).message
    }

    pub fn lacks(&self, field: &str) -> String {
        text!(self.language, "check-gemini-field-missing", field)
    }

    fn cut_by(&self, reason: &str) -> String {
        text!(self.language, "check-gemini-cut", reason)
    }
}
