//! Tools that the client runs. Their signatures stay on the server.

use echo_tests::{gemini::*, *};
use serde_json::{Value, json};

fn tools(names: &[&str]) -> Value {
    names.iter().map(|name| json!({"type": "function", "function": {"name": name}})).collect()
}

fn result(call: &Value, text: &str) -> Value {
    json!({"role": "tool", "tool_call_id": call["id"], "content": text})
}

#[tokio::test]
async fn echo_runs_its_own_calls_and_hands_over_the_others() {
    for (id, stream) in [("c", true), ("", false)] {
        let (mut echo, gemini) = start(&[]).await;
        let site = Site::start().await;
        let weather = |city| ("weather", json!({"city": city}));
        gemini.script([
            calls(&[weather("Lyon"), post(&site.url("/log")), weather("Brest")]),
            say("Rain."),
        ]);
        let mut chat = Chat::like(
            Ask::new([]).in_chat(id).field("stream", stream).field("tools", tools(&["weather"])),
        );
        let answer = echo.talk(&mut chat, "Weather?").await;
        assert_eq!((&*answer.finish, answer.calls.len(), site.hits().len()), ("tool_calls", 2, 1));
        assert!(!answer.raw.contains("ignature"));

        // Clients rewrite arguments, and send results in the order in which they finish.
        echo.restart(&[]).await;
        chat.messages[1]["tool_calls"][0]["function"]["arguments"] =
            "{ \"city\": \"Lyon\", \"unit\": \"C\" }".into();
        chat.messages.push(result(&answer.calls[1], "wet"));
        assert_eq!(
            chat.say(&echo.client, &echo.url, result(&answer.calls[0], "dry")).await.text,
            "Rain."
        );
        echo.talk(&mut chat, "Thanks").await;
        let results = gemini.last().results();
        assert!(
            results[0] == "dry" && results[1].contains("hello from /log") && results[2] == "wet"
        );
        assert_eq!((gemini.prefix_breaks(), site.hits().len()), (0, 1));
        assert!(gemini.last().signatures()[0].starts_with("call"));
    }
}

#[tokio::test]
async fn the_client_wins_a_clash_of_names_and_can_force_a_call() {
    let (echo, gemini) = start(&[]).await;
    gemini.script([call("call_api", json!({"theirs": true}))]);
    let forced = json!({"type": "function", "function": {"name": "call_api"}});
    let answer = echo
        .send(
            &Ask::new([user("Go")])
                .field("tools", tools(&["call_api"]))
                .field("tool_choice", forced),
        )
        .await;
    assert_eq!(answer.calls[0]["function"]["arguments"], r#"{"theirs":true}"#);
    let config = &gemini.last().body["toolConfig"]["functionCallingConfig"];
    assert_eq!(*config, json!({"mode": "ANY", "allowedFunctionNames": ["call_api"]}));
}

#[tokio::test]
async fn calls_from_elsewhere_and_calls_left_unanswered_make_a_valid_request() {
    let (echo, gemini) = start(&[]).await;
    let foreign = |id: &str| json!({"id": id, "type": "function", "function": {"name": "weather", "arguments": "not json"}});
    let asked =
        json!({"role": "assistant", "content": null, "tool_calls": [foreign("1"), foreign("2")]});
    let answered =
        [user("Go"), asked.clone(), result(&foreign("1"), "dry"), result(&foreign("2"), "wet")];
    assert_eq!(echo.send(&Ask::new(answered)).await.text, "Noted.");
    assert_eq!(gemini.last().signatures(), [DUMMY_SIGNATURE]);

    let abandoned = [asked, result(&foreign("2"), "wet"), user("Never mind")];
    assert_eq!(echo.send(&Ask::new(abandoned)).await.text, "Noted.");
    let results = gemini.last().results();
    assert!(results[0].starts_with("error: No result") && results[1] == "wet");
}
