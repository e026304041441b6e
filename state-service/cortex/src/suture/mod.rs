//! The suture: a client's visible history is matched against sealed shadows, and the exact
//! history of the engine is rebuilt from them.

mod earlier;
mod fresh;
mod known;
mod load;
mod locate;
mod tree;

use std::collections::HashSet;

use echo_shared::{
    aec::Artifact,
    draft::{Draft, Message, Role},
    hash::{Digest, Hasher},
};
use echo_store::{
    MessageId, StoreError,
    messages::{Header, NewPart, Seal, Status},
    permissions::Permission,
};
use jiff::SignedDuration;

pub(crate) use known::KnownChats;
pub(crate) use load::Loaded;
pub(crate) use locate::{Location, locate};
use tree::Seen;

use crate::{
    Intake, Scope, artifacts,
    record::{Entry, Record, Run},
    state::State,
};

/// How long after a cut the same request goes on from its journal.
const RETRY_WINDOW: SignedDuration = SignedDuration::from_hours(1);
/// A message that is answered again after longer than this is given the time anew.
const STALE_TIME: SignedDuration = SignedDuration::from_mins(10);

/// The hashes by which a request and its history are recognised.
pub(crate) struct Fingerprint {
    seen: Vec<Seen>,
    trails: Vec<Digest>,
    request: Digest,
}

impl Fingerprint {
    pub fn of(draft: &Draft) -> Self {
        let see = |message: &Message| Seen { role: message.role, invariant: message.invariant() };
        let seen: Vec<_> = draft.messages.iter().map(see).collect();
        let trails = trails_of(seen.iter().map(|seen| seen.invariant));
        let request = Hasher::new("request")
            .field(trails[seen.len()])
            .field(draft.attempt.as_deref().unwrap_or_default())
            .field([u8::from(draft.temporary)])
            .field(&draft.system)
            .finish();
        Self { seen, trails, request }
    }
}

fn trails_of(invariants: impl Iterator<Item = Digest>) -> Vec<Digest> {
    let mut trails = vec![Digest::default()];
    for invariant in invariants {
        trails.push(trails[trails.len() - 1].then(invariant));
    }
    trails
}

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
    /// What a resumed answer has said so far, to be sent again.
    pub resumed_texts: Vec<(String, bool)>,
    /// For the first briefing.
    pub notes: Vec<Artifact>,
    pub ever_carried: HashSet<String>,
    /// The history is not the one with which the chat's last answer left off.
    pub has_branched: bool,
    pub starts_midway: bool,
}

/// What goes into the store with the turn's first write.
#[derive(Default)]
pub(crate) struct Unsaved {
    pub messages: Vec<NewMessage>,
    /// What the user has allowed with an "always".
    pub grants: Vec<Permission>,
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
    pub print: &'a Fingerprint,
    pub preface: Preface<'a>,
    pub resumption: Resumption,
    /// Code answers the newest message, which then leaves a waiting question as it is.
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

/// The state of a stored branch, with nothing added.
pub(crate) fn replay(loaded: &Loaded, scope: &Scope) -> State {
    let mut state = State::default();
    for position in loaded.first_in_view()..loaded.matches.len() {
        replay_message(&mut state, loaded, position, scope);
    }
    if let Some(checkpoint) = loaded.checkpoint.clone() {
        state.apply_checkpoint(checkpoint);
    }
    state
}

/// A password that was typed in a chat, and put in the vault later, is not sent again.
fn replay_message(state: &mut State, loaded: &Loaded, position: usize, scope: &Scope) {
    state.enter_message(position);
    let shadow = loaded.matches[position].map(|id| loaded.known.shadow(id));
    let secrets = &scope.account.secrets;
    let masker = (!secrets.vault().is_empty()).then(|| secrets.stream_masker().without_shapes());
    for mut entry in shadow.into_iter().flatten().cloned() {
        state.erased_parts +=
            usize::from(masker.as_ref().is_some_and(|masker| entry.record.mask(masker)));
        state.apply(entry);
    }
}

impl Suture<'_> {
    pub async fn stitch(&self, loaded: &mut Loaded) -> Result<Sutured, StoreError> {
        let newest = self.draft.messages.last().filter(|message| message.role == Role::Assistant);
        let before_answer = loaded.matches.len() - usize::from(newest.is_some());
        let mut state = State::default();
        let mut unsaved = Unsaved::default();
        let mut context: Vec<Run> = Vec::new();
        let mut previous: Option<Header> = None;
        for position in 0..before_answer {
            let header =
                match loaded.matches[position].and_then(|id| loaded.known.tree.get(id)).cloned() {
                    Some(header) => {
                        replay_message(&mut state, loaded, position, self.scope);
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
            request: Some(self.print.request),
            ..self.new_header(Role::Assistant, previous.as_ref())
        };
        let has_branched = loaded.has_branched(state.last_opening.as_ref());
        let mut sutured = Sutured {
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
            has_branched,
            starts_midway: loaded.starts_midway(),
        };
        self.inherit(&mut sutured, loaded, newest);
        Ok(sutured)
    }

    /// Gives the message at `position`, which is new, its shadow.
    async fn add(
        &self,
        loaded: &Loaded,
        position: usize,
        previous: Option<&Header>,
        state: &mut State,
        unsaved: &mut Unsaved,
    ) -> Result<Header, StoreError> {
        let own = position - loaded.held;
        let message = &self.draft.messages[own];
        let header = self.new_header(message.role, previous);
        let mut shadow = Shadow { state, parts: Vec::new() };
        shadow.state.enter_message(position);

        let cut = taken_from_cut_answer(loaded, position);
        let unsaid = unsaid(&message.text, &cut).to_owned();
        shadow.extend(cut);
        let question = shadow.state.open.as_ref().and_then(|open| open.question.clone());
        let is_newest = position + 1 == loaded.matches.len();
        let is_aside = self.is_aside && is_newest && question.is_some();
        let question = question.filter(|_| !is_aside);
        unsaved.settled_questions.extend(question.as_ref().and(previous).map(|asked| asked.id));
        let masked = Message {
            text: fresh::disarmed(&message.text, self.scope),
            ..Message::new(message.role, "")
        };
        let reply = question
            .as_ref()
            .filter(|_| message.role == Role::User && message.attachments.is_empty());
        match (
            message.role,
            reply.and_then(|question| Some((question, question.read_reply(&masked)?))),
        ) {
            (_, Some((question, reply))) => {
                unsaved.grants.extend(question.granted_by(&reply));
                shadow.extend([Record::Reply(reply).into()]);
            }
            (Role::Tool, None) => {
                let handed =
                    own.checked_sub(1).map_or(&[][..], |before| &self.draft.messages[before].calls);
                let open = shadow.state.open.as_ref();
                let results = open.map(|open| fresh::results(message, handed, open, self.scope));
                shadow.extend(results.unwrap_or_default());
            }
            (Role::Assistant, None) => {
                shadow.close_open_calls();
                shadow.extend(fresh::assistant(&unsaid, &message.calls, self.scope));
            }
            (Role::User, None) if is_aside => {}
            (Role::User, None) => {
                shadow.close_open_calls();
                if is_newest {
                    let preface = (self.preface)(shadow.state, header.turn);
                    shadow.extend(preface.into_iter().map(Entry::from));
                }
                shadow.extend(fresh::user(message, self.scope, self.intake).await?);
            }
        }

        let mut parts = shadow.parts;
        parts.push(NewPart::visible(self.scope.masker().mask(&message.text).trim()));
        let (invariant, trail) = (loaded.invariants[position], loaded.trails[position + 1]);
        let seal = Seal { status: Status::Given, invariant, trail };
        unsaved.messages.push(NewMessage { header: header.clone(), parts, seal });
        Ok(header)
    }

    /// Starts the answer from an earlier one: to resume it, to continue it, or to regenerate it
    /// without repeating what it did.
    fn inherit(&self, sutured: &mut Sutured, loaded: &Loaded, continued: Option<&Message>) {
        let position = sutured.trails.len() - 1;
        let question = sutured.answer.parent.and_then(|id| loaded.known.tree.get(id)).cloned();
        let answers: Vec<_> = question
            .iter()
            .flat_map(|question| loaded.known.tree.answers_to(question.id))
            .cloned()
            .collect();
        let shadow_of = |id| loaded.known.shadow(id).to_vec();

        let retried = answers.first().filter(|newest| self.is_retry_of(newest));
        let mut inherited =
            retried.map(|newest| earlier::resumable(shadow_of(newest.id))).unwrap_or_default();
        let was_continued =
            |entry: &Entry| matches!(entry.record, Record::Continued { by_client: true, .. });
        if !inherited.is_empty() && (continued.is_none() || inherited.iter().any(was_continued)) {
            sutured.resumed_texts = earlier::spoken(&inherited);
        } else if let Some(message) = continued {
            inherited = loaded.matches[position].map(shadow_of).unwrap_or_else(|| {
                let mut entries = taken_from_cut_answer(loaded, position);
                entries.extend(fresh::assistant(unsaid(&message.text, &entries), &[], self.scope));
                entries
            });
            let prompt = Artifact::directive(artifacts::CONTINUE).to_string();
            inherited.push(Record::Continued { prompt, by_client: true }.into());
        } else {
            if let Some(newest) = answers.first().filter(|_| sutured.state.open.is_some()) {
                inherited = earlier::consented_calls(shadow_of(newest.id));
            }
            let shadows: Vec<_> =
                answers.iter().rev().map(|answer| loaded.known.shadow(answer.id)).collect();
            let effects = earlier::effects_run(&shadows, &inherited);
            sutured
                .notes
                .extend((!effects.is_empty()).then(|| artifacts::effects_already_run(&effects)));
            if let Some(question) = &question {
                inherited.extend(self.new_passages(loaded.known.shadow(question.id)));
            }
        }
        if question.is_some_and(|question| {
            question.created.duration_until(sutured.answer.created) > STALE_TIME
        }) {
            sutured.notes.push(artifacts::time(&self.draft.setting, sutured.answer.turn));
        }
        sutured.state.enter_message(position);
        inherited.iter().for_each(|entry| sutured.state.apply(entry.clone()));
        sutured.inherited = inherited;
    }

    /// The passages that come with this request, if its message was sealed with others.
    fn new_passages(&self, question: &[Entry]) -> Vec<Entry> {
        let retrieved = self.draft.messages.last().and_then(|message| message.retrieved.as_deref());
        let is_sealed = |text: &String| {
            question
                .iter()
                .any(|entry| matches!(&entry.record, Record::Text(sealed) if sealed == text))
        };
        let passages =
            retrieved.map(|text| fresh::disarmed(text, self.scope)).filter(|text| !is_sealed(text));
        passages
            .into_iter()
            .flat_map(|text| [Record::Note(text).into(), Record::Outside.into()])
            .collect()
    }

    /// With a key of its own, a request is a retry even if its first attempt came to its end.
    fn is_retry_of(&self, answer: &Header) -> bool {
        let is_in_time = match self.resumption {
            Resumption::Never => false,
            Resumption::Soon => {
                answer.created.duration_until(self.scope.store.world().now()) <= RETRY_WINDOW
            }
            Resumption::Always => true,
        };
        let is_unfinished = matches!(answer.status, Status::Cut | Status::Open);
        is_in_time
            && answer.request == Some(self.print.request)
            && (is_unfinished || self.draft.attempt.is_some())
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

/// The client cannot know what a cut answer did, so whatever it shows next takes that journal over.
fn taken_from_cut_answer(loaded: &Loaded, position: usize) -> Vec<Entry> {
    let cut = loaded.cut_answer_before(position).map(|header| loaded.known.shadow(header.id));
    earlier::without_cut_words(cut.unwrap_or_default().to_vec())
}

/// The part of `text` that these records have not said already.
fn unsaid<'a>(text: &'a str, entries: &[Entry]) -> &'a str {
    let said = earlier::spoken(entries);
    said.iter()
        .try_fold(text, |rest, (said, _)| rest.trim_start().strip_prefix(said.trim()))
        .unwrap_or(text)
}

/// The shadow of a new message, as it is built.
struct Shadow<'a> {
    state: &'a mut State,
    parts: Vec<NewPart>,
}

impl Shadow<'_> {
    fn extend(&mut self, entries: impl IntoIterator<Item = Entry>) {
        for entry in entries {
            self.parts.extend(entry.encode());
            self.state.apply(entry);
        }
    }

    fn close_open_calls(&mut self) {
        let results = self.state.open.as_ref().map(|open| open.closing_results());
        self.extend(results.into_iter().flatten().map(|result| Record::Result(result).into()));
    }
}
