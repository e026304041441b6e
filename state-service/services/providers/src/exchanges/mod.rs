//! Renders a chat one exchange at a time, and keeps each finished one for the next request.
//!
//! An exchange runs from a user's words to the model's last words. No adapter joins messages, or
//! carries anything, across that boundary, so the request has the same bytes as one written whole.

#[cfg(test)]
mod tests;

use std::ops::Range;

use echo_engine::{Content, Prompt, Rendering, RenderingSlot, UserPart};
use echo_shared::hash::Digest;
use serde_json::value::RawValue;

/// The finished exchanges of a prompt.
#[derive(Default)]
pub(crate) struct Exchanges {
    renderings: Vec<Rendering>,
    /// Where the contents of the current exchange start.
    pub end: usize,
}

impl Exchanges {
    /// `format` names all that `render` depends on, beside the contents and their media.
    pub fn of(
        prompt: Prompt<'_>,
        format: Digest,
        render: impl Fn(Range<usize>) -> Rendering,
    ) -> Self {
        let contents = prompt.contents;
        let mut exchanges = Self::default();
        if prompt.slots.is_empty() {
            return exchanges;
        }
        loop {
            let start = exchanges.end;
            let kept = RenderingSlot::kept(prompt.slots, start, format);
            let kept = kept.filter(|(_, end)| contents.get(*end).is_some_and(has_user_words));
            let next = kept.or_else(|| {
                let end =
                    (start + 1..contents.len()).find(|&place| is_boundary(contents, place))?;
                let rendering = render(start..end);
                // Media are large, and a file's copy at the provider may be replaced.
                if contents[start..end].iter().flat_map(Content::media).next().is_none() {
                    RenderingSlot::keep(prompt.slots, start..end, format, rendering.clone());
                }
                Some((rendering, end))
            });
            let Some((rendering, end)) = next else { return exchanges };
            exchanges.renderings.push(rendering);
            exchanges.end = end;
        }
    }

    pub fn items(&self) -> impl Iterator<Item = &RawValue> {
        self.renderings.iter().flat_map(|rendering| rendering.iter().map(|item| &**item))
    }
}

fn is_boundary(contents: &[Content], place: usize) -> bool {
    has_user_words(&contents[place]) && is_last_words(&contents[place - 1])
}

fn has_user_words(content: &Content) -> bool {
    let is_words =
        |part: &UserPart| matches!(part, UserPart::Text(text) if !text.trim().is_empty());
    matches!(content, Content::User(parts) if parts.iter().any(is_words))
}

fn is_last_words(content: &Content) -> bool {
    let Content::Model(written) = content else { return false };
    written.calls().is_empty() && !written.text().trim().is_empty()
}
