//! The state of a branch. It is a pure fold over records, so replaying a turn's journal gives
//! exactly the state in which that turn stopped.

mod calls;
mod origins;
mod transcript;

use std::collections::HashSet;

use echo_engine::{Content, Contents, ModelContent, Stop, UserPart};
use echo_shared::{hash::Digest, level::Level};
use echo_store::{
    checkpoints::Checkpoint,
    permissions::{OUTSIDE, OUTSIDE_WORDS},
};

use self::origins::Origins;
use crate::record::{
    Entry, LevelCause, LevelChange, Measure, Opening, Record, Reply, SealedStep, Start,
};

pub(crate) use calls::{OUTCOME_UNKNOWN, OpenCall, OpenStep};
pub(crate) use transcript::{Transcript, TurnStart, weigh};

const ERASED: &str = "[Erased at the user's request.]";
pub(crate) const BYTES_PER_TOKEN: u64 = 4;

#[derive(Debug, Clone, Default)]
pub(crate) struct State {
    pub transcript: Transcript,
    /// The newest step, while any of its calls has no result.
    pub open: Option<OpenStep>,
    pub turn: Progress,
    /// The level that the model last chose.
    pub chosen: Option<Level>,
    pub last_opening: Option<Opening>,
    pub last_prompt: Measure,
    pub checkpoint: Option<Checkpoint>,
    /// The checkpoint with which the last request was sent.
    pub last_checkpoint_sent: Option<Digest>,
    pub erased_parts: usize,
    pub origins: Origins,
    /// The tags of the messages in view, each with its message's position.
    tags: Vec<(usize, String)>,
    /// The place of the current message in the visible history.
    position: usize,
    /// The current message has already opened a turn.
    has_opened_turn: bool,
}

/// The state of the current turn. It is reset by each user message.
#[derive(Debug, Clone, Default)]
pub(crate) struct Progress {
    /// The level on which the turn began, once it has.
    pub origin: Option<Level>,
    pub level: Level,
    pub is_fallback: bool,
    pub failed_levels: Vec<Level>,
    /// The fingerprints of the addresses that were fetched, and how many counted as links.
    pub fetched: HashSet<String>,
    pub links_followed: u32,
    /// Steps with calls, since the last request of the client.
    pub tool_steps: u32,
    /// Steps with calls, and their calls, since the user's message.
    pub calling_steps: u32,
    pub calls: u32,
    /// Steps in a row in which every call failed.
    pub failed_steps: u32,
    pub continuations: u32,
    /// How the model stopped, unless it has more to do.
    pub stop: Option<Stop>,
}

impl State {
    /// A clone that copies no content that `spare` has already.
    pub fn copy_reusing(&mut self, spare: Contents) -> Self {
        let contents = self.transcript.swap_contents(Contents::default());
        let mut copy = self.clone();
        copy.transcript.swap_contents(contents.copy_reusing(spare));
        self.transcript.swap_contents(contents);
        copy
    }

    /// The records that follow belong to the message at this place of the visible history.
    pub fn enter_message(&mut self, position: usize) {
        self.position = position;
        self.has_opened_turn = false;
    }

    pub fn apply(&mut self, Entry { record, tags }: Entry) {
        self.origins.has_outside |= tags.iter().any(|tag| tag == OUTSIDE);
        if tags.iter().any(|tag| tag == OUTSIDE_WORDS) {
            self.origins.outside_turns.insert(self.position);
        }
        self.tags.extend(tags.into_iter().map(|tag| (self.position, tag)));
        match record {
            Record::Model(artifact) => self.user_turn().push_model_artifact(artifact),
            Record::Text(text) => self.user_turn().push_user_part(UserPart::Text(text)),
            Record::Media(media) => self.user_turn().push_user_part(UserPart::Media(media)),
            Record::Opened(opening) => self.open_answer(opening),
            Record::Note(text) => self.closed().add_note(text),
            Record::Step(step) => self.add_step(step),
            Record::Said(text) => self.closed().push(Content::Model(ModelContent::plain(text))),
            Record::Continued { prompt, by_client } => {
                self.closed().ask_to_go_on(prompt);
                self.turn.stop = None;
                self.turn.failed_steps = 0;
                self.turn.continuations = if by_client { 0 } else { self.turn.continuations + 1 };
            }
            Record::Level(change) => self.change_level(change),
            Record::Started(start) => self.start_call(start),
            Record::Asked(question) => self.with_open(|open| open.question = Some(question)),
            Record::Reply(reply) => {
                if let Reply::Text(text) = &reply {
                    self.origins.replies.push(text.clone());
                }
                self.with_open(|open| open.take_reply(reply));
            }
            Record::Result(result) => {
                self.origins.take_result(&result);
                self.with_open(|open| open.finish(result));
            }
            Record::Repaired => self.transcript.remove_signatures(),
            Record::MediaRefused => self.transcript.drop_result_media(),
            Record::Shed { keep } => self.transcript.shed_results(keep),
            Record::Compacted { checkpoint } => self.last_checkpoint_sent = Some(checkpoint),
            Record::Outside
            | Record::Notice(_)
            | Record::Sources(_)
            | Record::ImportedSteps(_)
            | Record::ClientPreamble { .. }
            | Record::UploadedAgain => {}
            Record::Erased(kind) => self.stand_in_for(&kind),
        }
    }

    /// Replaces the messages that `checkpoint` covers by its text.
    pub fn apply_checkpoint(&mut self, checkpoint: Checkpoint) {
        self.transcript.replace_start(checkpoint.covers, checkpoint.text.clone());
        self.tags.retain(|(position, _)| *position >= checkpoint.covers);
        self.checkpoint = Some(checkpoint);
    }

    /// The ids of the events, memories and files that are in the model's context.
    pub fn tags_in_view(&self) -> impl Iterator<Item = &str> {
        self.tags.iter().map(|(_, tag)| tag.as_str())
    }

    /// The tokens in a prompt of this weight, going by the engine's last count.
    pub fn estimate_tokens(&self, weight: u64) -> u64 {
        let last = self.last_prompt;
        let from_count = match weight.checked_sub(last.weight) {
            Some(added) => last.tokens.saturating_add(added / BYTES_PER_TOKEN),
            None => (last.tokens as f64 * weight as f64 / last.weight as f64) as u64,
        };
        // A lower bound, in case the last count came from another model or left out cached tokens.
        from_count.max(weight / (BYTES_PER_TOKEN + 2))
    }

    /// The transcript, ready for a part of the current user message.
    fn user_turn(&mut self) -> &mut Transcript {
        if !self.has_opened_turn {
            let position = self.position;
            self.closed().open_turn(position);
            self.turn = Progress::default();
            self.has_opened_turn = true;
        }
        &mut self.transcript
    }

    /// Closes the open step and returns the transcript. Engines refuse a call that has no result.
    fn closed(&mut self) -> &mut Transcript {
        if let Some(open) = self.open.take() {
            let responses = open.into_responses();
            let has_failed = responses.iter().all(|response| response.is_error);
            self.turn.failed_steps = if has_failed { self.turn.failed_steps + 1 } else { 0 };
            self.transcript.push(Content::Results(responses));
        }
        &mut self.transcript
    }

    /// Does nothing if no step is open, which means that the client has edited that step away.
    fn with_open(&mut self, change: impl FnOnce(&mut OpenStep)) {
        if let Some(open) = &mut self.open {
            change(open);
            if open.unanswered().next().is_none() {
                self.closed();
            }
        }
    }

    fn open_answer(&mut self, opening: Opening) {
        self.turn.origin.get_or_insert(opening.level);
        self.turn.level = opening.level;
        self.turn.tool_steps = 0;
        self.chosen = opening.chosen;
        self.last_checkpoint_sent = opening.checkpoint;
        self.last_opening = Some(opening);
    }

    fn add_step(&mut self, SealedStep { parts, author, stop, prompt, .. }: SealedStep) {
        let content = ModelContent { parts, author };
        let calls = content.calls();
        self.closed().push(Content::Model(content));
        if prompt.tokens > 0 {
            self.last_prompt = prompt;
        }
        let goes_on = !calls.is_empty() && matches!(stop, Stop::Complete | Stop::MaxTokens);
        self.turn.stop = (!goes_on).then_some(stop);
        if !calls.is_empty() {
            self.turn.tool_steps += 1;
            self.turn.calling_steps += 1;
            let calls_before = self.turn.calls;
            self.turn.calls = calls_before.saturating_add(calls.len() as u32);
            self.open = Some(OpenStep::new(calls, calls_before, self.origins.has_outside));
        }
    }

    fn start_call(&mut self, start: Start) {
        if let Some(address) = &start.fetches {
            self.origins.fetched.insert(address.clone());
            self.turn.fetched.insert(address.clone());
        }
        self.turn.links_followed += u32::from(start.is_link);
        self.with_open(|open| open.start(start));
    }

    fn change_level(&mut self, LevelChange { to, cause, artifact }: LevelChange) {
        self.transcript.replace_model_artifact(artifact);
        self.turn.level = to;
        match cause {
            LevelCause::Start => {}
            LevelCause::Chosen => {
                self.chosen = Some(to);
                self.turn.is_fallback = false;
            }
            LevelCause::Fallback { failed } => {
                self.turn.failed_levels.extend(failed);
                self.turn.is_fallback = true;
            }
        }
    }

    fn stand_in_for(&mut self, kind: &str) {
        self.erased_parts += 1;
        match kind {
            "text" | "media" => self.apply(Record::Text(ERASED.to_owned()).into()),
            "step" | "said" => self.apply(Record::Said(ERASED.to_owned()).into()),
            "result" => self.with_open(|open| open.erased_results += 1),
            _ => {}
        }
    }
}
