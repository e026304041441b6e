//! The contents that an engine is sent. They only grow at the end, unless a break of the prefix is
//! recorded.

use echo_engine::{Content, Contents, ModelContent, ToolResponse, UserPart};

/// A filler message. Engines require the user to speak first, and the model to speak between a tool
/// result and the user.
const GAP: &str = "[…]";
const SHED: &str =
    "[This result was removed to fit the context window. Call again if you need it.]";
/// What a picture or a page costs, roughly, in bytes of text.
const MEDIA_WEIGHT: u64 = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct TurnStart {
    /// The place of the user's message in the visible history.
    pub position: usize,
    /// Its place among the contents.
    pub content: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Transcript {
    contents: Contents,
    turns: Vec<TurnStart>,
    /// The place of `AEC_modele` among the parts that open the current turn.
    model_artifact: Option<usize>,
}

impl Transcript {
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// Returns the contents that it had. `turns` must still fit the new ones.
    pub(super) fn swap_contents(&mut self, contents: Contents) -> Contents {
        std::mem::replace(&mut self.contents, contents)
    }

    pub fn into_contents(self) -> Contents {
        self.contents
    }

    pub fn turns(&self) -> &[TurnStart] {
        &self.turns
    }

    pub fn push(&mut self, content: Content) {
        if matches!(&content, Content::Model(written) if written.parts.is_empty()) {
            return;
        }
        if self.contents.is_empty() {
            self.contents.push(Content::user_text(GAP));
        }
        self.contents.push(content);
    }

    pub fn open_turn(&mut self, position: usize) {
        if matches!(self.contents.last(), Some(Content::Results(_))) {
            self.contents.push(Content::Model(ModelContent::plain(GAP)));
        }
        self.turns.push(TurnStart { position, content: self.contents.len() });
        self.contents.push(Content::User(Vec::new()));
        self.model_artifact = None;
    }

    pub fn push_user_part(&mut self, part: UserPart) {
        if let Some(parts) = self.opening_parts() {
            parts.push(part);
        }
    }

    pub fn push_model_artifact(&mut self, artifact: String) {
        self.model_artifact = self.opening_parts().map(|parts| parts.len());
        self.push_user_part(UserPart::Text(artifact));
    }

    /// The current turn's `AEC_modele`.
    pub fn model_artifact(&self) -> Option<&str> {
        let Content::User(parts) = self.contents.get(self.turns.last()?.content)? else {
            return None;
        };
        match parts.get(self.model_artifact?)? {
            UserPart::Text(artifact) => Some(artifact),
            UserPart::Media(_) => None,
        }
    }

    pub fn replace_model_artifact(&mut self, artifact: String) {
        if let Some(index) = self.model_artifact
            && let Some(part) = self.opening_parts().and_then(|parts| parts.get_mut(index))
        {
            *part = UserPart::Text(artifact);
        }
    }

    /// Adds a note to the newest message. After a tool result it goes inside that result, since
    /// engines allow nothing after it.
    pub fn add_note(&mut self, text: String) {
        match self.contents.last_mut() {
            Some(Content::User(parts)) => parts.push(UserPart::Text(text)),
            Some(Content::Results(results)) => {
                if let Some(newest) = results.last_mut() {
                    newest.artifacts += &text;
                }
            }
            Some(Content::Model(_)) | None => self.contents.push(Content::user_text(text)),
        }
    }

    /// Adds the prompt as a new message. Appending it to the last one would change a request that
    /// was already sent.
    pub fn ask_to_go_on(&mut self, prompt: String) {
        if !matches!(self.contents.last(), Some(Content::Model(_))) {
            self.push(Content::Model(ModelContent::plain(GAP)));
        }
        self.push(Content::user_text(prompt));
    }

    /// Removes all signatures. The current turn's calls must be signed, so they lose their author
    /// and get a placeholder signature when they are sent.
    pub fn remove_signatures(&mut self) {
        let current_turn = self.turns.last().map_or(0, |turn| turn.content);
        for (index, content) in self.contents.iter_mut().enumerate() {
            if let Content::Model(written) = content {
                written.remove_signatures();
                written.author = written.author.take().filter(|_| index < current_turn);
            }
        }
    }

    /// What the model wrote in the current turn, after its last call.
    pub fn last_words(&self) -> String {
        let turn = &self.contents[self.turns.last().map_or(0, |turn| turn.content)..];
        let last_results = turn.iter().rposition(|content| matches!(content, Content::Results(_)));
        let written =
            turn[last_results.unwrap_or(0)..].iter().filter_map(|content| match content {
                Content::Model(written) => Some(written.text()),
                _ => None,
            });
        written.collect()
    }

    /// All tool results, oldest first.
    pub fn results(&self) -> impl DoubleEndedIterator<Item = &ToolResponse> {
        self.contents.iter().flat_map(|content| match content {
            Content::Results(results) => results.as_slice(),
            _ => &[],
        })
    }

    fn results_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut ToolResponse> {
        self.contents.iter_mut().flat_map(|content| match content {
            Content::Results(results) => results.as_mut_slice(),
            _ => &mut [],
        })
    }

    pub fn drop_result_media(&mut self) {
        for result in self.results_mut().filter(|result| !result.media.is_empty()) {
            result.media.clear();
            result.text += "\n[The engine could not read this file.]";
        }
    }

    pub fn shed_results(&mut self, keep: usize) {
        for result in
            self.results_mut().rev().skip(keep).filter(|result| Self::freed_by_shedding(result) > 0)
        {
            result.text = SHED.to_owned();
            result.media.clear();
        }
    }

    /// Short results stay: they cost little, and often say that an effect has run.
    pub fn freed_by_shedding(result: &ToolResponse) -> u64 {
        let weight = result.text.len() as u64 + result.media.len() as u64 * MEDIA_WEIGHT;
        if weight > 512 { weight - SHED.len() as u64 } else { 0 }
    }

    /// Puts `checkpoint` in the place of all that comes before the turn at `position`.
    pub fn replace_start(&mut self, position: usize, checkpoint: String) {
        self.turns.retain(|turn| turn.position >= position);
        let first_kept = self.turns.first().filter(|turn| turn.position == position);
        let dropped = first_kept.map_or(0, |turn| turn.content);
        self.contents.replace_start(dropped, Content::user_text(checkpoint));
        self.turns.iter_mut().for_each(|turn| turn.content = turn.content + 1 - dropped);
    }

    fn opening_parts(&mut self) -> Option<&mut Vec<UserPart>> {
        match self.contents.get_mut(self.turns.last()?.content)? {
            Content::User(parts) => Some(parts),
            _ => None,
        }
    }
}

/// The size of contents: `weight` tracks tokens, `bytes` the length of the request.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Size {
    pub weight: u64,
    pub bytes: u64,
}

pub(crate) fn weigh(contents: &[Content]) -> Size {
    let text = contents.iter().map(Content::text_bytes).sum::<usize>() as u64;
    let media = contents.iter().flat_map(Content::media);
    Size {
        weight: text + media.count() as u64 * MEDIA_WEIGHT,
        bytes: text + contents.iter().map(Content::inline_media_bytes).sum::<u64>(),
    }
}
