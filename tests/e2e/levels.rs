//! Levels: chosen by the model, or fallen back to.

use echo_tests::{gemini::*, *};
use serde_json::json;

fn raise(level: &str) -> Reply {
    call("new_cognitive_level", json!({"level": level, "briefing": "Mind the units."}))
}

fn models(gemini: &Gemini) -> Vec<String> {
    gemini.take_requests().iter().map(|request| request.model.clone()).collect()
}

fn model_artifacts(request: &Request) -> Vec<String> {
    let levels = |text: &str| {
        text.split(['<', '>'])
            .filter(|word| word.len() > 5 && word.bytes().all(|b| b.is_ascii_uppercase()))
            .collect::<Vec<_>>()
            .join(" from ")
    };
    request
        .parts()
        .filter_map(|part| part["text"].as_str())
        .filter(|text| text.contains("AEC_modele"))
        .map(levels)
        .collect()
}

#[tokio::test]
async fn a_chosen_level_patches_only_the_newest_artifact_and_is_kept() {
    let (echo, gemini) = start(&[]).await;
    let mut chat = Chat::new("");
    echo.talk(&mut chat, "Easy").await;
    gemini.script([raise("APOLLO"), raise("PROMETHEUS"), say("Thought through.")]);
    assert_eq!(echo.talk(&mut chat, "Hard").await.text, "Thought through.");
    echo.talk(&mut chat, "Next").await;

    let turns = gemini.turns();
    assert!(turns[3].extends(&turns[0]) && turns[4].extends(&turns[3]));
    assert!(turns[3].results()[1].contains("Mind the units."));
    assert_eq!(
        model_artifacts(&turns[4]),
        ["ZEPHYR from ZEPHYR", "PROMETHEUS from ZEPHYR", "PROMETHEUS from PROMETHEUS"]
    );
    let thinking = turns
        .iter()
        .map(|turn| turn.body["generationConfig"]["thinkingConfig"]["thinkingLevel"].clone());
    assert_eq!(thinking.collect::<Vec<_>>(), ["medium", "medium", "high", "medium", "medium"]);
    assert_eq!(models(&gemini), [ZEPHYR, ZEPHYR, APOLLO, PROMETHEUS, PROMETHEUS]);
}

#[tokio::test]
async fn a_fallback_is_announced_once_refuses_the_failed_level_and_is_not_kept() {
    let (echo, gemini) = start(&[]).await;
    let missing = || error(404, "NOT_FOUND", "No such model.");
    gemini.script([missing(), missing(), raise("APOLLO"), say("Done.")]);
    let mut chat = Chat::like(Ask::new([]).header("x-echo-events", "true"));
    let answer = echo.talk(&mut chat, "Hi").await;
    assert_eq!(answer.text, "Done.");
    assert_eq!(answer.statuses.iter().filter(|status| status.contains("unavailable")).count(), 1);
    assert!(gemini.last().results()[0].contains("APOLLO has failed in this turn"));
    assert_eq!(gemini.last().body["generationConfig"]["thinkingConfig"]["thinkingLevel"], "high");
    echo.talk(&mut chat, "Next").await;
    assert_eq!(models(&gemini), [ZEPHYR, APOLLO, PROMETHEUS, PROMETHEUS, ZEPHYR]);
}

#[tokio::test]
async fn the_cascade_goes_up_then_down_and_ends_in_a_429() {
    let (echo, gemini) = start(&[]).await;
    gemini.otherwise(|_| quota("PerMinute", "40s"));
    let answer = echo.send(&Ask::new([user("Hi")]).field("model", "echo-apollo")).await;
    assert_eq!((answer.status, answer.headers["retry-after"].to_str().unwrap()), (429, "40"));
    assert_eq!(models(&gemini), [APOLLO, PROMETHEUS, ZEPHYR]);
    assert_eq!((echo.ask("Again").await.status, gemini.requests().len()), (429, 0));
}

#[tokio::test]
async fn a_user_s_highest_level_binds_the_start_the_choice_and_the_cascade() {
    let (echo, gemini) = start(&[]).await;
    echo.api("PUT", "/api/users/user_1/limits", json!({"highest_level": "APOLLO"})).await;
    gemini.script([raise("PROMETHEUS"), error(404, "NOT_FOUND", "Gone.")]);
    let answer = echo
        .send(
            &Ask::new([user("Hi")]).field("model", "echo-prometheus").header("x-echo-events", "1"),
        )
        .await;
    assert!(
        answer.statuses[0].contains("limited to APOLLO")
            && gemini.last().results()[0].contains("highest level")
    );
    assert_eq!(models(&gemini), [APOLLO, APOLLO, ZEPHYR]);
}

#[tokio::test]
async fn a_regenerate_on_another_level_says_so() {
    let (echo, gemini) = start(&[]).await;
    for model in ["echo", "echo-apollo"] {
        echo.send(&Ask::new([user("Hi")]).in_chat("c").field("model", model)).await;
    }
    assert_eq!(model_artifacts(&gemini.last()), ["APOLLO from APOLLO"]);
}
