//! The inlet gives the same outcome whether or not it knows the start of a history.

#![allow(clippy::unwrap_used)]

use std::{cell::RefCell, collections::HashMap};

use echo_edge::{Admitted, HistoryCache, KnownHistory, Work, admit, admit_knowing};
use echo_shared::{error::ApiError, hash::Digest};
use http::HeaderMap;
use jiff::Timestamp;
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::{Value, json};

#[derive(Default)]
struct Cache(RefCell<HashMap<Digest, KnownHistory>>);

impl HistoryCache for Cache {
    fn take(&self, key: Digest) -> Option<KnownHistory> {
        self.0.borrow_mut().remove(&key)
    }

    fn keep(&self, key: Digest, history: KnownHistory) {
        self.0.borrow_mut().insert(key, history);
    }
}

fn said(role: &str, text: &str) -> Value {
    json!({"role": role, "content": text})
}

fn result(id: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": "Done"})
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        4 => "[a-zé \\[\\]{},:\"\\\\]{1,20}",
        1 => Just(String::new()),
        1 => Just(format!("My key is AIza{}", "K".repeat(35))),
        1 => Just(r#""messages": [{"role": "user"}]"#.to_owned()),
        1 => Just("### Task:\nGenerate a concise title".to_owned()),
    ]
}

/// What a client adds before it sends its history again.
fn addition() -> impl Strategy<Value = Vec<Value>> {
    let call = |id| json!({"id": id, "function": {"name": "3d", "arguments": "{}"}});
    let calls = json!({"role": "assistant", "tool_calls": [call("a"), call("b")]});
    let picture = json!({"role": "user", "content": [{"type": "image_url", "image_url": "data:image/png;base64,AAAA"}]});
    prop_oneof![
        8 => (text(), text()).prop_map(|(answer, question)| vec![said("assistant", &answer), said("user", &question)]),
        1 => text().prop_map(|text| vec![said("assistant", &text)]),
        1 => text().prop_map(|text| vec![said("system", &text)]),
        1 => Just(vec![picture]),
        1 => Just(vec![calls.clone(), result("b"), result("a")]),
        1 => Just(vec![calls, result("b"), said("assistant", "")]),
        1 => Just(vec![result("a")]),
    ]
}

#[derive(Debug, Clone)]
enum Change {
    Add(Vec<Value>),
    Edit(Index, String),
    Delete(Index),
    GoBackTo(Index),
    System(String),
    Tools(Vec<&'static str>),
    Indent,
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        12 => addition().prop_map(Change::Add),
        2 => (any::<Index>(), text()).prop_map(|(place, text)| Change::Edit(place, text)),
        1 => any::<Index>().prop_map(Change::Delete),
        2 => any::<Index>().prop_map(Change::GoBackTo),
        2 => text().prop_map(Change::System),
        1 => prop::sample::subsequence(vec!["3d", "_3d"], 0..=2).prop_map(Change::Tools),
        1 => Just(Change::Indent),
    ]
}

#[derive(Default)]
struct Client {
    system: Option<String>,
    tools: Vec<&'static str>,
    /// After a long first message.
    messages: Vec<Value>,
    indents: bool,
}

impl Client {
    fn apply(&mut self, change: Change) {
        let count = self.messages.len();
        match change {
            Change::Add(messages) => self.messages.extend(messages),
            Change::Edit(..) | Change::Delete(_) | Change::GoBackTo(_) if count == 0 => {}
            Change::Edit(place, text) => self.messages[place.index(count)]["content"] = text.into(),
            Change::Delete(place) => _ = self.messages.remove(place.index(count)),
            Change::GoBackTo(place) => self.messages.truncate(place.index(count)),
            Change::System(text) => self.system = Some(text),
            Change::Tools(names) => self.tools = names,
            Change::Indent => self.indents = !self.indents,
        }
    }

    fn body(&self) -> Vec<u8> {
        let schema = json!({"type": "object", "properties": {"messages": {"type": "array"}}});
        let tool =
            |name| json!({"type": "function", "function": {"name": name, "parameters": schema}});
        let system = self.system.iter().map(|text| said("system", text));
        let messages =
            system.chain([said("user", &"Long. ".repeat(400))]).chain(self.messages.clone());
        let tools = Vec::from_iter(self.tools.iter().map(tool));
        let body = json!({"model": "echo", "tools": tools, "messages": Vec::from_iter(messages)});
        if self.indents { format!("{body:#}") } else { body.to_string() }.into_bytes()
    }
}

fn admit_both_ways(body: &[u8], cache: &Cache) -> [Result<Admitted, ApiError>; 2] {
    let headers = HeaderMap::new();
    [
        admit_knowing(&headers, body, Timestamp::UNIX_EPOCH, cache),
        admit(&headers, body, Timestamp::UNIX_EPOCH),
    ]
}

fn outcome(admitted: &Result<Admitted, ApiError>) -> String {
    match admitted {
        Ok(Admitted { work, style, .. }) => format!("{} {style:?}", json!(work)),
        Err(error) => format!("{error:?}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_known_history_is_read_as_an_unknown_one(changes in prop::collection::vec(change(), 1..16)) {
        let cache = Cache::default();
        let mut client = Client::default();
        for change in changes {
            client.apply(change);
            let [fast, plain] = admit_both_ways(&client.body(), &cache);
            prop_assert_eq!(outcome(&fast), outcome(&plain));
            if let Ok(Admitted { work: Work::Turn(draft), .. }) = fast {
                prop_assert!(draft.known_invariants.len() <= draft.messages.len());
                for (known, message) in draft.known_invariants.iter().zip(&draft.messages) {
                    prop_assert_eq!(*known, message.invariant());
                }
            }
        }
    }
}

#[test]
fn all_but_the_newest_message_is_known_even_if_the_system_prompt_changes() {
    let cache = Cache::default();
    let mut client = Client::default();
    for turn in 1..4 {
        client.apply(Change::System(format!("It is {turn} o'clock.")));
        client.apply(Change::Add(vec![said("assistant", "Yes."), said("user", "And?")]));
        let [fast, _] = admit_both_ways(&client.body(), &cache);
        let Work::Turn(draft) = fast.unwrap().work else { panic!("not a turn") };
        assert_eq!((draft.known_invariants.len(), cache.0.borrow().len()), (2 * turn, 1));
    }
}

#[test]
fn a_list_that_only_looks_like_the_history_is_not_cut() {
    let cache = Cache::default();
    let mut client = Client::default();
    client.apply(Change::Add(vec![said("assistant", "Yes."), said("user", "And?")]));
    let known: Value = serde_json::from_slice(&client.body()).unwrap();
    let decoy = json!({"model": "echo", "metadata": known, "messages": [said("user", "Hello")]});
    for body in [known.to_string(), decoy.to_string()] {
        let [fast, plain] = admit_both_ways(body.as_bytes(), &cache);
        assert_eq!(outcome(&fast), outcome(&plain));
    }
}
