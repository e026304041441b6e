//! Deletion, expiry, the disk quota and the export.

use std::io::{Cursor, Read};

use echo_tests::{gemini::*, *};
use serde_json::{Value, json};

fn blobs(echo: &Echo) -> usize {
    let count =
        |folder| std::fs::read_dir(echo.launch.data().join(folder)).map_or(0, Iterator::count);
    count("blobs/user_1") + count("derived/user_1")
}

#[tokio::test]
async fn a_file_goes_with_the_last_chat_that_holds_it() {
    let (echo, _gemini) = start(&[]).await;
    let document = include_bytes!("../../state-service/ingest/tests/fixtures/report.docx");
    echo.send(&Ask::new([attach("Read", "a.docx", "", document)]).in_chat("with-image")).await;
    for chat in ["a", "b"] {
        let message = attach("Read", "zanzibar.txt", "", long_report("ZANZIBAR").as_bytes());
        echo.send(&Ask::new([message]).in_chat(chat)).await;
    }
    assert_eq!(echo.api_for("bob", "DELETE", "/api/chats/a", Value::Null).await.0, 404);
    for (chat, hits) in [("with-image", 1), ("a", 1), ("b", 0)] {
        echo.api("DELETE", &format!("/api/chats/{chat}"), Value::Null).await;
        let found = echo.get("/api/search?scope=files&q=zanzibar").await;
        assert_eq!(found["hits"].as_array().unwrap().len(), hits);
        echo.assert_verifies().await;
    }
    assert_eq!(blobs(&echo), 0);
    echo.assert_not_stored("zanzibar");
}

#[tokio::test]
async fn an_attachment_goes_with_its_chat_unless_it_was_also_uploaded_to_stay() {
    let (echo, _gemini) = start(&[]).await;
    let kept = echo.upload("kept.txt", b"KEPT").await;
    for (chat, text) in [("a", "KEPT"), ("b", "ZANZIBAR")] {
        let sent = echo.uploading_for("attachment", "a.txt", text.as_bytes()).send().await;
        let file: Value = sent.unwrap().json().await.unwrap();
        echo.send(&Ask::new([cite("Read", file["id"].as_str().unwrap())]).in_chat(chat)).await;
        echo.api("DELETE", &format!("/api/chats/{chat}"), Value::Null).await;
    }
    let listed = echo.get("/v1/files").await;
    let ids: Vec<_> = listed["data"].as_array().unwrap().iter().map(|file| &file["id"]).collect();
    assert_eq!(ids, [&json!(kept)]);
    assert!(!echo.stored().contains("ZANZIBAR"));
}

#[tokio::test]
async fn a_deleted_chat_takes_the_job_of_its_failed_run() {
    let (echo, gemini) = start(&[]).await;
    gemini.script([error(400, "INVALID_ARGUMENT", "No.")]);
    let run = echo.api("POST", "/api/runs", json!({"prompt": "ZANZIBAR"})).await;
    until("the run has failed", async || {
        let jobs = echo.get("/api/jobs").await;
        jobs["jobs"].as_array()?.iter().any(|job| job["last_error"].is_string()).then_some(())
    })
    .await;
    let chat = run["chat"].as_str().unwrap();
    echo.api("DELETE", &format!("/api/chats/{chat}"), Value::Null).await;
    assert!(!echo.stored().contains("ZANZIBAR"));
}

#[tokio::test]
async fn a_deleted_file_leaves_the_history_and_the_chat_goes_on() {
    let (echo, gemini) = start(&[]).await;
    let (id, mut chat) = (echo.upload("zanzibar.txt", b"ZANZIBAR").await, Chat::new("c"));
    gemini.script([call("read_raw_file_content", json!({"file_id": id}))]);
    chat.say(&echo.client, &echo.url, cite("Read", &id)).await;
    assert!(gemini.last().results()[0].contains("ZANZIBAR"));

    assert_eq!(echo.api("DELETE", &format!("/v1/files/{id}"), Value::Null).await["deleted"], true);
    assert_eq!(echo.talk(&mut chat, "And now?").await.text, "Noted.");
    assert!(!gemini.last().raw.to_lowercase().contains("zanzibar"));
    echo.assert_not_stored("zanzibar");
    echo.assert_verifies().await;
}

#[tokio::test]
async fn an_incognito_chat_is_readable_but_not_indexed() {
    let (echo, gemini) = start(&[]).await;
    let message = attach("Read", "a.txt", "", long_report("ZANZIBAR").as_bytes());
    gemini
        .script([call("read_raw_file_content", json!({"file_id": "file_1", "start_line": 5_001}))]);
    echo.send(&Ask::new([message]).header("x-echo-incognito", "true")).await;
    assert!(gemini.last().results()[0].contains("]\nZANZIBAR\n"));
    assert_eq!(echo.get("/api/search?scope=files&q=zanzibar").await["hits"], json!([]));
    assert_eq!(echo.get("/v1/files").await["data"], json!([]));
}

#[tokio::test]
async fn incognito_chats_and_uploads_expire_and_others_stay() {
    let (echo, _gemini) = start(&[("ECHO_TEMPORARY_CHAT_SECONDS", "1")]).await;
    echo.send(&Ask::new([user("Hello")]).in_chat("kept")).await;
    let message = attach("ZANZIBAR", "a.txt", "", b"ZANZIBAR");
    echo.send(&Ask::new([message]).header("x-echo-incognito", "true")).await;
    let upload = echo.uploading("b.txt", b"ZANZIBAR too").header("x-echo-incognito", "true");
    assert_eq!(upload.send().await.unwrap().status(), 200);
    until("they expire", async || (!echo.stored().contains("ZANZIBAR")).then_some(())).await;
    echo.get("/api/chats/kept").await;
    echo.assert_verifies().await;
}

#[tokio::test]
async fn a_full_quota_refuses_a_file_until_room_is_made() {
    let (echo, gemini) = start(&[("ECHO_DISK_QUOTA_MIB", "1")]).await;
    let (id, second) = (echo.upload("a", &vec![0; 700_000]).await, vec![0; 600_000]);
    let refused = echo.uploading("b", &second).send().await.unwrap();
    assert_eq!(refused.status(), 413);
    assert!(refused.text().await.unwrap().contains("ECHO_DISK_QUOTA_MIB"));
    assert_eq!(echo.send(&Ask::new([attach("Read", "b", "", &second)])).await.text, "Noted.");
    assert!(gemini.last().text().contains("disk quota"));

    echo.api("DELETE", &format!("/v1/files/{id}"), Value::Null).await;
    echo.upload("b", &second).await;
}

#[tokio::test]
async fn an_export_has_all_of_one_user_and_no_secret() {
    let (echo, _gemini) = start(&[]).await;
    let secret = "correct-horse-battery";
    let file = format!("IN-A-FILE {secret}");
    echo.send(&Ask::new([attach(&format!("IN-A-CHAT {secret}"), "a.txt", "", file.as_bytes())]))
        .await;
    echo.send(&Ask::new([attach("OF-BOB", "b.txt", "", b"OF-BOB")]).by("bob")).await;
    echo.api("POST", "/api/memories", json!({"text": "IN-A-MEMORY"})).await;
    echo.api("PUT", "/api/vault/HORSE", json!({"value": secret, "hosts": ["example.org"]})).await;

    let export = echo.request("GET", "/api/export").send().await.unwrap().bytes().await.unwrap();
    let mut export = zip::ZipArchive::new(Cursor::new(export)).unwrap();
    let mut all = String::new();
    for index in 0..export.len() {
        export.by_index(index).unwrap().read_to_string(&mut all).unwrap();
    }
    for kept in ["IN-A-FILE __ECHO_SECRET_HORSE__", r#""content":"IN-A-CHAT"#, "IN-A-MEMORY"] {
        assert!(all.contains(kept), "{kept} is not in {all}");
    }
    assert!(!all.contains(secret) && !all.contains("OF-BOB"));
}
