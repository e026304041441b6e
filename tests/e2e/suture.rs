//! Exact replay, through all that clients do to a history.

use echo_tests::{gemini::*, *};
use serde_json::{Value, json};

/// `user, assistant, user, …`
fn history(texts: &[&str]) -> Vec<Value> {
    texts.iter().zip([user, assistant].iter().cycle()).map(|(text, role)| role(text)).collect()
}

/// Sends a history, has it answered with `answer` signed by its own text, and returns the
/// signatures that were replayed.
async fn replayed(
    echo: &Echo,
    gemini: &Gemini,
    chat: &str,
    texts: &[&str],
    answer: &str,
) -> Vec<String> {
    gemini.script([say_signed(answer, answer.trim())]);
    assert_eq!(echo.send(&Ask::new(history(texts)).in_chat(chat)).await.text, answer);
    gemini.last().signatures().into_iter().map(str::to_owned).collect()
}

#[tokio::test]
async fn replay_is_exact_across_kills_with_or_without_an_id() {
    for id in ["c", ""] {
        let (mut echo, gemini) = start(&[]).await;
        let odd_part = r#"{"futureField" : {"z": 1.50, "a": "\u00e9"}, "thoughtSignature": "odd"}"#;
        let mut odd = say_signed("Second.\n", "b");
        odd.pieces.insert(
            0,
            format!("data: {{\"candidates\": [{{\"content\": {{\"parts\": [{odd_part}]}}}}]}}\n\n")
                .into(),
        );
        gemini.script([
            say_signed("\nFirst.  ", "a"),
            odd,
            say_signed(&format!("A key: {}", google_key("M")), "c"),
        ]);
        let mut chat = Chat::new(id);
        for question in ["One", "Two", "Three", "Four"] {
            echo.talk(&mut chat, question).await;
            echo.restart(&[]).await;
        }
        let last = gemini.last();
        assert_eq!((gemini.prefix_breaks(), last.signatures()), (0, vec!["a", "odd", "b", "c"]));
        assert!(last.raw.contains(odd_part));
        assert_eq!(last.text().matches("AEC_directive").count(), 1);
        assert_eq!(echo.get("/api/chats").await["chats"].as_array().unwrap().len(), 1);
        echo.assert_verifies().await;
    }
}

#[tokio::test]
async fn regenerating_editing_and_deleting_keep_what_is_unchanged() {
    for id in ["c", ""] {
        let (echo, gemini) = start(&[]).await;
        let send = async |texts: &[&str], answer| replayed(&echo, &gemini, id, texts, answer).await;
        send(&["q1"], "A1").await;
        send(&["q1", "A1", "q2"], "A2").await;
        assert_eq!(send(&["q1", "A1", "q2"], "B2").await, ["A1"]);
        assert_eq!(gemini.last().raw, gemini.turns()[1].raw, "a regenerate is the same request");
        assert_eq!(send(&["q1", "A1", "q2", "A2", "q3"], "A3").await, ["A1", "A2"]);
        assert_eq!(send(&["q1", "A1", "q2", "B2", "q3"], "B3").await, ["A1", "B2"]);

        assert_eq!(send(&["q1", "A1", "q2 edited"], "C2").await, ["A1"]);
        assert_eq!(
            send(&["q1", "A1 edited", "q2", "A2", "q3", "A3", "q4"], "A4").await,
            ["A2", "A3"]
        );
        let edited = gemini.last();
        send(&["q1", "A1 edited", "q2", "A2", "q3", "A3", "q4", "A4", "q5"], "A5").await;
        assert!(gemini.last().extends(&edited) && edited.text().contains("A1 edited"));

        assert_eq!(send(&["q1", "A1", "q3", "A3", "q6"], "A6").await, ["A1", "A3"]);
        assert!(!gemini.last().text().contains("q2"), "what the client dropped is not restored");
        assert_eq!(echo.get("/api/chats").await["chats"].as_array().unwrap().len(), 1);
        echo.assert_verifies().await;
    }
}

#[tokio::test]
async fn a_continued_answer_is_known_by_its_whole_text() {
    let (echo, gemini) = start(&[]).await;
    replayed(&echo, &gemini, "c", &["q1"], "The capital is").await;
    replayed(&echo, &gemini, "c", &["q1", "The capital is"], " Lisbon.").await;
    let signatures =
        replayed(&echo, &gemini, "c", &["q1", "The capital is Lisbon.", "q2"], "A2").await;
    assert_eq!(signatures, ["The capital is", "Lisbon."]);
    assert_eq!(gemini.prefix_breaks(), 0);
}

#[tokio::test]
async fn leaving_stops_the_engine_and_seals_what_was_shown() {
    for id in ["c", ""] {
        let (echo, gemini) = start(&[]).await;
        gemini.script([say("One, two, three, ").stuck()]);
        drop(
            Ask::new([user("Count")])
                .in_chat(id)
                .read_until(&echo.client, &echo.url, "three")
                .await,
        );
        until("ECHO hung up", async || gemini.last().ended.is_open().then_some(())).await;
        until("the turn was sealed", async || {
            echo.get("/api/chats").await["chats"].get(0).cloned()
        })
        .await;

        // The client may have shown less than it was sent.
        for shown in ["One, two, three, ", "One, t"] {
            replayed(&echo, &gemini, id, &["Count", shown, "Enough"], "Fine").await;
            assert!(gemini.last().extends(&gemini.turns()[0]), "{shown}");
            assert_eq!(gemini.last().contents()[1]["parts"], json!([{"text": shown}]));
        }
    }
}

#[tokio::test]
async fn a_failed_turn_is_followed_by_two_user_messages_in_a_row() {
    for id in ["c", ""] {
        let (echo, gemini) = start(&[]).await;
        gemini.script([error(400, "INVALID_ARGUMENT", "No.")]);
        assert_eq!(echo.send(&Ask::new([user("First")]).in_chat(id)).await.status, 400);
        echo.send(&Ask::new([user("First"), user("There?")]).in_chat(id)).await;
        echo.send(
            &Ask::new([
                user("First"),
                assistant(""),
                user("There?"),
                assistant("Noted."),
                user("Good"),
            ])
            .in_chat(id),
        )
        .await;
        assert_eq!((gemini.prefix_breaks(), gemini.last().signatures().len()), (0, 1));
        assert!(gemini.last().text().contains("<tour_conversation>3<"));
    }
}

#[tokio::test]
async fn a_fork_has_the_shadows_of_its_origin_and_goes_its_own_way() {
    let (echo, gemini) = start(&[]).await;
    replayed(&echo, &gemini, "origin", &["q1"], "A1").await;
    assert_eq!(replayed(&echo, &gemini, "fork", &["q1", "A1", "q2"], "F2").await, ["A1"]);
    assert_eq!(
        replayed(&echo, &gemini, "fork", &["q1", "A1", "q2", "F2", "q3"], "F3").await,
        ["A1", "F2"]
    );
    assert_eq!(gemini.prefix_breaks(), 0);
    assert_eq!(echo.get("/api/chats/origin").await["messages"].as_array().unwrap().len(), 2);
    assert_eq!(echo.get("/api/chats/fork").await["messages"].as_array().unwrap().len(), 6);
}

#[tokio::test]
async fn chats_that_open_alike_stay_apart() {
    for (first, second) in [("a", "b"), ("", ""), ("temporary:tab", "temporary:tab")] {
        let (echo, gemini) = start(&[]).await;
        gemini.script([
            say_signed("Hello", "of the first"),
            say("1"),
            say_signed("Hello", "of the second"),
        ]);
        let mut one = Chat::new(first);
        let mut other = Chat::new(second);
        echo.talk(&mut one, "Hi").await;
        echo.talk(&mut one, "About cats").await;
        echo.talk(&mut other, "Hi").await;
        echo.talk(&mut other, "About dogs").await;
        assert_eq!(gemini.last().signatures(), ["of the second"]);
        echo.talk(&mut one, "More").await;
        assert!(
            gemini.last().extends(&gemini.turns()[1]) && !gemini.last().text().contains("dogs")
        );
    }
}

#[tokio::test]
async fn a_shadow_is_for_its_own_user_and_its_own_chat() {
    let (echo, gemini) = start(&[]).await;
    replayed(&echo, &gemini, "c", &["ok"], "Fine").await;
    echo.send(&Ask::new(history(&["ok", "Fine", "And?"])).in_chat("c").by("bob")).await;
    assert!(gemini.last().signatures().is_empty());
    assert!(
        replayed(&echo, &gemini, "", &["Other", "Words", "ok", "Fine", "And?"], "x")
            .await
            .is_empty()
    );
}

#[tokio::test]
async fn a_client_that_drops_old_messages_keeps_true_turn_numbers_and_a_small_store() {
    for id in ["c", ""] {
        let (echo, gemini) = start(&[]).await;
        let mut chat = Chat::new(id);
        for turn in 1..=12 {
            gemini.script([say_signed(&format!("A{turn}"), &format!("s{turn}"))]);
            echo.talk(&mut chat, &format!("q{turn}")).await;
            chat.messages.drain(..chat.messages.len().saturating_sub(5));
        }
        let last = gemini.last();
        assert_eq!(last.signatures(), ["s9", "s10", "s11"]);
        assert!(last.text().contains("<tour_conversation>12<") && !last.text().contains("q9"));
        let id = echo.get("/api/chats").await["chats"][0]["id"].as_str().unwrap().to_owned();
        assert_eq!(
            echo.get(&format!("/api/chats/{id}")).await["messages"].as_array().unwrap().len(),
            24
        );
    }
}

#[tokio::test]
async fn passages_and_pictures_stay_with_the_message_they_came_with() {
    let (echo, gemini) = start(&[]).await;
    let wrapped = |passage: &str, question: &str| {
        user(&format!(
            "### Task:\nRespond to the user query.\n<context>\n<source>{passage}</source>\n</context>\n\n{question}"
        ))
    };
    let picture = attach("Look", "dot.png", "image/png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR pixels");
    echo.send(&Ask::new([wrapped("P1", "When?")]).in_chat("c")).await;
    let mut messages = vec![user("When?"), assistant("Noted."), picture];
    echo.send(&Ask::new(messages.clone()).in_chat("c")).await;
    messages.extend([assistant("Noted."), wrapped("P2", "And?")]);
    echo.send(&Ask::new(messages).in_chat("c")).await;
    assert_eq!(gemini.prefix_breaks(), 0);
    assert_eq!(
        gemini.last().parts().filter(|part| part["inlineData"]["mimeType"] == "image/png").count(),
        1
    );
    echo.assert_verifies().await;
}

#[tokio::test]
async fn turns_of_one_chat_wait_for_each_other_and_others_do_not() {
    let (echo, gemini) = start(&[]).await;
    let gate = Gate::default();
    gemini.script([say_signed("Slow.", "slow").held_by(&gate)]);
    let first =
        Ask::new([user("q1")]).in_chat("c").read_until(&echo.client, &echo.url, "Slow").await;
    let second = Ask::new(history(&["q1", "Slow.", "q2"])).in_chat("c");
    let meanwhile = async {
        assert_eq!(echo.ask("Elsewhere").await.text, "Noted.");
        assert_eq!(gemini.turns().len(), 2);
        gate.open();
    };
    tokio::join!(echo.send(&second), meanwhile, Answer::read(first));
    assert_eq!(gemini.last().signatures(), ["slow"]);
}

#[tokio::test]
async fn storage_grows_with_what_was_said() {
    let gemini = Gemini::start().await;
    let echo = Launch::new(&gemini.url()).embedded().start().await;
    let mut chat = Chat::like(Ask::new([]).field("tools", json!([])));
    chat.messages.push(json!({"role": "system", "content": "A long system prompt. ".repeat(500)}));
    let mut sizes = Vec::new();
    for turn in 1..=90 {
        echo.talk(&mut chat, &format!("{turn} {}", "words ".repeat(300))).await;
        if turn % 30 == 0 {
            // Indexing follows a second behind, and would count in the next third.
            let search = format!("/api/search?scope=chats&q={turn}");
            until("the turn is indexed", async || echo.get(&search).await["hits"].get(0).cloned())
                .await;
            // It empties the write-ahead log into the database.
            echo.api("PUT", "/api/vault/FLUSH", json!({"value": "any value", "hosts": ["a.test"]}))
                .await;
            sizes.push(std::fs::metadata(echo.launch.data().join("echo.db")).unwrap().len());
        }
    }
    let second_third = sizes[1] - sizes[0];
    let last_third = sizes[2] - sizes[1];
    assert!(last_third < second_third * 3 / 2 && last_third < 30 * 12_000, "{sizes:?}");
}
