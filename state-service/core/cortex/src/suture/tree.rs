//! The messages of one chat, and the matching of a client's history against them.

use std::collections::HashMap;

use echo_shared::{draft::Role, hash::Digest};
use echo_store::{MessageId, messages::Header};

/// When many messages have the same text, only this many of the newest are tried as the start of a
/// run.
const MAX_CANDIDATES: usize = 64;

/// A message of the client's history, as far as matching goes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MessageKey {
    pub role: Role,
    pub invariant: Digest,
}

#[derive(Default)]
pub(crate) struct Tree {
    /// By id, and so the oldest first.
    headers: Vec<Header>,
    /// The id of each header, in little enough memory to be searched quickly.
    ids: Vec<MessageId>,
    /// For each header, the places of its relatives.
    links: Vec<Links>,
    newest_root: Option<usize>,
}

#[derive(Default)]
struct Links {
    parent: Option<usize>,
    newest_child: Option<usize>,
    older_sibling: Option<usize>,
}

impl Tree {
    pub fn new(headers: Vec<Header>) -> Self {
        let mut tree = Self::default();
        tree.extend(headers);
        tree
    }

    /// Adds messages that are newer than all others.
    pub fn extend(&mut self, headers: Vec<Header>) {
        for header in headers {
            let place = self.headers.len();
            let parent = header.parent.map(|parent| self.place_of(parent));
            let older_sibling = match parent {
                None => self.newest_root.replace(place),
                Some(Some(parent)) => self.links[parent].newest_child.replace(place),
                // A fork may borrow a message without its parent.
                Some(None) => None,
            };
            self.links.push(Links { parent: parent.flatten(), newest_child: None, older_sibling });
            self.ids.push(header.id);
            self.headers.push(header);
        }
    }

    pub fn headers(&self) -> &[Header] {
        &self.headers
    }

    pub fn get(&self, id: MessageId) -> Option<&Header> {
        self.headers.get(self.place_of(id)?)
    }

    fn place_of(&self, id: MessageId) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    /// `id`, its parent, and so on up to the root.
    pub fn lineage(&self, id: MessageId) -> impl Iterator<Item = &Header> {
        let places = std::iter::successors(self.place_of(id), |&place| self.links[place].parent);
        places.map(|place| &self.headers[place])
    }

    /// The answers that ECHO has given to a message, the newest first.
    pub fn answers_to(&self, id: MessageId) -> impl Iterator<Item = &Header> {
        let children = self.children_of(Some(id)).map(|place| &self.headers[place]);
        children.filter(|child| child.request.is_some())
    }

    /// The indexes of a message's children, newest first.
    fn children_of(&self, parent: Option<MessageId>) -> impl Iterator<Item = usize> {
        let newest_child = |id| self.links[self.place_of(id)?].newest_child;
        self.siblings_from(parent.map_or(self.newest_root, newest_child))
    }

    fn siblings_from(&self, newest: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(newest, |&place| self.links[place].older_sibling)
    }

    /// Matches each message of `history`, which follows `after`, to a sealed message if possible.
    ///
    /// The history is followed down the tree. After an edit or a gap, matching resumes at the
    /// longest run that still matches. The last message is never matched that way, because a
    /// repeated text is a new message.
    pub fn align(
        &self,
        history: &[MessageKey],
        after: Option<MessageId>,
    ) -> Vec<Option<MessageId>> {
        let mut matched: Vec<Option<MessageId>> = Vec::with_capacity(history.len());
        let mut used = vec![false; self.headers.len()];
        let mut alike = None;
        while let rest @ [next, ..] = &history[matched.len()..] {
            let parent = matched.last().map_or(Some(after), |previous| previous.map(Some));
            let children = parent.into_iter().flat_map(|parent| self.children_of(parent));
            let mut run = self.longest_run(children, rest, &used);
            // Look for a longer run elsewhere in the tree, but never from a tool result, which must
            // follow its own calls.
            if run.len() + 1 < rest.len() && next.role != Role::Tool {
                let alike = alike.get_or_insert_with(|| self.by_invariant());
                let newest = alike.get(&next.invariant).into_iter().flatten().rev().copied();
                let spliced = self.longest_run(newest.take(MAX_CANDIDATES), rest, &used);
                if spliced.len() > run.len() {
                    run = spliced;
                }
            }
            if run.is_empty() {
                matched.push(None);
            }
            run.iter().filter_map(|id| self.place_of(*id)).for_each(|place| used[place] = true);
            matched.extend(run.into_iter().map(Some));
        }
        matched
    }

    /// The longest chain of descendants, from one of `starts`, that matches the start of `history`.
    /// Ties go to the newest.
    fn longest_run(
        &self,
        starts: impl Iterator<Item = usize>,
        history: &[MessageKey],
        used: &[bool],
    ) -> Vec<MessageId> {
        let mut candidates = Vec::from_iter(starts);
        let mut children = Vec::new();
        let mut deepest = None;
        for (depth, seen) in history.iter().enumerate() {
            candidates.retain(|&place| {
                self.headers[place].invariant == Some(seen.invariant) && !used[place]
            });
            let Some(&newest) = candidates.iter().max() else { break };
            deepest = Some((self.headers[newest].id, depth + 1));
            for place in candidates.drain(..) {
                children.extend(self.siblings_from(self.links[place].newest_child));
            }
            std::mem::swap(&mut candidates, &mut children);
        }
        deepest.map_or_else(Vec::new, |(last, length)| self.run_ending_at(last, length))
    }

    /// `last` and its ancestors, `length` messages at most, the oldest first.
    pub fn run_ending_at(&self, last: MessageId, length: usize) -> Vec<MessageId> {
        let mut run: Vec<_> = self.lineage(last).take(length).map(|header| header.id).collect();
        run.reverse();
        run
    }

    fn by_invariant(&self) -> HashMap<Digest, Vec<usize>> {
        let mut alike: HashMap<_, Vec<_>> = HashMap::new();
        for (place, header) in self.headers.iter().enumerate() {
            if let Some(invariant) = header.invariant {
                alike.entry(invariant).or_default().push(place);
            }
        }
        alike
    }
}

#[cfg(test)]
mod tests {
    use echo_store::messages::Status;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn seen(words: &[u32]) -> Vec<MessageKey> {
        let seen =
            |word: &u32| MessageKey { role: Role::User, invariant: Digest::of(word.to_be_bytes()) };
        words.iter().map(seen).collect()
    }

    /// Adds what is new in `words` to the tree, as a turn would, and returns the id of each.
    fn store(headers: &mut Vec<Header>, words: &[u32]) -> Vec<MessageId> {
        let history = seen(words);
        let mut ids: Vec<MessageId> = Vec::new();
        for (matched, seen) in
            Tree::new(headers.clone()).align(&history, None).into_iter().zip(history)
        {
            let id = matched.unwrap_or(MessageId(headers.len() as i64));
            if matched.is_none() {
                headers.push(Header {
                    id,
                    parent: ids.last().copied(),
                    role: seen.role,
                    status: Status::Given,
                    turn: 0,
                    request: None,
                    invariant: Some(seen.invariant),
                    created: jiff::Timestamp::UNIX_EPOCH,
                });
            }
            ids.push(id);
        }
        ids
    }

    #[test]
    fn words_said_again_are_a_new_message() {
        let mut headers = Vec::new();
        store(&mut headers, &[1, 2, 3, 4]);
        assert_eq!(store(&mut headers, &[3, 4, 1])[2], MessageId(4));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn only_what_changed_loses_its_shadow(fates in prop::collection::vec(0..4u32, 1..30)) {
            let mut headers = Vec::new();
            let original: Vec<u32> = (0..fates.len() as u32).collect();
            store(&mut headers, &original);
            // 0: dropped, 1: edited, otherwise kept. A new message follows.
            let sent = original.iter().zip(&fates).filter(|(_, disposition)| **disposition != 0);
            let sent = sent.map(|(word, disposition)| if *disposition == 1 { word + 100 } else { *word });
            let sent: Vec<u32> = sent.chain([999]).collect();

            let ids = store(&mut headers, &sent);
            for (word, id) in sent.iter().zip(&ids) {
                prop_assert_eq!(*word < 100, id.0 < fates.len() as i64);
                prop_assert!(*word >= 100 || id.0 == i64::from(*word));
            }
            // The next turn finds every one of them again, so its request extends this one.
            let next = store(&mut headers, &[&sent[..], &[1000]].concat());
            prop_assert_eq!(&next[..ids.len()], ids);
        }

        #[test]
        fn a_shadow_serves_one_message_that_reads_the_same(
            histories in prop::collection::vec(prop::collection::vec(0..3u32, 1..12), 1..8),
        ) {
            let mut headers = Vec::new();
            for words in histories {
                let ids = store(&mut headers, &words);
                prop_assert_eq!(ids.iter().collect::<std::collections::HashSet<_>>().len(), ids.len());
                for (id, seen) in ids.iter().zip(seen(&words)) {
                    prop_assert_eq!(headers[id.0 as usize].invariant, Some(seen.invariant));
                }
            }
        }
    }
}
