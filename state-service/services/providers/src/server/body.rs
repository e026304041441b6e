//! The body of a request to a server: what the adapter writes, less what the server refuses, and
//! with special tokens defused.

use std::ops::Range;

use echo_engine::{Prompt, Rendering};
use echo_shared::{draft::Options, hash::Hasher, to_json, to_raw_json};
use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::{Value, value::RawValue};

use crate::{
    adapter::{Adapter, Job, Lenient},
    exchanges::Exchanges,
    special_tokens,
};

/// The field that holds the chat, in each API.
const CHAT_FIELDS: [&str; 2] = ["messages", "input"];

pub(crate) struct BodyWriter<'a> {
    pub adapter: &'a Adapter,
    pub url: &'a str,
    pub job: Job<'a>,
    pub defuses: bool,
}

impl BodyWriter<'_> {
    /// Renders every content.
    pub fn whole(&self) -> Value {
        self.write(&self.job)
    }

    /// Serialises as [`BodyWriter::whole`] does, but renders only what no earlier request has.
    pub fn extended(&self) -> impl Serialize + use<> {
        let Job { prompt, model, dialect, .. } = self.job;
        let format = Hasher::new("server")
            .field(self.url)
            .field(model)
            .field(to_json(dialect))
            .field([u8::from(self.defuses)]);
        let finished = Exchanges::of(prompt, format.finish(), |run| self.render(run));
        let prompt = Prompt { contents: &prompt.contents[finished.end..], slots: &[], ..prompt };
        let current = self.write(&Job { prompt, first_position: finished.end, ..self.job });
        Extended { finished, current }
    }

    fn render(&self, run: Range<usize>) -> Rendering {
        let prompt = Prompt {
            system: &[],
            tools: &[],
            contents: &self.job.prompt.contents[run.clone()],
            slots: &[],
            options: &Options::default(),
            streamed: self.job.prompt.streamed,
        };
        let body = self.write(&Job { prompt, first_position: run.start, ..self.job });
        CHAT_FIELDS.iter().flat_map(|field| body[field].items()).map(to_raw_json).collect()
    }

    fn write(&self, job: &Job<'_>) -> Value {
        let mut body = (self.adapter.request)(job);
        job.dialect.remove_refused_fields(&mut body);
        if self.defuses {
            special_tokens::defuse_request(&mut body);
        }
        body
    }
}

struct Extended {
    finished: Exchanges,
    /// A whole body, whose chat has only the system prompt and the current exchange.
    current: Value,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Item<'a> {
    New(&'a Value),
    Kept(&'a RawValue),
}

impl Serialize for Extended {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut body = serializer.serialize_map(None)?;
        for (field, value) in self.current.as_object().into_iter().flatten() {
            if !CHAT_FIELDS.contains(&field.as_str()) {
                body.serialize_entry(field, value)?;
                continue;
            }
            let items = value.items();
            let system = items.iter().take_while(|item| item["role"] == "system").count();
            let mut chat = Vec::from_iter(items.iter().map(Item::New));
            chat.splice(system..system, self.finished.items().map(Item::Kept));
            body.serialize_entry(field, &chat)?;
        }
        body.end()
    }
}
