//! The one check in front of every service: which peer is calling, and for whom.

use std::net::IpAddr;

use axum::{
    Router,
    body::Body,
    extract::Request,
    middleware::{Next, from_fn},
    response::Response,
};
use domain::{Caller, Channel, Error, Peer, Result};
use http::HeaderMap;
use platform::telemetry;
use prost::Message;
use tonic::{Status, metadata::MetadataMap};
use tracing::Instrument;

use crate::{common, link::CALLER_METADATA, rules::RULES};

/// The edge sets this on every request that it forwards from the public origin.
pub const SOURCE_IP_HEADER: &str = "counterfoil-source-ip";

/// Where a forwarded request came from.
pub fn source_ip(headers: &HeaderMap) -> Option<IpAddr> {
    headers.get(SOURCE_IP_HEADER)?.to_str().ok()?.parse().ok()
}

/// Lets through only RPCs that their `access` option allows, and pages that the edge forwards.
pub fn guard(routes: Router) -> Router {
    routes.layer(from_fn(async |mut request: Request, next: Next| -> Response {
        let rpc = RULES.get_key_value(request.uri().path()).map(|(path, _)| *path);
        let name = rpc.unwrap_or("http");
        let span = tracing::info_span!(target: telemetry::TRACED, "serve", otel.name = name, otel.kind = "server");
        let traceparent = request.headers().get(telemetry::TRACEPARENT);
        telemetry::continue_trace(&span, traceparent.and_then(|value| value.to_str().ok()));
        match admit(&mut request) {
            Ok(()) => next.run(request).instrument(span).await,
            Err(refusal) => {
                let mut response = Status::from(refusal).into_http::<Body>();
                if request.headers().contains_key(SOURCE_IP_HEADER) {
                    *response.status_mut() = http::StatusCode::NOT_FOUND;
                }
                response
            }
        }
    }))
}

fn admit(request: &mut Request) -> Result<()> {
    let refused = || Error::forbidden("This service does not accept that request from that peer.");
    let peer = *request.extensions().get::<Peer>().ok_or_else(refused)?;
    let forwarded = request.headers().contains_key(SOURCE_IP_HEADER);
    let rule = match RULES.get(request.uri().path()) {
        None if forwarded && peer == Peer::Edge => return Ok(()),
        Some(rule) if !forwarded && rule.peers.contains(&peer) => rule,
        _ => return Err(refused()),
    };
    if rule.no_caller {
        return Ok(());
    }
    let metadata = MetadataMap::from_headers(request.headers().clone());
    let encoded = metadata.get_bin(CALLER_METADATA).ok_or_else(refused)?;
    let encoded = encoded.to_bytes().map_err(Error::internal)?;
    let caller = Caller::try_from(common::Caller::decode(encoded).map_err(Error::internal)?)?;
    // The edge speaks only for agents, so not even a fault in it can pass one off as a person.
    if (peer == Peer::Edge) != (caller.channel == Channel::Agent) {
        return Err(refused());
    }
    caller.require(&rule.scopes)?;
    request.extensions_mut().insert(caller);
    Ok(())
}

/// The caller whom the guard admitted, and their message.
pub fn open<T>(request: tonic::Request<T>) -> Result<(Caller, T)> {
    let (_, mut extensions, message) = request.into_parts();
    let caller = extensions.remove().ok_or_else(|| Error::internal("an RPC with no caller"))?;
    Ok((caller, message))
}
