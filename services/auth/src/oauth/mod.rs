//! The OAuth 2.1 authorization server for the MCP endpoint.

mod authorize;
pub(crate) mod client;
mod consent;
mod cors;
mod discovery;
mod parameters;
pub(crate) mod redirect;
mod refusal;
mod register;
mod revoke;
mod sweep;
mod token;

use std::sync::Arc;

use axum::{
    Router,
    extract::State,
    middleware::{from_fn, map_response, map_response_with_state},
    response::Response,
    routing::{get, post},
};
use domain::{Error, Peer, TenantId};
use platform::Context;
use refusal::{Outcome, Refusal, Unrecorded};
use wire::Recorder;

use crate::{Auth, rate_limit::RateLimit};

/// A hosted client speaks for all its users from a few addresses, so this is generous.
const REQUESTS_PER_MINUTE: u32 = 6000;
const REGISTRATIONS_PER_MINUTE: u32 = 100;

#[derive(Clone)]
struct Server {
    auth: Arc<Auth>,
    published: client::Published,
    requests: RateLimit,
    registrations: RateLimit,
}

impl Server {
    /// Also the issuer.
    fn origin(&self) -> &str {
        &self.auth.public_url
    }
}

pub(crate) fn routes(auth: &Arc<Auth>, context: &Context) -> anyhow::Result<Router> {
    sweep::start(auth.db.clone(), &context.tasks);
    let server = Server {
        auth: auth.clone(),
        published: client::Published::new(context)?,
        requests: RateLimit::per_minute(REQUESTS_PER_MINUTE, &context.tasks),
        registrations: RateLimit::per_minute(REGISTRATIONS_PER_MINUTE, &context.tasks),
    };
    let recorder = Recorder::start(context, wire::link(context, Peer::Audit)?);
    let for_clients = Router::new()
        .route("/.well-known/oauth-protected-resource", get(discovery::resource))
        .route("/.well-known/oauth-protected-resource/mcp", get(discovery::resource))
        .route("/.well-known/oauth-authorization-server", get(discovery::authorization_server))
        .route("/register", post(register::register))
        .route("/token", post(token::exchange))
        .route("/revoke", post(revoke::revoke))
        .layer(map_response_with_state(recorder, count_unrecorded))
        // Clients try several addresses in turn, and go on to the next only after a 404.
        .route(
            "/.well-known/{*other}",
            get(async || Refusal::from(Error::not_found("That document"))),
        )
        .layer(from_fn(cors::any_origin));
    Ok(for_clients
        .route("/authorize", get(consent::ask).post(consent::answer))
        .layer(map_response(ui::secure_headers_for_redirects))
        .with_state(server))
}

async fn count_unrecorded(State(recorder): State<Recorder>, response: Response) -> Response {
    if let Some(Unrecorded(code)) = response.extensions().get() {
        recorder.count(TenantId::PLATFORM, *code);
    }
    response
}
