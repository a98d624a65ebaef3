//! Tenants, people, sign-in and the OAuth server.

mod account;
mod apps;
mod authentication;
mod connections;
mod credentials;
mod grants;
mod links;
mod members;
mod oauth;
mod page;
pub mod provision;
mod rate_limit;
mod sessions;
mod sign_in;
mod state;

use std::sync::Arc;

use axum::Router;
use state::Auth;
use tonic::service::Routes;
use wire::auth::{
    apps_server::AppsServer, authentication_server::AuthenticationServer,
    my_account_server::MyAccountServer, people_server::PeopleServer,
};

pub async fn start(context: &platform::Context) -> anyhow::Result<Router> {
    let auth = Arc::new(Auth::new(context).await?);
    let services = Routes::new(AuthenticationServer::new(authentication::Service(auth.clone())))
        .add_service(PeopleServer::new(members::service::Service(auth.clone())))
        .add_service(MyAccountServer::new(account::Service(auth.clone())));
    let services = services.add_service(AppsServer::new(apps::Service(auth.db.clone())));
    let pages = sign_in::routes(&auth, &context.tasks);
    Ok(services.into_axum_router().merge(pages).merge(oauth::routes(&auth, context)?))
}
