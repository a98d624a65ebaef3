//! Bounds a request's body, and finds the CSRF token in a form before its handler runs.

use axum::{
    body::{Body, Bytes},
    extract::{FromRequest, Multipart, Request},
    http::header::{CONTENT_LENGTH, CONTENT_TYPE},
};
use domain::{Code, Error, Result};
use futures::{StreamExt, TryStreamExt, stream};

const MIB: usize = 1 << 20;
const FORM_BYTES: usize = 2 * MIB;
/// The largest file that is read, and room for the form around it.
const UPLOAD_BYTES: usize = 1024 * MIB + MIB;
/// An upload's token is its first part, and lies within this many bytes.
const TOKEN_WITHIN_BYTES: usize = 1024;

/// Returns the request with its body bounded, and the start of that body: all of it, unless it
/// is an upload.
pub(super) async fn bound(request: Request, upload: bool) -> Result<(Request, Bytes)> {
    let most = if upload { UPLOAD_BYTES } else { FORM_BYTES };
    let too_large = move || {
        let limit = if upload { most - MIB } else { most } / MIB;
        Error::new(Code::TooLarge, format!("The request is larger than the limit of {limit} MiB."))
    };
    let (parts, body) = request.into_parts();
    let declared = parts.headers.get(CONTENT_LENGTH).and_then(|n| n.to_str().ok()?.parse().ok());
    if declared.is_some_and(|bytes: usize| bytes > most) {
        return Err(too_large());
    }
    let mut received = 0;
    let chunks = body.into_data_stream().map(move |chunk| {
        let chunk =
            chunk.map_err(|_| Error::new(Code::InvalidRequest, "The request was cut short."))?;
        received += chunk.len();
        if received > most { Err(too_large()) } else { Ok(chunk) }
    });
    let (mut chunks, mut start) = (chunks.fuse(), Vec::new());
    while !(upload && start.len() >= TOKEN_WITHIN_BYTES)
        && let Some(chunk) = chunks.try_next().await?
    {
        start.extend_from_slice(&chunk);
    }
    let start = Bytes::from(start);
    let whole = stream::iter([Ok(start.clone())]).chain(chunks);
    Ok((Request::from_parts(parts, Body::from_stream(whole)), start))
}

pub(super) async fn csrf_token(headers: &axum::http::HeaderMap, start: Bytes) -> Option<String> {
    let content_type = headers.get(CONTENT_TYPE)?;
    if !content_type.as_bytes().starts_with(b"multipart/") {
        let fields: Vec<(String, String)> = serde_urlencoded::from_bytes(&start).ok()?;
        return fields.into_iter().find(|(name, _)| name == ui::CSRF_FIELD).map(|(_, token)| token);
    }
    let start = Request::builder().header(CONTENT_TYPE, content_type).body(start.into()).ok()?;
    let mut form = Multipart::from_request(start, &()).await.ok()?;
    let first = form.next_field().await.ok()?.filter(|part| part.name() == Some(ui::CSRF_FIELD))?;
    first.text().await.ok()
}
