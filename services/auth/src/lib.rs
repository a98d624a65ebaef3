//! Tenants, people, sign-in and the OAuth server.

mod account;
mod apps;
mod authentication;
mod company;
mod connections;
mod credentials;
mod grants;
mod links;
mod members;
mod oauth;
mod page;
pub mod provision;
mod rate_limit;
mod scim;
mod sessions;
mod sign_in;
mod state;
mod unrecorded;

use std::sync::Arc;

use axum::{
    Router,
    handler::Handler,
    middleware::{map_response, map_response_with_state},
};
use state::Auth;
use tonic::service::Routes;
use wire::auth::{
    apps_server::AppsServer, authentication_server::AuthenticationServer,
    company_server::CompanyServer, my_account_server::MyAccountServer, people_server::PeopleServer,
};

pub async fn start(context: &platform::Context) -> anyhow::Result<Router> {
    let auth = Arc::new(Auth::new(context).await?);
    let services = Routes::new(AuthenticationServer::new(authentication::Service(auth.clone())))
        .add_service(PeopleServer::new(members::service::Service(auth.clone())))
        .add_service(MyAccountServer::new(account::Service(auth.clone())));
    let services = services.add_service(AppsServer::new(apps::Service(auth.db.clone())));
    let company = company::Company::new(&auth, context)?;
    let services = services.add_service(CompanyServer::new(company.clone()));
    let recorder = wire::Recorder::start(context, wire::link(context, domain::Peer::Audit)?);
    let pages = sign_in::routes(&auth, &context.tasks)
        .merge(company::routes(&company, &context.tasks))
        .layer(map_response_with_state(recorder.clone(), unrecorded::count))
        .merge(scim::routes(&auth, context, recorder.clone()));
    let routes =
        services.into_axum_router().merge(pages).merge(oauth::routes(&auth, context, recorder)?);
    // In place of gRPC's answer to an unknown path, which is a 200.
    let missing = async || ui::error_page(&domain::Error::not_found("That address"));
    Ok(routes.fallback(missing.layer(map_response(ui::secure_headers))))
}
