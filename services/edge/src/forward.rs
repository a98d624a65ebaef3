use axum::{
    Json,
    body::Body,
    extract::{Request, State},
    http::{HeaderValue, StatusCode, Version, header},
    response::{IntoResponse, Redirect, Response},
};
use domain::{Error, Peer};
use platform::Context;
use tonic::transport::Channel;
use tower::ServiceExt;

use crate::source::SourceIp;

/// Passes the console's and the auth service's requests on to them, over mutual TLS.
#[derive(Clone)]
pub struct Forwarder {
    auth: Channel,
    console: Channel,
    source: SourceIp,
}

impl Forwarder {
    pub fn new(context: &Context, source: SourceIp) -> anyhow::Result<Self> {
        let (auth, console) = (context.channel(Peer::Auth)?, context.channel(Peer::Console)?);
        Ok(Self { auth, console, source })
    }

    pub async fn serve(State(this): State<Self>, request: Request) -> Response {
        let (mut parts, body) = request.into_parts();
        let service = match parts.uri.path().split('/').nth(1) {
            None | Some("") => return Redirect::to("/console").into_response(),
            Some("console" | "api") => this.console,
            Some(_) => this.auth,
        };
        // Besides giving the address, this header stops the request from being taken for an RPC.
        let source = this.source.of(&parts).map(|address| address.to_string()).unwrap_or_default();
        let source = HeaderValue::try_from(source).expect("an address is a valid header");
        parts.headers.insert(wire::SOURCE_IP_HEADER, source);
        for hop_by_hop in ["host", "connection", "expect", "te", "upgrade", "grpc-timeout"] {
            parts.headers.remove(hop_by_hop);
        }
        parts.version = Version::HTTP_2;

        match service.oneshot(Request::from_parts(parts, tonic::body::Body::new(body))).await {
            Ok(response) => {
                let (mut parts, body) = response.into_parts();
                parts.version = Version::HTTP_11;
                Response::from_parts(parts, Body::new(body))
            }
            Err(error) => {
                tracing::warn!(?error, "a request could not be forwarded");
                let retry = [(header::RETRY_AFTER, "1")];
                (StatusCode::SERVICE_UNAVAILABLE, retry, Json(Error::unavailable(error)))
                    .into_response()
            }
        }
    }
}
