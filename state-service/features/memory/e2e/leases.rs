//! The routes by which a browser embeds its user's backlog, with a tiny generated model.

use echo_tests::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::tiny;

const TEXTS: [&str; 3] = ["a b c", "x y", "k l m n"];

/// The clock stands still, so the server embeds nothing until something tells it to.
struct Backlog {
    echo: Echo,
    clock: Clock,
    version: String,
    _model: TempDir,
}

impl Backlog {
    async fn start() -> Self {
        let model = tiny::bert().save();
        let clock = Clock::at("2027-03-01T08:00:00Z");
        let folder = model.path().to_str().unwrap();
        let (echo, _) = start(&[("ECHO_EMBEDDINGS", folder), ("CLOCK_FILE", &clock.file())]).await;
        for text in TEXTS {
            echo.api("POST", "/api/memories", json!({"text": text})).await;
        }
        let version = echo.get("/api/search/encoder").await["version"].as_str().unwrap().to_owned();
        Self { echo, clock, version, _model: model }
    }

    /// Leases the first two texts, and returns the lease's path.
    async fn lease(&self) -> String {
        let request = json!({"version": self.version, "passages": 2});
        let offer = self.echo.api("POST", "/api/search/leases", request).await;
        assert_eq!(offer["lease"]["windows"], json!([[0, 1, 2, 3, 4], [0, 5, 6, 4]]));
        format!("/api/search/leases/{}", offer["lease"]["id"].as_str().unwrap())
    }

    /// Sends the model's vectors of `texts`, and returns the status.
    async fn send(&self, who: &str, lease: &str, texts: [&str; 2]) -> u16 {
        let answer = self.echo.api("POST", "/v1/embeddings", json!({"input": texts})).await;
        let mut bytes = Vec::new();
        for item in answer["data"].as_array().unwrap() {
            let vector: Vec<f32> = serde_json::from_value(item["embedding"].clone()).unwrap();
            bytes.extend(vector.into_iter().flat_map(f32::to_le_bytes));
        }
        let request = self.echo.request("PUT", lease).header("x-echo-user", who).body(bytes);
        request.send().await.unwrap().status().as_u16()
    }

    async fn embedded(&self) -> Value {
        self.echo.get("/api/search/progress").await["embedded"].take()
    }

    async fn until_all_is_embedded(&self) {
        until("all was embedded", async || (self.embedded().await == 3).then_some(())).await;
    }
}

#[tokio::test]
async fn vectors_are_taken_from_the_lease_s_user_alone() {
    let it = Backlog::start().await;
    let lease = it.lease().await;
    assert_eq!(it.send("bob", &lease, [TEXTS[0], TEXTS[1]]).await, 404);
    assert_eq!(it.echo.api_for("bob", "DELETE", &lease, Value::Null).await.0, 404);
    let request = json!({"version": it.version, "passages": 2});
    let (_, offer) = it.echo.api_for("bob", "POST", "/api/search/leases", request.clone()).await;
    assert_eq!(offer, json!({"lease": null}));

    let key = it.echo.api("POST", "/api/keys", json!({"name": "script"})).await;
    let by_key = it.echo.request_as(key["key"].as_str().unwrap(), "POST", "/api/search/leases");
    assert_eq!(by_key.json(&request).send().await.unwrap().status(), 403);
    let too_large = it.echo.request("PUT", &lease).body(vec![0; (4 << 20) + 1]);
    assert_eq!(too_large.send().await.unwrap().status(), 413);

    assert_eq!(it.embedded().await, 0);
    assert_eq!(it.send("", &lease, [TEXTS[0], TEXTS[1]]).await, 200);
    assert_eq!(it.embedded().await, 2);
}

#[tokio::test]
async fn the_server_embeds_a_batch_whose_sample_is_wrong() {
    let it = Backlog::start().await;
    let lease = it.lease().await;
    assert_eq!(it.send("", &lease, [TEXTS[1], TEXTS[0]]).await, 422);
    it.until_all_is_embedded().await;
}

#[tokio::test]
async fn the_server_embeds_a_batch_that_is_given_back() {
    let it = Backlog::start().await;
    it.echo.api("DELETE", &it.lease().await, Value::Null).await;
    it.until_all_is_embedded().await;
}

#[tokio::test]
async fn the_server_leaves_a_leased_batch_until_it_expires() {
    let it = Backlog::start().await;
    let lease = it.lease().await;
    it.clock.go_to(&it.echo, "2027-03-01T08:01:00Z").await;
    assert_eq!(it.embedded().await, 1);

    // The wait for the lease holds up no new text.
    it.echo.api("POST", "/api/memories", json!({"text": "q r"})).await;
    it.clock.go_to(&it.echo, "2027-03-01T08:01:59Z").await;
    assert_eq!(it.embedded().await, 2);

    it.clock.go_to(&it.echo, "2027-03-01T08:02:00Z").await;
    assert_eq!(it.embedded().await, 4);
    assert_eq!(it.send("", &lease, [TEXTS[0], TEXTS[1]]).await, 404);
}

#[tokio::test]
async fn weights_and_leases_are_for_the_model_in_use() {
    let it = Backlog::start().await;
    let piece = async |version: &str, piece: u64| {
        let path = format!("/api/search/encoder/weights?version={version}&piece={piece}");
        it.echo.request("GET", &path).send().await.unwrap()
    };
    let first = piece(&it.version, 0).await;
    assert!(first.headers()["cache-control"].to_str().unwrap().contains("immutable"));
    assert_eq!(piece(&it.version, u64::MAX).await.status(), 400);
    assert_eq!(piece("older", 0).await.status(), 409);
    let request = json!({"version": "older", "passages": 2});
    assert_eq!(it.echo.api_for("", "POST", "/api/search/leases", request).await.0, 409);
}

#[tokio::test]
async fn no_browser_can_help_without_a_model_in_the_process() {
    let server = Site::answering(|_| Reply::new(500, "")).await;
    let url = server.url("/v1");
    let remote = [("ECHO_EMBEDDINGS", "any"), ("ECHO_EMBEDDINGS_BASE_URL", &url)];
    for (settings, place) in [(&[][..], "off"), (&remote, "remote")] {
        let (echo, _gemini) = start(settings).await;
        assert_eq!(echo.get("/api/search/progress").await["model"], place);
        let (status, refusal) = echo.api_for("", "GET", "/api/search/encoder", Value::Null).await;
        assert_eq!((status, &refusal["error"]["code"]), (409, &json!("encoder_unavailable")));
    }
}
