//! Budgets, and the leases through which the edge spends them.

mod budgets;
mod leases;

use tonic::service::Routes;
use wire::quota::{budgets_server::BudgetsServer, leases_server::LeasesServer};

pub async fn start(context: &platform::Context) -> anyhow::Result<axum::Router> {
    let db = context.database().await?;
    let routes = Routes::new(LeasesServer::new(leases::Service(db.clone())));
    Ok(routes.add_service(BudgetsServer::new(budgets::Service(db))).into_axum_router())
}
