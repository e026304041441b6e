//! Tells the formats of an import apart, and reads that of a single chat.

use std::collections::{HashMap, HashSet};

use echo_shared::{draft::Role, mask::Masker};
use echo_store::labels::Labels;
use jiff::Timestamp;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use super::{ImportedChat, ImportedMessage, chatgpt, export, open_webui};

const MAX_LABEL_CHARS: usize = 200;
const MOST_TAGS: usize = 20;
const MAX_NAME_CHARS: usize = 128;

#[derive(Debug, PartialEq)]
pub enum Upload {
    One(ImportedChat),
    /// An export file, without its empty chats.
    Many(Vec<ImportedChat>),
}

impl Upload {
    /// Keys get pasted into chats, and must not be stored.
    pub fn mask(&mut self, masker: &Masker) {
        let chats = match self {
            Self::One(chat) => std::slice::from_mut(chat),
            Self::Many(chats) => chats,
        };
        for ImportedChat { title, labels: Labels { folder, tags }, messages, .. } in chats {
            let labels = title.iter_mut().chain(folder).chain(tags);
            for text in messages.iter_mut().map(|message| &mut message.text).chain(labels) {
                *text = masker.mask(text).into_owned();
            }
        }
    }
}

/// The error says where the JSON went wrong.
pub fn parse(json: &[u8]) -> Result<Upload, String> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let values = serde_json::Deserializer::from_slice(json).into_iter::<&RawValue>();
    let values = values.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    let items: Vec<&RawValue> = match values[..] {
        [] => return Err("the request is empty".to_owned()),
        [list] if list.get().starts_with('[') => {
            serde_json::from_str(list.get()).map_err(|error| error.to_string())?
        }
        [one] if !keys_of(one.get()).is_ok_and(|keys| is_exported(&keys)) => {
            return chat(one.get()).map(Upload::One).map_err(|error| error.to_string());
        }
        // JSON Lines.
        _ => values,
    };
    let read = |(at, item): (usize, &RawValue)| {
        chat(item.get()).map_err(|error| format!("[{at}]: {error}"))
    };
    let mut chats = items.into_iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
    chats.retain(|chat| !chat.messages.is_empty());
    Ok(Upload::Many(chats))
}

type Keys = HashMap<String, IgnoredAny>;

fn keys_of(json: &str) -> serde_json::Result<Keys> {
    serde_json::from_str(json)
}

fn is_exported(keys: &Keys) -> bool {
    keys.contains_key("works_for")
}

fn chat(json: &str) -> serde_json::Result<ImportedChat> {
    let keys = keys_of(json)?;
    let mut chat: ImportedChat = if keys.contains_key("mapping") {
        serde_json::from_str::<chatgpt::Conversation>(json)?.into()
    } else if keys.contains_key("chat") {
        serde_json::from_str::<open_webui::Record>(json)?.into()
    } else if keys.contains_key("history") {
        serde_json::from_str::<open_webui::Chat>(json)?.into()
    } else if is_exported(&keys) {
        serde_json::from_str::<export::Chat>(json)?.into()
    } else {
        serde_json::from_str::<Plain>(json)?.into()
    };
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    chat.name
        .take_if(|name| !(1..=MAX_NAME_CHARS).contains(&name.len()) || !name.chars().all(is_plain));
    chat.title = chat.title.map(|title| echo_shared::abridge(&title, MAX_LABEL_CHARS));
    chat.labels = tidied(chat.labels);
    Ok(chat)
}

/// Within the limits of the labels that a person sets.
fn tidied(Labels { folder, tags }: Labels) -> Labels {
    let tidy = |label: String| {
        let label = echo_shared::first_chars(label.trim(), MAX_LABEL_CHARS);
        (!label.is_empty()).then(|| label.replace(char::is_control, " "))
    };
    let mut seen = HashSet::new();
    let tags = tags.into_iter().filter_map(tidy).filter(|tag| seen.insert(tag.to_lowercase()));
    Labels { folder: folder.and_then(tidy), tags: tags.take(MOST_TAGS).collect() }
}

#[derive(Deserialize)]
struct Plain {
    title: Option<String>,
    folder: Option<String>,
    tags: Option<Vec<Part>>,
    messages: Vec<PlainMessage>,
}

#[derive(Deserialize)]
struct PlainMessage {
    role: Speaker,
    content: Option<Content>,
    created: Option<Time>,
}

impl From<Plain> for ImportedChat {
    fn from(Plain { title, folder, tags, messages }: Plain) -> Self {
        // Every message is kept, even an empty one, so that positions are those of the request.
        let messages =
            messages.into_iter().map(|PlainMessage { role, content, created }| ImportedMessage {
                role: role.said().unwrap_or(Role::Tool),
                text: content.map(Content::text).unwrap_or_default(),
                created: created.and_then(Time::instant),
            });
        let tags = tags.into_iter().flatten().filter_map(Part::text).collect();
        Self { name: None, title, labels: Labels { folder, tags }, messages: messages.collect() }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Speaker {
    User,
    Assistant,
    #[serde(alias = "developer", alias = "tool", alias = "function")]
    System,
}

impl Speaker {
    /// The role of someone who takes part in the conversation.
    pub fn said(self) -> Option<Role> {
        match self {
            Self::User => Some(Role::User),
            Self::Assistant => Some(Role::Assistant),
            Self::System => None,
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text or a list of parts")]
pub(super) enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Part {
    Bare(String),
    /// A text part, or the transcript of a sound.
    Labelled {
        text: String,
    },
    Other(IgnoredAny),
}

impl Part {
    fn text(self) -> Option<String> {
        match self {
            Self::Bare(text) | Self::Labelled { text } => Some(text),
            Self::Other(_) => None,
        }
    }
}

impl Content {
    pub fn text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Parts(parts) => {
                parts.into_iter().filter_map(Part::text).collect::<Vec<_>>().join("\n")
            }
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected Unix seconds or an RFC 3339 time")]
pub(super) enum Time {
    Unix(f64),
    Written(Timestamp),
}

impl Time {
    pub fn instant(self) -> Option<Timestamp> {
        // In seconds, this would be past the year 5000.
        const MILLISECONDS_FROM: f64 = 1e11;
        match self {
            Self::Written(instant) => Some(instant),
            Self::Unix(count) if count >= MILLISECONDS_FROM => {
                Timestamp::from_millisecond(count as i64).ok()
            }
            Self::Unix(seconds) => Timestamp::from_millisecond((seconds * 1000.0) as i64).ok(),
        }
    }
}

/// The nodes from the root to `leaf`. Each is taken out as it is met, so a loop ends.
pub(super) fn branch<N>(
    mut nodes: HashMap<String, N>,
    leaf: Option<String>,
    parent: impl Fn(&N) -> Option<String>,
) -> Vec<N> {
    let mut branch = Vec::new();
    let mut next = leaf;
    while let Some(node) = next.and_then(|id| nodes.remove(&id)) {
        next = parent(&node);
        branch.push(node);
    }
    branch.reverse();
    branch
}
