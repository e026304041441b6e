//! The suture: a client's visible history is matched against sealed shadows, and the exact
//! history of the engine is rebuilt from them.

mod earlier;
mod fingerprint;
mod fold;
mod fresh;
mod guess;
mod inherit;
mod known;
mod load;
mod locate;
mod new_message;
mod replay;
mod tree;

use std::collections::HashSet;

use echo_shared::{
    aec::Artifact,
    draft::{Draft, Role},
    hash::Digest,
};
use echo_store::{
    MessageId, StoreError,
    messages::{Header, NewPart, Seal, Status},
};
use jiff::SignedDuration;

use self::{
    fingerprint::trails_of,
    fold::{Prefix, replay_message},
};
use crate::{
    Intake, Scope,
    briefing::BriefingPreview,
    consent::Decision,
    narration::Narrator,
    record::{Entry, Record, Run},
    state::State,
};

pub(crate) use fingerprint::Fingerprint;
pub(crate) use guess::{ChatGuess, ChatGuesses};
pub(crate) use known::ChatCache;
pub(crate) use load::LoadedHistory;
pub(crate) use locate::{Location, locate, rehearse_locating};
pub(crate) use replay::replay;
pub(crate) use tree::Tree;

/// How long after a cut the same request goes on from its journal.
const RETRY_WINDOW: SignedDuration = SignedDuration::from_hours(1);

/// A message of the client's that is not in the store yet.
pub(crate) struct NewMessage {
    pub header: Header,
    pub parts: Vec<NewPart>,
    pub seal: Seal,
}

/// The history up to the answer, and what that answer starts from.
pub(crate) struct Sutured {
    pub state: State,
    pub unsaved: Unsaved,
    pub answer: Header,
    pub context: Vec<Run>,
    /// `trails[n]` is the hash of the first `n` messages. The last one is the answer's parent's.
    pub trails: Vec<Digest>,
    /// The records that the answer takes over. `state` has them already.
    pub inherited: Vec<Entry>,
    /// The start of the answer, which the client has and asks to have continued.
    pub continues: String,
    /// What a resumed answer has said so far, to be sent to the client again.
    pub resumed_texts: Vec<(String, bool)>,
    /// For the first briefing.
    pub notes: Vec<Artifact>,
    pub ever_carried: HashSet<String>,
    pub briefing_preview: Option<BriefingPreview>,
    /// The history is not the one with which the chat's last answer left off.
    pub has_branched: bool,
    pub starts_midway: bool,
    pub has_dropped_question: bool,
    /// The invariant hash of the first message.
    pub opening: Option<Digest>,
    /// The narrator in its state before `inherited`.
    pub narrator: Narrator,
    /// The complete answer of an earlier attempt of this same request.
    pub settled: Option<Header>,
}

/// What goes into the store with the turn's first write.
#[derive(Default)]
pub(crate) struct Unsaved {
    pub messages: Vec<NewMessage>,
    /// What the user's reply has allowed from now on.
    pub decision: Decision,
    /// The newest message ignores a pending question of consent.
    pub drops_question: bool,
    pub settled_questions: Vec<MessageId>,
    /// The messages that the history shares with the store. A fork borrows them.
    pub matched: Vec<MessageId>,
}

/// Writes the artifacts that open the newest message, given the state before it and its turn number.
pub(crate) type Preface<'a> = &'a (dyn Fn(&State, u32) -> Vec<Record> + Sync);

pub(crate) struct Suture<'a> {
    pub scope: &'a Scope,
    pub intake: &'a dyn Intake,
    pub draft: &'a Draft,
    pub fingerprint: &'a Fingerprint,
    pub preface: Preface<'a>,
    pub resumption: Resumption,
    /// The newest message gets a built-in reply, so a pending question stays pending.
    pub is_aside: bool,
}

/// When a request that comes again goes on from the journal of its last attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Resumption {
    /// In a fork, whose earlier answers belong to another chat.
    Never,
    Soon,
    Always,
}

impl Suture<'_> {
    /// Rebuilds the history.
    pub async fn stitch(&self, loaded: &mut LoadedHistory) -> Result<Sutured, StoreError> {
        let newest = self.draft.newest().filter(|message| message.role == Role::Assistant);
        let before_answer = loaded.matches.len() - usize::from(newest.is_some());
        let secrets = &self.scope.account.secrets;
        let prefix = Prefix::of(loaded, before_answer, secrets);
        let already_folded = prefix.messages.len();
        let mut state = loaded.known.fold(prefix, secrets);
        let mut unsaved = Unsaved::default();
        let mut context: Vec<Run> = Vec::new();
        let mut previous: Option<Header> = None;
        for position in 0..before_answer {
            let header =
                match loaded.matches[position].and_then(|id| loaded.known.tree.get(id)).cloned() {
                    Some(header) => {
                        if position >= already_folded {
                            let shadow = loaded.known.shadow(header.id);
                            replay_message(&mut state, position, shadow, secrets);
                        }
                        unsaved.matched.push(header.id);
                        header
                    }
                    None => {
                        self.add(loaded, position, previous.as_ref(), &mut state, &mut unsaved)
                            .await?
                    }
                };
            match context.last_mut() {
                Some(run) if header.parent == Some(run.last) => {
                    *run = Run { last: header.id, length: run.length + 1 }
                }
                _ => context.push(Run { last: header.id, length: 1 }),
            }
            previous = Some(header);
        }
        if let Some(checkpoint) = loaded.checkpoint.clone() {
            state.apply_checkpoint(checkpoint);
        }

        let answer = Header {
            request: Some(self.fingerprint.request),
            ..self.new_header(Role::Assistant, previous.as_ref())
        };
        let has_branched = loaded.has_branched(state.last_opening.as_ref());
        let mut sutured = Sutured {
            narrator: Narrator::following(&state),
            settled: None,
            has_dropped_question: unsaved.drops_question,
            opening: loaded.invariants.first().copied(),
            state,
            unsaved,
            answer,
            context,
            trails: loaded.trails[..=before_answer].to_vec(),
            inherited: Vec::new(),
            continues: newest.map(|message| message.text.clone()).unwrap_or_default(),
            resumed_texts: Vec::new(),
            notes: Vec::new(),
            ever_carried: std::mem::take(&mut loaded.ever_carried),
            briefing_preview: loaded.briefing_preview.take(),
            has_branched,
            starts_midway: loaded.starts_midway(),
        };
        self.inherit(&mut sutured, loaded, newest);
        Ok(sutured)
    }

    fn new_header(&self, role: Role, previous: Option<&Header>) -> Header {
        Header {
            id: self.scope.store.new_message_id(),
            parent: previous.map(|previous| previous.id),
            role,
            status: Status::Open,
            turn: previous.map_or(0, |previous| previous.turn) + u32::from(role == Role::User),
            request: None,
            invariant: None,
            created: self.scope.store.world().now(),
        }
    }
}
