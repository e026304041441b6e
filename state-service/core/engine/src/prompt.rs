//! A prompt, in a form that any engine can render. The same prompt always gives the same bytes.

use echo_shared::draft::{Declaration, Options};

use crate::{ModelContent, RenderingSlot, media::Media};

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

#[derive(Debug, Clone)]
pub enum Content {
    User(Vec<UserPart>),
    Model(ModelContent),
    /// One for each call of the content before, in the same order.
    Results(Vec<ToolResponse>),
}

impl Content {
    pub fn user_text(text: impl Into<String>) -> Self {
        Self::User(vec![UserPart::Text(text.into())])
    }

    pub fn text_bytes(&self) -> usize {
        match self {
            Self::User(parts) => parts
                .iter()
                .map(|part| if let UserPart::Text(text) = part { text.len() } else { 0 })
                .sum(),
            Self::Model(written) => written.parts.iter().map(|part| part.get().len()).sum(),
            Self::Results(results) => {
                results.iter().map(|result| result.text.len() + result.artifacts.len()).sum()
            }
        }
    }

    pub fn media(&self) -> impl Iterator<Item = &Media> {
        let parts = if let Self::User(parts) = self { &parts[..] } else { &[] };
        let results = if let Self::Results(results) = self { &results[..] } else { &[] };
        let attached = parts.iter().filter_map(|part| match part {
            UserPart::Media(media) => Some(media),
            UserPart::Text(_) => None,
        });
        attached.chain(results.iter().flat_map(|result| &result.media))
    }

    /// What its media add to the length of a request. A tool's result can only hold them inline.
    pub fn inline_media_bytes(&self) -> u64 {
        match self {
            Self::User(_) => self.media().map(Media::inline_bytes).sum(),
            _ => self.media().map(Media::base64_bytes).sum(),
        }
    }

    pub fn large_attachments(&self) -> impl Iterator<Item = &Media> {
        self.media().filter(|media| matches!(self, Self::User(_)) && media.is_large())
    }

    /// All but the large attachments.
    pub fn inline_media(&self) -> impl Iterator<Item = &Media> {
        self.media().filter(|media| !matches!(self, Self::User(_)) || !media.is_large())
    }
}

#[derive(Debug, Clone)]
pub enum UserPart {
    Text(String),
    Media(Media),
}

#[derive(Debug, Clone)]
pub struct ToolResponse {
    pub id: Option<String>,
    pub name: String,
    pub text: String,
    pub is_error: bool,
    pub media: Vec<Media>,
    /// Artifacts that arrived in the middle of the turn.
    pub artifacts: String,
}
