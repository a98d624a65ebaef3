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
    middleware::{from_fn, map_response, map_response_with_state},
    routing::{get, post},
};
use domain::Error;
use platform::Context;
use refusal::{Outcome, Refusal};
use wire::Recorder;

use crate::{Auth, rate_limit::RateLimit, unrecorded};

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

pub(crate) fn routes(
    auth: &Arc<Auth>,
    context: &Context,
    recorder: Recorder,
) -> anyhow::Result<Router> {
    sweep::start(auth.db.clone(), &context.tasks);
    let server = Server {
        auth: auth.clone(),
        published: client::Published::new(context)?,
        requests: RateLimit::per_minute(REQUESTS_PER_MINUTE, &context.tasks),
        registrations: RateLimit::per_minute(REGISTRATIONS_PER_MINUTE, &context.tasks),
    };
    let counted = map_response_with_state(recorder, unrecorded::count);
    let for_clients = Router::new()
        .route("/.well-known/oauth-protected-resource", get(discovery::resource))
        .route("/.well-known/oauth-protected-resource/mcp", get(discovery::resource))
        .route("/.well-known/oauth-authorization-server", get(discovery::authorization_server))
        .route("/register", post(register::register))
        .route("/token", post(token::exchange))
        .route("/revoke", post(revoke::revoke))
        .layer(counted.clone())
        // Clients try several addresses in turn, and go on to the next only after a 404.
        .route(
            "/.well-known/{*other}",
            get(async || Refusal::from(Error::not_found("That document"))),
        )
        .layer(from_fn(cors::any_origin));
    Ok(for_clients
        .route("/authorize", get(consent::ask).post(consent::answer).layer(counted))
        .layer(map_response(ui::secure_headers_for_redirects))
        .with_state(server))
}
