//! Between WASI's requests and responses and those of `http`.

use echo_edge::Cause;
use http::{HeaderMap, HeaderName, HeaderValue, request, response};
use spin_sdk::http::{
    Fields, IncomingRequest, IncomingResponse, OutgoingRequest, OutgoingResponse, Scheme,
};

use crate::body::Body;

pub fn incoming_request(request: IncomingRequest) -> Result<http::Request<Body>, Cause> {
    let head = http::Request::builder().method(request.method()).uri(request.uri());
    let headers = read_headers(&request.headers());
    let body = Body::new(request.into_body_stream());
    let mut converted = head.body(body).map_err(|error| error.to_string())?;
    *converted.headers_mut() = headers;
    Ok(converted)
}

pub fn incoming_response(response: IncomingResponse) -> Result<http::Response<Body>, Cause> {
    let head = http::Response::builder().status(response.status());
    let body = Body::new(response.take_body_stream());
    let mut converted = head.body(body).map_err(|error| error.to_string())?;
    *converted.headers_mut() = read_headers(&response.headers());
    Ok(converted)
}

pub fn outgoing_request(head: &request::Parts) -> Result<OutgoingRequest, Cause> {
    let request = OutgoingRequest::new(write_headers(&head.headers));
    let scheme = if head.uri.scheme_str() == Some("http") { Scheme::Http } else { Scheme::Https };
    request
        .set_method(&head.method.clone().into())
        .and(request.set_scheme(Some(&scheme)))
        .and(request.set_authority(head.uri.authority().map(|authority| authority.as_str())))
        .and(request.set_path_with_query(head.uri.path_and_query().map(|target| target.as_str())))
        .map_err(|()| "the host refuses the method or the address")?;
    Ok(request)
}

pub fn outgoing_response(head: &response::Parts) -> Result<OutgoingResponse, Cause> {
    let response = OutgoingResponse::new(write_headers(&head.headers));
    response.set_status_code(head.status.as_u16()).map_err(|()| "the host refuses the status")?;
    Ok(response)
}

fn read_headers(fields: &Fields) -> HeaderMap {
    let read = |(name, value): (String, Vec<u8>)| {
        HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok())
    };
    fields.entries().into_iter().filter_map(read).collect()
}

/// Hosts differ in the headers that they keep for themselves. Those are left out.
fn write_headers(headers: &HeaderMap) -> Fields {
    let fields = Fields::new();
    for (name, value) in headers {
        let _ = fields.append(name.as_str(), value.as_bytes());
    }
    fields
}
