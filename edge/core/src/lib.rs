//! The stateless edge, written once against [`Host`].
//!
//! A host reads the body with [`read_body`], has [`admit`] check it, and sends what [`respond`]
//! returns. `echod` does so in its own process. A deployed edge only implements [`Platform`] and
//! calls [`serve`]. Nothing is kept from one request to the next.

mod body;
mod cors;
mod deployed;
mod fast_track;
pub mod hop;
mod host;
mod inlet;
mod models;
mod outlet;
mod tool_names;

pub use body::{MAX_JSON_BYTES, parse_json, read_body};
pub use cors::Cors;
pub use deployed::{Cause, Payload, Platform, client_address, serve};
use echo_shared::{error::ApiError, event::TurnEvent};
use futures::{Stream, StreamExt, stream};
pub use host::{DirectEngine, Host};
pub use inlet::{
    Admitted, HistoryCache, KnownHistory, LOCAL_ONLY_HEADER, WITHOUT_MEMORY_HEADER, Work, admit,
    admit_knowing, admit_request, header_text, is_set, setting_for, subject_of,
};
pub use models::{Model, ModelList, model, model_list, model_named};
pub use outlet::{Body, Reply, Style, event_stream_headers, for_client, in_writes, refusal};
pub use tool_names::ToolNames;

echo_shared::catalog!();

/// Runs an admitted request and shapes its answer. Dropping the reply stops the work.
pub async fn respond<H: Host>(
    host: &H,
    Admitted { work, style, tool_names }: Admitted,
) -> Result<Reply<impl Stream<Item = String> + use<H>>, ApiError> {
    let direct = match &work {
        Work::Task(task) => fast_track::answer(host, task).await,
        Work::Turn(_) => None,
    };
    let events = match direct {
        Some(events) => stream::iter::<[TurnEvent; 2]>(events).left_stream(),
        None => host.forward(work).await?.right_stream(),
    };
    outlet::reply(events, style, tool_names, host.request_id()).await
}
