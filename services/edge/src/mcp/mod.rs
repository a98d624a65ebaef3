//! `POST /mcp`. rmcp's types stay inside this module.

mod breach;
mod endpoint;
mod handler;
mod listings;
mod origin;
mod proxy;
mod refusal;

use std::sync::OnceLock;

use domain::{Caller, Error, EventId};
pub use endpoint::Endpoint;
use tokio::sync::OwnedSemaphorePermit;
use wire::auth::Versions;

/// What the endpoint and the handler tell each other about one request. rmcp runs the handler in
/// a task that outlives a disconnect, so the permit lives here.
struct Exchange {
    caller: Caller,
    versions: Versions,
    traceparent: Option<String>,
    /// Set once the handler has dealt with the request, and recorded it if it is to be recorded.
    handled: OnceLock<Option<HttpRefusal>>,
    _permit: OwnedSemaphorePermit,
}

/// A refusal that must be an HTTP status, which a handler cannot choose.
struct HttpRefusal(Error, Option<EventId>);
