//! Reads, in one snapshot, all of a chat that a turn needs.

use std::{collections::HashSet, sync::LazyLock};

use echo_shared::{
    draft::{Draft, Message, Role},
    hash::Digest,
};
use echo_store::{
    ChatId, MessageId, Result, Space,
    checkpoints::Checkpoint,
    messages::{Header, Status},
    permissions::OUTSIDE,
};

use super::{
    Fingerprint,
    known::{CachedChat, ChatCache},
    trails_of,
    tree::Tree,
};
use crate::{
    briefing::BriefingPreview,
    record::{Entry, Opening, Record},
};

/// Earlier answers to one message are read this far back, for the effects that they ran.
const MAX_EARLIER_ANSWERS: usize = 64;

static WORDLESS: LazyLock<Digest> = LazyLock::new(|| Message::new(Role::Assistant, "").invariant());

/// A history, matched against the tree of its chat.
#[derive(Default)]
pub(crate) struct LoadedHistory {
    pub known: CachedChat,
    /// How many messages come from the store, before the client's own.
    pub stored: usize,
    /// For each message of the history, the id of the sealed message that it matches.
    pub matches: Vec<Option<MessageId>>,
    /// `trails[n]` is the hash of the first `n` messages.
    pub trails: Vec<Digest>,
    pub invariants: Vec<Digest>,
    pub checkpoint: Option<Checkpoint>,
    /// All the tags of the branch, including those that a checkpoint hides.
    pub ever_carried: HashSet<String>,
    pub briefing_preview: Option<BriefingPreview>,
}

impl LoadedHistory {
    /// The history is the stored branch that ends on `after`, if any, then `own`.
    pub fn read(
        space: Space<'_>,
        chats: &ChatCache,
        chat: Option<ChatId>,
        after: Option<MessageId>,
        own: Option<&Fingerprint>,
    ) -> Result<Self> {
        let seen = own.map_or(&[][..], |own| &own.seen);
        let known = chats.take(space, chat)?;
        let tree = &known.tree;
        let stored =
            after.map(|last| branch_ending_at(space, tree, last)).transpose()?.unwrap_or_default();
        let stored_invariants = stored
            .iter()
            .filter_map(|id| tree.get(*id))
            .map(|header| header.invariant.unwrap_or_default());
        let invariants: Vec<_> =
            stored_invariants.chain(seen.iter().map(|seen| seen.invariant)).collect();
        let matches = stored.iter().copied().map(Some).chain(tree.align(seen, after)).collect();
        let trails = match own.filter(|_| stored.is_empty()) {
            Some(own) => own.trails.clone(),
            None => trails_of(invariants.iter().copied()),
        };
        let mut loaded =
            Self { known, stored: stored.len(), matches, trails, invariants, ..Self::default() };
        if let Some(chat) = chat {
            // A checkpoint that covered the whole history would leave nothing to answer.
            loaded.checkpoint =
                space.checkpoint_for(chat, &loaded.trails[..loaded.invariants.len()])?;
        }
        Ok(loaded)
    }

    /// The queries that [`LoadedHistory::read`] will make.
    pub fn rehearse(space: Space<'_>, chats: &ChatCache, chat: ChatId, after: Option<MessageId>) {
        chats.rehearse_taking(space, chat);
        _ = after.map(|last| space.shadows(&[last]));
        _ = space.checkpoint_for(chat, &[]);
    }

    pub fn for_draft(
        space: Space<'_>,
        chats: &ChatCache,
        chat: Option<ChatId>,
        after: Option<MessageId>,
        draft: &Draft,
        fingerprint: &Fingerprint,
    ) -> Result<Self> {
        let mut loaded = Self::read(space, chats, chat, after, Some(fingerprint))?;
        let last = loaded.matches.len().saturating_sub(1);
        let newest = draft.messages.last();
        let is_continuation = newest.is_some_and(|message| message.role == Role::Assistant);
        let question = loaded.matches[if is_continuation { last.saturating_sub(1) } else { last }];
        let earlier = question.into_iter().flat_map(|id| loaded.known.tree.answers_to(id));
        let earlier: Vec<_> = earlier.take(MAX_EARLIER_ANSWERS).map(|header| header.id).collect();
        loaded.read_shadows(space, earlier)?;
        Ok(loaded)
    }

    /// Whether the only new message is the newest one, and it is a user's message without files.
    pub fn adds_only_words(&self, draft: &Draft) -> bool {
        let is_plain =
            |message: &Message| message.role == Role::User && message.attachments.is_empty();
        draft.newest().is_some_and(is_plain)
            && self.matches.iter().rev().skip(1).all(Option::is_some)
    }

    /// Whether the client has dropped the start of the chat.
    pub fn starts_midway(&self) -> bool {
        let first = self.matches.first().copied().flatten().and_then(|id| self.known.tree.get(id));
        first.is_some_and(|header| header.parent.is_some())
    }

    /// The place of the first message that the model still sees.
    pub fn first_in_view(&self) -> usize {
        self.checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.covers)
    }

    /// Whether the checkpoint sums up any outside content. A message that is not known may hold some.
    pub fn checkpoint_is_outside(&self) -> bool {
        let has_outside = |message| self.known.tags_of(message).any(|tag| tag == OUTSIDE);
        self.matches[..self.first_in_view()].iter().any(|message| message.is_none_or(has_outside))
    }

    /// The answer that was cut after the message before `position`, if the client shows another
    /// message in its place.
    pub fn cut_answer_before(&self, position: usize) -> Option<&Header> {
        if self.matches.get(position)?.is_some() {
            return None;
        }
        let previous = (*self.matches.get(position.checked_sub(1)?)?)?;
        let newest = self.known.tree.answers_to(previous).next()?;
        // An answer without text counts as cut, because clients do not show it.
        let is_cut = matches!(newest.status, Status::Cut | Status::Open)
            || newest.invariant == Some(*WORDLESS);
        is_cut.then_some(newest)
    }

    /// Whether this history diverges from that of the chat's last request. `last_opening` is the
    /// newest opening on this branch.
    pub fn has_branched(&self, last_opening: Option<&Opening>) -> bool {
        let last_answer = self.known.tree.headers().iter().rfind(|header| header.request.is_some());
        let has_left_its_question =
            last_answer.is_some_and(|answer| !self.matches.contains(&answer.parent));
        let runs = last_opening.iter().flat_map(|opening| &opening.context);
        let replayed = runs.flat_map(|run| self.known.tree.run_ending_at(run.last, run.length));
        has_left_its_question
            || replayed.zip(&self.matches).any(|(before, now)| Some(before) != *now)
    }

    /// Loads the shadows of the matched messages in view, of the cut answers between them, and of
    /// `wanted`.
    pub fn read_shadows(&mut self, space: Space<'_>, mut wanted: Vec<MessageId>) -> Result<()> {
        let in_view = self.first_in_view()..self.matches.len();
        wanted.extend(self.matches[in_view.clone()].iter().flatten());
        wanted.extend(
            in_view.filter_map(|position| self.cut_answer_before(position)).map(|header| header.id),
        );

        // The ancestors count too: what a client has dropped was still delivered on this branch.
        let matched = self.matches.iter().flatten().copied();
        let ancestors =
            matched.clone().next_back().into_iter().flat_map(|id| self.known.tree.lineage(id));
        let branch = matched.chain(ancestors.map(|header| header.id));
        self.ever_carried =
            branch.flat_map(|message| self.known.tags_of(message)).cloned().collect();
        self.known.load_shadows(space, wanted)
    }
}

/// The history that ends on `last`, as its client last had it. After an edit in the middle of a
/// chat, that is not simply the line of its ancestors.
pub(crate) fn branch_ending_at(
    space: Space<'_>,
    tree: &Tree,
    last: MessageId,
) -> Result<Vec<MessageId>> {
    let mut context = None;
    for part in space.shadows(&[last])?.into_values().flatten() {
        if let Record::Opened(opening) = Entry::decode(last, part, Vec::new())?.record {
            context = Some(opening.context);
        }
    }
    let Some(runs) = context else {
        return Ok(tree.run_ending_at(last, usize::MAX));
    };
    let before = runs.iter().flat_map(|run| tree.run_ending_at(run.last, run.length));
    Ok(before.chain(tree.get(last).map(|header| header.id)).collect())
}
