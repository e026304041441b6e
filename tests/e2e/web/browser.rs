//! The real Chromium, on pages served from loopback.

use echo_tests::{gemini::*, *};
use serde_json::json;

use super::{Surfer, html};

const FORM: &str = "<title>Order</title><h1>Your order</h1><p>Two <b>bold</b> words</p>
    <form action='/sent'><label>Name <input name='name' value='old'></label>
    <select name='size' aria-label='Size'><option>Small<option>Large</select>
    <input type='date' name='day' aria-label='Day'>
    <label><input type='checkbox' name='gift'> Gift</label>
    <div style='height: 3000px'></div><button onclick='return confirm(`Sure?`)'>Send</button></form>
    <table><tr><th>Item<th>Price<tr><td>Tea<td>3</table><a href='/help' target='_blank'>Help</a>
    <script>document.body.append('😀'[0])</script>";

async fn shop() -> Site {
    Site::answering(|hit| match hit.path.split('?').next().unwrap() {
        "/" => html(FORM).with_header("set-cookie", "visitor=known"),
        "/help" => html("<title>Help</title><button onclick='window.close()'>Done</button>"),
        "/covered" => {
            html("<button>Buy</button><div style='position: fixed; inset: 0'>Cookies?</div>")
        }
        "/long" => html(&format!(
            "{}<script>onscroll = () => document.title = 'Scrolled'</script>",
            (1..=900).map(|number| format!("<p>Paragraph {number}</p>")).collect::<String>()
        )),
        _ => html(&format!("<p>Cookie: [{}]</p>", hit.header("cookie"))),
    })
    .await
}

#[tokio::test]
async fn a_form_is_filled_and_each_step_has_a_picture_that_the_model_is_not_sent() {
    let (mut surfer, site) = (Surfer::start(&[]).await, shop().await);
    let page = surfer.open(&site.url("/")).await;
    for line in [
        "e1 heading \"Your order\"\ne2 text \"Two bold words\"",
        "textbox \"Name\" = \"old\"",
        "combobox \"Size\" = \"Small\" of [\"Small\", \"Large\"]",
        "text \"Tea | 3\"",
        "link \"Help\" /help",
    ] {
        assert!(page.contains(line), "{line} in {page}");
    }
    assert!(surfer.click("Help").await.contains("/help \"Help\""), "{}", surfer.page);
    assert!(surfer.click("Done").await.contains("Your order"), "{}", surfer.page);
    surfer.give("type", "Name", "Zoé \"Z\"").await;
    surfer.give("select", "Size", "large").await;
    surfer.give("type", "Day", "2031-02-03").await;
    assert!(surfer.click("Gift").await.contains("checkbox \"Gift\" checked"), "{}", surfer.page);
    let sent = surfer.click("Send").await;
    assert!(
        sent.contains("/sent?name=Zo%C3%A9+%22Z%22&size=Large&day=2031-02-03&gift=on"),
        "{sent}"
    );
    assert!(sent.contains("A dialog was accepted: \"Sure?\""), "{sent}");
    assert!(surfer.step(json!({"action": "back"})).await.contains("Your order"));

    let pictures = surfer.echo.exhibits().await;
    assert_eq!(pictures.len(), 9);
    assert!(surfer.echo.content_of(&pictures[0]).await.starts_with(b"\xFF\xD8"));
    assert!(!surfer.gemini.last().raw.contains("image/jpeg"));
    surfer.step(json!({"action": "screenshot"})).await;
    assert!(surfer.gemini.last().raw.contains(r#""inlineData":{"mimeType":"image/jpeg""#));
    assert!(site.hits()[0].header("user-agent").contains("HeadlessChrome"));
}

#[tokio::test]
async fn a_long_page_is_read_in_pieces_and_scrolled() {
    let (mut surfer, site) = (Surfer::start(&[]).await, shop().await);
    let page = surfer.open(&site.url("/long")).await;
    let offset = page.split("offset ").nth(1).unwrap().split(' ').next().unwrap();
    let offset: u32 = offset.parse().unwrap();
    assert!(page.contains(&format!("\"Paragraph {offset}\"\n[It goes on")));
    let next = surfer.step(json!({"action": "scroll", "offset": offset})).await;
    assert!(next.lines().nth(1).unwrap().ends_with(&format!("Paragraph {}\"", offset + 1)));
    surfer.wait_for("Scrolled").await;
}

#[tokio::test]
async fn a_click_needs_a_yes_and_lands_only_on_what_was_approved() {
    let (mut surfer, site) = (Surfer::start(&[]).await, shop().await);
    surfer.open(&site.url("/")).await;
    let send = surfer.on("click", "Send");
    for (field, lie) in [("label", "Cancel"), ("host", "example.org"), ("ref", "e999")] {
        let mut arguments = send.clone();
        arguments[field] = lie.into();
        assert!(surfer.step(arguments).await.starts_with("error: Not done."), "{field}");
    }
    surfer.gemini.script([call("browser", json!({"action": "read"})), call("browser", send)]);
    let question = surfer.echo.talk(&mut surfer.chat, "Order").await.text;
    assert!(question.contains("click `Send` on the site `127.0.0.1`"), "{question}");
    let was_sent = || site.paths().iter().any(|path| path.starts_with("/sent"));
    assert!(!was_sent());
    surfer.echo.talk(&mut surfer.chat, "yes").await;
    assert!(was_sent());
    surfer.open(&site.url("/covered")).await;
    assert!(surfer.click("Buy").await.contains("something covers it"));
}

#[tokio::test]
async fn cookies_are_a_users_own_and_a_crashed_browser_is_made_again() {
    let (mut surfer, site) = (Surfer::start(&[]).await, shop().await);
    surfer.open(&site.url("/")).await;
    surfer.chat = Chat::new("same-user");
    assert!(surfer.open(&site.url("/who")).await.contains("[visitor=known]"));
    let owners = surfer.echo.processes_with("--type=renderer");
    let browsers = surfer.echo.processes_with("--remote-debugging-pipe");
    let owner =
        std::mem::replace(&mut surfer.chat, Chat::like(Ask::new([]).in_chat("c").by("bob")));
    assert!(surfer.step(json!({"action": "read"})).await.contains("No page is open"));
    assert!(surfer.open(&site.url("/who")).await.contains("Cookie: []"));
    surfer.step(json!({"action": "close"})).await;

    let first = browsers.iter().min().unwrap().to_string();
    std::process::Command::new("sh").args(["-c", "kill -9 $0", &first]).status().unwrap();
    assert!(!owners.is_empty());
    until("all of it is gone", async || owners.iter().all(|id| has_ended(*id)).then_some(())).await;
    surfer.chat = owner;
    assert!(surfer.step(json!({"action": "read"})).await.contains("crashed"));
    assert!(surfer.open(&site.url("/who")).await.contains("Cookie: []"));
}

#[tokio::test]
async fn an_idle_browser_closes_and_makes_room_for_another_user() {
    let settings = [("ECHO_BROWSERS", "1"), ("ECHO_BROWSER_IDLE_SECONDS", "1")];
    let (mut surfer, site) = (Surfer::start(&settings).await, shop().await);
    assert!(surfer.echo.processes_with("chrom").is_empty());
    surfer.open(&site.url("/")).await;
    surfer.chat = Chat::like(Ask::new([]).by("bob"));
    assert!(surfer.open(&site.url("/who")).await.contains("Cookie: []"));
    until("it closes", async || surfer.echo.processes_with("chrom").is_empty().then_some(())).await;
}
