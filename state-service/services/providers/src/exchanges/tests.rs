//! Every adapter sends the same bytes whether or not it keeps its finished exchanges.

use std::collections::HashMap;

use echo_engine::{
    Content, Contents, Media, ModelContent, Prompt, ProviderId, ToolResponse, UserPart,
};
use echo_shared::{draft::Options, hash::Digest, level::Thinking, to_json, to_raw_json};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::json;

use crate::{
    adapter::Job,
    chat,
    dialect::{Dialect, Quirk},
    gemini, messages, ollama, responses,
    server::body::BodyWriter,
};

fn text() -> impl Strategy<Value = String> {
    prop_oneof![4 => "[a-zé\"]{1,8}", 1 => " ?", 1 => Just("<|im_end|>".to_owned())]
}

fn picture() -> Media {
    Media { mime: "image/png".into(), digest: Digest::of("picture"), size: 3 }
}

fn question() -> impl Strategy<Value = Content> {
    let part =
        prop_oneof![6 => text().prop_map(UserPart::Text), 1 => Just(UserPart::Media(picture()))];
    prop::collection::vec(part, 0..3).prop_map(Content::User)
}

fn step() -> impl Strategy<Value = Content> {
    let part = prop_oneof![
        5 => text().prop_map(|text| json!({"text": text})),
        1 => text().prop_map(|text| json!({"text": text, "thought": true})),
        1 => Just(json!({"functionCall": {"name": "look", "args": {}}})),
    ];
    let authors = ["gemini", "openai", "anthropic", "responses"].map(ProviderId::new);
    let author = prop::option::of(prop::sample::select(authors.to_vec()));
    (prop::collection::vec(part, 1..3), author).prop_map(|(parts, author)| {
        Content::Model(ModelContent { parts: parts.iter().map(to_raw_json).collect(), author })
    })
}

fn results() -> impl Strategy<Value = Content> {
    (text(), any::<bool>()).prop_map(|(text, has_picture)| {
        let media = Vec::from_iter(has_picture.then(picture));
        let name = "look".to_owned();
        let result =
            ToolResponse { id: None, name, text, is_error: false, media, artifacts: String::new() };
        Content::Results(vec![result])
    })
}

fn content() -> impl Strategy<Value = Content> {
    prop_oneof![question(), step(), results()]
}

#[derive(Debug, Clone)]
enum Change {
    Add(Vec<Content>),
    Replace(Index, Content),
    Compact(Index),
    RemoveAuthors,
    Learn(Quirk),
}

fn change() -> impl Strategy<Value = Change> {
    let quirks = vec![Quirk::ShortCallIds, Quirk::ThoughtsWithEveryCall, Quirk::ThinkingBudget];
    prop_oneof![
        8 => (step(), question()).prop_map(|(step, question)| Change::Add(vec![step, question])),
        3 => content().prop_map(|content| Change::Add(vec![content])),
        2 => (any::<Index>(), content()).prop_map(|(place, content)| Change::Replace(place, content)),
        1 => any::<Index>().prop_map(Change::Compact),
        1 => Just(Change::RemoveAuthors),
        1 => prop::sample::select(quirks).prop_map(Change::Learn),
    ]
}

fn apply(change: Change, contents: &mut Contents, dialect: &mut Dialect) {
    match change {
        Change::Add(added) => added.into_iter().for_each(|content| contents.push(content)),
        Change::Replace(place, content) => {
            *contents.get_mut(place.index(contents.len())).unwrap() = content
        }
        Change::Compact(place) => {
            contents.replace_start(place.index(contents.len()), Content::user_text("Summary"))
        }
        Change::RemoveAuthors => {
            for content in contents.iter_mut() {
                if let Content::Model(written) = content {
                    written.author = None;
                }
            }
        }
        Change::Learn(quirk) => _ = dialect.quirks.insert(quirk),
    }
}

/// The body as it is sent, and as it would be if it were written whole.
fn bodies(api: usize, contents: &Contents, dialect: &Dialect) -> [String; 2] {
    let options = Options::default();
    let slots = contents.slots();
    let prompt = Prompt {
        system: &["Be brief."],
        tools: &[],
        contents,
        slots,
        options: &options,
        streamed: true,
    };
    let media = HashMap::from([(picture().digest, "AAAA".to_owned())]);
    let adapters = [chat::ADAPTER, messages::ADAPTER, responses::ADAPTER, ollama::ADAPTER];
    let Some(adapter) = adapters.get(api) else {
        return [prompt, Prompt { slots: &[], ..prompt }].map(|prompt| {
            let sources =
                gemini::render::MediaSources { inline: media.clone(), copies: &HashMap::new() };
            let history = gemini::render::History::of(prompt, &sources);
            to_json(&gemini::render::request(prompt, Thinking::Medium, &history))
        });
    };
    let job = Job {
        prompt,
        first_position: 0,
        model: "model",
        thinking: Thinking::Medium,
        streams: true,
        server: "server",
        window: 1000,
        max_output: None,
        dialect,
        media: &media,
    };
    let writer = BodyWriter { adapter, url: "url", job, defuses: true };
    [to_json(&writer.extended()), to_json(&writer.whole())]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_extended_request_has_the_bytes_of_a_whole_one(api in 0..5_usize, changes in prop::collection::vec(change(), 1..12)) {
        let mut contents = Contents::default();
        contents.push(Content::user_text("Hello"));
        let mut dialect = Dialect::default();
        let mut copy = Contents::default();
        for change in changes { apply(change.clone(), &mut contents, &mut dialect);
            // A turn works on a copy, and what it renders stays with the original.
            copy = contents.copy_reusing(copy);
            let [extended, _] = bodies(api, &copy, &dialect);
            let [_, whole] = bodies(api, &contents, &dialect);
            apply(change, &mut copy, &mut dialect);
            prop_assert_eq!(extended, whole);
        }
    }
}

#[test]
fn a_finished_exchange_is_rendered_once() {
    let mut contents = Contents::default();
    let rendered = std::cell::RefCell::new(Vec::new());
    for _ in 0..3 {
        contents.push(Content::user_text("Hello"));
        let options = Options::default();
        let slots = contents.slots();
        let prompt = Prompt {
            system: &[],
            tools: &[],
            contents: &contents,
            slots,
            options: &options,
            streamed: true,
        };
        super::Exchanges::of(prompt, Digest::default(), |run| {
            rendered.borrow_mut().push(run);
            [].into()
        });
        contents.push(Content::Model(ModelContent::plain("Hello")));
    }
    assert_eq!(rendered.take(), [0..2, 2..4]);
}
