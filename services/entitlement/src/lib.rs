//! Data licences, policy versions and exposure.

mod exposure;
mod licences;
mod policy;

use tonic::service::Routes;
use wire::entitlement::{exposure_server::ExposureServer, licences_server::LicencesServer};

pub async fn start(context: &platform::Context) -> anyhow::Result<axum::Router> {
    let db = context.database().await?;
    let routes = Routes::new(LicencesServer::new(licences::Service(db.clone())))
        .add_service(ExposureServer::new(exposure::Service(db.clone())));
    Ok(policy::add_services(routes, db, &context.public_url).into_axum_router())
}
