//! Tenants, people, sign-in and the OAuth server.

mod apps;
mod authentication;
mod connections;
mod credentials;
mod members;
mod oauth;
mod page;
pub mod provision;
mod rate_limit;
mod sessions;
mod state;

use std::sync::Arc;

use axum::Router;
use state::Auth;
use tonic::service::Routes;
use wire::auth::{apps_server::AppsServer, authentication_server::AuthenticationServer};

pub async fn start(context: &platform::Context) -> anyhow::Result<Router> {
    let auth = Arc::new(Auth::new(context).await?);
    let services = Routes::new(AuthenticationServer::new(authentication::Service(auth.clone())));
    let services = services.add_service(AppsServer::new(apps::Service(auth.db.clone())));
    Ok(services.into_axum_router().merge(oauth::routes(&auth, context)?))
}
