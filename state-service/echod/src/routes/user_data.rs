//! Deleting a chat, and taking all of one's data away.

use std::{
    io::{self, BufWriter, Write},
    sync::Arc,
    time::Duration,
};

use axum::{
    body::Body,
    extract::{Path, Request, State},
    http::{Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use echo_arsenal::files::export::Export;
use tokio::{runtime::Handle, sync::mpsc};
use utoipa_axum::routes;

use super::{
    Routes,
    auth::{Caller, MemoryAccess},
    chats::find_chat,
    error::{Result, to_the_end},
    extract::Speaks,
};
use crate::app::App;

const PIECE_BYTES: usize = 64 << 10;
const PIECES_AHEAD: usize = 8;
/// A client that reads nothing for this long is taken to have left.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn routes() -> Routes {
    Routes::new().routes(routes!(delete_chat)).routes(routes!(export))
}

/// A deletion has room to work on a full disk, and runs to its end even if its client hangs up.
pub async fn see_deletions_through(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    if request.method() != Method::DELETE {
        return Ok(next.run(request).await);
    }
    to_the_end(async move { Ok(app.store.with_room(next.run(request)).await) }).await
}

/// Delete a chat for good, with the files that nothing else holds
#[utoipa::path(delete, path = "/api/chats/{id}", responses((status = NO_CONTENT)))]
async fn delete_chat(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
    Path(id): Path<String>,
) -> Result<StatusCode> {
    app.removal().delete_chat(&store, &find_chat(&store, id).await?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Download everything of the user as a zip, without any secret value
#[utoipa::path(get, path = "/api/export", responses((status = OK, content_type = "application/zip")))]
async fn export(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
    Speaks(language): Speaks,
    memory: MemoryAccess,
) -> Result<Response> {
    memory.require()?;
    app.rate_limit.admit(store.user(), store.world().now(), language)?;
    let export = Export::prepare(&store, app.cortex.masker(store.user()).await?).await?;
    let (sender, mut pieces) = mpsc::channel(PIECES_AHEAD);
    tokio::task::spawn_blocking(move || {
        let written = export.write(BufWriter::with_capacity(PIECE_BYTES, Download(&sender)));
        if let Err(error) = written {
            tracing::warn!(%error, "an export was cut short");
            // The connection then breaks, so that the client does not take a part for the whole.
            Handle::current().block_on(sender.send_timeout(Err(error), PATIENCE)).ok();
        }
    });
    let headers = [
        (header::CONTENT_TYPE, "application/zip"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"echo-export.zip\""),
    ];
    let pieces = futures::stream::poll_fn(move |context| pieces.poll_recv(context));
    Ok((headers, Body::from_stream(pieces)).into_response())
}

struct Download<'a>(&'a mpsc::Sender<io::Result<Vec<u8>>>);

impl Write for Download<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = Handle::current().block_on(self.0.send_timeout(Ok(bytes.to_vec()), PATIENCE));
        sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
