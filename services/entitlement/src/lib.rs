//! Data licences, policy versions and exposure.

mod exposure;
mod licences;

use tonic::service::Routes;
use wire::entitlement::{exposure_server::ExposureServer, licences_server::LicencesServer};

pub async fn start(context: &platform::Context) -> anyhow::Result<axum::Router> {
    let db = context.database().await?;
    let routes = Routes::new(LicencesServer::new(licences::Service(db.clone())))
        .add_service(ExposureServer::new(exposure::Service(db)));
    Ok(routes.into_axum_router())
}
