//! A store that a released `echod` wrote must open whole, and replay, in every later one.

use std::{
    fs::{self, File},
    io::{Cursor, Write},
    path::Path,
};

use echo_tests::{gemini::*, *};
use serde_json::{Value, json};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::backup::{restore, run};

/// Its data folder, the client's history and the last request that the engine got.
const FORMAT_3: &[u8] = include_bytes!("fixtures/store-format-3.zip");

fn unpack(gemini: &Gemini) -> Launch {
    let launch = Launch::new(&gemini.url()).embedded();
    ZipArchive::new(Cursor::new(FORMAT_3)).unwrap().extract(launch.folder()).unwrap();
    launch
}

/// The history as the engine got it, without the Kernel and the tools, which have changed since.
fn contents(prompt: &str) -> &str {
    prompt.split_once(r#""contents":["#).unwrap().1
}

async fn assert_is_whole(echo: &Echo, gemini: &Gemini, unpacked: &Path) {
    let read = |name| fs::read_to_string(unpacked.join(name)).unwrap();
    let signed: Vec<Value> = serde_json::from_str(&read("signed-parts.json")).unwrap();
    gemini.remember(&signed);
    let (site, mut chat) = (Site::start().await, Chat::new("released"));
    chat.messages = serde_json::from_str(&read("messages.json")).unwrap();
    gemini.script([calls(&[
        get(&site.url("/__ECHO_SECRET_CRM__")),
        ("read_raw_file_content", json!({"file_id": "file_1"})),
    ])]);
    echo.talk(&mut chat, "Are you still there?").await;

    let (then, now) = (read("last-prompt.txt"), gemini.last());
    for kept in ["THE-SUMMARY", "functionResponse", "thoughtSignature", "ZANZIBAR"] {
        assert!(contents(&then).contains(kept), "{kept}");
    }
    assert!(contents(now.prompt()).starts_with(contents(&then)));
    assert_eq!(site.paths(), ["/open-sesame"]);
    assert!(now.results().pop().unwrap().contains("ZANZIBAR"));
    for (scope, word) in [("memories", "Timbuktu"), ("chats", "Samarkand")] {
        let found = echo.get(&format!("/api/search?scope={scope}&q={word}")).await;
        assert!(found["hits"][0]["text"].as_str().unwrap().contains(word), "{found}");
    }
    echo.assert_verifies().await;
}

#[tokio::test]
async fn a_released_store_opens_whole_and_replays_byte_for_byte() {
    let gemini = Gemini::start().await;
    let echo = unpack(&gemini).start().await;
    assert_is_whole(&echo, &gemini, echo.launch.folder()).await;
}

#[tokio::test]
async fn a_released_store_can_be_backed_up_before_it_is_upgraded() {
    let gemini = Gemini::start().await;
    let (old, new) = (unpack(&gemini), Launch::new(&gemini.url()));
    let backups = old.folder().join("backups");
    assert!(run(&old, "backup", &backups).await.0);
    assert!(String::from_utf8_lossy(&old.run(&["verify"], "").await.stderr).contains("format 3"));
    restore(&new, &backups).await;
    fs::copy(old.data().join("master.key"), new.data().join("master.key")).unwrap();
    assert_is_whole(&new.start().await, &gemini, old.folder()).await;
}

#[tokio::test]
#[ignore = "for a release: writes the fixture ECHO_TEST_FIXTURE with the program ECHO_TEST_RELEASE"]
async fn write_the_fixture_of_a_release() {
    let (gemini, site) = (Gemini::start().await, Site::start().await);
    gemini.otherwise(|request| counting(request, say("Noted.")));
    gemini.side_jobs(|_| say("THE-SUMMARY"));
    let launch = Launch::new(&gemini.url()).embedded();
    let launch = launch.of_program(std::env::var("ECHO_TEST_RELEASE").unwrap().into());
    let settings = [("ECHO_MAX_CONTEXT_TOKENS", "60000"), ("ECHO_AUTO_COMPACTION", "true")];
    let mut echo = launch.with(&settings).start().await;
    echo.api("PUT", "/api/vault/CRM", json!({"value": "open-sesame", "hosts": ["127.0.0.1"]}))
        .await;

    let mut chat = Chat::new("released");
    echo.talk(&mut chat, "We met in Samarkand.").await;
    while !gemini.last().text().contains("THE-SUMMARY") {
        echo.talk(&mut chat, &"One more sentence. ".repeat(500)).await;
    }
    gemini.script([calls(&[
        get(&site.url("/__ECHO_SECRET_CRM__")),
        ("save_memory", json!({"text": "The user lives in Timbuktu.", "level": 3})),
    ])]);
    chat.say(&echo.client, &echo.url, attach("Lisez « ceci »", "a.txt", "", b"ZANZIBAR")).await;
    echo.talk(&mut chat, "Thank you.").await;
    echo.get("/api/search?scope=chats&q=Samarkand").await;
    let last = gemini.last();
    echo.talk(&mut chat.clone(), "A branch, whose request has every signed part.").await;
    echo.terminate().await;

    let signed: Vec<Value> = gemini.last().parts().cloned().collect();
    let mut zip =
        ZipWriter::new(File::create(std::env::var("ECHO_TEST_FIXTURE").unwrap()).unwrap());
    let mut add = |name: &str, bytes: &[u8]| {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    };
    add("messages.json", json!(chat.messages).to_string().as_bytes());
    add("signed-parts.json", json!(signed).to_string().as_bytes());
    add("last-prompt.txt", last.prompt().as_bytes());
    let mut paths = vec![echo.launch.data()];
    while let Some(path) = paths.pop() {
        let name = path.strip_prefix(echo.launch.folder()).unwrap().to_str().unwrap();
        match fs::read_dir(&path) {
            Ok(inner) => paths.extend(inner.map(|entry| entry.unwrap().path())),
            Err(_) => add(name, &fs::read(&path).unwrap()),
        }
    }
    zip.finish().unwrap();
}
