//! Writes a turn to the store. Nothing is written before a tool must run or the turn ends, so
//! no disk sync stands between a question and the first word of its answer.

use std::sync::Arc;

use echo_shared::{
    draft::{ClientCall, Message, Role},
    hash::Digest,
    text,
};
use echo_store::{
    ChatId, EventId, MessageId, Result, Space,
    endings::Ending,
    messages::{Header, NewPart, Seal, Status},
    usage::Spending,
};

use crate::{
    Scope,
    preamble::Preamble,
    record::{Entry, Record},
    state::State,
    suture::Unsaved,
};

/// What a turn has added to a chat.
#[derive(Debug, Clone)]
pub struct SealedTurn {
    pub chat: ChatId,
    pub temporary: bool,
    /// The turn ran on the embedded model, so its text must not be sent to any other model.
    pub is_local: bool,
    /// The caller asked that nothing of this turn be kept in long-term memory.
    pub without_memory: bool,
    /// The messages that were just sealed: the client's, or else the answer.
    pub messages: Vec<MessageId>,
}

/// Runs inside the transaction that seals messages, typically to queue a job for them.
pub trait SealHook: Send + Sync {
    fn sealed(&self, space: Space<'_>, turn: &SealedTurn) -> Result<()>;
}

/// An answer, once it is on disk.
#[derive(Debug, Clone)]
pub(crate) struct Sealed {
    pub chat: ChatId,
    pub answer: MessageId,
    pub status: Status,
    pub text: String,
    /// Filled in only for a sub-agent.
    pub outline: Outline,
}

pub(crate) struct Sealer {
    scope: Arc<Scope>,

    hooks: Arc<[Arc<dyn SealHook>]>,
    answer: MessageId,
    /// The trail of the answer's parent.
    trail: Digest,
    first_write: Option<FirstWrite>,
    parts: Vec<NewPart>,
    parts_written: usize,
    /// The tags of what the answer's question quotes, so that erasing those also erases the
    /// answer's visible text.
    quoted: Vec<String>,
    pub ending: Ending,
    pub outline: Outline,
}

struct FirstWrite {
    unsaved: Unsaved,
    fork_of: Option<ChatId>,
    answer: Header,
    preamble: Option<Arc<Preamble>>,
}

impl Sealer {
    pub fn new(
        scope: Arc<Scope>,
        hooks: Arc<[Arc<dyn SealHook>]>,
        unsaved: Unsaved,
        fork_of: Option<ChatId>,
        answer: Header,
        trail: Digest,
    ) -> Self {
        let id = answer.id;
        let first_write = Some(FirstWrite { unsaved, fork_of, answer, preamble: None });
        Self {
            scope,
            hooks,
            answer: id,
            trail,
            first_write,
            parts: Vec::new(),
            parts_written: 0,
            quoted: Vec::new(),
            ending: Ending::default(),
            outline: Outline::default(),
        }
    }

    /// Stores the Kernel and the tool declarations with the first write, since the answer refers to
    /// them by digest.
    pub fn keep(&mut self, preamble: Arc<Preamble>) {
        if let Some(first) = &mut self.first_write {
            first.preamble = Some(preamble);
        }
    }

    pub fn add(&mut self, entry: &Entry) {
        if matches!(entry.record, Record::Asked(_)) {
            self.quoted.clone_from(&entry.tags);
        }
        self.parts.extend(entry.encode());
    }

    pub async fn commit(&mut self) -> Result<()> {
        self.write(None).await.map(drop)
    }

    /// Seals the answer as the client has it: `text`, and the `calls` that it is handed. Also
    /// returns its trail.
    pub async fn seal(
        mut self,
        status: Status,
        text: String,
        calls: Vec<ClientCall>,
    ) -> Result<(Sealed, Digest)> {
        // Hash the text as the inlet will see it when the client sends it back. The inlet masks it
        // again, which can change an answer that was continued.
        let resent = echo_shared::mask::Masker::default().mask(&text).into_owned();
        let invariant = Message { calls, ..Message::new(Role::Assistant, resent) }.invariant();
        let visible = NewPart::visible(self.scope.masker().mask(&text).trim());
        self.parts.push(NewPart { tags: std::mem::take(&mut self.quoted), ..visible });
        let trail = self.trail.then(invariant);
        let chat = self.write(Some(Seal { status, invariant, trail })).await?;
        Ok((Sealed { chat, answer: self.answer, status, text, outline: self.outline }, trail))
    }

    /// Writes the pending parts. During an outage it waits for the store, unless the client can
    /// simply send its message again because nothing has run yet.
    async fn write(&mut self, seal: Option<Seal>) -> Result<ChatId> {
        let scope = &self.scope;
        let may_wait = scope.live.is_some() || self.first_write.is_none();
        self.parts_written += self.parts.len();
        let commit = Arc::new(Commit {
            scope: scope.clone(),
            hooks: self.hooks.clone(),
            answer: self.answer,
            first_write: self.first_write.take(),
            parts: std::mem::take(&mut self.parts),
            parts_in_all: self.parts_written,
            spendings: scope.meter.take_unsaved(),
            closing: seal.map(|seal| (seal, self.ending.clone())),
        });
        let mut backoff = scope.store.backoff();
        let mut is_retry = false;
        loop {
            let commit = commit.clone();
            match scope.write(move |space, chat| commit.write(space, chat, is_retry)).await {
                Err(error) if may_wait && error.is_transient() => {
                    if !std::mem::replace(&mut is_retry, true) {
                        let notice = text!(scope.language, "store-waiting-to-save");
                        scope.status(&notice, false);
                    }
                    let user = scope.store.user();
                    if !scope.outage_waits.wait(&mut backoff, user, &scope.chat_name).await {
                        return Err(error);
                    }
                }
                Ok(chat) if is_retry => {
                    scope.status(&text!(scope.language, "store-saved"), true);
                    return Ok(chat);
                }
                outcome => return outcome,
            }
        }
    }
}

/// All that one transaction adds to a turn.
struct Commit {
    scope: Arc<Scope>,
    hooks: Arc<[Arc<dyn SealHook>]>,
    answer: MessageId,
    first_write: Option<FirstWrite>,
    parts: Vec<NewPart>,
    /// How many parts the answer has afterwards.
    parts_in_all: usize,
    spendings: Vec<Spending>,
    closing: Option<(Seal, Ending)>,
}

impl Commit {
    fn write(&self, space: Space<'_>, chat: ChatId, is_retry: bool) -> Result<ChatId> {
        let Self { scope, answer, parts, .. } = self;
        // The previous attempt may have been committed by a libsql server whose reply was lost.
        if is_retry && space.count_parts(*answer)? == Some(self.parts_in_all) {
            return Ok(chat);
        }
        let mut messages = match &self.first_write {
            Some(first) => first.write(space, chat)?,
            None => Vec::new(),
        };
        space.append_parts(*answer, parts)?;
        let tags = parts.iter().flat_map(|part| &part.tags);
        for event in tags.filter_map(|tag| tag.parse::<EventId>().ok()) {
            space.settle_event(event, chat)?;
        }
        for spending in &self.spendings {
            space.record_spending(Some(*answer), spending)?;
        }
        if let Some((seal, ending)) = &self.closing {
            tracing::debug!(%chat, "an answer is being sealed");
            space.seal_message(*answer, *seal)?;
            space.record_ending(*answer, ending)?;
            messages.push(*answer);
        }
        // A sub-agent's messages are not the user's, so they are neither indexed nor learnt from.
        if !messages.is_empty() && !scope.is_agent() {
            let turn = SealedTurn {
                chat,
                temporary: scope.temporary,
                is_local: !scope.capabilities().side_jobs,
                without_memory: scope.setting.without_memory,
                messages,
            };
            self.hooks.iter().try_for_each(|hook| hook.sealed(space, &turn))?;
        }
        Ok(chat)
    }
}

impl FirstWrite {
    /// Returns the client's messages that it sealed.
    fn write(&self, space: Space<'_>, chat: ChatId) -> Result<Vec<MessageId>> {
        let Unsaved { messages, decision, settled_questions, matched, .. } = &self.unsaved;
        let first = messages.first().map_or(&self.answer, |message| &message.header);
        let keep_preamble = || {
            let Some(Preamble { own, .. }) = self.preamble.as_deref() else { return Ok(()) };
            space.keep_preamble(own.kernel_digest, &own.kernel)?;
            space.keep_preamble(own.tools_digest, &own.tools_json)
        };
        space.db().read_ahead(|| {
            _ = keep_preamble();
            _ = first.parent.map(|parent| space.cumulative_of(parent));
        })?;
        keep_preamble()?;
        if let Some(origin) = self.fork_of {
            space.borrow_messages(chat, origin, matched)?;
        }
        for message in messages {
            space.open_message(chat, &message.header)?;
            space.append_parts(message.header.id, &message.parts)?;
            space.seal_message(message.header.id, message.seal)?;
        }
        decision.save(space)?;
        settled_questions
            .iter()
            .try_for_each(|question| space.mark_answered(*question).map(drop))?;
        space.open_message(chat, &self.answer)?;
        Ok(messages.iter().map(|message| message.header.id).collect())
    }
}

/// What a sub-agent's report is built from, taken from the final state of its turn.
#[derive(Debug, Clone, Default)]
pub(crate) struct Outline {
    pub(crate) last_words: String,
    pub(crate) has_read_outside: bool,
    pub(crate) tags: Vec<String>,
}

impl Outline {
    pub fn of(state: &State) -> Self {
        Self {
            last_words: state.transcript.last_words(),
            has_read_outside: state.origins.has_outside,
            tags: state.tags_in_view().map(str::to_owned).collect(),
        }
    }
}
