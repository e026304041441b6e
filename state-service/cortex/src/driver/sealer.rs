//! Writes a turn to the store. Nothing is written before a tool must run or the turn ends, so
//! no disk sync stands between a question and the first word of its answer.

use std::sync::Arc;

use echo_engine::Family;
use echo_shared::{
    draft::{ClientCall, Message, Role},
    hash::Digest,
};
use echo_store::{
    ChatId, EventId, MessageId, Result, Space,
    endings::Ending,
    messages::{Header, NewPart, Seal, Status},
};

use crate::{
    Scope,
    agent::Outline,
    preamble::Preamble,
    record::{Entry, Record},
    suture::Unsaved,
};

/// What a turn has added to a chat.
#[derive(Debug, Clone)]
pub struct SealedTurn {
    pub chat: ChatId,
    pub temporary: bool,
    /// It went to the embedded model, whose user may not want it shown to any other.
    pub is_local: bool,
    /// Its caller feeds no long-term memory.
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
    /// Empty but for a sub-agent.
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
    /// What the answer's question quotes. Its visible text is erased with that.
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
            quoted: Vec::new(),
            ending: Ending::default(),
            outline: Outline::default(),
        }
    }

    /// Keeps the Kernel and the declarations that the answer refers to.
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

    /// Seals the answer as the client has it: `text`, and the `calls` that it is handed.
    pub async fn seal(
        mut self,
        status: Status,
        text: String,
        calls: Vec<ClientCall>,
    ) -> Result<Sealed> {
        // The inlet will mask it again when it comes back, which a continued text may not survive.
        let resent = echo_shared::mask::Masker::default().mask(&text).into_owned();
        let invariant = Message { calls, ..Message::new(Role::Assistant, resent) }.invariant();
        let visible = NewPart::visible(self.scope.masker().mask(&text).trim());
        self.parts.push(NewPart { tags: std::mem::take(&mut self.quoted), ..visible });
        let chat =
            self.write(Some(Seal { status, invariant, trail: self.trail.then(invariant) })).await?;
        Ok(Sealed { chat, answer: self.answer, status, text, outline: self.outline })
    }

    async fn write(&mut self, seal: Option<Seal>) -> Result<ChatId> {
        let (first_write, parts) = (self.first_write.take(), std::mem::take(&mut self.parts));
        let (answer, hooks, temporary) = (self.answer, self.hooks.clone(), self.scope.temporary);
        let is_local = self.scope.engine_family() == Family::Local;
        let (ending, is_agent) = (self.ending.clone(), self.scope.is_agent());
        let without_memory = self.scope.setting.without_memory;
        let spendings = self.scope.meter.take_unsaved();
        let written = self.scope.write(move |space, chat| {
            let mut messages =
                first_write.map_or(Ok(Vec::new()), |first| first.write(space, chat))?;
            space.append_parts(answer, &parts)?;
            for event in parts
                .iter()
                .flat_map(|part| &part.tags)
                .filter_map(|tag| tag.parse::<EventId>().ok())
            {
                space.settle_event(event, chat)?;
            }
            for spending in &spendings {
                space.record_spending(Some(answer), spending)?;
            }
            if let Some(seal) = seal {
                space.seal_message(answer, seal)?;
                space.record_ending(answer, &ending)?;
                messages.push(answer);
            }
            // What is said to a sub-agent is not the user's word, to be indexed or learnt from.
            if !messages.is_empty() && !is_agent {
                let turn = SealedTurn { chat, temporary, is_local, without_memory, messages };
                hooks.iter().try_for_each(|hook| hook.sealed(space, &turn))?;
            }
            Ok(chat)
        });
        written.await
    }
}

impl FirstWrite {
    /// Returns the client's messages that it sealed.
    fn write(self, space: Space<'_>, chat: ChatId) -> Result<Vec<MessageId>> {
        let Unsaved { messages, decision, settled_questions, matched, .. } = self.unsaved;
        if let Some(origin) = self.fork_of {
            space.borrow_messages(chat, origin, &matched)?;
        }
        for message in &messages {
            space.open_message(chat, &message.header)?;
            space.append_parts(message.header.id, &message.parts)?;
            space.seal_message(message.header.id, message.seal)?;
        }
        decision.save(space)?;
        settled_questions
            .into_iter()
            .try_for_each(|question| space.mark_answered(question).map(drop))?;
        if let Some(preamble) = self.preamble {
            space.keep_preamble(preamble.own.kernel_digest, &preamble.own.kernel)?;
            space.keep_preamble(preamble.own.tools_digest, &preamble.own.tools_json)?;
        }
        space.open_message(chat, &self.answer)?;
        Ok(messages.iter().map(|message| message.header.id).collect())
    }
}
