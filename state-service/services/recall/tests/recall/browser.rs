use std::{ops::Range, sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_engine::{EmbedError, Embedder, EncoderLayout, Pooling, PortableEncoder};
use echo_recall::{
    Embedded, Recall, Scope,
    browser::{Flaw, LEASE_DURATION, LEASES_PER_USER, Lease, Verdict},
    testing::add_file,
    vectors::InProcess,
};
use echo_shared::{hash::Digest, secret::Secret};
use echo_store::redaction::Redaction;

use crate::support::{Fixture, texts};

const WIDTH: usize = 3;
const ACCEPTED: Verdict = Verdict::Accepted { cosine: 1.0 };

/// Each line is a window of one token, whose row is also the window's vector.
struct Lines;

fn token_of(line: &str) -> u32 {
    match line {
        "dog" | "chien" => 0,
        "boat" | "voilier" => 1,
        _ => 2,
    }
}

fn row_of(token: u32) -> Vec<f32> {
    (0..WIDTH as u32).map(|column| f32::from(column == token)).collect()
}

fn bytes_of(numbers: impl IntoIterator<Item = f32>) -> Vec<u8> {
    numbers.into_iter().flat_map(f32::to_le_bytes).collect()
}

#[async_trait]
impl Embedder for Lines {
    fn model(&self) -> &str {
        "lines"
    }

    fn is_ready(&self) -> bool {
        true
    }

    async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<Vec<f32>>>, EmbedError> {
        Ok(texts.iter().map(|text| text.lines().map(token_of).map(row_of).collect()).collect())
    }

    fn portable(&self) -> Option<&dyn PortableEncoder> {
        Some(self)
    }
}

#[async_trait]
impl PortableEncoder for Lines {
    async fn layout(&self) -> Result<Arc<EncoderLayout>, EmbedError> {
        Ok(Arc::new(EncoderLayout {
            digest: Digest::default(),
            width: WIDTH,
            layers: 0,
            heads: 1,
            norm_epsilon: 0.0,
            pooling: Pooling::Mean,
            tensors: Vec::new(),
        }))
    }

    async fn weights(&self, _: Range<usize>) -> Result<Vec<u8>, EmbedError> {
        Ok(Vec::new())
    }

    async fn tokenize(&self, texts: Vec<String>) -> Result<Vec<Vec<Vec<u32>>>, EmbedError> {
        let windows = |text: &String| text.lines().map(|line| vec![token_of(line)]).collect();
        Ok(texts.iter().map(windows).collect())
    }

    async fn vocabulary_rows(&self, tokens: Vec<u32>) -> Result<Vec<u8>, EmbedError> {
        Ok(bytes_of(tokens.into_iter().flat_map(row_of)))
    }

    async fn embed_windows(&self, windows: Vec<Vec<u32>>) -> Result<Vec<Vec<f32>>, EmbedError> {
        Ok(windows.iter().map(|window| row_of(window[0])).collect())
    }
}

/// What a sound browser answers.
fn vectors_of(lease: &Lease) -> Vec<u8> {
    let rows: Vec<&[u8]> = lease.rows.chunks(4 * WIDTH).collect();
    lease.windows.iter().flat_map(|window| rows[window[0]]).copied().collect()
}

async fn with_backlog(passages: &[&str]) -> (Fixture, Recall) {
    let mut it = Fixture::new();
    let recall = Recall::with_vectors(Arc::new(Lines), Arc::new(InProcess::default()));
    it.recall = recall.of(&it.store);
    add_file(&it.store, "backlog", texts(passages)).await.unwrap();
    (it, recall)
}

async fn lease(it: &Fixture, passages: u32) -> Lease {
    it.recall.lease(passages).await.unwrap().expect("a lease")
}

async fn fulfil(it: &Fixture, lease: &Lease) -> Verdict {
    it.recall.fulfil_lease(&lease.id, &vectors_of(lease)).await.unwrap()
}

async fn embedded(it: &Fixture) -> u64 {
    it.recall.coverage().await.unwrap().embedded
}

#[tokio::test]
async fn a_browser_s_vectors_go_to_their_passages_once() {
    let (it, _) = with_backlog(&["rain\nvoilier\nsnow", "chien"]).await;
    let lease = lease(&it, 32).await;
    assert_eq!((lease.passages, lease.windows.len(), lease.rows.len()), (2, 4, 3 * 4 * WIDTH));
    assert_eq!(fulfil(&it, &lease).await, ACCEPTED);
    assert_eq!(fulfil(&it, &lease).await, Verdict::NoSuchLease);

    assert_eq!(it.recall.embed_unleased().await.unwrap(), Embedded::All);
    assert_eq!(it.found("dog", Scope::Files).await[0], "chien");
    assert_eq!(it.found("boat", Scope::Files).await[0], "rain\nvoilier\nsnow");
}

#[tokio::test]
async fn the_server_does_the_rest_meanwhile_and_takes_over_an_expired_lease() {
    let (it, _) = with_backlog(&["dog", "boat", "rain"]).await;
    let lease = lease(&it, 2).await;
    assert_eq!(it.recall.embed_unleased().await.unwrap(), Embedded::OneBatch);
    assert_eq!(embedded(&it).await, 1);

    let second = Duration::from_secs(1);
    it.test.world.advance(LEASE_DURATION - second);
    assert_eq!(it.recall.embed_unleased().await.unwrap(), Embedded::AllButLeased(second));
    it.test.world.advance(second);
    assert_eq!(fulfil(&it, &lease).await, Verdict::NoSuchLease);
    assert_eq!(it.recall.embed_unleased().await.unwrap(), Embedded::OneBatch);
    assert_eq!(embedded(&it).await, 3);
}

#[tokio::test]
async fn a_caller_who_waits_does_not_wait_for_a_browser() {
    let (it, _) = with_backlog(&["dog", "boat"]).await;
    let lease = lease(&it, 2).await;
    it.catch_up().await;
    assert_eq!(embedded(&it).await, 2);
    assert_eq!(fulfil(&it, &lease).await, ACCEPTED);
    assert_eq!(it.count("SELECT count(*) FROM vectors").await, 2);
}

#[tokio::test]
async fn another_user_can_neither_take_nor_answer_nor_end_a_lease() {
    let (it, recall) = with_backlog(&["dog", "boat"]).await;
    let bob = recall.of(&it.bob().await.0);
    let lease = lease(&it, 1).await;
    assert!(bob.lease(32).await.unwrap().is_none());
    let verdict = bob.fulfil_lease(&lease.id, &vectors_of(&lease)).await.unwrap();
    assert_eq!(verdict, Verdict::NoSuchLease);
    assert!(!bob.release_lease(&lease.id).await.unwrap());
    assert_eq!(embedded(&it).await, 0);
    assert_eq!(fulfil(&it, &lease).await, ACCEPTED);
}

#[tokio::test]
async fn flawed_vectors_are_refused_whole_and_their_passages_freed() {
    let (it, _) = with_backlog(&["dog"; 17]).await;
    // The seventeenth window is alone in its run, so it is always in the sample.
    for (last, flaw) in [
        (&[1.0, 0.0][..], Flaw::WrongSize),
        (&[1.0, 0.0, 0.0, 0.0], Flaw::WrongSize),
        (&[2.0, 0.0, 0.0], Flaw::NotUnitLength),
        (&[1.0, f32::NAN, 0.0], Flaw::NotUnitLength),
        (&[1.0, f32::INFINITY, 0.0], Flaw::NotUnitLength),
        (&[0.96, 0.28, 0.0], Flaw::Mismatch { cosine: 0.96 }),
    ] {
        let lease = lease(&it, 32).await;
        assert_eq!(lease.passages, 17);
        let bytes = bytes_of([&row_of(0).repeat(16), last].concat());
        let verdict = it.recall.fulfil_lease(&lease.id, &bytes).await.unwrap();
        assert_eq!(verdict, Verdict::Refused(flaw));
        assert_eq!(fulfil(&it, &lease).await, Verdict::NoSuchLease);
        assert_eq!(embedded(&it).await, 0);
    }
}

#[tokio::test]
async fn the_sample_is_not_always_the_same_window() {
    let (it, _) = with_backlog(&["dog"; 2 * 20]).await;
    let mut accepted = 0;
    for _ in 0..20 {
        let lease = lease(&it, 2).await;
        let half_wrong = bytes_of([row_of(0), row_of(1)].concat());
        let verdict = it.recall.fulfil_lease(&lease.id, &half_wrong).await.unwrap();
        accepted += u32::from(verdict == ACCEPTED);
    }
    assert!((1..20).contains(&accepted), "{accepted}");
}

#[tokio::test]
async fn a_passage_that_was_rewritten_or_erased_meanwhile_gets_no_stale_vector() {
    let (it, _) = with_backlog(&["dog", "the-code-of-the-safe"]).await;
    let doomed = add_file(&it.store, "doomed", texts(&["boat"])).await.unwrap();
    let lease = lease(&it, 32).await;
    assert_eq!(lease.passages, 3);
    let secret = Secret::new("the-code-of-the-safe");
    it.recall.redact(&Redaction::new("SAFE", &secret, true)).await.unwrap();
    it.recall.remove_file(doomed).await.unwrap();

    assert_eq!(fulfil(&it, &lease).await, ACCEPTED);
    assert_eq!(it.count("SELECT count(*) FROM vectors").await, 1);
    assert_eq!(it.recall.embed_unleased().await.unwrap(), Embedded::OneBatch);
    assert_eq!(embedded(&it).await, 2);
}

#[tokio::test]
async fn a_user_holds_few_leases_and_no_two_share_a_passage() {
    let (it, _) = with_backlog(&["dog"; 9]).await;
    let mut leases = Vec::new();
    for _ in 0..LEASES_PER_USER {
        leases.push(lease(&it, 2).await);
    }
    assert!(it.recall.lease(2).await.unwrap().is_none());
    for lease in &leases {
        assert_eq!(fulfil(&it, lease).await, ACCEPTED);
    }
    assert_eq!(embedded(&it).await, 8);
    assert_eq!(lease(&it, u32::MAX).await.passages, 1);
}
