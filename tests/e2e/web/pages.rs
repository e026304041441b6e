//! `read_web_page`.

use echo_tests::*;
use serde_json::json;

use super::html;

const REPORT: &[u8] = include_bytes!("../../../state-service/ingest/tests/fixtures/report.pdf");
const SCAN: &[u8] = include_bytes!("../../../state-service/ingest/tests/fixtures/scan.pdf");

fn article() -> String {
    let paragraph = |number| {
        let filler = "The tide comes in, and goes out again, as it has done for ages. ".repeat(5);
        format!("<p>Part {number}. {filler}</p>")
    };
    format!(
        "<html><head><title>Tides / Marées</title><script>tracker()</script></head><body>
         <nav><a href='/'>MENU</a></nav><div class='sidebar'>ADVERT</div>
         <article><p>See <a href='table'>the table</a>, which has all of the heights for the year.</p>
         {}<p>The lighthouse keeper, for all those years, was called Zéphyrin Quillivic.</p></article>
         <footer>LEGAL</footer></body></html>",
        (1..=100).map(paragraph).collect::<String>()
    )
}

async fn site() -> Site {
    Site::answering(|hit| match &*hit.path {
        "/old" => Reply::new(302, "").with_header("location", "/sea/tides"),
        "/sea/tides" => html(&article()),
        "/sea/table" => Reply::new(
            200,
            &b"<title>Hauteurs</title><nav>MENU</nav><table><tr><th>Mois<th>Prix\
               <tr><td><a href='aout'>Ao\xFBt</a><td>3 \xA4</table>"[..],
        )
        .with_header("content-type", "text/html; charset=ISO-8859-15"),
        "/app" => html("<title>App</title><div id='root'></div><script src='app.js'></script>"),
        "/report" => Reply::new(200, REPORT),
        "/scan.pdf" => Reply::new(200, SCAN),
        _ => Reply::new(404, ""),
    })
    .await
}

#[tokio::test]
async fn a_page_is_read_as_clean_markdown_piece_by_piece() {
    let ((echo, gemini), site, mut chat) = (start(&[]).await, site().await, Chat::new("c"));
    let mut read = async |path: &str, offset: u32| {
        let arguments = json!({"url": site.url(path), "offset": offset});
        echo.use_tool(&gemini, &mut chat, "read_web_page", arguments).await
    };
    let first = read("/old", 0).await;
    assert!(
        first.starts_with(&format!("[1] Tides / Marées\n{}\n", site.url("/sea/tides"))),
        "{first:.300}"
    );
    assert!(first.contains(&format!("[the table]({})", site.url("/sea/table"))), "{first:.300}");
    assert!(first.contains("It goes on at offset 24000") && !first.contains("Quillivic"));
    let second = read("/sea/tides", 24_000).await;
    assert!(second.starts_with("[1] ") && second.contains("Quillivic"));
    for noise in ["MENU", "ADVERT", "LEGAL", "tracker"] {
        assert!(!first.contains(noise) && !second.contains(noise), "{noise}");
    }
    let table = read("/sea/table", 0).await;
    let row = format!("| [Août]({}) | 3 € |", site.url("/sea/aout"));
    assert!(
        table.starts_with("[2] Hauteurs") && table.contains(&row) && !table.contains("MENU"),
        "{table}"
    );
    assert!(read("/report", 0).await.contains("page 1"));
    assert!(read("/app", 0).await.contains("no text without its scripts"));
    assert!(read("/gone", 0).await.starts_with("error: The server answered 404"));
    assert_eq!(echo.get("/v1/files").await["data"], json!([]));
    assert!(read("/scan.pdf", 0).await.contains("kept as file_1"));
}

#[tokio::test]
async fn an_archived_page_can_be_searched_at_once() {
    let ((echo, gemini), site, mut chat) = (start(&[]).await, site().await, Chat::new("c"));
    let arguments = json!({"url": site.url("/sea/tides"), "archive": true});
    let kept = echo.use_tool(&gemini, &mut chat, "read_web_page", arguments).await;
    assert!(kept.len() < 3_000 && kept.ends_with("kept as file_1.]"), "{kept}");
    let query = json!({"query": "lighthouse keeper"});
    let found = echo.use_tool(&gemini, &mut chat, "search_session_context", query).await;
    assert!(found.contains("Zéphyrin Quillivic") && found.contains("Tides - Marées.md"), "{found}");
}
