//! One message of a prompt: the user's, the model's, or the results of its calls.

use crate::{Media, ModelContent};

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
