//! Between the runtime's requests and responses and those of `http`.
//!
//! The `worker` crate's own conversions copy every body through WebAssembly. These hand a relayed
//! body on as the stream that it is, so the runtime pipes it and keeps its length.

use echo_edge::{Cause, Payload};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use wasm_bindgen::prelude::*;
use worker::{
    Context,
    js_sys::{Array, Error},
    web_sys::{
        Headers, Request, RequestCache, RequestInit, RequestRedirect, Response, ResponseInit,
    },
};

use crate::body::{self, Body};

#[wasm_bindgen]
extern "C" {
    /// A `Response`, with the constructor that takes any kind of body.
    #[wasm_bindgen(js_name = Response, extends = Response)]
    type AnyResponse;

    #[wasm_bindgen(constructor, js_class = Response, catch)]
    fn new(body: &JsValue, init: &ResponseInit) -> Result<AnyResponse, JsValue>;
}

pub fn incoming_request(request: &Request) -> Result<http::Request<Body>, JsValue> {
    let head = http::Request::builder().method(request.method().as_str()).uri(request.url());
    let headers = read_headers(&request.headers());
    let mut converted = head.body(Body::new(request.body(), &headers)).map_err(JsError::from)?;
    *converted.headers_mut() = headers;
    Ok(converted)
}

pub fn incoming_response(response: &Response) -> Result<http::Response<Body>, JsValue> {
    let head = http::Response::builder().status(response.status());
    let headers = read_headers(&response.headers());
    let mut converted = head.body(Body::new(response.body(), &headers)).map_err(JsError::from)?;
    *converted.headers_mut() = headers;
    Ok(converted)
}

pub fn outgoing_request(
    request: http::Request<Payload<Body>>,
    context: &Context,
) -> Result<RequestInit, JsValue> {
    let (head, payload) = request.into_parts();
    let init = RequestInit::new();
    init.set_method(head.method.as_str());
    init.set_headers(&write_headers(&head.headers)?.into());
    init.set_redirect(RequestRedirect::Manual);
    // Cloudflare caches by a path's extension, and would give one user's file to the next.
    init.set_cache(RequestCache::NoStore);
    if !matches!(head.method, Method::GET | Method::HEAD) {
        init.set_body(&body::outgoing(payload, context)?);
    }
    Ok(init)
}

pub fn outgoing_response(
    response: http::Response<Payload<Body>>,
    context: &Context,
) -> Result<Response, JsValue> {
    let (head, payload) = response.into_parts();
    let init = ResponseInit::new();
    init.set_status(head.status.as_u16());
    init.set_headers(&write_headers(&head.headers)?.into());
    Ok(AnyResponse::new(&body::outgoing(payload, context)?, &init)?.into())
}

pub fn cause(error: JsValue) -> Cause {
    error.dyn_ref::<Error>().map_or_else(|| format!("{error:?}"), |error| error.message().into())
}

/// Each `Set-Cookie` stays a header of its own.
fn read_headers(headers: &Headers) -> HeaderMap {
    let read = |entry: JsValue| {
        let entry: Array = entry.unchecked_into();
        let name = HeaderName::try_from(entry.get(0).as_string()?).ok()?;
        Some((name, HeaderValue::try_from(entry.get(1).as_string()?.into_bytes()).ok()?))
    };
    Array::from(headers).iter().filter_map(read).collect()
}

fn write_headers(headers: &HeaderMap) -> Result<Headers, JsValue> {
    let written = Headers::new()?;
    for (name, value) in headers {
        written.append(name.as_str(), &String::from_utf8_lossy(value.as_bytes()))?;
    }
    Ok(written)
}
