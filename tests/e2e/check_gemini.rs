//! `echod check-gemini`, against the stand-in.

use axum::{Router, http::HeaderMap, routing::post};
use echo_tests::{gemini::*, *};
use serde_json::json;

/// A Gemini that does all that ECHO relies on.
async fn sound_gemini() -> Gemini {
    let begin = async |headers: HeaderMap| {
        let session = format!("http://{}/session", headers["host"].to_str().unwrap());
        Reply::new(200, "").with_header("x-goog-upload-url", session).send(Gate::default())
    };
    let receive = async |pdf: String| {
        let state =
            if pdf.starts_with("%PDF") && pdf.contains("4817") { "ACTIVE" } else { "FAILED" };
        json!({"file": {"name": "files/f", "uri": "copy/files/f", "state": state}}).to_string()
    };
    let files =
        Router::new().route("/upload/v1beta/files", post(begin)).route("/session", post(receive));
    let gemini = Gemini::start_with(files).await;
    gemini.otherwise(answer);
    gemini.side_jobs(answer);
    gemini
}

fn answer(request: &Request) -> Reply {
    let has = |words: &str| request.raw.contains(words);
    if has(r#""mode":"ANY""#) {
        call("look_up_code", json!({"door": "blue"}))
    } else if has("responseMimeType") {
        say(r#"{"city": "Paris"}"#)
    } else if !request.is_streamed {
        side_job(request)
    } else if has("The code is 4817") || has(r#""mimeType":"application/pdf""#) {
        say("It is 4817.")
    } else {
        say("OK")
    }
}

fn side_job(request: &Request) -> Reply {
    let part = match request.body["generationConfig"].get("speechConfig") {
        Some(_) => json!({"inlineData": {"mimeType": "audio/L16;rate=24000", "data": "AQIDBA=="}}),
        None => json!({"text": "The weather is fine today."}),
    };
    let mut candidate = json!({"content": {"parts": [part]}, "finishReason": "STOP"});
    for (tool, kind) in [("googleSearch", "web"), ("googleMaps", "maps")] {
        if request.body["tools"][0].get(tool).is_some() {
            let source = json!({kind: {"uri": "https://example.org/", "title": "Example"}});
            candidate["groundingMetadata"] = json!({"groundingChunks": [source]});
        }
    }
    Reply::new(200, frame(&json!({"candidates": [candidate]})))
}

/// Whether the command succeeded, and all that it printed.
async fn check(launch: &Launch) -> (bool, String) {
    let output = launch.run(&["check-gemini"], "").await;
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn lines_marked(mark: char, printed: &str) -> Vec<&str> {
    printed.lines().filter(|line| line.starts_with(mark)).collect()
}

#[tokio::test]
async fn it_sends_what_a_turn_sends_and_leaves_nothing_behind() {
    let gemini = sound_gemini().await;
    let mut launch = Launch::new(&gemini.url()).embedded().with(&[("ECHO_API_KEY", "")]);
    let folder = launch.folder().display().to_string();
    launch.set(&[("TMPDIR", &folder)]);
    let (has_passed, printed) = check(&launch).await;
    assert!(has_passed && lines_marked('✓', &printed).len() == 20, "{printed}");
    assert!(printed.contains("USD") && !printed.contains("0.000 USD"), "{printed}");
    assert_eq!(std::fs::read_dir(launch.folder()).unwrap().count(), 0);

    let checked = gemini.take_requests();
    assert!(checked.iter().any(|request| request.signatures() == [DUMMY_SIGNATURE]));
    assert!(checked.iter().any(|request| request.raw.contains("copy/files/f")));
    let echo = launch.with(&[("ECHO_API_KEY", OWNER_KEY)]).start().await;
    echo.ask("Hi").await;
    let turn = gemini.last();
    let is_like_the_turn = |request: &Request| {
        ["systemInstruction", "tools"].iter().all(|field| request.body[field] == turn.body[field])
    };
    for model in [ZEPHYR, APOLLO, PROMETHEUS] {
        assert!(
            checked.iter().any(|request| request.model == model && is_like_the_turn(request)),
            "{model}"
        );
    }
}

#[tokio::test]
async fn each_failure_has_its_line_and_its_cause_without_the_key() {
    const KEY: &str = "a-key-of-no-known-shape";
    let gemini = sound_gemini().await;
    gemini.otherwise(|request| match request.model.as_str() {
        PROMETHEUS => error(404, "NOT_FOUND", &format!("No such model for {KEY}.")),
        APOLLO if request.ends_on_results() => {
            error(400, "INVALID_ARGUMENT", "Corrupted thought signature.")
        }
        _ if request.raw.contains("copy/files/f") => say("I see no document."),
        _ => answer(request),
    });
    let (has_passed, printed) =
        check(&Launch::new(&gemini.url()).with(&[("GEMINI_API_KEY", KEY)])).await;
    let [model, signature, upload] = lines_marked('✗', &printed)[..] else { panic!("{printed}") };
    assert!(model.contains(PROMETHEUS) && model.contains("No such model"), "{model}");
    assert!(signature.contains("APOLLO") && signature.contains("Corrupted"), "{signature}");
    assert!(upload.contains("uploaded") && upload.contains("I see no document"), "{upload}");
    assert!(!has_passed && !printed.contains(KEY), "{printed}");
}

#[tokio::test]
async fn without_a_good_key_nothing_is_spent() {
    let gemini = sound_gemini().await;
    gemini.refuse_key(PRIMARY);
    for (key, cause) in [(PRIMARY, "refused the key"), ("", "set GEMINI_API_KEY")] {
        let (has_passed, printed) =
            check(&Launch::new(&gemini.url()).with(&[("GEMINI_API_KEY", key)])).await;
        assert!(!has_passed && printed.contains(cause), "{printed}");
    }
    assert!(gemini.requests().is_empty());
}
