//! What is connected to the organisation: people's apps, service accounts and API tokens.

mod api;
mod api_tokens;
mod clients;
mod connections;
mod parts;
mod proxies;
mod rules;
mod service_accounts;

use domain::Scope;
use wire::{Link, auth::apps_client::AppsClient};

use crate::{Routes, Visit};

const ADMIN: &[Scope] = &[Scope::Administer];

pub fn routes(routes: &mut Routes) {
    connections::routes(routes);
    rules::routes(routes);
    clients::routes(routes);
    service_accounts::routes(routes);
    proxies::routes(routes);
    api_tokens::routes(routes);
    api::routes(routes);
}

fn apps(visit: &Visit) -> AppsClient<Link> {
    AppsClient::new(visit.links().auth.clone())
}
