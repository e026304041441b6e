//! The store's promises, against a real database: a file, or a server if `ECHO_TEST_SQLD` names one.

#![allow(clippy::unwrap_used)]

use std::{
    io::Cursor,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use echo_shared::{
    draft::{Message, Role},
    hash::Digest,
    secret::Secret,
};
use echo_store::{
    Access, ChatId, MessageId, Result, Store, StoreError, StoreOptions, UserId, UserStore,
    jobs::{JobFilter, JobState, NewJob},
    messages::{Header, NewPart, Seal, Status},
    secrets::{SecretKind, SecretLabel},
    testing::{FakeWorld, Sqld, TestStore},
};

/// Where a store can be opened again and again.
struct Fixture {
    folder: tempfile::TempDir,
    sqld: Option<Sqld>,
}

impl Fixture {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), sqld: Sqld::if_named() }
    }

    fn options(&self, access: Access) -> StoreOptions {
        StoreOptions {
            server: self.sqld.as_ref().map(Sqld::server),
            ..TestStore::options(self.folder.path(), access, Arc::new(FakeWorld::default()))
        }
    }

    fn open(&self, access: Access) -> Result<Store> {
        Store::open(self.options(access))
    }
}

/// What is left of the parts: in the files of the database or, on a server, in its rows.
async fn remains(test: &TestStore) -> String {
    if test.sqld.is_none() {
        return bytes_on_disk(test.store.folder());
    }
    test.store.read(|db| db.value("SELECT group_concat(body) FROM parts", &[])).await.unwrap()
}

fn bytes_on_disk(folder: &Path) -> String {
    let files = std::fs::read_dir(folder)
        .unwrap()
        .filter_map(|entry| std::fs::read(entry.unwrap().path()).ok());
    String::from_utf8_lossy(&files.flatten().collect::<Vec<u8>>()).into_owned()
}

/// Opens a message with one part, which carries `text` as a tag too.
async fn begin(
    user: &UserStore,
    chat: &'static str,
    parent: Option<MessageId>,
    text: &str,
) -> (ChatId, MessageId) {
    let header = Header {
        id: user.new_message_id(),
        parent,
        role: Role::User,
        status: Status::Open,
        turn: 1,
        request: None,
        invariant: None,
        created: user.world().now(),
    };
    let part =
        NewPart { kind: "text", body: format!("<{text}>").into(), tags: vec![text.to_owned()] };
    let written = user.write(move |space| {
        let chat = space.touch_chat(chat, false)?;
        space.open_message(chat, &header)?;
        space.append_parts(header.id, &[part])?;
        Ok((chat, header.id))
    });
    written.await.unwrap()
}

async fn add(
    user: &UserStore,
    chat: &'static str,
    parent: Option<MessageId>,
    text: &str,
) -> (ChatId, MessageId) {
    let (chat, id) = begin(user, chat, parent, text).await;
    let invariant = Message::new(Role::User, text).invariant();
    let seal = Seal { status: Status::Given, invariant, trail: Digest::default() };
    user.write(move |space| space.seal_message(id, seal)).await.unwrap();
    (chat, id)
}

#[tokio::test]
async fn verify_names_the_message_whatever_was_changed() {
    for tampering in [
        "UPDATE parts SET body = CAST('<Two>' AS BLOB) WHERE message = 2",
        "UPDATE parts SET kind = 'note' WHERE message = 2",
        "DELETE FROM parts WHERE message = 2",
        "UPDATE messages SET invariant = zeroblob(32) WHERE id = 2",
        "UPDATE messages SET role = 'assistant' WHERE id = 2",
        "UPDATE messages SET role = 'nobody' WHERE id = 2",
        "UPDATE messages SET parent = NULL WHERE id = 2",
    ] {
        let test = TestStore::new();
        let (_, first) = add(&test.owner(), "c", None, "one").await;
        add(&test.owner(), "c", Some(first), "two").await;
        assert_eq!(test.store.verify().await.unwrap().faults, [""; 0]);

        test.store.write(move |db| db.execute(tampering, &[])).await.unwrap();
        let faults = test.store.verify().await.unwrap().faults;
        assert!(faults.len() == 1 && faults[0].contains("msg_2"), "{tampering}: {faults:?}");
    }
}

#[tokio::test]
async fn a_read_of_a_history_holds_up_no_write_however_long_it_takes() {
    let test = TestStore::new();
    let owner = test.owner();
    let (chat, first) = add(&owner, "c", None, "one").await;
    let (began, has_begun) = tokio::sync::oneshot::channel();
    let (release, gate) = std::sync::mpsc::channel::<()>();
    let long_read = owner.read(move |space| {
        let _ = (began.send(space.headers(chat)?), gate.recv_timeout(Duration::from_secs(60)));
        space.headers(chat)
    });
    let write = async {
        has_begun.await.unwrap();
        add(&owner, "c", Some(first), "two").await;
        release.send(()).expect("the read is still under way");
    };
    assert_eq!(tokio::join!(long_read, write).0.unwrap().len(), 1);
}

#[tokio::test]
async fn verify_notices_a_last_message_that_was_removed_by_hand() {
    let folder = tempfile::tempdir().unwrap();
    let options = TestStore::options(folder.path(), Access::Serve, Arc::default());
    let store = Store::open(options).unwrap();
    let (_, first) = add(&store.of(UserId::OWNER), "c", None, "one").await;
    add(&store.of(UserId::OWNER), "c", Some(first), "two").await;

    let file = libsql::Builder::new_local(folder.path().join("echo.db")).build().await.unwrap();
    let removal = "PRAGMA foreign_keys = OFF; DELETE FROM messages WHERE id = 2;";
    file.connect().unwrap().execute_batch(removal).await.unwrap();
    let faults = store.verify().await.unwrap().faults;
    assert!(faults.iter().any(|fault| fault.contains("msg_2")), "{faults:?}");
}

#[tokio::test]
async fn verify_notices_a_changed_file() {
    let test = TestStore::new();
    let blobs = test.owner().blobs();
    let blob = blobs.put(Cursor::new("bytes")).await.unwrap();
    test.owner().write(move |space| space.add_file(blob, "a.txt", "text/plain")).await.unwrap();
    assert!(test.store.verify().await.unwrap().faults.is_empty());
    std::fs::write(blobs.path(blob.digest), "other").unwrap();
    assert!(test.store.verify().await.unwrap().faults[0].contains("file_1"));
}

#[tokio::test]
async fn an_erased_part_leaves_the_disk_and_the_chain_holds() {
    let test = TestStore::new();
    let (_, first) = add(&test.owner(), "c", None, "regretted").await;
    add(&test.owner(), "c", Some(first), "kept").await;
    assert!(remains(&test).await.contains("<regretted>"));

    test.owner().write(|space| space.erase_carriers("regretted")).await.unwrap();
    let report = test.store.verify().await.unwrap();
    assert_eq!((report.faults.len(), report.erased_parts), (0, 1));
    let left = remains(&test).await;
    assert!(!left.contains("<regretted>") && left.contains("<kept>"));
}

#[tokio::test]
async fn a_fork_outlives_the_chat_it_came_from() {
    let test = TestStore::new();
    let owner = test.owner();
    let (origin, dropped) = add(&owner, "origin", None, "dropped").await;
    let (_, shared) = add(&owner, "origin", Some(dropped), "shared").await;
    add(&owner, "origin", Some(shared), "later").await;
    let (fork, own) = add(&owner, "fork", Some(shared), "own").await;
    let headers = owner.write(move |space| {
        space.borrow_messages(fork, origin, &[shared])?;
        space.delete_chat(origin)?;
        assert!(!space.purge_some()?);
        space.headers(fork)
    });
    assert_eq!(
        headers.await.unwrap().iter().map(|header| header.id).collect::<Vec<_>>(),
        [shared, own]
    );
    let left = remains(&test).await;
    assert!(left.contains("<shared>") && !left.contains("<dropped>") && !left.contains("<later>"));
    assert!(test.store.verify().await.unwrap().faults.is_empty());
}

#[tokio::test]
async fn a_sealed_message_takes_no_more_parts_and_other_users_see_nothing() {
    let test = TestStore::new();
    let (chat, id) = add(&test.owner(), "c", None, "mine").await;
    assert!(
        test.owner()
            .write(move |space| space.append_parts(id, &[NewPart::visible("x")]))
            .await
            .is_err()
    );

    let other = test.store.of(test.store.write(|db| db.ensure_user("other")).await.unwrap());
    let seen = other.write(move |space| {
        space.delete_chat(chat)?;
        Ok((space.headers(chat)?.len(), space.shadows(&[id])?.len(), space.erase_carriers("mine")?))
    });
    assert_eq!(seen.await.unwrap(), (0, 0, 0));
    assert_eq!(test.store.verify().await.unwrap().messages, 1);
}

#[tokio::test]
async fn a_restart_seals_open_answers_and_resumes_jobs() {
    let fixture = Fixture::new();
    let store = fixture.open(Access::Serve).unwrap();
    let (chat, id) = begin(&store.of(UserId::OWNER), "c", None, "half").await;
    let claimed = store.write(|db| {
        db.space(UserId::OWNER).enqueue(&NewJob::new("work", &1))?;
        db.claim_job(&JobFilter::of("work"))
    });
    assert_eq!(claimed.await.unwrap().unwrap().state, JobState::Running);
    drop(store);

    let store = fixture.open(Access::Serve).unwrap();
    let owner = store.of(UserId::OWNER);
    assert_eq!(owner.read(move |space| space.headers(chat)).await.unwrap()[0].status, Status::Cut);
    assert!(owner.new_message_id() > id);
    assert_eq!(
        store.write(|db| db.claim_job(&JobFilter::of("work"))).await.unwrap().unwrap().attempts,
        2
    );
    assert!(store.verify().await.unwrap().faults.is_empty());
}

#[tokio::test]
async fn a_second_server_and_a_newer_format_are_refused() {
    let fixture = Fixture::new();
    assert!(matches!(fixture.open(Access::Beside), Err(StoreError::Missing(_))));
    let store = fixture.open(Access::Serve).unwrap();
    assert!(matches!(fixture.open(Access::Serve), Err(StoreError::AlreadyServed(_))));
    assert!(fixture.open(Access::Beside).is_ok());

    store.write(|db| db.execute("PRAGMA user_version = 9999", &[])).await.unwrap();
    drop(store);
    assert!(matches!(
        fixture.open(Access::Serve),
        Err(StoreError::NewerFormat { found: 9999, .. })
    ));
}

#[tokio::test]
async fn waiting_writes_share_a_commit_and_fail_alone() {
    let fixture = Fixture::new();
    let phases = Arc::new(AtomicUsize::new(0));
    let counter = phases.clone();
    let store = Store::open(StoreOptions {
        observer: Some(Arc::new(move |_| {
            counter.fetch_add(1, Ordering::Relaxed);
            Ok(())
        })),
        ..fixture.options(Access::Serve)
    })
    .unwrap();

    let (release, gate) = std::sync::mpsc::channel::<()>();
    let blocker = store.write(move |_| Ok(gate.recv()));
    let writes = (0..20).map(|number| {
        store.write(move |db| {
            db.ensure_user(&number.to_string())?;
            if number == 7 { Err(StoreError::Stopped) } else { Ok(()) }
        })
    });
    let (_, outcomes, ()) =
        tokio::join!(blocker, futures::future::join_all(writes), async { drop(release) });

    assert_eq!(outcomes.iter().filter(|outcome| outcome.is_ok()).count(), 19);
    assert_eq!(store.read(|db| db.user_named("7")).await.unwrap(), None);
    assert!(phases.load(Ordering::Relaxed) / 2 <= 2);
}

#[tokio::test]
async fn secrets_are_unreadable_bound_and_survive_a_rotation() {
    let test = TestStore::new();
    let folder = test.store.folder();
    let owner = test.owner();
    let label = SecretLabel {
        hosts: vec!["a.example".into()],
        ..SecretLabel::new(SecretKind::Vault, "CRM")
    };
    owner.write(move |space| space.put_secret(&label, &Secret::new("open sesame"))).await.unwrap();
    assert!(!bytes_on_disk(folder).contains("open sesame"));

    let key_file = folder.join("master.key");
    let old_key = std::fs::read(&key_file).unwrap();
    let options = TestStore::options(folder, Access::Beside, test.world.clone());
    let server = test.sqld.as_ref().map(Sqld::server);
    let beside = Store::open(StoreOptions { server, ..options }).unwrap();
    assert_eq!(beside.rotate_master_key(false).await.unwrap().encrypted, 1);
    assert_eq!(owner.read(|space| space.secrets()).await.unwrap()[0].value.expose(), "open sesame");

    let new_key = std::fs::read(&key_file).unwrap();
    assert_eq!(new_key.len(), old_key.len());
    std::fs::write(&key_file, old_key).unwrap();
    assert!(matches!(
        owner.read(|space| space.secrets()).await,
        Err(StoreError::WrongMasterKey(_))
    ));

    std::fs::write(&key_file, new_key).unwrap();
    beside
        .write(|db| db.execute("UPDATE secrets SET hosts = '[\"b.example\"]'", &[]))
        .await
        .unwrap();
    assert!(owner.read(|space| space.secrets()).await.is_err());
    assert!(beside.rotate_master_key(false).await.is_err());
    assert_eq!(beside.rotate_master_key(true).await.unwrap().discarded, 1);
}

#[tokio::test]
async fn a_job_waits_for_its_time_and_is_queued_once() {
    let test = TestStore::new();
    let job = NewJob { delay: Duration::from_secs(60), ..NewJob::new("work", &"same") };
    test.owner().write(move |space| space.enqueue(&job).and(space.enqueue(&job))).await.unwrap();
    let claim = || test.store.write(|db| db.claim_job(&JobFilter::of("work")));
    assert!(claim().await.unwrap().is_none());
    test.world.advance(Duration::from_secs(60));
    assert!(claim().await.unwrap().is_some());
    assert!(claim().await.unwrap().is_none());
}

#[tokio::test]
async fn an_erasure_under_a_long_read_leaves_the_disk_with_a_later_write() {
    let test = TestStore::new();
    add(&test.owner(), "c", None, "regretted").await;
    add(&test.owner(), "c", None, "kept").await;
    let (began, has_begun) = tokio::sync::oneshot::channel();
    let (release, gate) = std::sync::mpsc::channel::<()>();
    let long_read = test.store.read(move |db| {
        let _ = began.send(db.users()?);
        Ok(gate.recv())
    });
    let erasure = async {
        has_begun.await.unwrap();
        test.owner().write(|space| space.erase_carriers("regretted")).await.unwrap();
        drop(release);
    };
    assert!(tokio::join!(long_read, erasure).0.is_ok());
    test.store.write(|db| db.ensure_user("anyone")).await.unwrap();
    assert!(!remains(&test).await.contains("<regretted>"));
}

#[tokio::test]
#[ignore = "needs a libsql server: run tests/real/libsql.sh"]
async fn on_a_server_a_silent_transaction_and_an_idle_connection_outlast_its_patience() {
    let test = TestStore::new();
    test.store.read(|db| db.users()).await.unwrap();
    let slow = test.store.write(|db| {
        db.ensure_user("before")?;
        std::thread::sleep(Duration::from_secs(13));
        db.ensure_user("after")
    });
    slow.await.unwrap();
    assert_eq!(test.store.read(|db| db.users()).await.unwrap().len(), 3);
}

#[tokio::test]
#[ignore = "needs a libsql server: run tests/real/libsql.sh"]
async fn on_a_server_nothing_is_kept_of_a_transaction_that_it_ended() {
    let fixture = Fixture::new();
    let store = fixture.open(Access::Serve).unwrap();
    let beside = fixture.open(Access::Beside).unwrap();
    let (began, has_begun) = tokio::sync::oneshot::channel();
    let (release, gate) = std::sync::mpsc::channel::<()>();
    let slow = store.write(move |db| {
        let _ = (began.send(db.ensure_user("first")?), gate.recv());
        let _ = db.ensure_user("second");
        db.ensure_user("third")
    });
    // After five seconds, the server hands the lock to whoever waits for it.
    let impatient = async {
        has_begun.await.unwrap();
        beside.write(|db| db.ensure_user("other")).await.unwrap();
        drop(release);
    };
    assert!(tokio::join!(slow, impatient).0.is_err());
    let users = store.write(|db| db.users()).await.unwrap();
    assert_eq!(users.into_iter().filter_map(|user| user.handle).collect::<Vec<_>>(), ["other"]);
}

#[tokio::test]
#[ignore = "needs a libsql server: run tests/real/libsql.sh"]
async fn on_a_server_one_folder_and_one_process_have_the_store() {
    let fixture = Fixture::new();
    let first = fixture.open(Access::Serve).unwrap();
    let refusal = |options| Store::open(options).err().unwrap().to_string();
    let elsewhere = tempfile::tempdir().unwrap();
    let from_elsewhere =
        || StoreOptions { folder: elsewhere.path().into(), ..fixture.options(Access::Serve) };
    assert!(refusal(from_elsewhere()).contains("belongs to another data folder"));
    let without_server = StoreOptions { server: None, ..fixture.options(Access::Beside) };
    assert!(refusal(without_server).contains("Set ECHO_LIBSQL_URL"));
    let empty = Sqld::start();
    let on_empty = StoreOptions { server: Some(empty.server()), ..fixture.options(Access::Beside) };
    assert!(refusal(on_empty).contains("does not hold the store"));

    std::fs::copy(fixture.folder.path().join("server.id"), elsewhere.path().join("server.id"))
        .unwrap();
    let second = Store::open(from_elsewhere()).unwrap();
    second.write(|db| db.ensure_user("new")).await.unwrap();
    let refused = first.write(|db| db.ensure_user("old")).await.unwrap_err();
    assert!(refused.to_string().contains("another echod"), "{refused}");
}

#[tokio::test]
async fn a_queued_statement_that_fails_undoes_its_write_and_no_other() {
    let test = TestStore::new();
    let write = |handle: &'static str, fails: bool| {
        test.store.write(move |db| {
            db.queue("INSERT INTO users (handle, created) VALUES (?, 0)", &[&handle])?;
            if fails {
                db.queue("INSERT INTO users (id, created) VALUES (1, 0)", &[])?;
                // On a server, the failure shows only here, and this write overlooks it.
                let _ = db.users();
            }
            Ok(())
        })
    };
    let (before, failed, after) =
        tokio::join!(write("before", false), write("failed", true), write("after", false));
    assert!(before.is_ok() && failed.is_err() && after.is_ok());
    let users = test.store.read(|db| db.users()).await.unwrap();
    assert_eq!(
        Vec::from_iter(users.into_iter().filter_map(|user| user.handle)),
        ["before", "after"]
    );
}

#[tokio::test]
async fn a_rehearsal_changes_nothing_and_its_rows_do_not_outlive_a_change() {
    let test = TestStore::new();
    let counts = test.store.write(|db| {
        db.read_ahead(|| _ = (db.users(), db.ensure_user("rehearsed")))?;
        let before = db.users()?.len();
        db.queue("INSERT INTO users (handle, created) VALUES ('new', 0)", &[])?;
        Ok((before, db.users()?.len()))
    });
    assert_eq!(counts.await.unwrap(), (1, 2));
}

#[tokio::test]
async fn background_writes_wait_for_the_others() {
    let test = TestStore::new();
    let owner = test.owner();
    let (began, has_begun) = tokio::sync::oneshot::channel();
    let (release, gate) = std::sync::mpsc::channel::<()>();
    let add = |handle: &'static str| {
        move |space: echo_store::Space<'_>| {
            space.db().queue("INSERT INTO users (handle, created) VALUES (?, 0)", &[&handle])
        }
    };
    let busy = owner.write(move |_| Ok((began.send(()), gate.recv())));
    let waiting = async {
        has_begun.await.unwrap();
        let released = async { drop(release) };
        tokio::join!(biased; owner.write_in_background(add("index")), owner.write(add("turn")), released)
    };
    let _ = tokio::join!(busy, waiting);
    let users = test.store.read(|db| db.users()).await.unwrap();
    assert_eq!(Vec::from_iter(users.into_iter().filter_map(|user| user.handle)), ["turn", "index"]);
}

#[tokio::test]
async fn a_rehearsal_that_panics_costs_no_other_write() {
    let test = TestStore::new();
    let crashing = test
        .store
        .write(|db| db.read_together(|| -> echo_store::Result<()> { panic!("on purpose") }));
    let (crashed, saved) = tokio::join!(crashing, test.store.write(|db| db.ensure_user("saved")));
    assert!(crashed.is_err());
    assert_eq!(test.store.read(|db| db.user_named("saved")).await.unwrap(), saved.ok());
    assert_eq!(test.store.read(|db| db.users()).await.unwrap().len(), 2);
}
