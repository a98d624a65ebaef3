//! The public origin: the MCP endpoint with its one call path, and the way in to the other
//! services' pages. It has no database.

mod call;
mod forward;
mod mcp;
mod prompts;
mod registry;
mod services;
mod source;
mod tools;

use std::sync::Arc;

use axum::{Router, routing::any};
use platform::Context;

use crate::{forward::Forwarder, mcp::Endpoint, services::Services, source::SourceIp};

/// The routes of the public origin. Serve them with each connection's `SocketAddr`.
pub async fn start(context: &Context) -> anyhow::Result<Router> {
    let source = SourceIp::new(&context.settings)?;
    let endpoint = Endpoint::new(context, Arc::new(Services::start(context)?), source)?;
    let forwarder = Forwarder::new(context, source)?;
    Ok(Router::new()
        .route("/mcp", any(Endpoint::serve).with_state(Arc::new(endpoint)))
        .fallback_service(any(Forwarder::serve).with_state(forwarder)))
}
