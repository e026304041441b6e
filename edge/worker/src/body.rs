//! The runtime's streams, read and written piece by piece.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use bytes::Bytes;
use echo_edge::{Cause, Payload};
use futures::{
    FutureExt, Stream, StreamExt,
    stream::{self, LocalBoxStream},
};
use http::{HeaderMap, header::CONTENT_LENGTH};
use wasm_bindgen::prelude::*;
use worker::{
    js_sys::{Promise, Uint8Array},
    wasm_bindgen_futures::{JsFuture, spawn_local},
    web_sys::{ReadableStream, TransformStream, WritableStreamDefaultWriter},
};

use crate::convert::cause;

#[wasm_bindgen]
extern "C" {
    /// The runtime's own pipe of bytes.
    #[wasm_bindgen(extends = TransformStream)]
    type IdentityTransformStream;

    #[wasm_bindgen(constructor)]
    fn new() -> IdentityTransformStream;

    /// Reads into a buffer of ours. The default reader's pieces are small, and each has a cost.
    #[wasm_bindgen(js_name = ReadableStreamBYOBReader)]
    type Reader;

    #[wasm_bindgen(constructor, js_class = ReadableStreamBYOBReader, catch)]
    fn new(stream: &ReadableStream) -> Result<Reader, JsValue>;

    #[wasm_bindgen(method)]
    fn read(this: &Reader, buffer: Uint8Array) -> Promise;

    #[wasm_bindgen(method)]
    fn cancel(this: &Reader) -> Promise;

    type Reading;

    #[wasm_bindgen(method, getter)]
    fn done(this: &Reading) -> bool;

    #[wasm_bindgen(method, getter)]
    fn value(this: &Reading) -> Uint8Array;
}

/// A body of a known length gets a buffer to match, within these bounds.
const SMALLEST_BUFFER: u32 = 8 << 10;
const LARGEST_BUFFER: u32 = 1 << 20;

/// Locks its stream only when it is first read, so that until then it can be handed on.
pub struct Body {
    untouched: Option<ReadableStream>,
    buffer_bytes: u32,
    pieces: LocalBoxStream<'static, Result<Bytes, JsValue>>,
}

impl Body {
    pub fn new(stream: Option<ReadableStream>, headers: &HeaderMap) -> Self {
        let length =
            headers.get(CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
        let buffer_bytes = length.unwrap_or(0).clamp(SMALLEST_BUFFER, LARGEST_BUFFER);
        Self { untouched: stream, buffer_bytes, pieces: stream::empty().boxed_local() }
    }
}

impl Stream for Body {
    type Item = Result<Bytes, Cause>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if let Some(stream) = self.untouched.take() {
            self.pieces = pieces_of(stream, self.buffer_bytes).boxed_local();
        }
        self.pieces.poll_next_unpin(context).map_err(cause)
    }
}

fn pieces_of(
    stream: ReadableStream,
    buffer_bytes: u32,
) -> impl Stream<Item = Result<Bytes, JsValue>> {
    async_stream::try_stream! {
        let mut source = HangUpOnDrop(Some(Reader::new(&stream)?));
        let mut buffer = Uint8Array::new_with_length(buffer_bytes);
        while let Some(reader) = &source.0 {
            let reading: Reading = JsFuture::from(reader.read(buffer)).await?.unchecked_into();
            if reading.done() {
                source.0 = None;
                break;
            }
            let piece = reading.value();
            buffer = Uint8Array::new(&piece.buffer());
            yield piece.to_vec().into();
        }
    }
}

struct HangUpOnDrop(Option<Reader>);

impl Drop for HangUpOnDrop {
    fn drop(&mut self) {
        if let Some(reader) = &self.0 {
            // A stream that has failed refuses, and a refusal that nobody awaits is logged.
            spawn_local(JsFuture::from(reader.cancel()).map(drop));
        }
    }
}

/// A body as `fetch` and `Response` take it.
pub fn outgoing(payload: Payload<Body>, context: &worker::Context) -> Result<JsValue, JsValue> {
    Ok(match payload {
        Payload::Whole(text) if text.is_empty() => JsValue::NULL,
        Payload::Whole(text) => Uint8Array::from(text.as_bytes()).into(),
        Payload::Relayed(body) => body.untouched.map_or(JsValue::NULL, JsValue::from),
        Payload::Pieces(pieces) => {
            let pipe = IdentityTransformStream::new();
            context.wait_until(pour(pieces, pipe.writable().get_writer()?));
            pipe.readable().into()
        }
    })
}

/// A write fails once the reader has left. Dropping the pieces then hangs up on their source.
async fn pour(
    mut pieces: LocalBoxStream<'static, Result<Bytes, Cause>>,
    writer: WritableStreamDefaultWriter,
) {
    let end = loop {
        let piece = match pieces.next().await {
            Some(Ok(piece)) => Uint8Array::from(&piece[..]),
            Some(Err(cause)) => break writer.abort_with_reason(&cause.into()),
            None => break writer.close(),
        };
        if JsFuture::from(writer.write_with_chunk(&piece)).await.is_err() {
            return;
        }
    };
    let _ = JsFuture::from(end).await;
}
