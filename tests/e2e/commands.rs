//! The command line.

use std::process::Output;

use echo_tests::{gemini::*, *};

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

#[tokio::test]
async fn a_first_start_makes_a_private_key_and_a_second_server_is_refused() {
    let gemini = Gemini::start().await;
    let echo = Launch::new(&gemini.url()).embedded().with(&[("ECHO_API_KEY", "")]).start().await;
    let path = echo.launch.data().join("owner.key");
    let key = std::fs::read_to_string(&path).unwrap();
    assert_eq!(echo.send(&Ask::new([user("Hi")]).with_key(key.trim())).await.text, "Noted.");
    assert!(echo.launch.log().contains("owner.key") && !echo.launch.log().contains(key.trim()));
    #[cfg(unix)]
    for private in [path, echo.launch.data(), echo.launch.data().join("echo.db")] {
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&private.metadata().unwrap()) & 0o077,
            0,
            "{private:?}"
        );
    }
    let second = echo.launch.run(&[], "").await;
    assert!(!second.status.success() && printed(&second).contains("already serves"));
}

#[tokio::test]
async fn a_bad_setting_stops_the_start_and_is_named() {
    let bad = [
        ("ECHO_LISTEN", "8700"),
        ("ECHO_AUTO_COMPACTION", "maybe"),
        ("ECHO_TOOL_POLICY", "yolo"),
        ("ECHO_DAILY_CAP_USD", "-1"),
        ("ECHO_RATE_LIMIT", "0"),
        ("ECHO_MAX_CONTEXT_TOKENS", "many"),
        ("ECHO_HTTP_ALLOW", "http://x/"),
        ("ECHO_OPENAI_BASE_URL", "localhost:8080"),
        ("ECHO_KERNEL_FILE", "missing.md"),
        ("ECHO_FRONTEND_KEY", OWNER_KEY),
        ("GEMINI_API_KEY", "two words"),
    ];
    for (name, value) in bad {
        let output = Launch::new("http://127.0.0.1:1").with(&[(name, value)]).run(&[], "").await;
        assert!(
            !output.status.success() && printed(&output).contains(name),
            "{name}: {}",
            printed(&output)
        );
    }
    let launch = Launch::new("http://127.0.0.1:1");
    std::fs::write(launch.folder().join(".env"), "ECHO_PRICES=free\r\n").unwrap();
    assert!(printed(&launch.run(&[], "").await).contains("ECHO_PRICES"));
}

#[tokio::test]
async fn a_bad_line_of_env_is_named_and_its_value_is_not_shown() {
    let launch = Launch::new("http://127.0.0.1:1");
    let cases: [(&[u8], &str); 6] = [
        (b"ECHO_EDGE_KEY=HUSH hush", "line 4 (ECHO_EDGE_KEY)"),
        (b"export ECHO_EDGE_KEY=\"HUSH\nB=HUSH", "line 4 (ECHO_EDGE_KEY)"),
        (b"ECHO_EDGE_KEY: HUSH", "line 4 (ECHO_EDGE_KEY)"),
        (b"ECHO_EDGE_KEY=HUSH\0", "line 4 (ECHO_EDGE_KEY)"),
        (b"ECHO_EDGE_KEY=HUSH\xe9", "line 4 (ECHO_EDGE_KEY)"),
        (b"HUSH", "line 4."),
    ];
    for (line, expected) in cases {
        let contents = [b"# Keys\nA='two\nlines'\n", line, b"\nC=1\n"].concat();
        std::fs::write(launch.folder().join(".env"), contents).unwrap();
        let output = launch.run(&["openapi"], "").await;
        let said = printed(&output);
        assert!(!output.status.success() && said.contains(expected), "{said}");
        assert!(!said.contains("HUSH"), "{said}");
    }
}

#[tokio::test]
async fn an_unknown_setting_is_named_with_the_nearest_real_one() {
    let launch = Launch::new("http://127.0.0.1:1").with(&[("ECHO_GEMINI_API_KEY", "HUSH")]);
    std::fs::write(launch.folder().join(".env"), "ECHO_DAYLY_CAP=2\necho_listen=x\n").unwrap();
    let output = launch.run(&["openapi"], "").await;
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.lines().count() == 3, "{said}");
    for (given, nearest) in [
        ("ECHO_DAYLY_CAP", "ECHO_DAILY_CAP_USD"),
        ("echo_listen", "ECHO_LISTEN"),
        ("ECHO_GEMINI_API_KEY", "GEMINI_API_KEY"),
    ] {
        let line = said.lines().find(|line| line.contains(given)).unwrap();
        assert!(line.ends_with(&format!(" {nearest}.")) && !line.contains("HUSH"), "{line}");
    }
}

#[tokio::test]
async fn verify_names_the_message_whose_byte_changed_on_disk() {
    let gemini = Gemini::start().await;
    let mut echo = Launch::new(&gemini.url()).embedded().start().await;
    echo.ask("The code is 1234").await;
    echo.assert_verifies().await;
    echo.terminate().await;
    // A clean stop leaves nothing in the write-ahead log.
    let path = echo.launch.data().join("echo.db");
    let mut bytes = std::fs::read(&path).unwrap();
    let sealed = br#"{"text":"The code is 1"#;
    let at = bytes.windows(sealed.len()).position(|window| window == sealed).unwrap();
    bytes[at + sealed.len()] = b'9';
    std::fs::write(&path, bytes).unwrap();
    let output = echo.launch.run(&["verify"], "").await;
    assert!(
        !output.status.success() && printed(&output).contains("message msg_1 "),
        "{}",
        printed(&output)
    );
}

#[tokio::test]
async fn chat_answers_a_question_or_holds_a_conversation_with_or_without_a_service() {
    let gemini = Gemini::start().await;
    let launch = Launch::new(&gemini.url());
    gemini.script([say("Clean \u{1b}[2J text")]);
    let alone = launch.run(&["chat", "One", "question"], "").await;
    assert_eq!(String::from_utf8_lossy(&alone.stdout), "Clean [2J text\n");
    assert!(gemini.take_requests()[0].text().ends_with("One question"));

    let echo = launch.start().await;
    let beside = echo.launch.run(&["chat", "--url", &echo.url], "First\n\nSecond\n").await;
    assert_eq!(String::from_utf8_lossy(&beside.stdout), "Noted.\nNoted.\n");
    assert_eq!((gemini.prefix_breaks(), gemini.last().signatures().len()), (0, 1));
    let failed = echo.launch.run(&["chat", "--url", &echo.url, "--model", "nope", "Hi"], "").await;
    assert!(!failed.status.success() && printed(&failed).contains("echo-zephyr"));
}

#[tokio::test]
async fn chat_goes_on_after_a_refused_message() {
    let (echo, gemini) = start(&[]).await;
    std::fs::write(echo.launch.folder().join("a.txt"), "A note").unwrap();
    let mut arguments = vec!["chat", "--url", echo.url.as_str()];
    arguments.extend(["-f", "a.txt"].repeat(101));
    let output = echo.launch.run(&arguments, "First\nSecond\n").await;
    assert!(printed(&output).contains("at most 100 files"), "{}", printed(&output));
    assert_eq!(String::from_utf8_lossy(&output.stdout), "Noted.\n");
    assert!(gemini.last().text().ends_with("Second"));
}

#[tokio::test]
async fn chat_stops_reading_an_endless_file() {
    let launch = Launch::new(&Gemini::start().await.url());
    let output = launch.run(&["chat", "-f", "/dev/zero", "Read"], "").await;
    assert!(printed(&output).contains("larger than 40 MiB"), "{}", printed(&output));
}

#[tokio::test]
async fn a_secret_s_description_cannot_steer_the_terminal() {
    let (echo, _gemini) = start(&[]).await;
    let set = ["vault", "set", "CRM", "--host", "example.org", "--description", "a\u{1b}[2J\nb"];
    assert!(echo.launch.run(&set, "a-long-made-up-value").await.status.success());
    let listed = echo.launch.run(&["vault", "list"], "").await;
    assert_eq!(String::from_utf8_lossy(&listed.stdout), "CRM\texample.org\ta [2J b\n");
}

#[tokio::test]
async fn commands_refuse_in_the_language_of_the_settings() {
    let (echo, _gemini) = start(&[("ECHO_LANGUAGE", "fr")]).await;
    for (arguments, words) in [
        (&["backup"][..], "nommez un dossier"),
        (&["user", "link", "nobody"], "ce compte n'existe pas"),
        (&["user", "delete", "owner"], "rien n'a été supprimé"),
        (&["vault", "delete", "NOTHING"], "ce secret n'existe pas"),
        (&["chat", "-f", "absent.txt", "Lis"], "impossible de joindre absent.txt"),
    ] {
        let output = echo.launch.run(arguments, "").await;
        let said = printed(&output);
        assert!(!output.status.success() && said.contains(words), "{said}");
    }
}

#[tokio::test]
async fn doctor_says_what_to_fix() {
    let (mut echo, gemini) = start(&[]).await;
    let healthy = echo.launch.run(&["doctor"], "").await;
    assert!(
        healthy.status.success() && printed(&healthy).contains("PROMETHEUS runs on deep-model"),
        "{}",
        printed(&healthy)
    );

    let refused = google_key("R");
    gemini.refuse_key(&refused);
    let faults = [
        (("ECHO_MODEL_APOLLO", "retired"), "Set ECHO_MODEL_APOLLO to one of: light-model"),
        (("GEMINI_API_KEY", &refused), "GEMINI_API_KEY: The engine refused the key"),
        (("GEMINI_API_KEY", ""), "There is no engine"),
    ];
    for (setting, advice) in faults {
        echo.launch.set(&[setting]);
        let output = echo.launch.run(&["doctor"], "").await;
        assert!(
            !output.status.success() && printed(&output).contains(advice),
            "{}",
            printed(&output)
        );
    }
}
