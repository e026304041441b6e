//! A prompt, in a form that any engine can render. The same prompt always gives the same bytes.

use echo_shared::draft::{Declaration, Options};

use crate::{Content, RenderingSlot};

#[derive(Debug, Clone, Copy)]
pub struct Prompt<'a> {
    /// The Kernel, then the client's system prompt.
    pub system: &'a [&'a str],
    pub tools: &'a [Declaration],
    /// Neither starts nor ends with a model content. Each call has its result.
    pub contents: &'a [Content],
    /// One for each content, or none if the contents will not be sent again.
    pub slots: &'a [RenderingSlot],
    pub options: &'a Options,
    /// A turn streams. A side job does not.
    pub streamed: bool,
}

impl Prompt<'_> {
    /// An estimate of the request's length, slightly too high, without its media.
    pub fn request_bytes(&self) -> usize {
        const PER_ITEM: usize = 128;
        let system = self.system.iter().map(|text| text.len());
        let tools =
            self.tools.iter().map(|tool| tool.description.len() + tool.parameters.get().len());
        let contents = self.contents.iter().map(Content::text_bytes);
        system.chain(tools).chain(contents).map(|bytes| bytes + bytes / 16 + PER_ITEM).sum()
    }
}
