//! Accounts, through an edge that knows none of them.

use echo_tests::*;
use serde_json::json;

use crate::deployment::{Deployment, FRONTEND_KEY, Host};

pub async fn a_signed_user_is_named_and_gets_a_session_and_a_key(host: Host) {
    let secret = "the-signing-secret-of-these-tests";
    let deployment = Deployment::with(host, &[("ECHO_FRONTEND_JWT_SECRET", secret)]).await;
    let Deployment { echo, gemini, .. } = &deployment;
    let ask = |text| Ask::new([user(text)]).with_key(FRONTEND_KEY);
    let signed =
        |text| ask(text).header("x-openwebui-user-jwt", &signed_user(secret, "open-webui", 3000));
    assert_eq!(echo.send(&ask("Hi").by("id-of-zoe")).await.status, 403);
    echo.send(&signed("Hi")).await;
    assert!(gemini.last().text().contains("<utilisateur>Zoé"));

    let mut zoe = Browser::following(echo, &echo.send(&signed("!cockpit")).await.text).await;
    let (_, made) = zoe.call(echo, "POST", "/api/keys", json!({"name": "A script"})).await;
    let answer = echo.send(&ask("Hello").with_key(made["key"].as_str().unwrap())).await;
    assert_eq!(answer.text, "Noted.");
}
