//! Every route of `/api/openapi.json`, called by a stranger and by another user. A new route is
//! tested automatically; one with a new kind of id fails here until it is given an example.

use std::collections::BTreeMap;

use echo_tests::{n8n::N8nFixture, *};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

/// All that may be called without a key or a session. The hooks and visuals have tokens of their own.
const OPEN: [&str; 5] = ["/api/sign-", "/api/google/callback", "/health", "/hooks/", "/visuals/"];

/// Routes in which the caller chooses the name, so that another user's call affects only their own
/// data.
const OWN_NAMES: [&str; 6] = [
    "POST /api/chats/{id}/turns",
    "PUT /api/mcp/{name}",
    "PUT /api/permissions/{tool}",
    "PUT /api/vault/{name}",
    "GET /api/vault/{name}/uses",
    "GET /v1/models/{name}",
];

/// They tell of the caller's own running turn, of which there is none.
const OWN_TURNS: [&str; 2] = ["GET /api/chats/{id}/live", "POST /api/chats/{id}/stop"];

const OWNER_ONLY: [&str; 4] = ["/api/users", "/api/settings", "/metrics", "/api/library/"];

struct Route {
    method: String,
    template: String,
    is_open: bool,
}

impl Route {
    async fn all(echo: &Echo) -> Vec<Self> {
        let description = echo.get("/api/openapi.json").await;
        let mut routes = Vec::new();
        for (template, methods) in description["paths"].as_object().unwrap() {
            routes.extend(methods.as_object().unwrap().iter().map(|(method, operation)| Self {
                method: method.to_uppercase(),
                template: template.clone(),
                is_open: operation["security"] == json!([{}]),
            }));
        }
        assert!(routes.len() > 100);
        routes
    }

    fn name(&self) -> String {
        format!("{} {}", self.method, self.template)
    }

    /// With the ids of the owner's things, and a query and a body that suit every route.
    fn request(&self, echo: &Echo, ids: &Ids) -> RequestBuilder {
        let mut segments: Vec<&str> = self.template.split('/').collect();
        for place in 1..segments.len() {
            if segments[place].starts_with('{') {
                let kind = segments[place - 1];
                segments[place] = ids.get(kind).unwrap_or_else(|| panic!("no id of {kind}"));
            }
        }
        let url = format!("{}{}?q={PRIVATE_WORD}&path=letter.md", echo.url, segments.join("/"));
        let request = echo.client.request(self.method.parse().unwrap(), url);
        if self.method == "GET" { request } else { request.json(&self.body(ids)) }
    }

    fn body(&self, ids: &Ids) -> Value {
        match self.template.rsplit('/').next().unwrap() {
            "events" | "reply" | "turns" => json!({"text": "Mine"}),
            "document" => json!({"path": "letter.md", "text": "Mine"}),
            "move" => json!({"from": "letter.md", "to": "mine.md"}),
            "restore" => json!({"path": "letter.md", "version": "0".repeat(40)}),
            "functions" => {
                json!({"marks": {"any": {"read_only": true, "destructive": false, "open_world": false}}})
            }
            "confirm" => json!({"token": "any"}),
            "suggestions" => json!({"message": ids["messages"]}),
            "sign-in" => json!({"url": "http://127.0.0.1:9/?code=a&state=b"}),
            _ if self.name() == "PATCH /api/vault/{name}" => {
                json!({"password": "any", "hosts": ["mine.example.org"]})
            }
            _ if self.template.starts_with("/api/mail/") => {
                let server = json!({"host": "127.0.0.1", "port": 9});
                json!({"address": "a@example.org", "secret": "MAIL", "imap": server, "smtp": server})
            }
            _ if self.template.starts_with("/api/plans") => json!({"revision": 1}),
            _ => json!({}),
        }
    }
}

/// By the segment that comes before them in a path.
type Ids = BTreeMap<&'static str, String>;

async fn ids_of_the_owner(echo: &Echo) -> Ids {
    let feed = "BEGIN:VCALENDAR\nEND:VCALENDAR\n";
    let feed = Site::answering(move |_| Reply::new(200, feed)).await;
    echo.api("POST", "/api/calendar/sources", json!({"name": PRIVATE_WORD, "url": feed.url("/")}))
        .await;
    echo.api("POST", "/api/triggers", json!({"name": PRIVATE_WORD, "prompt": "Report"})).await;
    let mut ids = Ids::new();
    for (kind, list, pointer) in [
        ("agents", "/api/chats/work/agents", "/missions/0/agents/0/id"),
        ("files", "/v1/files", "/data/0/id"),
        ("grants", "/api/grants", "/grants/0/id"),
        ("inbox", "/api/inbox", "/notifications/0/id"),
        ("jobs", "/api/jobs", "/jobs/0/id"),
        ("keys", "/api/keys", "/keys/0/id"),
        ("library", "/v1/files", "/data/0/id"),
        ("memories", "/api/memories", "/memories/0/id"),
        ("messages", "/api/chats/work/thread", "/messages/1/id"),
        ("schedules", "/api/schedules", "/schedules/0/id"),
        ("sources", "/api/calendar/sources", "/sources/0/id"),
        ("triggers", "/api/triggers", "/triggers/0/id"),
        ("workflows", "/api/workflows", "/workflows/0/id"),
    ] {
        let listed = echo.get(list).await;
        let id = listed.pointer(pointer).and_then(Value::as_str);
        ids.insert(kind, id.unwrap_or_else(|| panic!("{listed}")).to_owned());
    }
    let named = [
        ("accounts", "mailbox_1"),
        ("channels", "telegram"),
        ("chats", "work"),
        ("events", "cal_1"),
        ("leases", "lease_0"),
        ("mcp", "ledger"),
        ("models", "echo"),
        ("permissions", "call_api"),
        ("plans", "plan_1"),
        ("run", "not-the-token"),
        ("sessions", "0123456789abcdef"),
        ("skills", "tides"),
        ("users", "user_1"),
        ("vault", "MAIL"),
        ("relay", "http/127.0.0.1:9"),
        ("visuals", "not-the-token"),
    ];
    ids.extend(named.map(|(kind, id)| (kind, id.to_owned())));
    ids
}

/// The status, and the body unless it is a stream of events.
async fn outcome(request: RequestBuilder) -> (u16, String) {
    let response = request.send().await.unwrap();
    let kind = response.headers().get("content-type");
    let is_endless = kind.is_some_and(|kind| kind == "text/event-stream");
    let status = response.status().as_u16();
    (status, if is_endless { String::new() } else { response.text().await.unwrap() })
}

/// What the owner reads of each thing that a route can name.
async fn as_the_owner_sees_it(echo: &Echo, routes: &[Route], ids: &Ids) -> Vec<String> {
    // Listing a service's functions takes a server, and the week's has none. An export has the
    // time at which it was made.
    let is_reading = |route: &&Route| {
        let varies =
            ["/functions", "/codex/export"].iter().any(|end| route.template.ends_with(end));
        route.method == "GET" && !route.is_open && !varies
    };
    let mut seen = Vec::new();
    for route in routes.iter().filter(is_reading).filter(|route| route.template.contains('{')) {
        let (status, body) = outcome(route.request(echo, ids).bearer_auth(OWNER_KEY)).await;
        assert!(status < 300, "{}: {body}", route.name());
        seen.push(body);
    }
    for list in [
        "/api/memories",
        "/api/schedules",
        "/api/keys",
        "/api/inbox",
        "/api/vault",
        "/api/grants",
        "/api/triggers",
    ] {
        seen.push(echo.get(list).await.to_string());
    }
    seen
}

#[tokio::test]
async fn after_a_week_s_work_every_route_refuses_a_stranger_and_another_user() {
    let n8n_fixture = N8nFixture::start(&WEEK_SETTINGS).await;
    n8n_fixture.live_a_week().await;
    let echo = &n8n_fixture.echo;
    let routes = Route::all(echo).await;
    let ids = ids_of_the_owner(echo).await;
    let before = as_the_owner_sees_it(echo, &routes, &ids).await;
    let mut faults = Vec::new();

    for route in &routes {
        let request = || route.request(echo, &ids);
        let name = route.name();
        assert_eq!(route.is_open, OPEN.iter().any(|it| route.template.starts_with(it)), "{name}");
        let guessed = request().header("cookie", "echo_session=a-guess");
        for stranger in [request(), request().bearer_auth("a-guess"), guessed] {
            let (status, body) = outcome(stranger).await;
            let needs_a_token =
                route.template.starts_with("/hooks/n8n") || name.contains("{token}");
            let is_refused = match route.is_open {
                true => !needs_a_token || [401, 404].contains(&status),
                false => status == 401,
            };
            if !is_refused || body.contains(PRIVATE_WORD) {
                faults.push(format!("a stranger, {name}: {status} {body:.200}"));
            }
        }
    }

    // Last, since the chat of the same name that it makes would answer in place of the owner's.
    let (own_names, others): (Vec<_>, Vec<_>) =
        routes.iter().partition(|route| OWN_NAMES.contains(&&*route.name()));
    for route in others.into_iter().chain(own_names).filter(|route| !route.is_open) {
        let request = route.request(echo, &ids).bearer_auth(OWNER_KEY);
        let name = route.name();
        let (status, body) = outcome(request.header("x-echo-user", "bob")).await;
        let is_refused = match name.as_str() {
            _ if OWNER_ONLY.iter().any(|it| route.template.starts_with(it)) => status == 403,
            name if OWN_NAMES.contains(&name) || OWN_TURNS.contains(&name) => true,
            name => !name.contains('{') || [403, 404].contains(&status),
        };
        if !is_refused || status >= 500 || body.contains(PRIVATE_WORD) {
            faults.push(format!("another user, {name}: {status} {body:.200}"));
        }
    }

    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(as_the_owner_sees_it(echo, &routes, &ids).await, before);
}

#[tokio::test]
async fn a_refusal_is_in_the_caller_s_language() {
    let (echo, _gemini) = start(&[]).await;
    for (language, words) in [("en", "no such chat"), ("fr-CA, en", "Cette discussion")] {
        let request = echo.request("GET", "/api/chats/gone").header("accept-language", language);
        let refusal: Value = request.send().await.unwrap().json().await.unwrap();
        assert_eq!(refusal["error"]["code"], "not_found");
        assert!(refusal["error"]["message"].as_str().unwrap().contains(words), "{refusal}");
    }
}
