//! What depends on the clock or on the schema. The rest is tested from outside.

#![allow(clippy::unwrap_used)]

use std::{collections::HashSet, net::IpAddr, time::Duration};

use echo_accounts::{
    AccountError, Passwords, erasure,
    links::{self, Purpose},
    profiles::Login,
    sessions,
};
use echo_shared::secret::Secret;
use echo_store::{Db, Row, UserId, testing::TestStore};

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 3600);

/// Tables that hold nothing of a user. A trigger empties the index of `passage_terms`, and a head
/// goes when its chat is marked as deleted.
const OF_NOBODY: &[&str] = &[
    "sqlite_sequence",
    "preambles",
    "embedding_models",
    "passage_terms",
    "postings",
    "n8n_objects",
    "chat_heads",
    "root_head",
];

struct Reference {
    table: String,
    column: String,
    parent: String,
    on_delete: String,
    is_required: bool,
}

fn references(db: &Db) -> echo_store::Result<Vec<Reference>> {
    db.all(
        r#"SELECT t.name, k."from", k."table", k.on_delete, c."notnull" OR c.pk
           FROM sqlite_schema AS t, pragma_foreign_key_list(t.name) AS k, pragma_table_info(t.name) AS c
           WHERE t.type = 'table' AND c.name = k."from""#,
        &[],
        |row| {
            Ok(Reference {
                table: row.take()?,
                column: row.take()?,
                parent: row.take()?,
                on_delete: row.take()?,
                is_required: row.take()?,
            })
        },
    )
}

#[tokio::test]
async fn deleting_a_user_reaches_every_table() {
    let test = TestStore::new();
    let sql =
        "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual')
               AND name <> 'sqlite_schema'";
    let schema =
        test.store.read(move |db| Ok((db.all(sql, &[], Row::take::<String>)?, references(db)?)));
    let (tables, references) = schema.await.unwrap();
    let listed: Vec<_> =
        erasure::DELETIONS.iter().map(|sql| sql.split(' ').nth(2).unwrap()).collect();

    let mut reached: HashSet<&str> = listed.iter().copied().collect();
    for _ in &tables {
        for Reference { table, parent, on_delete, is_required, .. } in &references {
            if *is_required && on_delete == "CASCADE" && reached.contains(parent.as_str()) {
                reached.insert(table);
            }
        }
    }
    let is_forgotten =
        |table: &&String| !reached.contains(table.as_str()) && !OF_NOBODY.contains(&table.as_str());
    let forgotten: Vec<_> = tables.iter().filter(is_forgotten).collect();
    assert!(
        forgotten.is_empty(),
        "{forgotten:?}: cascade from the user, or add to DELETIONS or OF_NOBODY"
    );

    let rank =
        |table: &str| listed.iter().position(|listed| *listed == table).unwrap_or(listed.len());
    for Reference { table, column, parent, on_delete, .. } in &references {
        let would_block = on_delete == "NO ACTION" && rank(table) > rank(parent);
        assert!(!would_block, "{table}.{column} would keep {parent} from being deleted");
    }
}

/// Deleting a row looks for whatever refers to it. Without an index, that reads a whole table for
/// each row, and deleting a user's chats takes quadratic time.
#[tokio::test]
async fn every_reference_to_a_row_that_a_user_has_many_of_is_indexed() {
    let test = TestStore::new();
    let unindexed = test.store.read(|db| {
        let sql = "SELECT EXISTS (SELECT 1 FROM pragma_index_list(?1) AS list, pragma_index_info(list.name) AS key
                                  WHERE key.seqno = 0 AND key.name = ?2)
                       OR EXISTS (SELECT 1 FROM pragma_table_info(?1) WHERE name = ?2 AND pk = 1)";
        let mut unindexed = Vec::new();
        for Reference { table, column, parent, .. } in references(db)? {
            let is_single = ["users", "embedding_models"].contains(&parent.as_str());
            if !is_single && !db.value::<bool>(sql, &[&table, &column])? {
                unindexed.push(format!("{table}.{column}"));
            }
        }
        Ok(unindexed)
    });
    assert_eq!(unindexed.await.unwrap(), [""; 0]);
}

#[tokio::test]
async fn a_link_works_once_and_in_time() {
    let test = TestStore::new();
    let token = async |purpose| {
        let link = links::create(&test.owner(), purpose, "https://echo.example").await.unwrap();
        Secret::new(link.expose().strip_prefix("https://echo.example/#link=").unwrap())
    };
    let works = async |token| links::redeem(&test.store, token).await.is_ok();
    let replaced = token(Purpose::Invitation).await;
    let (invitation, of_chat) = (token(Purpose::Invitation).await, token(Purpose::Chat).await);
    test.world.advance(11 * MINUTE);
    assert_eq!(
        [
            works(&replaced).await,
            works(&of_chat).await,
            works(&invitation).await,
            works(&invitation).await
        ],
        [false, false, true, false]
    );
}

#[tokio::test]
async fn a_session_lasts_while_it_is_used() {
    let test = TestStore::new();
    let session = test.owner().write(sessions::open).await.unwrap().cookie;
    for (idle_days, is_alive) in [(29, true), (29, true), (31, false)] {
        test.world.advance(idle_days * DAY);
        assert_eq!(sessions::bearer(&test.store, &session).await.unwrap().is_some(), is_alive);
    }
}

#[tokio::test]
async fn failures_are_limited_by_account_and_by_address() {
    let test = TestStore::new();
    let passwords = Passwords::new(test.store.clone());
    let address = |text: &str| text.parse::<IpAddr>().unwrap();
    let (right, wrong) = (Secret::new("caf\u{e9} au lait"), Secret::new("tea with milk"));
    passwords.change(UserId::OWNER, None, &right, address("192.0.2.1"), None).await.unwrap();
    let outcome = async |login: &str, password, from: &str| match passwords
        .sign_in(login, password, address(from))
        .await
    {
        Ok(_) => "in",
        Err(AccountError::WrongPassword) => "wrong",
        Err(AccountError::TooManyAttempts { .. }) => "limited",
        Err(other) => panic!("{other:?}"),
    };

    let typed_otherwise = Secret::new("cafe\u{301} au lait");
    assert_eq!(outcome(" Owner", &typed_otherwise, "192.0.2.1").await, "in");
    for host in 0..10 {
        assert_eq!(outcome("owner", &wrong, &format!("192.0.2.{host}")).await, "wrong");
    }
    assert_eq!(outcome("owner", &right, "192.0.2.99").await, "limited");
    test.world.advance(2 * MINUTE);
    assert_eq!(outcome("owner", &right, "192.0.2.99").await, "in");

    for host in 0..30 {
        assert_eq!(
            outcome(&format!("n{host}"), &wrong, &format!("2001:db8::{host}")).await,
            "wrong"
        );
    }
    assert_eq!(outcome("owner", &right, "2001:db8::ffff").await, "limited");
    assert_eq!(outcome("owner", &right, "2001:db8:0:1::1").await, "in");
}

#[test]
fn a_login_is_one_word_that_no_id_can_be_taken_for() {
    assert_eq!(Login::parse(" Zoe\u{301}@Example.org ").unwrap().as_str(), "zoé@example.org");
    assert_eq!(Login::parse("\u{1D40E}wner").unwrap().as_str(), "owner");
    for text in ["", "two words", "--help", "USER_2", &"a".repeat(65)] {
        assert!(Login::parse(text).is_err(), "{text}");
    }
}
