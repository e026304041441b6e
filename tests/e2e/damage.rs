//! Damage is named, and odd data is not taken for damage.

use std::{
    fs,
    io::{Cursor, Read},
    path::Path,
};

use echo_tests::{gemini::*, *};
use serde_json::{Value, json};

/// Whether it succeeded, and what it printed.
async fn run(launch: &Launch, arguments: &[&str]) -> (bool, String) {
    let output = launch.run(arguments, "").await;
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

async fn exported(echo: &Echo, name: &str) -> String {
    let export = echo.request("GET", "/api/export").send().await.unwrap();
    assert_eq!(export.status(), 200);
    let mut export = zip::ZipArchive::new(Cursor::new(export.bytes().await.unwrap())).unwrap();
    let mut text = String::new();
    export.by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

#[tokio::test]
async fn a_lost_database_is_not_served_backed_up_or_verified_as_a_new_one() {
    let emptied: fn(&Path) = |database| fs::write(database, "").unwrap();
    let removed: fn(&Path) = |database| fs::remove_file(database).unwrap();
    for (lose, named) in [(emptied, "echo.db is empty"), (removed, "echo.db is missing")] {
        for has_only_chats in [false, true] {
            let gemini = Gemini::start().await;
            let mut echo = Launch::new(&gemini.url()).embedded().start().await;
            if has_only_chats {
                echo.ask("Hello").await;
            } else {
                echo.upload("contract.txt", b"The only copy.").await;
            }
            echo.terminate().await;
            let database = echo.launch.data().join("echo.db");
            let intact = fs::read(&database).unwrap();
            lose(&database);
            for command in [&["serve"][..], &["backup", "backups"], &["verify"], &["doctor"]] {
                let (is_done, said) = run(&echo.launch, command).await;
                assert!(!is_done && said.contains(named), "{command:?}: {said}");
            }
            assert!(!echo.launch.folder().join("backups").exists());

            fs::write(&database, intact).unwrap();
            echo.restart(&[]).await;
            echo.assert_verifies().await;
        }
    }
}

#[tokio::test]
async fn an_empty_database_in_a_new_folder_is_a_new_store() {
    let gemini = Gemini::start().await;
    let launch = Launch::new(&gemini.url()).embedded();
    fs::create_dir(launch.data()).unwrap();
    fs::write(launch.data().join("echo.db"), "").unwrap();
    assert_eq!(launch.start().await.ask("Hello").await.text, "Noted.");
}

#[tokio::test]
async fn a_file_whose_bytes_have_changed_is_named_by_backups_and_the_export() {
    let (mut echo, _gemini) = start(&[]).await;
    echo.upload("contract.txt", b"Pay 100.").await;
    let blob = fs::read_dir(echo.launch.data().join("blobs/user_1")).unwrap().next().unwrap();
    echo.upload("other.txt", b"Intact.").await;
    fs::write(blob.unwrap().path(), "Pay 900.").unwrap();

    let (is_done, said) = run(&echo.launch, &["backup", "backups"]).await;
    assert!(!is_done && said.contains("Damaged: the bytes of file_1 (blobs/user_1/"), "{said}");
    assert!(!said.contains("file_2"), "{said}");
    assert_eq!(
        exported(&echo, "damaged-files.txt").await,
        "files/file_1-contract.txt: its bytes have changed since it was stored\n"
    );

    echo.restart(&[("ECHO_BACKUP_DIR", "daily")]).await;
    let notice = until("the daily backup is made", async || {
        echo.get("/api/inbox").await["notifications"].get(0).cloned()
    });
    assert!(notice.await["body"].as_str().unwrap().starts_with("file_1 ("));
}

#[tokio::test]
async fn verify_says_what_it_could_not_check_without_the_key() {
    let (echo, _gemini) = start(&[]).await;
    echo.ask("Hello").await;
    assert!(run(&echo.launch, &["rotate-key"]).await.0);
    echo.ask("Under the new key").await;
    let (is_done, said) = run(&echo.launch, &["verify"]).await;
    assert!(is_done && said.contains("authenticated since") && !said.contains('!'), "{said}");

    fs::remove_file(echo.launch.data().join("master.key")).unwrap();
    let (is_done, said) = run(&echo.launch, &["verify"]).await;
    assert!(is_done && said.contains("master.key. Could not check whether"), "{said}");
    assert!(!run(&echo.launch, &["verify", "--accept"]).await.0);
}

#[tokio::test]
async fn a_call_that_is_more_than_a_json_value_can_hold_breaks_nothing() {
    let nested =
        |levels| format!("{}\"open-sesame\"{}", "{\"a\":".repeat(levels), "}".repeat(levels));
    let odd_scalars = r#"{"big":1e999,"half":"\ud83d","text":"open-sesame"}"#.to_owned();
    for arguments in [nested(130), nested(20_000), odd_scalars] {
        let (echo, gemini) = start(&[]).await;
        let part = json!([{"functionCall": {"name": "search_memory", "args": "HERE"}, "thoughtSignature": DUMMY_SIGNATURE}]);
        let call = event(part, Some("STOP"), 100).replace("\"HERE\"", &arguments);
        gemini.script([Reply::in_pieces([call])]);
        let mut chat = Chat::new("c");
        echo.talk(&mut chat, "Hello").await;
        // From here on the call is masked, and so is parsed and written again.
        let secret = json!({"value": "open-sesame", "hosts": ["example.org"]});
        echo.api("PUT", "/api/vault/DOOR", secret).await;
        echo.talk(&mut chat, "Again").await;
        let sent = gemini.last();
        assert!(sent.raw.contains("functionCall") && !sent.raw.contains("open-sesame"));

        let parts = exported(&echo, "sealed-parts.jsonl").await;
        assert!(parts.contains("__ECHO_SECRET_DOOR__") && !parts.contains("open-sesame"));
        let read = |line| serde_json::from_str::<Value>(line).unwrap();
        assert!(parts.lines().map(read).any(|line| line["part"]["opened"].is_object()));
        let thread = echo.get("/api/chats/c/thread").await;
        let answer = &thread["messages"][1];
        assert!(answer["steps"].as_array().unwrap().iter().any(|step| step["type"] == "call"));
        let black_box = format!("/api/messages/{}/black-box", answer["id"].as_str().unwrap());
        assert_eq!(echo.get(&black_box).await["verified"], true);
        echo.assert_verifies().await;
    }
}
