use echo_recall::{
    Scope, Source,
    import::{ImportedChat, Upload, parse},
};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::support::Fixture;

const CHATGPT: &str = r#"[{"title": "Pain", "conversation_id": "g-1", "current_node": "f", "mapping": {
    "root": {"message": null, "parent": null},
    "s": {"parent": "root", "message": {"author": {"role": "user"}, "create_time": null,
          "content": {"content_type": "text", "parts": ["caché"]},
          "metadata": {"is_visually_hidden_from_conversation": true}}},
    "a": {"parent": "s", "message": {"author": {"role": "user"}, "create_time": 1700000000.5,
          "content": {"content_type": "multimodal_text", "parts": [{"asset_pointer": "x"}, "Quelle farine ?"]}}},
    "b": {"parent": "a", "message": {"author": {"role": "assistant"}, "content": {"parts": ["abandonné"]}}},
    "c": {"parent": "a", "message": {"author": {"role": "assistant"}, "recipient": "web", "content": {"parts": ["appel"]}}},
    "d": {"parent": "c", "message": {"author": {"role": "tool"}, "content": {"parts": ["page"]}}},
    "e": {"parent": "d", "message": {"author": {"role": "assistant"}, "content": {"content_type": "thoughts", "thoughts": []}}},
    "f": {"parent": "e", "message": {"author": {"role": "assistant"}, "recipient": "all", "content": {"parts": ["La T65."]}}}
}}, {"title": null, "mapping": {}}]"#;

const OPEN_WEBUI: &str = r#"[{"id": "w-1", "title": "Pain", "chat": {"id": "", "history": {"currentId": "c", "messages": {
    "a": {"parentId": null, "role": "user", "content": "Quelle farine ?", "timestamp": 1700000000},
    "b": {"parentId": "a", "role": "assistant", "content": "abandonné"},
    "c": {"parentId": "a", "role": "assistant", "content": "<details type=\"reasoning\">hum</details>\nLa T65."}
}}}}]"#;

fn only_chat(json: &str) -> ImportedChat {
    match parse(json.as_bytes()).expect("a readable export") {
        Upload::Many(mut chats) if chats.len() == 1 => chats.remove(0),
        other => panic!("{other:?}"),
    }
}

#[test]
fn an_export_gives_the_branch_that_was_on_screen() {
    for (json, name) in [(CHATGPT, "g-1"), (OPEN_WEBUI, "w-1")] {
        let chat = only_chat(&format!("\u{feff}\r\n{json}"));
        assert_eq!((chat.name.as_deref(), chat.title.as_deref()), (Some(name), Some("Pain")));
        assert_eq!(
            chat.messages.iter().map(|message| &message.text).collect::<Vec<_>>(),
            ["Quelle farine ?", "La T65."]
        );
        assert_eq!(chat.messages[0].created.unwrap().as_second(), 1_700_000_000);
    }
}

#[test]
fn a_loop_of_parents_ends() {
    assert_eq!(only_chat(&OPEN_WEBUI.replace("null", "\"c\"")).messages.len(), 2);
}

#[tokio::test]
async fn importing_again_adds_only_what_is_new_and_distils_nothing() {
    let (it, whole) = (Fixture::new(), only_chat(OPEN_WEBUI));
    let start = ImportedChat { messages: whole.messages[..1].to_vec(), ..whole.clone() };
    for chat in [start.clone(), whole.clone(), whole, start] {
        assert_eq!(it.recall.import(chat, |_, _| None).await.unwrap(), "w-1");
    }
    assert_eq!(it.count("SELECT count(*) FROM messages").await, 2);
    assert!(matches!(
        it.hits("T65", Scope::Chats).await[0].source,
        Source::Message { position: 1, .. }
    ));
    assert!(it.recall.next_distillation().await.unwrap().is_none());
    it.assert_sound().await;
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn an_export_with_a_wrong_value_is_read_or_refused_with_its_place(
        export in prop::sample::select(vec![CHATGPT, OPEN_WEBUI]),
        which in any::<prop::sample::Index>(),
        value in prop::sample::select(vec!["null", "1e300", "-1", "[]", "{}", "\"a\"", "true"]),
    ) {
        let starts: Vec<usize> = export.match_indices("\": ").map(|(at, _)| at + 3).collect();
        let (before, after) = export.split_at(*which.get(&starts));
        match parse(format!("{before}{value}, \"was\": {after}").as_bytes()) {
            Ok(Upload::Many(chats)) => prop_assert!(chats.iter().all(|chat| !chat.messages.is_empty())),
            Ok(Upload::One(_)) => prop_assert!(false, "a list is an export"),
            Err(problem) => prop_assert!(problem.starts_with('['), "{}", problem),
        }
    }
}
